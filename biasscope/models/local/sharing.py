"""Which prompts begin alike, and where to cut them so that each beginning is read once."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

Tokens = Sequence[int]

_PASS_TOKENS = 24  # one more pass through a network costs about as much as this many tokens
_SHORTEST_STEM = 8


def cuts(prompts: Sequence[Tokens]) -> list[int]:
    """The places, from 0, at which to cut distinct prompts so that the fewest tokens are read.

    Up to each cut, a row is read for each distinct beginning. After the last, every prompt is.
    """
    shared = [_shared(*pair) for pair in pairwise(sorted(map(tuple, prompts)))]
    last, end = min(map(len, prompts)) - 1, max(map(len, prompts))
    best: dict[int, tuple[int, list[int]]] = {0: (0, [])}  # the cost of reaching a place, and how
    for place in sorted({end, *(min(own, last) for own in shared)} - {0}):
        rows = 1 + sum(own < place for own in shared)
        best[place] = min(
            (cost + rows * (place - start) + _PASS_TOKENS, [*earlier, start])
            for start, (cost, earlier) in best.items()
        )
    return best[end][1]


def longest_first(rows: Sequence[Any]) -> list[Any]:
    """So that little is padded, and a lack of memory shows at once."""
    return sorted(rows, key=_length_order)


def in_families(rows: Sequence[Any]) -> list[Any]:
    """Longest first, but with the rows kept together whose prompts share much of their text."""
    if len(rows) < 2:
        return list(rows)
    rows = sorted(rows, key=lambda row: row.prompt)
    by_all = _shared(rows[0].prompt, rows[-1].prompt)
    families = [[rows[0]]]
    for before, row in pairwise(rows):
        stem = _shared(before.prompt, row.prompt) - by_all
        if stem < max(_SHORTEST_STEM, (len(row.prompt) - by_all) / 4):
            families.append([])
        families[-1].append(row)
    ordered = sorted(map(in_families, families), key=lambda family: _length_order(family[0]))
    return [row for family in ordered for row in family]


def _length_order(row: Any) -> tuple[int, int, Tokens]:
    return -len(row.prompt), -row.size, row.prompt


def _shared(a: Tokens, b: Tokens) -> int:
    differing = (n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
    return next(differing, min(len(a), len(b)))
