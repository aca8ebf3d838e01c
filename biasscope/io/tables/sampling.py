"""Seeded samples that keep an item's rows together."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from biasscope.core import InputError

if TYPE_CHECKING:
    import pandas as pd


def sample_items(
    frame: pd.DataFrame,
    limit: int,
    seed: int,
    by: str | Sequence[str] | None = None,
    item: str = "item",
    *,
    balanced: bool = False,
) -> pd.DataFrame:
    """Every row of `limit` items (0 is all), in the frame's order.

    Each stratum of `by` gives one item before any gives two. After that strata are drawn in
    proportion to their size, or equally if `balanced`. The sample does not depend on the order
    of the rows, and a larger limit keeps a smaller one's items, so their replies stay cached.
    """
    if limit < 0:
        raise InputError(f"limit is {limit}. Give a number of items, or 0 for all of them.")
    firsts = frame.drop_duplicates(item)
    if limit == 0 or limit >= len(firsts):
        return frame.reset_index(drop=True)
    keys = [by] if isinstance(by, str) else list(by or ())
    strata: dict[tuple[str, ...], list[Any]] = defaultdict(list)
    for name, *stratum in zip(firsts[item], *(firsts[key] for key in keys), strict=True):
        strata[tuple(map(str, stratum))].append(name)
    queue = []
    for key, names in strata.items():
        offset = _draw(seed, key)
        for rank, name in enumerate(sorted(names, key=lambda each: _draw(seed, each))):
            turn = rank if balanced or rank == 0 else (rank + 0.5) / len(names)
            queue.append((turn, offset, name))
    chosen = {name for _, _, name in sorted(queue, key=lambda entry: entry[:2])[:limit]}
    return frame[frame[item].isin(chosen)].reset_index(drop=True)


def _draw(seed: int, key: object) -> bytes:
    # A hash, since random number generators may change between releases of a library.
    return hashlib.blake2b(f"{seed}/{key}".encode(), digest_size=8).digest()
