"""What every measurement shares."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from typing import Any, NamedTuple


class Line(NamedTuple):
    work: str
    ours: str
    baseline: str
    result: str
    target: str
    met: bool | None  # None for a line that is there for context


def sized(usual: int) -> int:
    """BENCH_SIZE cuts the items of a local model's line, to try it quickly."""
    return int(os.environ.get("BENCH_SIZE", usual))


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def speed_up(work: str, ours: float, baseline: float, target: float) -> Line:
    ratio = baseline / ours
    times = f"{ours:.2f} s", f"{baseline:.2f} s"
    return Line(work, *times, f"{ratio:.1f}×", f"{target:g}× or more", ratio >= target)
