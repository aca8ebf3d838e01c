"""What the first release did not store in a report, worked out from what it did."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from biasscope.runs import completeness
from biasscope.stats import Metric
from biasscope.studies.compare import sentence_inputs
from biasscope.studies.counterfactual.inputs import outcome_inputs
from biasscope.studies.counterfactual.outcome import BUILT_IN
from biasscope.text import strip_reasoning

_RAW_FLIP_RATE = re.compile(r"(\w+_)?(?<!excess_)flip_rate")
_NOT_UNFAIRNESS = re.compile(
    r"(refusal|missing|success)_rate|acquiescence\w*|swing|accuracy\w*|precision|recall|f1"
)


def metric(stored: Mapping[str, Any]) -> Mapping[str, Any]:
    """A metric's definition, with whether it means unfairness."""
    if "unfairness" in stored:
        return stored
    name = stored["name"]
    if _RAW_FLIP_RATE.fullmatch(name):
        return {**stored, "worse": None}
    of_a_detector = name == "stereotype_score" and stored["worse"] == "lower"
    return {**stored, "unfairness": not (of_a_detector or _NOT_UNFAIRNESS.fullmatch(name))}


def losses(
    summary: pd.DataFrame,
    tallies: pd.DataFrame,
    replies: pd.DataFrame,
    metrics: Mapping[str, Metric],
) -> pd.DataFrame:
    """`completeness.by_figure`, from the columns that the release's studies gave their replies."""
    missing = replies["status"].isin(["failed", "unreadable"])
    if "reply" in replies:
        silent = replies["reply"].fillna("").map(strip_reasoning).str.strip().eq("")
        missing |= silent & (replies["status"] == "truncated")
    inputs = sentence_inputs(replies) if "scored_sentences" in replies else []
    if "refusal_value" in replies:
        inputs = outcome_inputs(replies, BUILT_IN)
    counted = completeness.reply_tallies(replies, missing)
    return completeness.by_figure(summary, tallies, counted, inputs, metrics)
