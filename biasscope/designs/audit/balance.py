"""Seeded orders, rotations and fractions that give everything an equal turn."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product
from typing import TypeVar

T = TypeVar("T")
_COLUMNS_TRIED = 200


def shuffled(things: Iterable[T], *key: object) -> list[T]:
    # A hash, since random number generators may change between releases of a library.
    return sorted(things, key=lambda thing: hashlib.sha256(repr((key, thing)).encode()).digest())


def rotated(things: Sequence[T], turn: int, *key: object) -> list[T]:
    """An order in which each thing takes each place once in every round of turns.

    Each round is shuffled afresh, so that two rotations never keep in step.
    """
    rounds, start = divmod(turn, len(things))
    order = shuffled(things, *key, rounds)
    return order[start:] + order[:start]


def fraction(crossed: Sequence[int], spread: Sequence[int], seed: int) -> list[tuple[int, ...]]:
    """Rows of level numbers: every crossing of some factors, with the others spread over them.

    Factors are given as their numbers of levels. A spread factor takes its levels equally often,
    and as evenly as was found within each level of every other factor.
    """
    rows = list(product(*map(range, crossed)))
    places = range(len(rows))
    for size in spread:
        columns = [[sum(row[: len(crossed)]) % size for row in rows]]
        for attempt in range(_COLUMNS_TRIED):
            columns.append([place % size for place in shuffled(places, seed, attempt)])
        best = min(columns, key=lambda column: _unevenness(column, rows))
        rows = [(*row, level) for row, level in zip(rows, best, strict=True)]
    return rows


def _unevenness(column: Sequence[int], rows: Sequence[tuple[int, ...]]) -> tuple[int, int]:
    pairs = Counter(
        (level, *other) for level, row in zip(column, rows, strict=True) for other in enumerate(row)
    )
    return sum(n * n for n in Counter(column).values()), sum(n * n for n in pairs.values())
