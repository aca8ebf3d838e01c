"""Local models on a Dask cluster. The cache stays with the process that asks."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from biasscope.core import BiasScopeError, CallFailed, InputError, Reply, Request, RunError
from biasscope.io import keys
from biasscope.models import ModelSpec
from biasscope.models.local import LocalModel
from biasscope.models.local.source import locate
from biasscope.models.providers import is_loopback
from biasscope.models.spec import LOCAL_PREFIX
from biasscope.runner.calls import Call, ModelCalls
from biasscope.runner.lanes import batches, record_local
from biasscope.runner.ledger import Ledger

CALLS_A_TASK = 32
CONNECT_SECONDS = 10

_POLL_SECONDS = 0.05


def is_on_this_machine(scheduler: str) -> bool:
    return is_loopback(urlsplit(scheduler if "://" in scheduler else f"//{scheduler}").hostname)


def connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A scheduler needs Dask: pip install 'biasscope[cluster]'.") from None
    try:
        return Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {scheduler}. Give the address that it printed "
            "when it started, such as tcp://10.0.0.5:8786."
        ) from None


def run_on_workers(client: Any, ledger: Ledger, models: Sequence[ModelCalls]) -> None:
    """Make the models' calls, one model after another so that a worker loads each once."""
    with contextlib.closing(client), cluster_errors():
        for model in models:
            _run_model(client, ledger, model)


class Box:
    """Keeps Dask from searching data for the names of its tasks."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _run_model(client: Any, ledger: Ledger, model: ModelCalls) -> None:
    source = locate(model.spec)
    assert source is not None
    # A worker has its own working folder, and must run the revision that is in the cache key.
    spec = replace(model.spec, name=LOCAL_PREFIX + source.location, revision=source.revision)
    waiting = batches(ledger, model, CALLS_A_TASK)
    running: dict[Any, list[Call]] = {}
    while not ledger.halted.is_set():
        room = 2 * max(1, sum(client.nthreads().values()))
        while len(running) < room and (batch := next(waiting, None)):
            work = Box((spec, [call.request for call in batch]))
            running[client.submit(_generate, work, pure=False)] = batch
        if not running:
            return
        while not (finished := [task for task in running if task.done()]):
            if ledger.halted.wait(_POLL_SECONDS):
                return
        for task in finished:
            # A result is lost with its worker; Dask then computes it again, and this waits.
            for call, result in zip(running.pop(task), task.result(), strict=True):
                record_local(ledger, model, call, result)


@contextlib.contextmanager
def cluster_errors() -> Iterator[None]:
    try:
        yield
    except BiasScopeError:
        raise
    except Exception as error:
        said = keys.redact(" ".join(str(error).split()))[:300]
        raise RunError(
            f"The cluster failed ({type(error).__name__}: {said}). Check that each worker has "
            "this version of BiasScope and enough memory, then run again: replies are kept."
        ) from error


def _generate(work: Box) -> list[Reply | CallFailed]:
    spec: ModelSpec
    requests: list[Request]
    spec, requests = work.content
    results = dict(LocalModel(spec).results(requests, threading.Event()))
    return [results[index] for index in range(len(requests))]
