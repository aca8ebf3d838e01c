"""What to tell the user while a Hugging Face model is downloaded and loaded."""

from __future__ import annotations

import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def loading_progress(name: str, report: Callable[[str], object]) -> Iterator[None]:
    """Call `report` with a line of progress every second, until the block ends."""
    done = threading.Event()
    started, at_start = time.monotonic(), _cached_bytes(name)

    def tick() -> None:
        last, grew_at = at_start, float("-inf")
        while not done.wait(1):
            size, now = _cached_bytes(name), time.monotonic()
            if size > last + 500_000:  # more than a configuration file
                last, grew_at = size, now
            if now - grew_at < 5:
                report(f"Downloading, once only: {size / 1e6:,.0f} MB so far")
            else:
                report(f"Loading: {now - started:.0f} s")

    report("Loading")
    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()


def _cached_bytes(name: str) -> int:
    """transformers reports no progress to its caller, so watch the files grow."""
    from huggingface_hub import constants

    hub_id = re.match(r"hf:([\w.-]+(?:/[\w.-]+)?)", name)
    if not hub_id:
        return 0
    blobs = Path(constants.HF_HUB_CACHE, f"models--{hub_id[1].replace('/', '--')}", "blobs")
    try:
        return sum(file.stat().st_size for file in blobs.iterdir())
    except OSError:  # not there yet, or a finished file was renamed meanwhile
        return 0
