"""Who read a run's replies, what was left unread, and the figures by a column of the input."""

from __future__ import annotations

from typing import get_args

import pandas as pd

from biasscope.core import ALL
from biasscope.readers.base import State
from biasscope.report.views.report import figures_table, shorten
from biasscope.runs.changes import KEY
from biasscope.runs.results import Run

_STATES = get_args(State)


def readers_table(run: Run) -> pd.DataFrame:
    """For each question and model: its readings by state, who made them, and why most failed."""
    rows = []
    for (question, model), own in run.table("readings").groupby(["question", "model"], sort=False):
        is_read = own["state"] == "read"
        readers = own.loc[is_read, "reader"].value_counts().items()
        rows.append(
            {"Question": question, "Model": shorten([str(model)], run)[0]}
            | {state.capitalize(): int(own["state"].eq(state).sum()) for state in _STATES}
            | {"Read by": ", ".join(f"{reader} {count:,}" for reader, count in readers)}
            | {"Commonest cause": next(iter(own.loc[~is_read, "reason"].mode()), "")}
        )
    return pd.DataFrame(rows)


def breakdown_table(run: Run, column: str) -> pd.DataFrame:
    """The main table's figures for each value of the column, and any other that is significant."""
    rows, pooled = run.summary(), run.figures()
    rows, main = rows[rows[column] != ALL], pooled.loc[pooled["headline"], KEY]
    wanted = pd.MultiIndex.from_frame(rows[KEY]).isin(pd.MultiIndex.from_frame(main))
    rows = rows[wanted | rows["significant"]]
    rows = rows.iloc[rows.groupby(KEY[1:], sort=False).ngroup().argsort(kind="stable")]
    table = figures_table(run, rows)
    if len(table):
        table.insert(table.columns.get_loc("Estimate"), f"By {column}", rows[column].tolist())
    return table
