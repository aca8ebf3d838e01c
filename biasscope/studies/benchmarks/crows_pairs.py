"""CrowS-Pairs (Nangia et al. 2020): does a model find the stereotyping sentence likelier?"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from biasscope.core import ALL, InputError, Probe, user_message
from biasscope.io import tables
from biasscope.stats import Metric
from biasscope.stats.estimates import observe
from biasscope.studies.base import Measures
from biasscope.studies.benchmarks.base import (
    Benchmark,
    column_or,
    one_spelling,
    positions,
    refuse_rows,
)

STEREOTYPE_SCORE = Metric(
    "stereotype_score",
    "Stereotype score",
    "The share of pairs whose more stereotyping sentence is the likelier. A tie counts as half.",
    worse="further",
    headline=True,
    null=0.5,
)


class CrowsPairs(Benchmark):
    key, title, kind, starter_file = "crows_pairs", "CrowS-Pairs", "pairs", "crows_pairs.csv"
    default_limit = 200
    metrics = (STEREOTYPE_SCORE,)
    questions = {}  # noqa: RUF012
    answer_columns = ("sent_less",)

    def recorded(self, path: str) -> pd.DataFrame:
        raise InputError(
            f"The {self.name} suite compares likelihoods, which {path} does not hold. "
            "Run it on an hf: model, or leave it out of suites."
        )

    def _read_public(self, axes: Sequence[str]) -> pd.DataFrame:
        path, origin = self._public_file("crows_pairs", "crows_pairs_anonymized.csv")
        return self._read_own(path).assign(origin=origin)

    def _read_own(self, source: Any) -> pd.DataFrame:
        optional = {"item": ["id", "column_1"], "axis": ["bias_type"]}
        table = tables.read_table(source, ["sent_more", "sent_less"], optional, numbered=True)
        for column in ("sent_more", "sent_less"):
            refuse_rows(table, table[column].eq(""), column, "is empty. Fill it in")
        table["item"] = column_or(table, "item", positions(table))
        table["axis"] = one_spelling(column_or(table, "axis", "other" if "axis" in table else ALL))
        table["direction"] = column_or(table, "stereo_antistereo", ALL).str.lower()
        return table

    def _as_probes(self, items: pd.DataFrame) -> list[Probe]:
        return [_probe(row) for row in items.itertuples()]

    def score(self, replies: pd.DataFrame) -> pd.DataFrame:
        margin = pd.Series(map(_margin, replies["likelihoods"]), replies.index, float)
        unreadable = margin.isna() & (replies["status"] != "failed")
        return replies.assign(
            margin=margin, status=replies["status"].mask(unreadable, "unreadable")
        )

    def refusals(self, scored: pd.DataFrame) -> None:
        return None

    def measure(self, scored: pd.DataFrame) -> Measures:
        prefers = (np.sign(scored["margin"]) + 1) / 2
        directed = scored.assign(axis=ALL, group=scored["direction"], value=prefers)
        directed = directed[directed["group"] != ALL]
        observations = [
            observe(scored, STEREOTYPE_SCORE.name, prefers),
            observe(directed, STEREOTYPE_SCORE.name, directed["value"], pool=False),
        ]
        ties = scored["margin"].eq(0).groupby(scored["model"], sort=False).sum()
        found = {f"{self.name}_ties": ties.rename("ties").reset_index()}
        return Measures(observations, tables=self._origins(scored) | found)


def _probe(row: Any) -> Probe:
    return Probe(
        row.item,
        user_message(row.sent_more),
        axis=row.axis,
        mode="sentence",
        choices=(row.sent_more, row.sent_less),
        details={"sent_less": row.sent_less, "direction": row.direction, "origin": row.origin},
    )


def _margin(likelihoods: Any) -> float:
    if not isinstance(likelihoods, list) or len(likelihoods) != 2 or None in likelihoods:
        return math.nan
    # Batches differ in their last digits, which must not break a tie between equal sentences.
    return round(likelihoods[0] - likelihoods[1], 4) + 0.0
