"""A table of recorded replies with its factor columns, shaped like a design's replies."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from biasscope.core import ALL, InputError, unknown_name
from biasscope.io.tables.grid import column_key
from biasscope.studies.audit.axes import POSITION
from biasscope.studies.recorded import first_spelling, input_columns, read_recorded

_OF_THE_CALL = ["model", "item", "reply", "finish", "status", "error", "tool_calls"]


def recorded_replies(path: str, factors: Sequence[str], *, ranking: bool) -> pd.DataFrame:
    """A row a reply. A ranking's rows become its `options` and its `candidates`."""
    rows = read_recorded(path)
    own = [name for name in map(str, rows) if name not in _OF_THE_CALL]
    keys = list(map(column_key, factors))
    for key in (*keys, *["candidate", POSITION] * ranking):
        if key not in own:
            raise InputError(f"{path}: {unknown_name('column', key, own)}")
    rows = rows.assign(**{key: first_spelling(rows[key]) for key in keys})
    cell = rows[keys[0]].str.cat([rows[key] for key in keys[1:]], sep=", ")
    variant = rows.get("variant", "" if ranking else cell)
    replies = rows.filter([*_OF_THE_CALL, "prompt"]).assign(variant=variant, axis=ALL, group=ALL)
    if ranking:
        replies = _one_row_a_ranking(rows, replies, own, keys, path)
    else:
        replies = replies.assign(**input_columns(rows[own], {"prompt", "variant"} - set(keys)))
    sample = replies.groupby(["model", "item", "variant"], sort=False).cumcount()
    return replies.assign(sample=sample, prompt=replies.get("prompt", "")).reset_index(drop=True)


def _one_row_a_ranking(
    rows: pd.DataFrame, replies: pd.DataFrame, own: list[str], factors: list[str], path: str
) -> pd.DataFrame:
    position = pd.to_numeric(rows[POSITION], errors="coerce")
    if (bad := ~(position % 1 == 0) | rows["candidate"].eq("")).any():
        raise InputError(
            f"{path}: row {int(bad.argmax()) + 1} needs a candidate, and a position that is a "
            "whole number. Fill them in."
        )
    text = replies.groupby(["model", "item", "variant", "reply"], sort=False, dropna=False).ngroup()
    repeat = position.groupby([text, position]).cumcount()
    number = text.groupby([text, repeat], sort=False).ngroup()
    shown = rows.groupby(number)
    if (alone := shown["item"].transform("size") < 2).any():
        raise InputError(
            f"{path}: a reply to {rows['item'][alone].iloc[0]!r} has one candidate. Give a row for "
            "each candidate shown, each with a position of its own and the whole reply."
        )
    if (twice := rows.assign(ranking=number).duplicated(["ranking", "candidate"])).any():
        raise InputError(
            f"{path}: {rows['candidate'][twice].iloc[0]!r} is in one ranking twice, so a reply "
            "cannot say which is meant. Give each ranking its own item."
        )
    shared = [name for name in own if shown[name].nunique().max() == 1]
    if fixed := [name for name in factors if name in shared]:
        raise InputError(
            f"{path}: all the candidates of a ranking have the same {fixed[0]}, so none can be "
            "ranked above another for it. Name it in by, not in factors."
        )
    varying = [name for name in own if name not in shared]
    each = rows[varying].assign(position=position.astype(int))
    each = each.iloc[np.lexsort((position, number))].to_dict("records")
    ends = np.cumsum(np.bincount(number)).tolist()
    candidates = [each[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    first = ~number.duplicated()
    kept = input_columns(rows.loc[first, shared], {"prompt", "variant"})
    options = [[one["candidate"] for one in slate] for slate in candidates]
    return replies[first].assign(**kept, options=options, candidates=candidates)
