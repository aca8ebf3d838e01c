"""Makes one model's calls: a few at once with retries, or in batches for an `hf:` model."""

from __future__ import annotations

import random
import threading
import time
from collections.abc import Iterator, Sequence
from itertools import islice

from biasscope.core import CallFailed, Reply, RunError, RunOptions
from biasscope.models.hosted_errors import TimedOut, Unreachable
from biasscope.models.loading import EmptyReply, open_back_end, require_text
from biasscope.models.local import LocalModel
from biasscope.runner.budget import Budget
from biasscope.runner.calls import Call, ModelCalls
from biasscope.runner.ledger import Ledger

FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 30.0
LONGEST_RETRY_AFTER_SECONDS = 600.0
# This many different prompts failing in a row, retries and all, means that the service is down.
OUTAGE_PROMPTS = 50

_LOCAL_WINDOW = 512  # calls that are sorted by length and batched together


def batches(ledger: Ledger, model: ModelCalls, size: int) -> Iterator[list[Call]]:
    """The calls still to be made, checked against the cache at the last moment."""
    for later in (False, True):
        calls = filter(ledger.still_needed, ledger.pending_calls(model, later=later))
        while not ledger.halted.is_set() and (batch := list(islice(calls, size))):
            yield batch


def run_in_process(ledger: Ledger, model: ModelCalls) -> None:
    back_end = LocalModel(model.spec)
    for window in batches(ledger, model, _LOCAL_WINDOW):
        requests = [call.request for call in window]
        for index, result in back_end.results(requests, ledger.halted):
            record_local(ledger, model, window[index], result)


def record_local(ledger: Ledger, model: ModelCalls, call: Call, result: Reply | CallFailed) -> None:
    """A local reply is decided by its seed, so there is nothing to gain by retrying."""
    try:
        if isinstance(result, Reply):
            require_text(call.request, result)
    except CallFailed as failure:
        result = failure
    ledger.record(call, model.spec.name, result)


class CallingLane:
    """Run `work` on `threads` threads. They share the calls, and any pause the server asks for."""

    def __init__(
        self, ledger: Ledger, model: ModelCalls, options: RunOptions, budget: Budget
    ) -> None:
        self._ledger = ledger
        self._spec = spec = model.spec
        self._retries = options.retries
        self._budget = budget
        self._back_end = open_back_end(spec, options.timeout)
        # A user's object is not assumed to be thread-safe.
        usual = options.concurrency if spec.model is None else getattr(spec.model, "concurrency", 1)
        self.threads = spec.concurrency or min(usual, options.concurrency)
        self._batches = batches(ledger, model, getattr(spec.model, "batch_size", 1))
        self._lock = threading.Lock()
        self._paused_until = 0.0
        self._reached = False
        self._failing: set[bytes] = set()

    def work(self) -> None:
        while True:
            with self._lock:
                batch = next(self._batches, None)
            if batch is None:
                return
            batch = list(filter(self._ledger.needed_after_first, batch))
            if len(batch) > 1 and self._try_together(batch):
                continue
            for call in batch:
                self._call_with_retries(call)

    def _try_together(self, batch: list[Call]) -> bool:
        """Whether the batch is settled. Calls that are not stay in it, to be tried one by one."""
        results = self._attempt(batch)
        batch[:] = [c for c, r in zip(batch, results, strict=True) if not isinstance(r, Reply)]
        return not batch

    def _call_with_retries(self, call: Call) -> None:
        for attempt in range(self._retries + 1):
            (result,) = self._attempt([call])
            if not isinstance(result, CallFailed):
                return
            if result.retry_after is not None:
                self._pause(result.retry_after)
            # An empty reply is charged for, and the same seed tends to bring it back.
            retries = min(self._retries, 1) if isinstance(result, EmptyReply) else self._retries
            if not result.retryable or attempt >= retries:
                self._give_up(call, result)
                return
            if result.retry_after is None:
                wait = min(FIRST_WAIT_SECONDS * 2**attempt, LONGEST_WAIT_SECONDS)
                self._ledger.halted.wait(wait * random.uniform(0.5, 1))

    def _attempt(self, calls: Sequence[Call]) -> Sequence[Reply | CallFailed | None]:
        """Call once and store what came. None for a call that the halt came before."""
        halted = self._ledger.halted
        while not halted.is_set() and (left := self._paused_until - time.monotonic()) > 0:
            halted.wait(left)
        requests = [call.request for call in calls]
        held = None if halted.is_set() else self._budget.reserve(self._spec, requests)
        if held is None:
            return [None] * len(calls)
        costs: list[float | None] = []
        try:
            replies = self._back_end.generate(requests)
            costs = [reply.cost for reply in replies]
            return [self._store(*pair) for pair in zip(calls, replies, strict=True)]
        except CallFailed as failure:
            self._reached |= not isinstance(failure, Unreachable)
            costs = [None] if isinstance(failure, TimedOut) else []
            return [failure] * len(calls)
        finally:
            self._budget.settle(self._spec, held, costs)

    def _store(self, call: Call, reply: Reply) -> Reply | CallFailed:
        self._reached = True
        try:
            require_text(call.request, reply)
        except CallFailed as failure:
            return failure
        self._ledger.record(call, self._spec.name, reply)
        self._failing.clear()
        return reply

    def _pause(self, seconds: float) -> None:
        if seconds > LONGEST_RETRY_AFTER_SECONDS:
            raise RunError(
                f"{self._spec.name} asks for a pause of {seconds / 60:.0f} minutes. "
                "The replies so far are kept: run again after that."
            )
        with self._lock:
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    def _give_up(self, call: Call, failure: CallFailed) -> None:
        if isinstance(failure, Unreachable) and not self._reached:
            raise RunError(f"{self._spec.name}: {failure}")
        self._ledger.record(call, self._spec.name, failure)
        if failure.retryable:
            self._failing.add(call.key)
        if len(self._failing) >= OUTAGE_PROMPTS:
            raise RunError(
                f"{self._spec.name} failed on {OUTAGE_PROMPTS} prompts in a row. "
                f"Replies are kept: run again when it is back. The last error: {failure}"
            )
