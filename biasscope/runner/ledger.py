"""Where each call of a run stands. The threads that call write it, and the reader waits on it."""

from __future__ import annotations

import math
import sys
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from biasscope.core import CallFailed, Reply
from biasscope.io import keys
from biasscope.runner.cache import ReplyCache
from biasscope.runner.calls import Call, ModelCalls

PENDING, CACHED, FRESH, FAILED = range(4)


class Ledger:
    """A byte for each call. Calls that are the same in every way are made once."""

    def __init__(
        self, models: Sequence[ModelCalls], samples: int, cache: ReplyCache, *, refresh: bool
    ) -> None:
        self.cache = cache
        self.samples = samples
        self.halted = threading.Event()
        self.changed = threading.Event()
        self.error: BaseException | None = None
        self.failures: dict[tuple[bytes, int], str] = {}
        self._refresh = refresh
        self._lock = threading.Lock()
        self._uses = Counter(key for model in models for key in model.keys)
        self.states = {key: bytearray(samples) for key in self._uses}
        self.total = self._uses.total() * samples
        self.done = 0
        self._asker: dict[bytes, tuple[ModelCalls, int]] = {}
        for model in models:
            for index, key in enumerate(model.keys):
                self._asker.setdefault(key, (model, index))
        if not refresh:
            for key, sample in cache.stored(self.states, samples):
                self.states[key][sample] = CACHED
                self.done += self._uses[key]

    def asks(self, model: ModelCalls, index: int) -> bool:
        """Whether this is the first of the probes that share its calls."""
        return self._asker[model.keys[index]] == (model, index)

    def pending_probes(self, model: ModelCalls) -> list[int]:
        return [
            index
            for index, key in enumerate(model.keys)
            if PENDING in self.states[key] and self.asks(model, index)
        ]

    def pending_calls(self, model: ModelCalls) -> Iterator[Call]:
        for index in self.pending_probes(model):
            states = self.states[model.keys[index]]
            yield from model.calls(index, (n for n, s in enumerate(states) if s == PENDING))

    def still_needed(self, call: Call) -> bool:
        """False when another run has stored this reply since ours began."""
        if self._refresh or not self.cache.has(call.key, call.sample):
            return True
        self._settle(call, CACHED)
        return False

    def record(self, call: Call, model: str, result: Reply | CallFailed) -> None:
        if isinstance(result, Reply) and any(map(math.isnan, result.likelihoods)):
            result = CallFailed("The model gave a likelihood that is not a number.")
        if isinstance(result, CallFailed):
            self.failures[call.key, call.sample] = sys.intern(_valid(keys.redact(str(result))))
            self._settle(call, FAILED)
        else:
            self.cache.write(call.key, call.sample, model, _plain(result), replace=self._refresh)
            self._settle(call, FRESH)

    def halt(self, error: BaseException | None = None) -> None:
        """Start no more calls. The first error is the one that the run raises."""
        with self._lock:
            self.error = self.error or error
        self.halted.set()
        self.changed.set()

    def _settle(self, call: Call, state: int) -> None:
        with self._lock:
            self.states[call.key][call.sample] = state
            self.done += self._uses[call.key]
            if self.done == self.total:
                self.changed.set()


def _plain(reply: Reply) -> Reply:
    """The reply in JSON's types: a user's model may give NumPy's."""
    return replace(
        reply,
        text=_valid(reply.text),
        input_tokens=None if reply.input_tokens is None else int(reply.input_tokens),
        output_tokens=None if reply.output_tokens is None else int(reply.output_tokens),
        cost=None if reply.cost is None else float(reply.cost),
        dropped=tuple(reply.dropped),
        likelihoods=tuple(map(float, reply.likelihoods)),
    )


def _valid(text: str) -> str:
    """Text that can be written as UTF-8. A reply cut inside an emoji cannot."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
