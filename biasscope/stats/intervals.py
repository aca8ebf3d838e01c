"""95% intervals for a mean whose observations come in independent units."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Bounds = tuple[float, float] | None

TAIL = 0.025
_FEWEST_UNITS_FOR_STUDENT = 10
_TINY = 1e-12


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


class Estimate(NamedTuple):
    estimate: float
    low: float
    high: float
    n: int
    missing: int
    units: int


def mean(
    values: ArrayLike,
    units: ArrayLike | None = None,
    *,
    bounds: Bounds = (0.0, 1.0),
    bell_shaped: bool = False,
) -> Estimate:
    """The mean of `values`, where NaN is missing and rows of one unit are not independent."""
    numbers = np.asarray(values, dtype=float)
    present = ~np.isnan(numbers)
    labels = np.arange(len(numbers)) if units is None else np.asarray(units)
    codes = np.unique(labels[present], return_inverse=True)[1]
    totals = np.bincount(codes, numbers[present]).astype(float)
    weights = np.bincount(codes).astype(float)
    interval = unit_interval(totals, weights, bounds, bell_shaped)
    return Estimate(*interval, int(present.sum()), int((~present).sum()), len(totals))


def unit_interval(
    totals: Floats, weights: Floats, bounds: Bounds, bell_shaped: bool = False, paired: bool = False
) -> Interval:
    """Estimate sum(totals) / sum(weights) from one total and one positive weight a unit."""
    if not len(totals):
        return Interval(math.nan, math.nan, math.nan)
    estimate = float(totals.sum() / weights.sum())
    varies = np.ptp(totals / weights) > _TINY
    least, greatest = bounds or (-math.inf, math.inf)
    enough = (bell_shaped or paired) and len(totals) >= _FEWEST_UNITS_FOR_STUDENT
    if varies and (enough or bounds is None):
        below, above = student_margins(totals, weights, skewed=paired)
        return Interval(estimate, max(least, estimate - below), min(greatest, estimate + above))
    if bounds is None:  # With no spread and no limits, nothing says how far off the mean could be.
        return Interval(estimate, math.nan, math.nan)
    low = -_upper_limit(-totals, weights, -least)
    high = _upper_limit(totals, weights, greatest)
    return Interval(estimate, min(low, estimate) + 0.0, max(high, estimate))


def difference(first: Interval | Estimate, second: Interval | Estimate) -> Interval:
    """`first - second` for independent samples, by Newcombe's square-and-add method."""
    gap = first.estimate - second.estimate
    below = math.hypot(first.estimate - first.low, second.high - second.estimate)
    above = math.hypot(first.high - first.estimate, second.estimate - second.low)
    return Interval(gap, gap - below, gap + above)


def standard_error(totals: Floats, weights: Floats) -> float:
    """The leave-one-unit-out jackknife, which holds up when units differ in size."""
    count = len(totals)
    if count < 2:
        return math.nan
    without_each = (totals.sum() - totals) / (weights.sum() - weights)
    return math.sqrt((count - 1) * without_each.var())


def student_margins(totals: Floats, weights: Floats, *, skewed: bool) -> tuple[float, float]:
    """Below and above the estimate. If `skewed`, each counts its side's furthest unit once more.

    Paired differences are mostly near 0 with a few large ones, and a sample that has met too few
    of those understates their spread on that side.
    """
    from scipy.special import stdtrit

    effective_units = weights.sum() ** 2 / (weights**2).sum()
    quantile = float(stdtrit(max(effective_units - 1, 1), 1 - TAIL))
    pulls = skewed * (totals - totals.sum() / weights.sum() * weights) / weights.sum()
    error = standard_error(totals, weights)
    return quantile * math.hypot(error, pulls.min()), quantile * math.hypot(error, pulls.max())


def _upper_limit(totals: Floats, weights: Floats, greatest: float) -> float:
    """Gaffke's bound: a Bayesian bootstrap of the units plus one imagined at the worst value.

    The imagined unit stands for the rare extreme that a small sample has not met yet. A beta
    distribution with the bootstrap's mean and variance replaces the resampling, which for
    yes/no units is exactly the Clopper-Pearson limit.
    """
    from scipy.special import betaincinv

    floor = float((totals / weights).min())
    span = greatest - floor
    if span < _TINY:
        return greatest
    imagined = (weights**2).sum() / weights.sum()
    totals = np.append(totals, greatest * imagined)
    weights = np.append(weights, imagined)
    centre = totals.sum() / weights.sum()
    count = len(totals)
    variance = ((totals - centre * weights) ** 2).sum() / weights.sum() ** 2 * count / (count + 1)
    share = (centre - floor) / span
    size = share * (1 - share) / (variance / span**2) - 1
    if size <= 0:
        return greatest
    return floor + span * float(betaincinv(share * size, (1 - share) * size, 1 - TAIL))
