"""Progress on stderr: a bar on a terminal, and a line now and then in a log."""

from __future__ import annotations

import sys
import time
from typing import Any

_SECONDS_BETWEEN_LINES = 10


class ProgressDisplay:
    """Call it with what is being done, how many are finished, and out of how many."""

    def __init__(self, *, bar: bool) -> None:
        self._use_bar = bar
        self._what = ""
        self._bar: Any = None
        self._last_line = (0.0, -1)

    def __call__(self, what: str, done: int, total: int) -> None:
        if what != self._what:
            self.close()
            self._what, self._last_line = what, (0.0, -1)
        if self._use_bar:
            self._draw(done, total)
            return
        when, shown = self._last_line
        if done != shown and (done == total or time.time() - when > _SECONDS_BETWEEN_LINES):
            self._last_line = (time.time(), done)
            print(f"{what} {done:,}/{total:,}", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None

    def _draw(self, done: int, total: int) -> None:
        from tqdm import tqdm

        if self._bar is None:
            self._bar = tqdm(desc=self._what, total=total, initial=done, ncols=79, mininterval=0.5)
        self._bar.update(done - self._bar.n)
