"""Any table, from a file or from memory, as a data frame of text with known column names."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from biasscope.core import InputError
from biasscope.io.tables import hub, limits, records
from biasscope.io.tables.delimited import read_delimited
from biasscope.io.tables.grid import Grid, Wanted, check_row_count, column_key
from biasscope.io.tables.text import decode, read_bytes
from biasscope.io.tables.workbook import read_workbook

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | Iterable[Any]"
"""A file, `hf:<id or folder>`, a data frame, a Hugging Face data set, or a list of rows."""

Columns: TypeAlias = Mapping[str, Sequence[str]] | Sequence[str]

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_LOOKS_LIKE_JSON = re.compile(r'\s*(\{\s*"[^"\n]*"\s*:|\[\s*[{"])')


def read_table(
    source: Source,
    columns: Columns = (),
    optional: Columns = (),
    *,
    numbered: bool = False,
) -> pd.DataFrame:
    """Read a table. Every cell is stripped text, empty where the input has nothing.

    `columns` (required) and `optional` map each name that the caller uses to the other names
    that a file may use for it. An optional column that the input lacks is left out. Other
    columns are kept, under lower-case names with underscores. With `numbered`, the index is
    each row's line in the file, for messages. `.attrs` holds `source` and `private`.
    """
    wanted = _names(columns)
    name = describe_source(source)
    try:
        grid = _read_grid(source, name, wanted)
    except RecursionError:
        raise InputError(
            f"{name} is nested more than {limits.NESTING} levels deep. Flatten it."
        ) from None
    frame = _to_frame(grid, name, wanted, _names(optional))
    marked = "private" in frame and any(map(records.means_yes, frame["private"].unique()))
    frame = frame if numbered else frame.reset_index(drop=True)
    frame.attrs = {"source": name, "private": grid.private or marked or is_marked_private(source)}
    return frame


def is_marked_private(source: object) -> bool:
    """Whether a file's name marks it, as `tickets.private.csv` and `private.csv` do."""
    if not isinstance(source, str | os.PathLike):
        return False
    return "private" in re.split(r"[.#]", Path(source).name.casefold())


def describe_source(source: object) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return f"The {type(source).__name__}"


def _names(columns: Columns) -> dict[str, tuple[str, ...]]:
    aliases = columns if isinstance(columns, Mapping) else dict.fromkeys(columns, ())
    return {
        name: tuple(dict.fromkeys(map(column_key, (name, *others))))
        for name, others in aliases.items()
    }


def _read_grid(source: Any, name: str, wanted: Wanted) -> Grid:
    import pandas as pd

    if isinstance(source, str) and source.startswith("hf:"):
        source = hub.load_hub_dataset(source.removeprefix("hf:"))
    if isinstance(source, str | os.PathLike):
        return _read_file(name, wanted)
    if isinstance(source, pd.DataFrame):
        return records.from_frame(source, name)
    if type(source).__module__.startswith("datasets."):
        source = hub.one_split(source, name)
        if hasattr(source, "to_dict") and hasattr(source, "num_rows"):
            check_row_count(source.num_rows, name)
            return records.from_columns(source.to_dict())
    if isinstance(source, Mapping):
        return records.from_object(source, name, wanted)
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise InputError(f"{name} is not a table. Give a file's name, a DataFrame or a list.")
    rows = [row for _, row in zip(range(limits.ROWS + 1), source, strict=False)]
    return records.from_object(rows, name, wanted)


def _read_file(name: str, wanted: Wanted) -> Grid:
    if not name.strip():
        raise InputError("No file was named. Give a file's name.")
    sheet = ""
    if chosen := re.fullmatch(r"(.*\.xls[xm](?:\.gz)?)#(.+)", name, re.IGNORECASE):
        name, sheet = chosen.groups()
    data = read_bytes(name)
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(data, name, wanted, sheet)
    if data.startswith(b"PAR1"):
        return records.read_parquet(data, name)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} is an old or password-protected Office file. Save it as .xlsx.")
    if data.startswith(b"%PDF"):
        raise InputError(f"{name} is a PDF. Save its table as CSV or .xlsx.")
    text = _without_fence(decode(data, name))
    suffix = Path(name.casefold().removesuffix(".gz")).suffix
    if suffix in _JSON_SUFFIXES or _LOOKS_LIKE_JSON.match(text):
        try:
            return records.read_json(text, name, wanted)
        except InputError:
            if suffix in _JSON_SUFFIXES:
                raise
    return read_delimited(text, name, wanted, plain=suffix not in (".csv", ".tsv", ".xlsx"))


def _without_fence(text: str) -> str:
    """A table pasted from a chat often keeps its code fence. Line numbers stay as they were."""
    first, _, rest = text.partition("\n")
    if re.fullmatch(r"```\w* *", first) and rest.rstrip().endswith("\n```"):
        return "\n" + rest.rstrip().removesuffix("```")
    return text


def _to_frame(grid: Grid, name: str, wanted: Wanted, optional: Wanted) -> pd.DataFrame:
    import pandas as pd

    if not grid.header:
        raise InputError(f"{name} is empty. Add at least one row.")
    frame = pd.DataFrame(grid.rows, index=grid.numbers, columns=range(len(grid.header)), dtype=str)
    present = frame.ne("")
    cells: dict[str, pd.Series] = {}
    for at, title in enumerate(grid.header):
        key = column_key(title) or (f"column_{at + 1}" if present[at].any() else "")
        if key in cells:
            # JSON records that spell a key in two ways fill one of the two in each row.
            if (present[at] & cells[key].ne("") & cells[key].ne(frame[at])).any():
                raise InputError(f"{name} has two columns named '{key}'. Rename or remove one.")
            cells[key] = frame[at].where(present[at], cells[key])
        elif key:
            cells[key] = frame[at]
    renames = _renames(list(cells), name, wanted, optional)
    table = pd.DataFrame(cells).rename(columns=renames)[present.any(axis=1)]
    if table.empty:
        raise InputError(f"{name} has a header but no rows. Add at least one.")
    return table


def _renames(keys: list[str], name: str, wanted: Wanted, optional: Wanted) -> dict[str, str]:
    everything = {**wanted, **optional}
    renames = {names[0]: column for column, names in everything.items() if names[0] in keys}
    for column, names in everything.items():
        if column in renames.values():
            continue
        found = [key for key in names if key in keys and key not in renames]
        if column in wanted and not found:
            others = f" (or {', '.join(names[1:6])})" if names[1:] else ""
            shown = ", ".join(f"'{key[:40]}'" for key in keys[:12])
            raise InputError(
                f"{name} has no column '{column}'{others}; its header reads {shown}. "
                f"Name that column '{column}', adding a header row if there is none."
            )
        if column in wanted and len(found) > 1:
            raise InputError(
                f"{name} has the columns {' and '.join(repr(key) for key in found)}, and either "
                f"could be meant. Rename the right one to '{column}'."
            )
        if found:
            renames[found[0]] = column
    return renames
