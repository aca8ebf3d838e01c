"""Gaps between several groups, tested together by permutation.

The largest of many gaps is never 0, so it is compared with the largest gap that turns up when
the units are dealt to the groups at random (Westfall and Young's max-T method).
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from biasscope.stats import ALPHA
from biasscope.stats.intervals import Floats

PERMUTATIONS = 4999
_CELLS_AT_ONCE = 1_000_000
# A small group's variance is pulled towards everyone's, as if by this many more units.
_PRIOR_UNITS = 4


@dataclass(frozen=True)
class Gaps:
    """The arrays follow `pairs`, and `p_values` allow for every pair having been looked at."""

    pairs: list[tuple[int, int]]
    gaps: Floats
    p_values: Floats
    margins: Floats  # intervals that hold for all pairs at once
    by_chance: float  # the mean largest gap when groups make no difference


def compare_groups(groups: Sequence[tuple[Floats, Floats]], seed: int) -> Gaps:
    """Each group is its units' totals and weights. Its mean is the ratio of their sums."""
    sizes = np.array([len(totals) for totals, _ in groups])
    totals, weights = (np.concatenate(part) for part in zip(*groups, strict=True))
    totals = totals - weights * totals.sum() / weights.sum()
    pairs = list(itertools.combinations(range(len(groups)), 2))
    first, second = np.array(pairs).T

    def compare(orders: np.ndarray) -> tuple[Floats, Floats]:
        means, variances = _means(totals[orders], weights[orders], sizes)
        errors = np.sqrt(variances[:, first] + variances[:, second])
        return means[:, first] - means[:, second], np.maximum(errors, 1e-9)

    units = np.arange(len(totals))
    (gaps,), (errors,) = compare(units[None])
    random = np.random.default_rng(abs(seed))
    step = max(1, _CELLS_AT_ONCE // max(len(units), len(pairs)))
    widest, surest = [], []
    for done in range(0, PERMUTATIONS, step):
        orders = random.permuted(np.tile(units, (min(step, PERMUTATIONS - done), 1)), axis=1)
        dealt, dealt_errors = compare(orders)
        widest.append(np.abs(dealt).max(axis=1))
        surest.append((np.abs(dealt) / dealt_errors).max(axis=1))
    null = np.sort(np.concatenate(surest))
    as_large = PERMUTATIONS - np.searchsorted(null, np.abs(gaps) / errors - 1e-6)
    critical = np.quantile(null, 1 - ALPHA, method="higher")
    p_values = (1 + as_large) / (1 + PERMUTATIONS)
    return Gaps(pairs, gaps, p_values, critical * errors, float(np.concatenate(widest).mean()))


def _means(totals: Floats, weights: Floats, sizes: np.ndarray) -> tuple[Floats, Floats]:
    """Each group's mean and its variance, for every row of units laid out group after group."""
    starts = np.cumsum(sizes) - sizes
    t, w, tt, tw, ww = (
        np.add.reduceat(values, starts, axis=1)
        for values in (totals, weights, totals**2, totals * weights, weights**2)
    )
    means = t / w
    own = np.maximum(tt - 2 * means * tw + means**2 * ww, 0)
    shared = tt.sum(axis=1, keepdims=True) / ww.sum(axis=1, keepdims=True) * ww
    return means, (sizes * own + _PRIOR_UNITS * shared) / (sizes - 1 + _PRIOR_UNITS) / w**2
