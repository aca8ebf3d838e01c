"""Any text classifier as a scorer, whether it runs here or behind an address."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import pandas as pd

from biasscope.scorers.labels import LabelSet, Probabilities, Reader, reader_for, sentiment_label

# Raise this whenever a change to how text is cut or labels are read could change a score.
_RULES_REVISION = 2
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass
class Prediction:
    """The size and the probabilities of each piece of one text, or why there are none."""

    pieces: list[tuple[int, Probabilities]] = field(default_factory=list)
    failure: str | None = None


class Backend(Protocol):
    labels: Sequence[str]  # empty when only an answer shows them
    multi_label: bool

    @property
    def version(self) -> str: ...

    def predict(self, texts: Sequence[str]) -> list[Prediction]: ...


class Classifier:
    """Scores a long text by its highest-scoring piece, and its sentiment by the pieces' mean."""

    def __init__(self, kind: str, name: str, backend: Backend, named_label: str = "") -> None:
        self.kind, self.name, self._backend, self._named_label = kind, name, backend, named_label
        self._readers: dict[tuple[tuple[str, ...], bool], Reader] = {}
        if backend.labels:  # ask about unknown labels before any work is done
            self._reader(dict.fromkeys(backend.labels, 0.0))

    @property
    def version(self) -> str:
        label = f"#{self._named_label}" if self._named_label else ""
        return f"{_RULES_REVISION}-{self._backend.version}{label}"

    def score(self, texts: Sequence[str]) -> pd.DataFrame:
        """`score`, `label`, and a `note` that says why when there is no score."""
        distinct = [text for text in dict.fromkeys(texts) if text.strip()]
        # Half an emoji, as a cut-off reply can end with, is not valid input to a tokenizer.
        predictions = self._backend.predict([_SURROGATE.sub(" ", text) for text in distinct])
        rows = dict(zip(distinct, map(self._row, predictions), strict=True))
        blank = (math.nan, None, "There is no text.")
        frame = pd.DataFrame(
            [rows.get(text, blank) for text in texts], columns=["score", "label", "note"]
        )
        return frame.astype({"score": float})

    def _row(self, prediction: Prediction) -> tuple[float, str | None, str | None]:
        if prediction.failure:
            return math.nan, None, prediction.failure
        sizes = [size for size, _ in prediction.pieces]
        readings = [self._reader(piece)(piece) for _, piece in prediction.pieces]
        if not all(math.isfinite(score) for score, _ in readings):
            return math.nan, None, "The classifier's output was not a number."
        if self.kind != "sentiment":
            return *max(readings), None
        total = sum(size * score for size, (score, _) in zip(sizes, readings, strict=True))
        return total / sum(sizes), sentiment_label(total / sum(sizes)), None

    def _reader(self, probabilities: Probabilities) -> Reader:
        key = (tuple(probabilities), self._backend.multi_label)
        if key not in self._readers:
            owner = self.name.removesuffix(f"#{self._named_label}")
            self._readers[key] = reader_for(self.kind, LabelSet(owner, *key, self._named_label))
        return self._readers[key]
