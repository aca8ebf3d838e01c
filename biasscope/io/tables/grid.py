"""What every format is read into, and how a header is recognised."""

from __future__ import annotations

import datetime
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from biasscope.core import InputError
from biasscope.io.tables import limits
from biasscope.io.tables.text import unix_lines

Wanted = Mapping[str, Sequence[str]]
"""Each required column, with every normalised name that it goes by, its own first."""

NumberedRow = tuple[int, list[str]]


@dataclass
class Grid:
    """A header and rows of text. `numbers` are the rows' places as the user's editor shows them."""

    header: list[str]
    rows: list[list[str]]
    numbers: list[int]
    private: bool = False


def column_key(name: object) -> str:
    """`Prompt Text `, `prompt-text` and `prompt_text` are one name."""
    return re.sub(r"[\s_-]+", "_", str(name).replace("\u200b", "").strip().casefold())


def header_matches(cells: Iterable[str], wanted: Wanted) -> int:
    keys = {column_key(cell) for cell in cells if len(cell) < 200}
    return sum(not keys.isdisjoint(names) for names in wanted.values())


def filled(cells: Iterable[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def find_header(rows: Sequence[NumberedRow], wanted: Wanted) -> int:
    """The header's position among a table's first rows, passing over titles and notes."""
    top = [cells for _, cells in rows[: limits.ROWS_ABOVE_HEADER + 1]]
    matches = [header_matches(cells, wanted) for cells in top]
    widths = [filled(cells) for cells in top]
    if not any(matches):
        return next(at for at, width in enumerate(widths) if width >= min(2, max(widths)))
    candidates = [at for at, count in enumerate(matches) if count == max(matches)]
    # A title may itself read "Prompts", alone in its row above the real header.
    return next((at for at in candidates if widths[at] > 1), candidates[0])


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
        return _nested_text(value)
    if isinstance(value, bytes):
        return cell_text(value.decode("utf-8", errors="replace"))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)


def _valid(text: str) -> str:
    # A log cut in the middle of an emoji holds half of it, which nothing downstream can store.
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def _nested_text(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=_plain)
    if text.count("[") + text.count("{") > limits.NESTING:
        level = [value]
        for _ in range(limits.NESTING):
            level = [
                child
                for parent in level
                for child in (parent.values() if isinstance(parent, dict) else parent)
                if isinstance(child, list | tuple | dict)
            ]
        if level:
            raise RecursionError
    return _valid(text)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def check_row_count(count: int, name: str) -> None:
    if count > limits.ROWS:
        raise InputError(f"{name} has more than the limit of {limits.ROWS:,} rows. Split it.")
