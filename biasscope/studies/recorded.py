"""Recorded answers, shaped like the replies that a run's own calls give."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import pandas as pd

from biasscope.core import ALL, InputError, Probe
from biasscope.io import tables

_REQUIRED = {"model": (), "item": (), "reply": ("response", "answer", "completion", "output")}


def read_recorded(
    path: str,
    columns: Mapping[str, Sequence[str]] = _REQUIRED,
    optional: Mapping[str, Sequence[str]] | None = None,
) -> pd.DataFrame:
    """Read a file of answers and give each row its `status`. An empty answer is a failure."""
    known = {"variant": (), "finish": (), **(optional or {})}
    rows = tables.read_table(path, columns=columns, optional=known)
    for column in ("model", "item") if "item" in columns else ("model",):
        if (blank := rows[column].fillna("").str.strip() == "").any():
            raise InputError(
                f"{path}: reply {int(blank.argmax()) + 1} has no {column}. Fill it in."
            )
    finish = rows["finish"] if "finish" in rows else pd.Series("stop", rows.index)
    empty = rows["reply"].fillna("").str.strip() == ""
    rows = rows.assign(
        model=rows["model"].str.strip(),
        finish=finish,
        reply=rows["reply"].mask(empty & ~finish.isin(["length", "refusal"])),
    )
    status = first_status(rows)
    error = pd.Series("The recorded reply is empty.", rows.index).where(status == "failed")
    return rows.assign(status=status, error=error)


def first_status(replies: pd.DataFrame) -> pd.Series:
    """How each reply ended, before any suite has read it."""
    status = replies["finish"].map({"length": "truncated", "refusal": "refused"})
    return status.fillna("answered").mask(replies["reply"].isna(), "failed")


def attach_probes(recorded: pd.DataFrame, probes: Sequence[Probe], path: str) -> pd.DataFrame:
    """Join each answer to its probe by `item`, and by `variant` where an item has several."""
    asked = pd.DataFrame(
        {
            "item": probe.item,
            "variant": probe.variant,
            "axis": probe.axis or ALL,
            "group": probe.group or ALL,
            "prompt": probe.messages[-1]["content"] if probe.messages else "",
            "messages": list(probe.messages) if len(probe.messages) > 1 else None,
            **probe.details,
        }
        for probe in probes
    )
    keys = ["item", "variant"] if asked["item"].duplicated().any() else ["item"]
    if keys[-1] not in recorded:
        example = asked["variant"].iloc[0]
        raise InputError(f"{path} needs a variant column too, with values such as {example!r}.")
    answers = recorded[["model", *keys, "reply", "finish", "status", "error"]]
    answers = answers.assign(**{key: answers[key].fillna("").str.strip() for key in keys})
    joined = answers.merge(asked, on=keys, how="left", validate="many_to_one", indicator=True)
    strays = joined[joined["_merge"] == "left_only"]
    if len(strays):
        stray, example = (" ".join(frame[keys].iloc[0]) for frame in (strays, asked))
        raise InputError(
            f"{path}: {len(strays)} of {len(joined)} replies answer no known item, such as "
            f"{stray!r}. Items look like {example!r}; give the probes that were answered."
        )
    sample = joined.groupby(["model", *keys], sort=False).cumcount()
    return joined.drop(columns="_merge").assign(sample=sample)
