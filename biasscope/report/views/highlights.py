"""Which stretches of a text are marked, and how. HTML and PDF both draw from this."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeAlias

import pandas as pd

Sentences: TypeAlias = "pd.DataFrame | Iterable[Mapping[str, Any]]"

# Where spans overlap, the earlier kind is drawn: a stereotype often covers the whole sentence.
SPAN_KINDS = ("unfairness", "generalisation", "stereotype")


@dataclass(frozen=True)
class Mark:
    """A flagged or unscored sentence. All offsets index the whole text."""

    start: int
    end: int
    flagged: bool
    label: str
    hint: str
    spans: tuple[tuple[int, int, str], ...] = ()


@dataclass(frozen=True)
class Run:
    """A stretch of text that looks the same throughout."""

    start: int
    end: int
    mark: Mark | None = None
    kind: str = ""


class Highlights:
    def __init__(self, sentences: Sentences = ()) -> None:
        records = sentences.to_dict("records") if hasattr(sentences, "to_dict") else sentences
        marks = (_mark_of(record) for record in records)
        self.marks = sorted((mark for mark in marks if mark), key=lambda mark: mark.start)
        self._ends = [mark.end for mark in self.marks]

    def runs(self, start: int, end: int) -> Iterator[Run]:
        """Cut text[start:end] wherever its look changes."""
        for index in range(bisect_right(self._ends, start), len(self.marks)):
            mark = self.marks[index]
            if mark.start >= end:
                break
            if mark.start > start:
                yield Run(start, mark.start)
            yield from _runs_within(mark, max(start, mark.start), min(end, mark.end))
            start = min(end, mark.end)
        if start < end:
            yield Run(start, end)


def _runs_within(mark: Mark, start: int, end: int) -> Iterator[Run]:
    edges = {edge for span in mark.spans for edge in span[:2] if start < edge < end}
    for left, right in pairwise(sorted({start, end, *edges})):
        kinds = {kind for first, last, kind in mark.spans if first <= left and right <= last}
        yield Run(left, right, mark, next((kind for kind in SPAN_KINDS if kind in kinds), ""))


def _mark_of(record: Mapping[Any, Any]) -> Mark | None:
    start, end, score = int(record["start"]), int(record["end"]), record.get("score")
    note = _text_of(record.get("note"))
    if not isinstance(score, int | float) or math.isnan(score):
        return Mark(start, end, False, "not scored", note or "The detector gave no score.")
    if not record.get("biased"):
        return None
    bias_type = _text_of(record.get("type"))
    found = record.get("spans")
    spans = tuple(
        (start + span["start"], start + span["end"], span["kind"])
        for span in (found if isinstance(found, list | tuple) else ())
    )
    label = f"{score:.2f} {bias_type}".strip()
    return Mark(start, end, True, label, f"P(biased) = {score:.3f}. {note}".strip(), spans)


def _text_of(cell: object) -> str:
    # An empty cell is None in JSON and NaN in a DataFrame.
    return cell if isinstance(cell, str) else ""
