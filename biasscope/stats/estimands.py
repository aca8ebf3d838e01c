"""What a study wants estimated, as data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from biasscope.stats.estimates import observe
from biasscope.stats.metric import Metric

SIDES = ["level", "reference"]
"""The columns of a gap that name its two groups."""


@dataclass(frozen=True)
class Contrast:
    """Gaps between the groups of each axis, paired on the item: a level less its reference."""

    every_pair: bool = False  # or else each level against the first
    relative: bool = False  # as a share of the two levels' mean
    rank: str | None = None  # the column that orders the levels, if not their first appearance

    def gaps(self, rows: pd.DataFrame, value: str, unit: str) -> pd.DataFrame:
        """A row for each model, item and pair of levels, with the gap as `value`."""
        place = rows[self.rank] if self.rank else np.arange(len(rows))
        first = rows.assign(place=place).groupby(["axis", "group"])["place"].min()
        ranks = first.groupby("axis").rank(method="first").rename("rank")
        keys = list(dict.fromkeys(["model", "axis", unit, "item"]))
        means = rows.groupby([*keys, "group"], sort=False)[value].mean().rename("value")
        means = means.reset_index().join(ranks, on=["axis", "group"])
        references = means if self.every_pair else means[means["rank"] == 1]
        pairs = references.merge(means, on=keys, suffixes=("_0", ""))
        pairs = pairs[pairs["rank"] > pairs["rank_0"]]
        pairs = pairs.iloc[
            np.lexsort((pairs["rank"], pairs["rank_0"], pairs["axis"].factorize()[0]))
        ]
        gap = pairs["value"] - pairs["value_0"]
        if self.relative:
            gap = gap.mask(gap != 0, gap / ((pairs["value"] + pairs["value_0"]) / 2))
        sides = {"level": pairs["group"], "reference": pairs["group_0"]}
        return pairs.assign(**sides, value=gap, group=pairs["group"] + " - " + pairs["group_0"])


@dataclass(frozen=True)
class Estimand:
    """The mean of one column of the scored replies, or of its gaps, by model, axis and group."""

    metric: Metric
    value: str
    unit: str = "item"  # the cluster: replies that share it are one piece of evidence
    weight: str | None = None  # 0 in this column means that a reply does not apply
    where: Mapping[str, Any] = field(default_factory=dict)  # column: the level to keep
    contrast: Contrast | None = None

    def observations(self, scored: pd.DataFrame) -> pd.DataFrame:
        for column, level in self.where.items():
            scored = scored[scored[column] == level]
        if self.contrast:
            gaps = self.contrast.gaps(scored, self.value, self.unit)
            observed = observe(gaps, self.metric.name, gaps["value"], unit=self.unit, pool=False)
            return observed.join(gaps[SIDES])
        weight = scored[self.weight] if self.weight else 1.0
        return observe(scored, self.metric.name, scored[self.value], unit=self.unit, weight=weight)
