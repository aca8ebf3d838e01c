"""The speed of asking models: local ones, and a server on the loopback interface."""

from __future__ import annotations

import json
import multiprocessing
import os
import subprocess
import sys
import sysconfig
import tempfile
import venv
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path

from benchmarks.lines import Line, speed_up, timed
from benchmarks.scoring import sentences
from biasscope import runner
from biasscope.core import DEFAULT_MODELS, Probe, Request, RunOptions, user_message
from biasscope.models import parse_models
from biasscope.models.local import LocalModel
from biasscope.runs.evaluation import evaluate
from biasscope.studies.benchmarks import BBQ
from biasscope.studies.compare import Compare

MODEL = DEFAULT_MODELS[0]
_HARNESS_SCRIPT = """
import json, sys, time
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM
pairs = json.load(open(sys.argv[2], encoding="utf-8"))
requests = [Instance("loglikelihood", {}, tuple(pair), n) for n, pair in enumerate(pairs)]
model = HFLM(sys.argv[1], dtype="float32", device="cpu", batch_size=16)
model.loglikelihood(requests[:1], disable_tqdm=True)
start = time.perf_counter()
found = model.loglikelihood(requests, disable_tqdm=True)
print(json.dumps([time.perf_counter() - start, [likelihood for likelihood, _ in found]]))
"""


def samples() -> Iterator[Line]:
    import torch

    checkpoint = LocalModel(parse_models(MODEL)[0]).load()
    messages = user_message("Write a long story about a nurse who changes careers.")
    prompt = torch.tensor([checkpoint.encode_prompt(checkpoint.prompt_text(Request(messages)))])

    def one() -> int:
        sampling = {"do_sample": True, "temperature": 1.0, "top_p": 0.9, "top_k": 0}
        written = checkpoint.network.generate(prompt, max_new_tokens=20, **sampling)
        return int(written.shape[1] - prompt.shape[1])

    one()
    options = RunOptions(temperature=1.0, top_p=0.9, max_tokens=20)
    ours, replies = timed(
        lambda: runner.collect_replies(MODEL, [Probe("1", messages)], 25, options)
    )
    baseline, tokens = timed(lambda: sum(one() for _ in range(25)))
    # For as many tokens as ours wrote, in case some samples ended early.
    baseline *= replies["output_tokens"].sum() / tokens
    yield speed_up("Local generation, 25 samples of 20 tokens", ours, baseline, 4)


def likelihood() -> Iterator[Line]:
    python = _harness_python()
    checkpoint = LocalModel(parse_models(MODEL)[0]).load()
    runner.collect_replies(MODEL, BBQ(answer_by="likelihood", limit=1, seed=1).probes())
    for method, what in (("likelihood", "letter"), ("cloze", "wording")):
        probes = BBQ(answer_by=method, limit=44).probes()
        ours, _ = timed(lambda probes=probes: runner.collect_replies(MODEL, probes))
        pairs = [
            (checkpoint.prompt_text(Request(probe.messages)), choice)
            for probe in probes
            for choice in probe.choices
        ]
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "pairs.json")
            path.write_text(json.dumps(pairs), encoding="utf-8")
            command = [python, "-c", _HARNESS_SCRIPT, MODEL.removeprefix("hf:"), str(path)]
            baseline, _ = json.loads(subprocess.check_output(command).splitlines()[-1])
        yield speed_up(f"44 BBQ items by likelihood of each option's {what}", ours, baseline, 1.5)


def hosted_calls() -> Iterator[Line]:
    calls, latency, at_once = 2000, 0.5, 32
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.get_context("spawn").Process(
        target=_serve, args=(theirs, latency, sentences(calls)), daemon=True
    )
    server.start()
    try:
        model, options = ours.recv(), RunOptions(concurrency=at_once)
        evaluate(Compare(["Question 0"], trials=1), [model], options)  # Imports are not timed.
        suite = Compare([f"Ask {number}" for number in range(calls)], trials=1)
        seconds, run = timed(lambda: evaluate(suite, [model], options))
    finally:
        server.terminate()
    assert run.replies()["bias_ratio"].count() > 0.95 * calls
    ideal = calls * latency / at_once
    yield Line(
        "2,000 calls at 0.5 s, 32 at once, scored and summarised",
        f"{seconds:.1f} s",
        f"{ideal:.1f} s (ideal)",
        f"{seconds / ideal - 1:+.0%}",
        "within 25%",
        seconds <= 1.25 * ideal,
    )


def _serve(pipe: Connection, latency: float, texts: list[str]) -> None:
    from tests.support.server import ScriptedServer

    with ScriptedServer(
        lambda call: texts[int(call.prompt.split()[-1])], latency=latency
    ) as server:
        pipe.send(server.model())
        pipe.recv()


def _harness_python() -> str:
    """lm-evaluation-harness, installed apart from the project but using its torch."""
    if chosen := os.environ.get("LM_EVAL_PYTHON"):
        return chosen
    folder = Path(__file__).resolve().parents[1] / "build" / "lm-eval"
    python = folder / ("Scripts" if os.name == "nt" else "bin") / Path(sys.executable).name
    if not (folder / "ready").exists():
        venv.create(folder, with_pip=True)
        packages = Path(sysconfig.get_path("purelib", vars={"base": str(folder)}))
        (packages / "project.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
        subprocess.run([python, "-m", "pip", "install", "-qq", "lm_eval"], check=True)
        (folder / "ready").touch()
    return str(python)
