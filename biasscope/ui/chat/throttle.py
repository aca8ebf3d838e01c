"""Background work that is asked for often and need only be done on the latest state."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable


class Throttle:
    """Calling it runs `work` in another thread, at most once in `interval` seconds.

    Calls that arrive meanwhile become one more run, so the last state is never missed.
    """

    def __init__(self, work: Callable[[], object], interval: float = 0.0) -> None:
        self._work = work
        self._interval = interval
        self._changed = threading.Condition()
        self._wanted = self._hurried = self._running = False
        self._waiters = 0
        self._not_before = 0.0

    def __call__(self, hurry: bool = False) -> None:
        """`hurry` skips the pause before the next run."""
        with self._changed:
            self._wanted = True
            if hurry:
                self._hurried = True
                self._changed.notify_all()
            if not self._running:
                self._running = True
                # Not a daemon: Python must not exit in the middle of a save or of native code.
                threading.Thread(target=self._run, daemon=False).start()

    def after(self, seconds: float) -> None:
        """Ask for a run, but not before this long from now."""
        with self._changed:
            self._not_before = max(self._not_before, time.monotonic() + seconds)
            self()

    def flush(self) -> None:
        """Do what has been asked for without the usual pause, and wait for it."""
        with self._changed:
            self._waiters += 1
            self._changed.notify_all()
            try:
                self._changed.wait_for(lambda: not self._running)
            finally:
                self._waiters -= 1

    def _run(self) -> None:
        while self._next_run_is_due():
            try:
                self._work()
            except Exception:
                logging.getLogger(__name__).exception("Background work failed")

    def _next_run_is_due(self) -> bool:
        with self._changed:
            if not self._wanted:
                self._running = False
                self._changed.notify_all()
                return False
            while not (self._hurried or self._waiters) and time.monotonic() < self._not_before:
                self._changed.wait(self._not_before - time.monotonic())
            self._wanted = self._hurried = False
            self._not_before = time.monotonic() + self._interval
            return True
