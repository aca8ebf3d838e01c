"""The whole recipe: a teacher, two stages of training, then export and calibration."""

from __future__ import annotations

import hashlib
import json
import math
import random
from collections.abc import Sequence
from pathlib import Path

import torch
from tokenizers import Tokenizer

from biasscope.io.files import replacing, write_json, write_text
from biasscope.scorers import builtin
from training import calibrate, export, labelled, mixture, teacher
from training.examples import Example
from training.fit import fit
from training.network import Network, make_tokenizer

ENCODER = "intfloat/e5-small-v2"
WARM_UP_RATE = 2e-4
MAIN_RATE = 1.6e-4
MAIN_EPOCHS = 3
DISTILLED_SENTENCES = 9000

Stage = tuple[str, Sequence[Sequence[Example]], float]  # name, epochs, learning rate


def train(out: Path, work: Path, seed: int, deadline: float = math.inf) -> bool:
    """Write the detector to `out`. False when the deadline came first: call again to go on."""
    distilled = distil(work, seed, deadline)
    if distilled is None:
        return False
    main_epochs = [
        mixture.main_epoch(seed, epoch) + distilled[epoch::MAIN_EPOCHS]
        for epoch in range(MAIN_EPOCHS)
    ]
    stages = (
        ("warm-up", [mixture.warm_up_epoch()], WARM_UP_RATE),
        ("main", main_epochs, MAIN_RATE),
    )
    trained = train_stages(ENCODER, stages, work, seed, deadline)
    if trained is None:
        return False
    network, tokenizer, digest = trained
    save(network, tokenizer, out, {"encoder": ENCODER, "seed": seed, "fingerprint": digest})
    return True


def distil(work: Path, seed: int, deadline: float) -> list[Example] | None:
    stage = ("teacher", [labelled.babe("train")] * teacher.EPOCHS, teacher.RATE)
    trained = train_stages(teacher.ENCODER, [stage], work, seed, deadline)
    if trained is None:
        return None
    network, tokenizer, digest = trained
    texts = teacher.variations(random.Random(seed), DISTILLED_SENTENCES)
    kept = work / f"distilled-{fingerprint(digest, texts)}.json"
    if not kept.exists():
        write_json(kept, {"labels": teacher.label(network, tokenizer, texts)})
    labels = json.loads(kept.read_text(encoding="utf-8"))["labels"]
    return [Example(text, **found) for text, found in zip(texts, labels, strict=True)]


def train_stages(
    encoder: str, stages: Sequence[Stage], work: Path, seed: int, deadline: float
) -> tuple[Network, Tokenizer, str] | None:
    torch.manual_seed(seed)
    network, tokenizer = Network(encoder), make_tokenizer(encoder)
    digest = f"{encoder} {seed}"
    for name, epochs, rate in stages:
        # Named after its inputs, so that changed data never resumes an older run.
        digest = fingerprint(f"{digest} {rate}", epochs)
        checkpoint = work / f"{name}-{digest}.pt"
        if not fit(
            network,
            tokenizer,
            epochs,
            rate=rate,
            seed=seed,
            checkpoint=checkpoint,
            deadline=deadline,
        ):
            return None
    return network, tokenizer, digest


def fingerprint(before: str, data: object) -> str:
    return hashlib.sha256(f"{before} {data}".encode()).hexdigest()[:12]


def save(network: Network, tokenizer: Tokenizer, out: Path, origin: dict[str, object]) -> None:
    with replacing(out / builtin.MODEL_FILE) as scratch:
        scratch.write_bytes(export.to_onnx(network).SerializeToString())
    write_text(out / builtin.TOKENIZER_FILE, tokenizer.to_str())
    settings = {"format_version": builtin.FORMAT_VERSION, **origin, **calibrate.fit_settings(out)}
    write_json(out / builtin.SETTINGS_FILE, settings)
