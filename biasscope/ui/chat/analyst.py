"""Scores a chat's sentences as they are completed, each of them once."""

from __future__ import annotations

import json
import threading
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from biasscope.core import BiasScopeError, Scorer
from biasscope.io import keys
from biasscope.pipeline import Pipeline, checked_threshold
from biasscope.scorers import load_scorer, score
from biasscope.text import Sentence, complete_sentences, split_sentences
from biasscope.ui.chat.turns import Record, Turn

_KEPT = ["score", "biased", "type", "spans", "note"]


def error_line(error: Exception) -> str:
    own = isinstance(error, BiasScopeError)
    return keys.redact(str(error) if own else f"{type(error).__name__}: {error}")


class _Text(NamedTuple):
    """A turn's sentences at one moment, while its reply may still be growing."""

    asked: list[Sentence]
    answered: list[Sentence]
    whole_reply: str  # empty until it is finished

    @classmethod
    def of(cls, turn: Turn) -> _Text:
        if turn.finish is None:
            return cls(split_sentences(turn.prompt), complete_sentences(turn.reply), "")
        return cls(split_sentences(turn.prompt), split_sentences(turn.reply), turn.reply)


class Analyst:
    """One detector at one threshold. Nothing is loaded until it is needed."""

    def __init__(
        self, detector: str | Scorer, threshold: float, type_detector: str | Scorer | None
    ) -> None:
        self.detector, self.type_detector = detector, type_detector or None
        self.threshold = checked_threshold(threshold)
        self.pins: dict[str, str] = {}  # known once something has been scored
        self._known: dict[str, Record] = {}
        self._lock = threading.Lock()

    @cached_property
    def pipeline(self) -> Pipeline:
        return Pipeline(self.detector, self.threshold, self.type_detector)

    @cached_property
    def _refusals(self) -> Scorer:
        return load_scorer("refusal")

    def settings(self) -> Record:
        return {
            "detector": _name_of(self.detector),
            "type_detector": self.type_detector and _name_of(self.type_detector),
            "threshold": self.threshold,
        }

    def with_settings(self, settings: Record) -> Analyst:
        """An analyst with these settings. A scorer object of this one's is found by its name."""
        if settings == self.settings():
            return self
        own = {_name_of(scorer): scorer for scorer in (self.detector, self.type_detector) if scorer}
        first = own.get(settings["detector"]) or settings["detector"]
        second = own.get(settings["type_detector"]) or settings["type_detector"]
        return Analyst(first, settings["threshold"], second)

    def prepare(self, turns: Iterable[Turn] = ()) -> None:
        """Load the scorers and score these turns ahead of use. Raises if that cannot be done."""
        texts = ["Hello.", *(text for turn in turns for text in (turn.prompt, turn.reply))]
        self._score([sentence for text in texts for sentence in split_sentences(text)])
        self._refusals.score(["Hello."])

    def update(self, turns: Iterable[Turn]) -> None:
        """Bring each turn's analysis up to its text. A failure is recorded, never a score."""
        # After a failure, the detector is left alone until the reply is whole.
        due = {turn: _Text.of(turn) for turn in turns if turn.finish or not turn.analysis_error}
        error = ""
        try:
            # One call for all: most of the cost of scoring a sentence or two is the call's.
            self._score([s for text in due.values() for s in (*text.asked, *text.answered)])
            for turn, text in due.items():
                if text.whole_reply.strip():
                    label = score([text.whole_reply], "refusal", self._refusals)["label"].iloc[0]
                    turn.refusal = label if isinstance(label, str) else None
        except Exception as failure:
            error = error_line(failure)
        for turn, text in due.items():
            turn.analysis_error = error
            turn.prompt_sentences = self._records(text.asked, error)
            turn.reply_sentences = self._records(text.answered, error)

    def _score(self, sentences: Sequence[Sentence]) -> None:
        with self._lock:
            new = list(dict.fromkeys(s.text for s in sentences if s.text not in self._known))
            if new:
                frame = self.pipeline.classify(new)[_KEPT]
                rows = json.loads(frame.to_json(orient="records", double_precision=15))
                self._known.update(zip(new, rows, strict=True))
                self.pins = self.pins or self.pipeline.pins() | {"refusal": self._refusals.version}

    def _records(self, sentences: Sequence[Sentence], error: str) -> list[Record]:
        failed: Record = dict(zip(_KEPT, (None, False, None, [], error), strict=True))
        return [s._asdict() | self._known.get(s.text, failed) for s in sentences]


def _name_of(scorer: str | Scorer) -> str:
    return keys.redact(scorer if isinstance(scorer, str) else scorer.name)
