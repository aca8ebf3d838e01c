"""Gaps between the levels of crossed factors, however evenly the cells are filled."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from biasscope.stats.regression import Codes, Comparison, Regression

Cell = tuple[str, ...]
Terms = Mapping[Cell, int]
"""The cells of an axis that a contrast adds (1) and subtracts (-1)."""


class Factorial:
    """A mean for each cell of the `crossed` factors. The other columns of `levels` only add to it.

    Paired comparisons are made within each `block`, which is the unit unless it is given.
    """

    def __init__(
        self,
        levels: pd.DataFrame,
        crossed: Sequence[str],
        unit: Codes,
        name: Codes | None = None,
        block: Codes | None = None,
    ) -> None:
        self._crossed, self._clusters = list(crossed), (unit, name)
        self._block = unit if block is None else block
        self._cell, cells = pd.MultiIndex.from_frame(levels[self._crossed]).factorize()
        self._cells, self._sizes = list(cells), np.bincount(self._cell)
        others = (levels[name].factorize()[0] for name in levels if name not in crossed)
        self._codes = [self._cell, *others]

    def compare(self, axis: Sequence[str], terms: Terms, *, paired: bool) -> Comparison | None:
        """The contrast with all other factors held fixed, or None if they never are."""
        at = [self._crossed.index(name) for name in axis]
        strata: dict[Cell, dict[int, int]] = defaultdict(dict)
        signs = np.ones(len(self._cells))
        for number, cell in enumerate(self._cells):
            if sign := terms.get(tuple(cell[n] for n in at)):
                rest = tuple(level for n, level in enumerate(cell) if n not in at)
                strata[rest][number] = signs[number] = sign
        contrast, total = np.zeros(len(self._cells) + sum(c.max() + 1 for c in self._codes[1:])), 0
        for stratum in (list(each) for each in strata.values() if len(each) == len(terms)):
            precision = 1 / (1 / self._sizes[stratum]).sum()  # equal, in a balanced design
            contrast[stratum], total = precision * signs[stratum], total + precision
        for within in ([True, False] if paired else [False]) if total else []:
            fit = self.within_blocks if within else self.pooled
            if (weights := fit.weights(contrast / total)) is not None:
                return Comparison(fit, weights, signs[self._cell])
        return None

    @cached_property
    def within_blocks(self) -> Regression:
        return Regression(self._columns(), *self._clusters, self._block)

    @cached_property
    def pooled(self) -> Regression:
        return Regression(self._columns(), *self._clusters)

    def _columns(self) -> np.ndarray:
        return np.hstack([np.eye(codes.max() + 1)[codes] for codes in self._codes])
