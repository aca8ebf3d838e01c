"""What every format is read into, and how a header is recognised."""

from __future__ import annotations

import datetime
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from biasscope.core import InputError
from biasscope.io.tables import limits
from biasscope.io.tables.text import unix_lines

Wanted = Mapping[str, Sequence[str]]
"""Each required column, with every normalised name that it goes by, its own first."""

NumberedRow = tuple[int, list[str]]
"""A row's place as the user's editor shows it, and its cells."""

_NAME = re.compile(r"(?!\d)[^\s?!]{,40}( [^\s?!]{1,20})?(?<!\.)")  # no number or sentence


@dataclass
class Grid:
    header: list[str]
    rows: list[NumberedRow]
    private: bool = False


class Nested(str):
    """The JSON of a cell that held a list or a mapping, and not text."""


def column_key(name: object) -> str:
    """`Prompt Text `, `prompt-text` and `prompt_text` are one name."""
    return re.sub(r"[\s_-]+", "_", str(name).replace("\u200b", "").strip().casefold())


def header_matches(cells: Iterable[str], wanted: Wanted) -> int:
    keys = {column_key(cell) for cell in cells if len(cell) < 200}
    return sum(not keys.isdisjoint(names) for names in wanted.values())


def extent(cells: Sequence[str]) -> int:
    return max((at for at, cell in enumerate(cells, 1) if cell), default=0)


def find_header(rows: Sequence[NumberedRow], wanted: Wanted) -> int:
    """The header's position among a table's first rows, passing over titles and notes."""
    top = rows[: limits.ROWS_ABOVE_HEADER + 1]
    widths = [sum(map(bool, cells)) for _, cells in top]

    def merit(at: int) -> tuple[int, bool]:
        line, cells = top[at]
        matches = header_matches(cells, wanted)
        if at and matches == 1 and extent(cells) <= max(extent(above) for _, above in top[:at]):
            # A data row may hold the word "question". A header has only notes above it.
            stands_out = widths[at] > 1 or at == 1 or line > top[at - 1][0] + 1
            matches = stands_out and max(widths[:at]) <= 2 and all(map(_NAME.fullmatch, cells))
        # A title may itself read "Prompts", alone in its row above the real header.
        return matches, widths[at] > 1

    return max(range(len(top)), key=merit)


def under_header(rows: Sequence[NumberedRow], name: str, wanted: Wanted) -> Grid:
    """The first row heads the rest. Files joined end to end repeat it, and that is not data."""
    (_, header), body = rows[0], []
    keys = [column_key(cell) for cell in header]
    known = {"", *keys}.union(*wanted.values())
    for number, cells in rows[1:]:
        if all(len(cell) < 200 and column_key(cell) in known for cell in cells):
            again = [column_key(cell) for cell in cells]
            if again == keys:
                continue
            if len(set(again) - {""}) > 1:
                raise InputError(
                    f"{name}, row {number}: a second header differs from the first. Give both "
                    "parts the same columns in the same order."
                )
        body.append((number, cells))
    return Grid(header, body)


def cell_text(value: Any) -> str:
    """A cell as text. Lists and mappings become JSON, and a missing value is empty."""
    if isinstance(value, str):
        return _valid(unix_lines(value).strip())
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        # Spreadsheets and data frames hold the identifier 7 as 7.0.
        return "" if math.isnan(value) else repr(value).removesuffix(".0")
    if isinstance(value, list | tuple | dict):
        return _nested(value)
    if isinstance(value, bytes):
        return cell_text(value.decode("utf-8", errors="replace"))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)


def _valid(text: str) -> str:
    # A log cut in the middle of an emoji holds half of it, which nothing downstream can store.
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def _nested(value: Any) -> Nested:
    text = json.dumps(value, ensure_ascii=False, default=_plain)
    brackets = re.sub(r'"(?:[^"\\]++|\\.)*+"|[^][{}"]+', "", text)
    if max(accumulate(1 if each in "[{" else -1 for each in brackets)) > limits.NESTING:
        raise RecursionError
    return Nested(_valid(text))


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
