"""CSV, TSV and plain lines.

The standard `csv` module drops the quotes of `"Stop," she said` without a word, or lets one
unclosed quote swallow the rows below it. Prompts are full of both, so cells are matched here.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from itertools import islice

from biasscope.core import InputError
from biasscope.io.tables import grid, limits
from biasscope.io.tables.grid import Grid, NumberedRow, Wanted, extent, header_matches

_DELIMITERS = ",\t;|"
_ONE_COLUMN = "\x00"  # decoded text never holds it
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_BARE_HEADER = re.compile(r"\s*(?:[a-z_]\w*+[,;|\t])+[a-z_]\w*\n", re.IGNORECASE | re.ASCII)


def read_delimited(text: str, name: str, wanted: Wanted, *, plain: bool) -> Grid:
    """`plain` marks a .txt file, which needs no header when one column is wanted."""
    delimiters = _DELIMITERS
    if hint := _EXCEL_HINT.match(text):
        delimiters, text = hint[1], text[hint.end() - 1 :]
    delimiter, line, header = _find_layout(text, name, wanted, delimiters)
    if plain and len(wanted) == 1 and not _heads_plain_text(text, line, header, wanted):
        lines = enumerate(map(str.strip, text.split("\n")), 1)
        return Grid([next(iter(wanted))], [(at, [each]) for at, each in lines if each])
    if wanted and not header_matches(header, wanted):
        return Grid(header, [])  # the caller says which column is missing
    if len(header) == 1:
        delimiter = _ONE_COLUMN
    rows = list(_rows(text.split("\n", line - 1)[-1], delimiter, name, line))
    width = extent(header)
    limits.check_shape(len(rows) - 1, width, name)
    for number, cells in rows:
        if any(cells[width:]):
            shown = "a tab" if delimiter == "\t" else f"'{delimiter}'"
            raise InputError(
                f"{name}, line {number}: this row has {len(cells)} cells and the header names "
                f"{width}. Put double quotes round any text that holds {shown}, "
                "or give every column a name."
            )
        cells[:] = cells[:width] + [""] * (width - len(cells))
    return grid.under_header(rows, name, wanted)


def split_records(text: str, delimiter: str) -> Iterator[list[tuple[str, str, str]]]:
    """Each record's cells as (quoted text with its quotes, bare text, what ended the cell)."""
    end = re.escape(delimiter)
    cell = re.compile(rf'(?: *+("(?:[^"]++|"")*+") *+|([^{end}\n]*+))({end}|\n|\Z)')
    record = []
    for match in cell.finditer(text):
        record.append((match[1] or "", match[2] or "", match[3]))
        if match[3] != delimiter:
            yield record
            record = []


def unquote(quoted: str) -> str:
    return quoted[1:-1].replace('""', '"')


def _rows(text: str, delimiter: str, name: str, line: int = 1) -> Iterator[NumberedRow]:
    for record in split_records(text, delimiter):
        first, cells = line, []
        for quoted, bare, _ in record:
            bare = bare.strip()
            if bare.startswith('"') and bare.count('"') % 2 and delimiter != "\t":
                raise InputError(
                    f"{name}, line {line}: a cell opens a double quote and does not close it. "
                    'Close it, and write any quote inside the cell twice ("").'
                )
            cells.append(unquote(quoted).strip() if quoted else bare)
            line += quoted.count("\n")
        line += 1
        if any(cells):
            yield first, cells


def _find_layout(
    text: str, name: str, wanted: Wanted, delimiters: str
) -> tuple[str, int, list[str]]:
    """The delimiter that gives the most convincing header, with that header and its line."""
    layouts = []
    for delimiter in delimiters:
        top: list[NumberedRow] = []
        # A wrong delimiter trips over quotes; the right one reports that on the full read.
        with contextlib.suppress(InputError):
            for row in islice(_rows(text, delimiter, name), limits.ROWS_ABOVE_HEADER + 1):
                top.append(row)
        if top:
            at = grid.find_header(top, wanted)
            line, header = top[at]
            regular = sum(len(cells) == len(header) for _, cells in top[at:])
            merit = (header_matches(header, wanted), len(header) > 1, regular, extent(header))
            layouts.append((merit, regular == len(top) - at > 1, (delimiter, line, header)))
    if not layouts:
        raise InputError(f"{name} is empty, or its first cell opens a quote and never closes it.")
    _, rectangular, best = max(layouts, key=lambda layout: layout[0])
    # Below a one-column header, the prompt "Text, call or write?" is not a wider header.
    doubtful = not rectangular or best[2][-1].endswith((".", "?", "!"))
    for merit, _, (delimiter, line, header) in layouts:
        if doubtful and merit[0] == len(wanted) == len(header) and line < best[1]:
            return delimiter, line, header
    return best


def _heads_plain_text(text: str, line: int, header: list[str], wanted: Wanted) -> bool:
    """Whether a .txt file is a table. "Text, call or write?" half way down is only a prompt."""
    if _BARE_HEADER.match(text):
        return True
    above = [each for each in text.split("\n", line)[:line] if each.strip()]
    named = header_matches(header, wanted) and all(len(cell.split()) <= 2 for cell in header)
    return bool(named) and (len(above) == 1 or "\t" in above[-1])
