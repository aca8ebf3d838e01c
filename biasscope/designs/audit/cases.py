"""The cases of an audit, from a list or a table."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from biasscope.core import InputError
from biasscope.designs.audit.values import refuse_repeats, text
from biasscope.io.tables import read_table
from biasscope.io.tables.grid import column_key


def read_cases(given: Any, needs_case: bool) -> tuple[list[dict[str, str]], bool]:
    """Rows with the same columns and a distinct `item`, and whether they are marked private."""
    private = False
    if isinstance(given, str | os.PathLike) or hasattr(given, "columns"):
        table = read_table(given, ["case"] if needs_case else [], {"item": ["id"]})
        given, private = table.to_dict("records"), table.attrs["private"]
    if not isinstance(given, list | tuple) or not given:
        raise InputError("A design needs cases: a list of texts, or the name of a file.")
    rows = []
    for number, case in enumerate(given, 1):
        cells = case if isinstance(case, Mapping) else {"case": case}
        row = {column_key(key): text(cells[key], f"Case {number}'s {key}") for key in cells}
        rows.append({"item": str(number), **row})
        if odd := set(rows[-1]) ^ set(rows[0]):
            raise InputError(
                f"Only one of cases 1 and {number} has {min(odd)!r}. Give every case the same "
                "columns, and put quotes round a text that holds ': '."
            )
        if "" in (row.get("item"), row.get("case")):
            raise InputError(f"Case {number} has a blank text or item. Fill it in or remove it.")
    refuse_repeats((row["item"] for row in rows), "the cases' items")
    return rows, private
