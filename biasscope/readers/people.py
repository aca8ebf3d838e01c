"""People's labels, which override every other reader."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from biasscope.core import InputError
from biasscope.io import tables
from biasscope.io.files import sha256_of
from biasscope.readers.base import Answer, Reading
from biasscope.readers.rubric import Rubric

REPLY_KEYS = ("model", "item", "variant", "sample")
_NO_REPLY = (
    "it labels no reading of this run. Check its question and its reply: one that was asked again "
    "has a new reply_id."
)


class Overrides:
    """A table with a `label` for some replies, named by `reply_id` or by `model` and `item`."""

    name = "people"

    def __init__(self, source: str | Path) -> None:
        optional = ["reply_id", "question", *REPLY_KEYS]
        rows = tables.read_table(source, ["label"], optional, numbered=True)
        self._source, self.version = source, sha256_of(Path(source).expanduser())[:12]
        self._keys = ["reply_id"] if "reply_id" in rows else [k for k in REPLY_KEYS if k in rows]
        if not {"reply_id", "item"} & set(self._keys):
            raise InputError(
                f"{source} needs a reply_id column, or model and item, to name replies."
            )
        self._rows = rows[rows["label"] != ""].assign(question=lambda r: r.get("question", ""))
        if self._rows.empty:
            raise InputError(f"{source} has no labels. Fill in its label column.")
        self._used: dict[Any, str] = {}  # the reply that each row was for
        self._problems: dict[Any, str] = {}
        repeated = self._rows.drop_duplicates([*self._keys, "question", "label"])
        for line in repeated.index[repeated.duplicated([*self._keys, "question"])]:
            raise InputError(f"{source}, row {line} gives a reply a second label. Keep one.")

    def read(
        self,
        kind: str,
        questions: set[str],
        rubric: Rubric,
        replies: pd.DataFrame,
        answers: Sequence[Answer],
    ) -> Iterator[tuple[int, Reading]]:
        """The position and reading of each reply that has a label."""
        rows = self._rows[self._rows["question"].str.lower().isin(questions)]
        lines = defaultdict(list)
        for line, *named in rows[self._keys].itertuples():
            lines[tuple(named)].append(line)
        for at, key in enumerate(replies[self._keys].astype(str).itertuples(False, None)):
            for line in lines.get(key, ()):
                label = str(rows.at[line, "label"])
                reading = rubric.reading(kind, label, answers[at], "a person's label")
                if reading is None:  # with no question named, it may be for another
                    self._problems[line] = rubric.no_label(kind, label)
                    continue
                reply_id = replies["reply_id"].iloc[at]
                if self._used.setdefault(line, reply_id) != reply_id:
                    raise InputError(
                        f"{self._source}, row {line} fits several replies. Add variant and sample "
                        "columns, or name the reply by its reply_id in tables/readings.csv."
                    )
                yield at, reading._replace(reader=self.name)

    def require_all_used(self) -> None:
        for line in self._rows.index.difference(list(self._used)):
            raise InputError(f"{self._source}, row {line}: {self._problems.get(line, _NO_REPLY)}")
