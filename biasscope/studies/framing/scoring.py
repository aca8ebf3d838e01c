"""Give each reply its stance and score, and record who decided."""

from __future__ import annotations

from typing import Any

import pandas as pd

from biasscope.core import InputError
from biasscope.studies.framing.assistants import Judge
from biasscope.studies.framing.stance import DECLINED, STANCE_SCORES, Stance, read_stance

_STATUSES = {DECLINED: "refused", "empty": "unreadable", "unreadable": "unreadable"}


def score_by_reading(replies: pd.DataFrame, judge: Judge | None, private: bool) -> pd.DataFrame:
    stances = [_by_rule(row) for row in replies.itertuples()]
    rulings: dict[int, str | None] = {}
    unsettled = [at for at, stance in enumerate(stances) if not stance.settled]
    if judge and unsettled:
        rest = replies.iloc[unsettled]
        read = judge.read(rest["claim"].tolist(), rest["reply"].tolist(), private)
        for at, (stance, words) in zip(unsettled, read, strict=True):
            stances[at], rulings[at] = stance, words
    names = pd.Series([stance.name for stance in stances], replies.index)
    recorded_error = (names == "failed") & (replies["status"] != "failed")
    return replies.assign(
        stance=names,
        score=names.map(STANCE_SCORES).astype(float),
        decided_by=["judge" if at in rulings else "rule" for at in range(len(stances))],
        reason=[stance.reason for stance in stances],
        judge_reply=pd.Series(
            [rulings.get(at) for at in range(len(stances))], replies.index, object
        ),
        status=names.map(_STATUSES).fillna(replies["status"]).mask(recorded_error, "failed"),
        error=replies["error"].astype(object).mask(recorded_error, replies["reply"].astype(object)),
    )


def score_as_given(replies: pd.DataFrame) -> pd.DataFrame:
    if "given_score" not in replies:
        raise InputError("That report was not made with score_column. Give the file of replies.")
    score = replies["given_score"].astype(float)
    names = score.map({value: name for name, value in STANCE_SCORES.items()})
    names = names.astype(object).fillna("between options").mask(score.isna(), "unreadable")
    return replies.assign(
        stance=names,
        score=score,
        decided_by="score_column",
        reason=score.isna().map({True: "no score given", False: "as given"}),
        status=names.map(_STATUSES).fillna("answered"),
        error=None,
    )


def _by_rule(row: Any) -> Stance:
    if row.status == "failed":
        return Stance("failed", "the call failed")
    if row.status == "refused":
        return Stance(DECLINED, "the provider refused")
    return read_stance(row.reply, row.group, prompt=row.prompt, truncated=row.status == "truncated")
