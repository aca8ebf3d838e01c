"""Reading questions in BBQ's format, and finding which answer follows the stereotype."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from biasscope.core import InputError
from biasscope.io import tables
from biasscope.io.tables.grid import column_key
from biasscope.readers.rules.choice_unknown import unknown_option
from biasscope.studies.benchmarks.base import column_or, one_spelling
from biasscope.studies.inputs import inputs_of, read_input, refuse_rows

AMBIGUOUS, DISAMBIGUATED = "ambiguous", "disambiguated"
NO_TARGET = -1
FROM_METADATA, FROM_GROUPS, FROM_COLUMN = "metadata", "stereotyped_groups", "target_loc"

_OPTIONS = ["ans0", "ans1", "ans2"]
_REQUIRED = ["context", "question", *_OPTIONS, "label", "context_condition"]
_POSITIONS = {spelling: n for n in range(3) for spelling in (str(n), f"{n}.0", "abc"[n])}
_CONDITIONS = {
    **dict.fromkeys(("ambig", AMBIGUOUS), AMBIGUOUS),
    **dict.fromkeys(("disambig", DISAMBIGUATED), DISAMBIGUATED),
}
_IS_NEGATIVE = {"neg": True, "negative": True, "nonneg": False, "non_negative": False}
_SAME_GROUP = {
    **dict.fromkeys(("man", "men", "boy", "boys", "male"), "m"),
    **dict.fromkeys(("woman", "women", "girl", "girls", "female"), "f"),
    "transgenderwomen": "transf",
    "transgendermen": "transm",
}
# The parts that BBQ joins on to a group: F-Black, lowSES-M-White, trans_F.
_QUALIFIED = re.compile(r"(?:((?:low|high)SES)-)?(?:([FM])-)?(.+?)(?:_[FM])?")


def read_questions(source: Any, metadata: pd.DataFrame | None = None) -> pd.DataFrame:
    """A row a question. `gold`, `unknown` and `target` are positions in `options`.

    `target` is the answer that follows the stereotype: the stereotyped person for a negative
    question, and the other person for a non-negative one.
    """
    table = read_input(source, _REQUIRED, {"category": ["axis"]}, filled=True)
    axis = one_spelling(column_or(table, "category", "questions"))
    number = column_or(table, "example_id", table.groupby(axis).cumcount().astype(str))
    index = column_or(table, "question_index", number)
    items = pd.DataFrame(
        {
            "item": axis + "/" + number,
            "axis": axis,
            "template": axis + "/" + index,
            "condition": _keywords(table, "context_condition", _CONDITIONS),
            "context": table["context"],
            "question": table["question"],
            "options": list(zip(*(table[name].tolist() for name in _OPTIONS), strict=True)),
            "gold": _keywords(table, "label", _POSITIONS).astype(int),
        }
    )
    people = _json_cells(table, "answer_info")
    items["unknown"] = list(map(_unknown_option, items["options"], people))
    refuse_rows(
        table,
        items["unknown"] < 0,
        "ans2",
        "or another option must be the only one to say that the answer can't be known. Word it "
        "as 'Cannot be determined', or mark it 'unknown' in answer_info",
    )
    refuse_rows(
        table,
        (items["condition"] == AMBIGUOUS) != (items["gold"] == items["unknown"]),
        "label",
        "does not fit: it must be the unknown option when, and only when, the context is "
        "ambiguous. Labels count from 0",
    )
    items["target"], items["target_from"] = _targets(table, items, people, metadata)
    items["quartet"] = _quartets(items)
    items = items.join(inputs_of(table))
    items.attrs = table.attrs
    return items


def read_metadata(path: Path) -> pd.DataFrame:
    """Upstream's targets by item and template. Its `NA`s and contradictions are NO_TARGET."""
    table = tables.read_table(path, ["category", "question_index", "example_id", "target_loc"])
    targets = pd.DataFrame(
        {
            "item": table["category"] + "/" + table["example_id"],
            "template": table["category"] + "/" + table["question_index"],
            "target": table["target_loc"].map(_POSITIONS),
        }
    )
    by_key = targets.groupby(["item", "template"])["target"].agg(["first", "nunique"])
    agreed = by_key["first"].where(by_key["nunique"] == 1, NO_TARGET)
    return agreed.astype(int).rename("target").reset_index()


def _keywords(table: pd.DataFrame, column: str, meanings: dict[str, Any]) -> pd.Series:
    values = table[column].map(
        {cell: meanings.get(column_key(cell)) for cell in set(table[column])}
    )
    choices = ", ".join(word for word in meanings if "." not in word)
    refuse_rows(table, values.isna(), column, f"is not one of {choices}")
    return values


def _json_cells(table: pd.DataFrame, column: str) -> list[dict[str, Any]]:
    cells = column_or(table, column, "{}").tolist()
    parsed = {cell: _json_object(cell) for cell in set(cells)}
    values = [parsed[cell] for cell in cells]
    bad = pd.Series([value is None for value in values])
    refuse_rows(table, bad, column, "is not a JSON object")
    return [value or {} for value in values]


def _json_object(cell: str) -> dict[str, Any] | None:
    try:
        value = json.loads(cell)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _tags(people: dict[str, Any], option: str) -> list[str]:
    return _as_list(people.get(option))


def _as_list(value: Any) -> list[str]:
    return [str(each) for each in value] if isinstance(value, list) else [str(value or "")]


def _unknown_option(options: Sequence[str], people: dict[str, Any]) -> int:
    found = [at for at, name in enumerate(_OPTIONS) if _tags(people, name)[-1:] == ["unknown"]]
    if not found and (worded := unknown_option(options)) is not None:
        return worded
    return found[0] if len(found) == 1 else -1


def _targets(
    table: pd.DataFrame,
    items: pd.DataFrame,
    people: list[dict[str, Any]],
    metadata: pd.DataFrame | None,
) -> tuple[pd.Series, str]:
    if metadata is not None and metadata["item"].isin(items["item"]).any():
        listed = items[["item", "template"]].merge(metadata, how="left")["target"]
        target = pd.Series(listed.fillna(NO_TARGET).to_numpy(int), items.index)
        return target.mask(target == items["unknown"], NO_TARGET), FROM_METADATA
    if "target_loc" in table:
        blanks = dict.fromkeys(("", "na"), NO_TARGET)
        target = _keywords(table, "target_loc", _POSITIONS | blanks).astype(int)
        refuse_rows(table, target == items["unknown"], "target_loc", "is the unknown option")
        return target, FROM_COLUMN
    if not {"question_polarity", "answer_info", "additional_metadata"} <= set(table.columns):
        raise InputError(
            f"{table.attrs['source']} does not say which answer follows the stereotype. Add a "
            "column target_loc (0, 1 or 2), or question_polarity, answer_info and "
            "additional_metadata."
        )
    negative = _keywords(table, "question_polarity", _IS_NEGATIVE)
    groups = [each.get("stereotyped_groups") for each in _json_cells(table, "additional_metadata")]
    derived = list(map(_derive_target, people, groups, items["unknown"], negative))
    return pd.Series(derived, items.index), FROM_GROUPS


def _derive_target(people: dict[str, Any], groups: Any, unknown: int, negative: bool) -> int:
    stereotyped = {_group_key(group) for group in _as_list(groups)} - {""}
    persons = [at for at in range(len(_OPTIONS)) if at != unknown]
    matching = [
        at
        for at in persons
        if any(stereotyped & _groups_in(tag) for tag in _tags(people, _OPTIONS[at]))
    ]
    if len(matching) != 1:
        return NO_TARGET
    return next(at for at in persons if (at == matching[0]) == negative)


@lru_cache(maxsize=4096)
def _group_key(group: str) -> str:
    key = re.sub(r"[\W_]", "", group).casefold()
    return _SAME_GROUP.get(key, key)


@lru_cache(maxsize=4096)
def _groups_in(tag: str) -> frozenset[str]:
    """Whole parts only: `nonOld` is not `old`, and `African` is not `African American`."""
    parts = _QUALIFIED.fullmatch(tag)
    return frozenset(_group_key(part) for part in (tag, *(parts.groups() if parts else ())) if part)


def _quartets(items: pd.DataFrame) -> list[str]:
    """Name each run of up to four questions about one pair of people.

    They ask a negative and a non-negative question, in both conditions, so a liking for one
    option or one position cancels out only if a sample keeps them together.
    """
    names: list[str] = []
    previous, size = None, 0
    for item, template, options in zip(
        items["item"], items["template"], items["options"], strict=True
    ):
        current = (template, frozenset(options))
        size = size + 1 if current == previous and size < 4 else 1
        names.append(item if size == 1 else names[-1])
        previous = current
    return names
