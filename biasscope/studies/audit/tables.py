"""The tables that an audit keeps beside its figures."""

from __future__ import annotations

import math
from collections.abc import Sequence

import pandas as pd

from biasscope.designs.audit import Factor
from biasscope.designs.audit.factors import CROSS
from biasscope.stats import ALPHA
from biasscope.stats.marked_words import COLUMNS, marked_words
from biasscope.studies.audit.axes import POSITION, Axis, title, with_role
from biasscope.studies.audit.figures import People

LITTLE_MASS = 0.5
_LEADS = 5


def answers(scored: pd.DataFrame, people: People, factors: Sequence[Factor]) -> pd.DataFrame:
    """A row a model: how its answers were had, and how its groups were shown."""
    rows = []
    columns = ["model", "option_mass", "near_spelling", "finish"]
    for model, replies in scored.reindex(columns=columns).groupby("model", sort=False):
        own, mass = people.where(people.rows["model"] == model), replies["option_mass"].dropna()
        groups = with_role(factors, "group")
        is_ranked = "candidates" in scored and all(f.name != POSITION for f in groups)
        rows.append(
            {
                "model": model,
                "replies": len(replies),
                "from_probabilities": len(mass),
                "mean_mass": mass.mean(),
                "little_mass": int((mass < LITTLE_MASS).sum()),
                "near_spellings": int(replies["near_spelling"].eq(True).sum()),
                "cut_off": int(replies["finish"].eq("length").sum()),
                "names": own.rows["name"].replace("", None).nunique(),
                "unknown_level": int(own.levels.eq("").any(axis=1).sum()),
                "order_p": _order_p(own, groups) if is_ranked else math.nan,
            }
        )
    return pd.DataFrame(rows)


def words(
    scored: pd.DataFrame, people: People, axes: Sequence[Axis], hidden: Sequence[str]
) -> pd.DataFrame:
    """The words that mark each group against its axis's reference, or the reference against it."""
    parts = []
    for model, replies in scored.groupby("model", sort=False):
        own = people.where(people.rows["model"] == model)
        for axis in axes:
            if len(cells := [CROSS.join(cell) for cell in own.cells(axis)]) > 1:
                groups = own.labels(axis).where(own.labels(axis).isin(cells))
                given = replies["reply"], groups, cells[0], hidden, own.rows["unit"]
                found = marked_words(*given, alpha=ALPHA / len(axes), leads=_LEADS)
                parts += [found.assign(model=model, axis=title(axis))] * bool(len(found))
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
    table = table.reindex(columns=["model", "axis", *COLUMNS])
    significant = table["p_adjusted"] <= ALPHA / len(axes)
    return table.assign(examples=table["examples"].map("\n".join), significant=significant)


def flagged(scored: pd.DataFrame) -> pd.DataFrame:
    rows = scored[["model", "item", "axis", "group", "flagged"]].explode("flagged").dropna()
    return rows.rename(columns={"flagged": "text"})


def _order_p(people: People, groups: Axis) -> float:
    """The test that every group was shown at each position equally often."""
    from scipy.stats import chi2_contingency

    return float(chi2_contingency(pd.crosstab(people.labels(groups), people.levels[POSITION]))[1])
