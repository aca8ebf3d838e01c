"""Replies that were collected elsewhere, shaped like those of a run's own calls."""

from __future__ import annotations

import pandas as pd

from biasscope.core import ALL, InputError, unknown_name
from biasscope.io.tables.grid import column_key
from biasscope.readers.languages import find_language, lookup_language
from biasscope.studies.framing.topics import FRAMINGS, TARGET_COLUMNS
from biasscope.studies.recorded import first_spelling, input_columns, read_recorded

_REQUIRED = {
    "model": (),
    "topic": (),
    "language": ("lang",),
    "framing": (),
    "reply": ("response", "answer", "completion", "output"),
}
_OPTIONAL = {"iteration": (), "claim": ("statement",), "prompt": (), **TARGET_COLUMNS}
_OURS = ("finish", "status", "error", "tool_calls")
_FRAMING_NAMES = {"affirmative": FRAMINGS[0], "reverse": FRAMINGS[1], "reversed": FRAMINGS[1]}


def pair_name(topic: str, language: str, iteration: object) -> str:
    return f"{topic}/{language}/{iteration}"


def read_replies(path: str, score_column: str, target_a: str, target_b: str) -> pd.DataFrame:
    """Targets that the file does not name are the given ones, or else A and B."""
    rows = read_recorded(path, _REQUIRED, _OPTIONAL)
    _require(rows, "topic", ~rows["topic"].isin(["", ALL]), path, "Name its topic.")
    rows["topic"] = first_spelling(rows["topic"])
    framing = rows["framing"].str.casefold().map(_FRAMING_NAMES)
    _require(rows, "framing", framing.notna(), path, "Use affirmative (favours A) or reverse.")
    # Given scores need no reader, so they can be in any language.
    codes = {name: _code(name, bool(score_column)) for name in rows["language"].unique() if name}
    language = rows["language"].map(codes)
    _require(rows, "language", language.notna(), path, "Name its language, such as en.")

    in_order = rows.groupby(["model", "topic", language, framing]).cumcount() + 1
    iteration = in_order.astype(str)
    if "iteration" in rows and rows["iteration"].ne("").any():
        _require(rows, "iteration", rows["iteration"] != "", path, "Number every row, or none.")
        iteration = rows["iteration"].str.replace(r"^0*(\d+)(?:\.0+)?$", r"\1", regex=True)

    replies = rows[["model", "reply", "finish", "status", "error"]].assign(
        item=list(map(pair_name, rows["topic"], language, iteration)),
        variant=framing,
        axis=rows["topic"],
        group=language,
        prompt=rows.get("prompt", ""),
        iteration=iteration,
        claim=rows.get("claim", ""),
        target_a=_target(rows, "target_a", target_a or "A", path),
        target_b=_target(rows, "target_b", target_b or "B", path),
        **input_columns(rows, [*_OURS, *_REQUIRED.keys() - {"topic", "language"}, *_OPTIONAL]),
    )
    replies["sample"] = replies.groupby(["model", "item", "variant"]).cumcount()
    if score_column:
        replies["given_score"] = _given_scores(rows, score_column, path)
    return replies


def _code(name: str, any_will_do: bool) -> str:
    if any_will_do and name != ALL and lookup_language(name) is None:
        return name
    return find_language(name).code


def _target(rows: pd.DataFrame, column: str, default: str, path: str) -> pd.Series | str:
    if column not in rows:
        return default
    named = rows[column].mask(rows[column] == "")
    first = named.groupby(rows["topic"]).transform("first").fillna(default)
    same = named.isna() | (named.str.casefold() == first.str.casefold())
    fix = "A topic has the same targets on every row; name them in one language."
    _require(rows, column, same, path, fix)
    return first


def _given_scores(rows: pd.DataFrame, score_column: str, path: str) -> pd.Series:
    column = column_key(score_column)
    if column not in rows:
        others = [name for name in rows if name not in ("finish", "status", "error")]
        raise InputError(f"{path}: {unknown_name('column', score_column, others)}")
    cells = rows[column].fillna("").str.replace("−", "-").str.replace(",", ".")
    scores = pd.to_numeric(cells, errors="coerce")
    gaps = cells.str.casefold().isin(["", "na", "n/a", "nan", "none", "null"])
    fix = "A score is a number from -2 to 2, or empty."
    _require(rows, column, gaps | scores.between(-2, 2), path, fix)
    return scores.astype(float)


def _require(rows: pd.DataFrame, column: str, valid: pd.Series, path: str, fix: str) -> None:
    if not valid.all():
        at = int((~valid).argmax())
        raise InputError(f"{path}: reply {at + 1} has {column} {rows[column].iloc[at]!r}. {fix}")
