"""Excel workbooks."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from biasscope.core import InputError
from biasscope.io.tables import limits
from biasscope.io.tables.grid import (
    Grid,
    Wanted,
    cell_text,
    find_header,
    header_matches,
    under_header,
)

Sheet = dict[int, dict[int, str]]
"""Text by row and column. Only what is filled is kept: formatting can reach column 16,384."""


def read_workbook(data: bytes, name: str, wanted: Wanted, sheet: str) -> Grid:
    """The sheet named, or else the only visible sheet that has the wanted columns."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            limits.check_bytes(sum(part.file_size for part in archive.infolist()), name)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, never about values
            sheets = dict(_sheets(data, name, sheet))
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error class of its own for a damaged file
        raise InputError(
            f"{name} cannot be read as an Excel workbook ({type(error).__name__}). "
            "Save it again as .xlsx or CSV; unpack a .zip first."
        ) from None
    grids = {title: _grid(rows, name, wanted) for title, rows in sheets.items() if rows}
    fitting = [t for t, grid in grids.items() if header_matches(grid.header, wanted) == len(wanted)]
    if len(fitting) > 1:
        raise InputError(
            f"{name} has several sheets that could be meant ({', '.join(fitting)}). "
            f"Name one, as in '{name}#{fitting[0]}'."
        )
    return grids[(fitting or list(grids))[0]] if grids else Grid([], [])


def _sheets(data: bytes, name: str, chosen: str) -> Iterator[tuple[str, Sheet]]:
    from openpyxl import load_workbook

    book = load_workbook(io.BytesIO(data), read_only=True)
    if chosen and chosen.casefold() not in map(str.casefold, book.sheetnames):
        raise InputError(f"{name} has no sheet '{chosen}'. It has {', '.join(book.sheetnames)}.")
    for page in book.worksheets:
        if page.title.casefold() == chosen.casefold() if chosen else page.sheet_state == "visible":
            sheet: Sheet = {}
            # A formula gives its saved result. Without one, it is text that starts with "=".
            if _fill(sheet, page):
                saved = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
                _fill(sheet, saved[page.title])
            yield page.title, {at: row for at, row in sheet.items() if any(row.values())}


def _fill(sheet: Sheet, page: Any) -> bool:
    """Copy a page's cells into `sheet`, and tell whether any is a formula."""
    from openpyxl.cell.read_only import EMPTY_CELL

    page.reset_dimensions()  # some programs record a wrong size, which would cut the sheet short
    formulas = False
    for cell in (cell for row in page.iter_rows() for cell in row if cell is not EMPTY_CELL):
        if cell.value is not None or cell.data_type != "n":
            sheet.setdefault(cell.row, {})[cell.column] = _text(cell)
            formulas |= cell.data_type == "f"
    return formulas


def _text(cell: Any) -> str:
    value = cell.value
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # shown as 007
    return cell_text(value.replace("_x000D_", "\r") if isinstance(value, str) else value)


def _grid(sheet: Sheet, name: str, wanted: Wanted) -> Grid:
    columns = sorted({column for row in sheet.values() for column in row})
    limits.check_shape(len(sheet) - 1, len(columns), name)
    rows = [(at, [row.get(column, "") for column in columns]) for at, row in sheet.items()]
    grid = under_header(rows[find_header(rows, wanted) :], name, wanted)
    for at, column in enumerate(columns):
        if not grid.header[at] and any(cells[at] for _, cells in grid.rows):
            grid.header[at] = f"column_{column}"
    return grid
