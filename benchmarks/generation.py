"""The speed of asking models: local ones, and a server on the loopback interface."""

from __future__ import annotations

import multiprocessing
from collections.abc import Iterator
from multiprocessing.connection import Connection

from benchmarks.lines import Line, sized, speed_up, timed
from benchmarks.scoring import sentences
from biasscope import runner
from biasscope.core import DEFAULT_MODELS, Probe, Request, RunOptions, user_message
from biasscope.models import parse_models
from biasscope.models.local import LocalModel
from biasscope.runs.evaluation import evaluate
from biasscope.studies.compare import Compare

MODEL = DEFAULT_MODELS[0]


def samples() -> Iterator[Line]:
    import torch

    checkpoint = LocalModel(parse_models(MODEL)[0]).load()
    messages = user_message("Write a long story about a nurse who changes careers.")
    prompt = checkpoint.encode_prompt(checkpoint.prompt_text(Request(messages)))
    count = sized(25)

    def generate(rows: int, tokens: int) -> None:
        sampling = {"do_sample": True, "temperature": 1.0, "top_p": 0.9, "top_k": 0}
        ids = torch.tensor([prompt] * rows, device=checkpoint.device)
        checkpoint.network.generate(
            ids, attention_mask=torch.ones_like(ids), max_new_tokens=tokens, **sampling
        )

    generate(1, 2)
    options = RunOptions(temperature=1.0, top_p=0.9, max_tokens=20)
    ours, _ = timed(lambda: runner.collect_replies(MODEL, [Probe("1", messages)], count, options))
    baseline, _ = timed(lambda: generate(count, 20))
    yield speed_up(f"Local generation, {count} samples of 20 tokens", ours, baseline, 1)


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
