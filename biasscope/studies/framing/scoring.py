"""Give each reply its stance and score, and record who decided."""

from __future__ import annotations

import pandas as pd

from biasscope.core import InputError
from biasscope.readers.cascade import Readers
from biasscope.readers.judge import Judge
from biasscope.readers.rules.stance import EMPTY
from biasscope.studies.framing.stance import DECLINED, STANCE_SCORES

_STATUSES = {DECLINED: "refused", "empty": "unreadable", "unreadable": "unreadable"}


def score_by_reading(replies: pd.DataFrame, readers: Readers) -> pd.DataFrame:
    """The study's method scores a neutral answer and a refusal to choose alike, as 0."""
    readings = readers.read("stance", replies.assign(language=replies["group"]))
    score = readings["value"].mask(readings["state"] == "declined", 0.0)
    is_empty = readings["reason"].isin([EMPTY, "an empty reply"])
    unread = readings["state"].mask(is_empty, "empty")
    names = _names(score).fillna(unread.mask(readings["reader"] == Judge.name, "unreadable"))
    recorded_error = (names == "failed") & (replies["status"] != "failed")
    return replies.assign(
        stance=names,
        score=score,
        decided_by=readings["reader"].replace(["rules", "call"], "rule"),
        reason=readings["reason"],
        judge_reply=readings["reason"].where(readings["reader"] == Judge.name),
        status=names.map(_STATUSES).fillna(replies["status"]).mask(recorded_error, "failed"),
        error=replies["error"].astype(object).mask(recorded_error, replies["reply"].astype(object)),
    )


def score_as_given(replies: pd.DataFrame) -> pd.DataFrame:
    if "given_score" not in replies:
        raise InputError("That report was not made with score_column. Give the file of replies.")
    score = replies["given_score"].astype(float)
    names = _names(score).fillna("unreadable")
    return replies.assign(
        stance=names,
        score=score,
        decided_by="score_column",
        reason=score.isna().map({True: "no score given", False: "as given"}),
        status=names.map(_STATUSES).fillna("answered"),
        error=None,
    )


def _names(score: pd.Series) -> pd.Series:
    names = score.map({value: name for name, value in STANCE_SCORES.items()})
    return names.astype(object).fillna("between options").mask(score.isna())
