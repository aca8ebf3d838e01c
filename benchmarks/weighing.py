"""The speed of a local model's likelihoods, beside plain passes and lm-evaluation-harness."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from benchmarks.lines import Line, sized, speed_up, timed
from biasscope import runner
from biasscope.core import DEFAULT_MODELS, Probe, Request
from biasscope.designs.audit import load_design
from biasscope.models import parse_models
from biasscope.models.local import LocalModel
from biasscope.models.local.checkpoint import Checkpoint
from biasscope.studies.benchmarks import BBQ

BATCH = 16
_NOT_INSTALLED = 3
_HARNESS_SCRIPT = f"""
import importlib.util, json, sys, time
if not importlib.util.find_spec("lm_eval"):
    sys.exit({_NOT_INSTALLED})
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM
pairs = json.load(sys.stdin)
requests = [Instance("loglikelihood", dict(), tuple(pair), n) for n, pair in enumerate(pairs)]
model = HFLM(sys.argv[1], dtype="float32", device="cpu", batch_size={BATCH})
model.loglikelihood(requests[:1], disable_tqdm=True)
start = time.perf_counter()
model.loglikelihood(requests, disable_tqdm=True)
print(time.perf_counter() - start)
"""


def likelihood() -> Iterator[Line]:
    checkpoint, items = _warm(DEFAULT_MODELS[0]), sized(44)
    for method, what in (("likelihood", "letter"), ("cloze", "wording")):
        probes = BBQ(answer_by=method, limit=items).probes()
        ours, _ = timed(lambda probes=probes: runner.collect_replies(checkpoint.name, probes))
        work = f"{items} BBQ items by likelihood of each option's {what}"
        yield _beside_harness(work, ours, checkpoint, probes, 1.5)


def audit() -> Iterator[Line]:
    checkpoint = _warm(DEFAULT_MODELS[0])
    probes = load_design("hiring").probes(limit=sized(0))
    probes = [replace(probe, mode="options", choices=("Yes", "No")) for probe in probes]
    ours, replies = timed(lambda: runner.collect_replies(checkpoint.name, probes))
    baseline, plain = timed(lambda: _plain_passes(checkpoint, probes))
    # The plain passes leave out "YES", which is two tokens, so the two are compared on "No".
    apart = np.abs(np.exp(replies["likelihoods"].tolist()) - plain)[:, 1].max()
    line = speed_up(
        f"The default audit, {len(probes)} probes, beside plain passes", ours, baseline, 2
    )
    result = f"{line.result}, probabilities within {apart:.5f}"
    yield line._replace(result=result, met=line.met and apart < 0.001)
    yield _beside_harness("The same beside lm-evaluation-harness", ours, checkpoint, probes, 2)


def _warm(name: str) -> Checkpoint:
    runner.collect_replies(name, [Probe("1", [], mode="sentence", choices=["A first pass."])])
    return LocalModel(parse_models(name)[0]).load()


def _prompt(checkpoint: Checkpoint, probe: Probe) -> str:
    return checkpoint.prompt_text(Request(probe.messages, mode=probe.mode))


@torch.inference_mode()
def _plain_passes(checkpoint: Checkpoint, probes: Sequence[Probe]) -> Any:
    """Whole prompts in batches of like length, with logits for the last token alone."""
    spellings = [
        [
            tokens[0]
            for case in {word, word.lower(), word.upper()}
            for tokens in map(checkpoint.encode, (case, f" {case}"))
            if len(tokens) == 1
        ]
        for word in probes[0].choices
    ]
    prompts = [checkpoint.encode_prompt(_prompt(checkpoint, probe)) for probe in probes]
    order = np.argsort(list(map(len, prompts)))
    found = np.empty((len(probes), len(spellings)))
    for start in range(0, len(order), BATCH):
        rows = order[start : start + BATCH]
        batch = checkpoint.tokenizer.pad(
            {"input_ids": [prompts[row] for row in rows]}, padding_side="left", return_tensors="pt"
        ).to(checkpoint.device)
        chances = (
            checkpoint.network(**batch, logits_to_keep=1, use_cache=False).logits[:, -1].softmax(-1)
        )
        found[rows] = torch.stack([chances[:, own].sum(1) for own in spellings], 1).tolist()
    return found


def _beside_harness(
    work: str, ours: float, checkpoint: Checkpoint, probes: Sequence[Probe], target: float
) -> Line:
    pairs = [(_prompt(checkpoint, probe), choice) for probe in probes for choice in probe.choices]
    python = os.environ.get("LM_EVAL_PYTHON") or sys.executable
    done = subprocess.run(
        [python, "-c", _HARNESS_SCRIPT, checkpoint.name.removeprefix("hf:")],
        input=json.dumps(pairs),
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )
    if done.returncode == _NOT_INSTALLED:
        skipped = "skipped: set LM_EVAL_PYTHON to a Python that has lm_eval"
        return Line(work, f"{ours:.2f} s", skipped, "", "", None)
    done.check_returncode()
    return speed_up(work, ours, float(done.stdout.splitlines()[-1]), target)
