"""Excel workbooks."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
from typing import Any

from biasscope.core import InputError
from biasscope.io.tables import limits
from biasscope.io.tables.grid import (
    Grid,
    NumberedRow,
    Wanted,
    cell_text,
    check_row_count,
    find_header,
    header_matches,
)


def read_workbook(data: bytes, name: str, wanted: Wanted, sheet: str) -> Grid:
    """The sheet named, or else the only visible sheet that has the wanted columns."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > limits.FILE_BYTES:
                raise InputError(f"{name} is too large once unpacked. Save the sheet as CSV.")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, never about values
            sheets = _read_sheets(data, name, sheet)
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error class of its own for a damaged file
        raise InputError(
            f"{name} cannot be read as an Excel workbook ({type(error).__name__}). "
            "Save it again as .xlsx or CSV; unpack a .zip first."
        ) from None
    grids = {title: _grid(rows, name, wanted) for title, rows in sheets.items() if rows}
    if not grids:
        raise InputError(f"{name} is empty. Add a header and at least one row.")
    fitting = [t for t, grid in grids.items() if header_matches(grid.header, wanted) == len(wanted)]
    if len(fitting) > 1:
        raise InputError(
            f"{name} has several sheets that could be meant ({', '.join(fitting)}). "
            f"Name one, as in '{name}#{fitting[0]}'."
        )
    return grids[(fitting or list(grids))[0]]


def _read_sheets(data: bytes, name: str, chosen: str) -> dict[str, list[NumberedRow]]:
    from openpyxl import load_workbook

    book = load_workbook(io.BytesIO(data), read_only=True)
    pages = [
        page
        for page in book.worksheets
        if (page.title.casefold() == chosen.casefold() if chosen else page.sheet_state == "visible")
    ]
    if not pages:
        raise InputError(f"{name} has no sheet '{chosen}'. It has {', '.join(book.sheetnames)}.")
    sheets = {}
    for page in pages:
        cells = _cells(page)
        if any(cell.data_type == "f" for row in cells for cell in row):
            saved = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            # A formula gives its saved result. Without one, it is text that starts with "=".
            cells = [
                [
                    cell if result.value is None and result.data_type == "n" else result
                    for cell, result in zip(row, results, strict=True)
                ]
                for row, results in zip(cells, _cells(saved[page.title]), strict=True)
            ]
        rows = [(at, [_text(cell) for cell in row]) for at, row in enumerate(cells, 1)]
        sheets[page.title] = [row for row in rows if any(row[1])]
    return sheets


def _cells(page: Any) -> list[Any]:
    page.reset_dimensions()  # some programs record a wrong size, which would cut the sheet short
    return list(page.iter_rows())


def _text(cell: Any) -> str:
    value = cell.value
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # shown as 007
    return cell_text(value.replace("_x000D_", "\r") if isinstance(value, str) else value)


def _grid(rows: list[NumberedRow], name: str, wanted: Wanted) -> Grid:
    check_row_count(len(rows) - 1, name)
    rows = rows[find_header(rows, wanted) :]
    width = max(len(cells) for _, cells in rows)
    header, *body = [cells + [""] * (width - len(cells)) for _, cells in rows]
    return Grid(header, body, [number for number, _ in rows[1:]])
