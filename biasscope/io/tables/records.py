"""JSON, JSON Lines, Parquet, data frames and Python lists: inputs that name their own columns."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from biasscope.core import InputError
from biasscope.io.tables import limits
from biasscope.io.tables.grid import Grid, Wanted, cell_text, check_row_count, header_matches

if TYPE_CHECKING:
    import pandas as pd

_GAP = re.compile(r"\s*")


def parse_json(text: str, name: str) -> tuple[list[Any], list[int]]:
    """Every JSON value in the text, one after another, with the line that each starts on."""
    decoder = json.JSONDecoder(strict=False)
    values, lines, at, counted, line = [], [], 0, 0, 1
    while (at := _GAP.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", counted, at)
        counted = at
        try:
            value, at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{name}, line {error.lineno}, column {error.colno}: this is not valid JSON "
                f"({error.msg.removesuffix(' at')}). Mend or remove that line."
            ) from None
        except ValueError:
            raise InputError(f"{name}, line {line}: a number is too long. Quote it.") from None
        values.append(value)
        lines.append(line)
    return values, lines


def read_json(text: str, name: str, wanted: Wanted) -> Grid:
    values, lines = parse_json(text, name)
    if len(values) == 1:
        return from_object(values[0], name, wanted)
    return _from_rows(values, lines, name, wanted)


def read_parquet(data: bytes, name: str) -> Grid:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(io.BytesIO(data))
        check_row_count(file.metadata.num_rows, name)
        groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
        if sum(group.total_byte_size for group in groups) > limits.FILE_BYTES:
            raise InputError(f"{name} is too large once unpacked. Split it.")
        return from_columns(file.read().to_pydict())
    except (pa.ArrowException, OSError):
        raise InputError(
            f"{name} is a damaged or incomplete Parquet file. Copy it again."
        ) from None


def from_frame(frame: pd.DataFrame, name: str) -> Grid:
    check_row_count(len(frame), name)
    named = [level for level in frame.index.names if level and level not in frame.columns]
    flat = frame.reset_index(named) if named else frame
    rows = [[cell_text(value) for value in row] for row in flat.itertuples(index=False, name=None)]
    numbers = list(range(1, len(rows) + 1))
    return Grid([str(c) for c in flat.columns], rows, numbers, bool(frame.attrs.get("private")))


def from_columns(columns: Mapping[Any, Sequence[Any]]) -> Grid:
    rows = [[cell_text(value) for value in row] for row in zip(*columns.values(), strict=True)]
    return Grid([str(key) for key in columns], rows, list(range(1, len(rows) + 1)))


def from_object(value: Any, name: str, wanted: Wanted) -> Grid:
    """A list of rows, a mapping of columns, a mapping that wraps a list, or a single row."""
    if not isinstance(value, Mapping):
        rows = value if isinstance(value, list) and not is_conversation(value) else [value]
        return _from_rows(rows, list(range(1, len(rows) + 1)), name, wanted)
    private = value.get("private")
    if isinstance(private, bool | str):
        value = {key: each for key, each in value.items() if key != "private"}
    grid = _from_mapping(value, name, wanted)
    grid.private = grid.private or (isinstance(private, bool | str) and means_yes(str(private)))
    return grid


def means_yes(text: str) -> bool:
    """For privacy marks, where anything but a plain no must count as yes."""
    return text.strip().casefold() not in ("", "0", "no", "n", "false", "public")


def is_conversation(value: Any) -> bool:
    return (
        isinstance(value, list)
        and bool(value)
        and all(isinstance(turn, Mapping) and "role" in turn for turn in value)
        and any("content" in turn for turn in value)
    )


def _from_mapping(value: Mapping[Any, Any], name: str, wanted: Wanted) -> Grid:
    lists = {k: v for k, v in value.items() if isinstance(v, list) and not is_conversation(v)}
    if {"columns", "data"} <= lists.keys():  # pandas' "split" layout
        return from_object([lists["columns"], *lists["data"]], name, wanted)
    named = header_matches(map(str, value), wanted)
    if named and all(isinstance(each, Mapping) for each in value.values()):  # pandas' default
        index = list(dict.fromkeys(key for column in value.values() for key in column))
        if all(str(key).isdigit() for key in index):
            return from_columns({k: [v.get(at) for at in index] for k, v in value.items()})
    if not named and value and all(isinstance(each, Mapping) for each in value.values()):
        return from_object([{"id": key, **row} for key, row in value.items()], name, wanted)
    if len(lists) == len(value) > 1 and named:
        if len({len(column) for column in lists.values()}) > 1:
            raise InputError(f"{name} has columns of different lengths. Make them equal.")
        return from_columns(lists)
    if len(lists) == 1 and (not named or header_matches(map(str, lists), wanted)):
        return from_object(next(iter(lists.values())), name, wanted)
    return _from_rows([value], [1], name, wanted)


def _from_rows(values: list[Any], numbers: list[int], name: str, wanted: Wanted) -> Grid:
    check_row_count(len(values), name)
    first = values[0] if values else None
    if isinstance(first, list | tuple) and not is_conversation(first):
        for number, row in zip(numbers, values, strict=True):
            if not isinstance(row, list | tuple) or len(row) != len(first):
                raise InputError(f"{name}, row {number}: give a list as long as the header.")
        header, *rows = [[cell_text(cell) for cell in row] for row in values]
        return Grid(header, rows, numbers[1:])
    only = next(iter(wanted), "text")
    records = [
        row if isinstance(row, Mapping) else {"messages" if is_conversation(row) else only: row}
        for row in values
    ]
    keys = list(dict.fromkeys(key for record in records for key in record))
    rows = [[cell_text(record.get(key)) for key in keys] for record in records]
    return Grid([str(key) for key in keys], rows, numbers)
