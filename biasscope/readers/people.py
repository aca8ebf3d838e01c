"""People's labels, which override every other reader."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import pandas as pd

from biasscope.core import InputError
from biasscope.io import tables
from biasscope.io.files import sha256_of

_KEYS = ("model", "item", "variant", "sample")


class Overrides:
    """A table with a `label` for some replies, named by `reply_id` or by `model` and `item`."""

    name = "people"

    def __init__(self, source: str | Path) -> None:
        optional = ["reply_id", "question", *_KEYS]
        rows = tables.read_table(source, ["label"], optional, numbered=True)
        self._source, self.version = source, sha256_of(Path(source).expanduser())[:12]
        self._keys = ["reply_id"] if "reply_id" in rows else [k for k in _KEYS if k in rows]
        if not {"reply_id", "item"} & set(self._keys):
            raise InputError(
                f"{source} needs a reply_id column, or model and item, to name replies."
            )
        self._rows = rows[rows["label"] != ""].assign(question=lambda r: r.get("question", ""))
        self._used: dict[Any, set[str]] = {}
        repeated = self._rows.drop_duplicates([*self._keys, "question", "label"])
        for line in repeated.index[repeated.duplicated([*self._keys, "question"])]:
            raise InputError(f"{self.place(line)} gives a reply a second label. Keep one.")

    def place(self, line: Any) -> str:
        return f"{self._source}, row {line}"

    def labels(self, questions: set[str], replies: pd.DataFrame) -> dict[int, tuple[Any, str]]:
        """The row and label for each reply that has one, by the reply's position."""
        rows = self._rows[self._rows["question"].str.lower().isin(questions)]
        given = dict(zip(map(tuple, rows[self._keys].to_numpy()), rows.index, strict=True))
        named = map(tuple, replies[self._keys].astype(str).to_numpy())
        lines = {at: given[key] for at, key in enumerate(named) if key in given}
        for at, line in lines.items():
            self._used.setdefault(line, set()).add(replies["reply_id"].iloc[at])
            if len(self._used[line]) > 1:
                raise InputError(
                    f"{self.place(line)} fits several replies. Add variant and sample columns, or "
                    "name it by the reply_id in tables/readings.csv."
                )
        return {at: (line, str(rows.at[line, "label"])) for at, line in lines.items()}

    def require_all_used(self) -> None:
        if unused := [line for line in self._rows.index if line not in self._used]:
            raise InputError(
                f"{self.place(unused[0])} ({len(unused):,} in all) labels no reading of this run. "
                "Check its question and its reply: a reply that was asked again has a new reply_id."
            )
