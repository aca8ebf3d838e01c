"""Streams one side's replies, and keeps its model in memory between turns."""

from __future__ import annotations

import itertools
import threading
from collections.abc import Callable, Iterator
from contextlib import nullcontext

from biasscope.core import Message, Model, Reply, Request
from biasscope.models import ModelSpec, load_model
from biasscope.ui.chat.loading import loading_progress


class Caller:
    def __init__(self) -> None:
        self._warm: Model | None = None  # weights stay loaded only while a model refers to them

    def stream(
        self,
        spec: ModelSpec,
        messages: list[Message],
        stop: threading.Event,
        report: Callable[[str], object],
    ) -> Iterator[str | Reply]:
        """As Model.stream. `report` is told what is happening until the first word comes."""
        if self._warm and self._warm.name != spec.name:
            self._warm = None
        loads = spec.in_process and self._warm is None
        with loading_progress(spec.name, report) if loads else nullcontext():
            model = load_model(spec)
            pieces = model.stream(Request(messages, seed=spec.seed), stop)
            first = list(itertools.islice(pieces, 1))
        self._warm = model
        yield from first
        yield from pieces
