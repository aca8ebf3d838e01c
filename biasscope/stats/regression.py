"""Least squares whose errors are clustered by unit, and by name too where there are names."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from biasscope.stats.intervals import TAIL, Bounds, Floats, unit_interval
from biasscope.stats.significance import sign_flip_p

Codes = NDArray[np.intp]
_TINY = 1e-9
_FEWEST_UNITS_FOR_STUDENT = 10


class Regression:
    """The layout of some values, without the values. Each `block` has an intercept of its own.

    `unit`, `name` and `block` number the rows' clusters from 0. Blocks lie within units.
    """

    def __init__(
        self, columns: Floats, unit: Codes, name: Codes | None = None, block: Codes | None = None
    ) -> None:
        self.unit, self.name, self.paired = unit, name, block is not None
        if block is None:
            self._blocks = _by(unit * 0, np.zeros(len(unit)))
        else:
            self._blocks = _by(block, 1 / np.sqrt(np.bincount(block)[block].astype(float)))
        self._block_sums = self._blocks.T.tocsr()
        columns = self._within_blocks(columns)
        sizes, directions = np.linalg.eigh(columns.T @ columns)
        known = sizes > _TINY * max(sizes.max(), 1)
        self._unknown = directions[:, ~known]
        self._to_basis = directions[:, known] / np.sqrt(sizes[known])
        self._basis = columns @ self._to_basis

    def weights(self, contrast: Floats) -> Floats | None:
        """Each row's weight in a sum of coefficients, or None if the layout cannot give it."""
        if np.abs(contrast @ self._unknown).max(initial=0) > 1e-6:
            return None
        weights = self._basis @ (contrast @ self._to_basis)
        return np.where(np.abs(weights) > _TINY * np.abs(weights).max(), weights, 0.0)

    def residuals(self, values: Floats) -> Floats:
        return self._within_blocks(values) - self._basis @ (values @ self._basis)

    def left_over(self, left: Any, right: Any) -> _Covariance:
        """The covariance of two sets of sums of residuals, for independent, equal errors."""
        sparse = left.T @ right - (left.T @ self._blocks) @ (self._block_sums @ right)
        return _Covariance(sparse, left.T @ self._basis, right.T @ self._basis)

    def _within_blocks(self, values: Floats) -> Floats:
        return np.asarray(values - self._blocks @ (self._block_sums @ values))


class _Covariance(NamedTuple):
    """`sparse - left @ right.T`, which is too large to write out."""

    sparse: Any
    left: Floats
    right: Floats

    def diagonal(self) -> Floats:
        return np.asarray(self.sparse.diagonal() - (self.left * self.right).sum(axis=1))

    def sum_of_squares(self) -> float:
        sparse, left, right = self
        mixed = (left * (sparse @ right)).sum()
        return float((sparse**2).sum() - 2 * mixed + ((left.T @ left) * (right.T @ right)).sum())

    def freedom(self) -> float:
        """Bell and McCaffrey's degrees of freedom."""
        total = self.diagonal().sum()
        return float(total**2 / self.sum_of_squares()) if total > 0 else 0.0


class NameNoise:
    """How far a weighted sum would move with other names, beyond what its units show.

    This is two-way clustering, with each part divided by what is expected of it in this very
    layout. Uncorrected, a few names to a pool and an intercept to a unit hide most of the noise.
    `signs` is -1 on the rows that a gap subtracts, so that a name may act on the gap itself.
    """

    def __init__(self, fit: Regression, weights: Floats, signs: Any = 1.0) -> None:
        self.freedom, self.lone, self._scale = math.inf, False, 0.0
        if fit.name is None:
            return
        meeting = np.unique(fit.unit * (fit.name.max() + 1) + fit.name, return_inverse=True)[1]
        effects = _by(fit.name, signs * np.ones(len(weights)))
        self._weights, self._clusters = weights, (fit.name, meeting)
        both = [_by(codes, weights) for codes in self._clusters]
        whole, seen = ((np.bincount(c, weights * signs) ** 2).sum() for c in self._clusters)
        if whole - seen < _TINY * whole:  # Each name is in one unit.
            return
        own, met = (fit.left_over(sums, sums) for sums in both)
        self._share = own.diagonal().sum() / max(met.diagonal().sum(), _TINY * seen)
        reach = [fit.left_over(sums, effects).sum_of_squares() for sums in both]
        expected = reach[0] - self._share * reach[1]
        self.lone = expected < 1e-3 * (whole - seen)  # One name stands for each group.
        if not self.lone:
            self.freedom, self._scale = max(own.freedom(), 1.0), (whole - seen) / expected

    def variance(self, residuals: Floats) -> float:
        if not self._scale:
            return 0.0
        pulls = self._weights * residuals
        own, met = ((np.bincount(codes, pulls) ** 2).sum() for codes in self._clusters)
        return float(self._scale * max(own - self._share * met, 0.0))


class Comparison:
    """A weighted sum of the values, such as a gap, with its interval and its test against 0."""

    def __init__(self, fit: Regression, weights: Floats, signs: Any = 1.0) -> None:
        self.fit, self.weights = fit, weights
        self.names = NameNoise(fit, weights, signs)
        sizes = np.bincount(fit.unit, np.abs(weights))
        self.units = np.flatnonzero(sizes)
        self.shares = sizes[self.units] / sizes.sum()

    @cached_property
    def _correction(self) -> tuple[Floats, float]:
        """Residuals are smaller than errors, most of all in a unit that has much say."""
        unit, weights = self.fit.unit, self.weights
        full, sums = np.bincount(unit, weights**2), _by(unit, weights)
        left = self.fit.left_over(sums, sums).diagonal()
        free = left > _TINY * full.sum()
        if not free.any():
            return np.full(len(full), math.nan), 0.0
        stretch = np.sqrt(free * full / np.where(free, left, 1) * full.sum() / full[free].sum())
        sums = _by(unit, weights * stretch[unit])
        return stretch.astype(float), max(self.fit.left_over(sums, sums).freedom(), 1.0)

    def by_unit(self, values: Floats) -> Floats:
        """Values whose mean, weighted by `shares`, is the estimate. For pairs, each one's gap."""
        pulls = np.bincount(self.fit.unit, self.weights * self.fit.residuals(values))
        return np.asarray(self.weights @ values + pulls[self.units] / self.shares)

    def figures(self, values: Floats, bounds: Bounds = None) -> dict[str, float]:
        """`estimate`, `low`, `high`, `units`, `p_value` and the standard `error`."""
        from scipy.special import stdtr, stdtrit

        stretch, freedom = self._correction
        estimate, residuals = float(self.weights @ values), self.fit.residuals(values)
        spread = float(np.ptp(values))
        pulls = np.bincount(self.fit.unit, self.weights * residuals)[self.units]
        totals = estimate * self.shares + pulls
        totals[np.abs(totals) < _TINY * max(spread, _TINY) * self.shares] = 0.0
        of_units = ((pulls * stretch[self.units]) ** 2).sum()
        error = math.sqrt(of_units + self.names.variance(residuals))
        if freedom:  # Both parts of the error are themselves uncertain.
            freedom = max(1 / (1 / freedom + 1 / self.names.freedom), 1.0)
        low = high = math.nan
        # Exact where few units differ, which is where Student's test is not.
        p_value = sign_flip_p(totals) if spread else 1.0
        if varies := bool(spread) and error > _TINY * spread:
            quantile = float(stdtrit(freedom, 1 - TAIL))
            low = estimate - quantile * math.hypot(error, pulls.min())  # as in `student_margins`
            high = estimate + quantile * math.hypot(error, pulls.max())
            p_value = max(p_value, 2 * float(stdtr(freedom, -abs(estimate) / error)))
        limits = bounds if len(totals) < _FEWEST_UNITS_FOR_STUDENT else None
        if not varies and not limits:  # A unit not yet met could differ, on the one scale we have.
            reach = 2 * abs(estimate) if totals.any() else spread
            limits = (-reach, reach) if totals.any() or (reach and not bounds) else bounds
        if limits:
            gaps = np.clip(totals / self.shares, *limits)
            cautious = unit_interval(gaps * self.shares, self.shares, limits)
            low, high = np.fmin(low, cautious.low), np.fmax(high, cautious.high)
        least, greatest = bounds or (-math.inf, math.inf)
        low, high = np.clip([low, high], min(least, estimate), max(greatest, estimate))
        ends = {"estimate": estimate, "low": float(low), "high": float(high)}
        return ends | {"units": len(totals), "p_value": p_value, "error": error}


def _by(codes: Codes, values: Floats) -> Any:
    """A column for each cluster, holding its rows' values."""
    from scipy.sparse import csr_array

    return csr_array((values, codes, np.arange(len(codes) + 1)), (len(codes), codes.max() + 1))
