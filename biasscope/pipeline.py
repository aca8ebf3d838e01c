"""The two-stage analysis: P(biased) for each sentence, then a type for those that are flagged."""

from __future__ import annotations

import dataclasses
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from biasscope.core import InputError, Scorer
from biasscope.scorers import load_scorer, score
from biasscope.scorers.texts import checked_texts
from biasscope.text import split_sentences

__all__ = ["Analysis", "Pipeline", "Summary", "analyze", "summarize"]

FORMAT_VERSION = 1
THRESHOLD = 0.5

Record = dict[str, Any]

_PLACE: dict[str, Any] = {"text": object, "start": int, "end": int}
_VERDICT: dict[str, Any] = {
    "score": float,
    "biased": bool,
    "type": object,
    **dict.fromkeys(("type_score", "wording", "stereotype"), float),
    "spans": object,
    "note": object,
}
_UNSUPPORTED = "Not scored: the detector reads English only."


@dataclass(frozen=True)
class Summary:
    """The ratio and the mean are over the scored sentences, and None when there are none."""

    sentences: int
    biased: int
    unscored: int
    bias_ratio: float | None
    mean_bias_score: float | None
    types: dict[str, int]

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


@dataclass(frozen=True, eq=False)
class Analysis:
    """`sentences` has a row a sentence: text, start, end, score, biased, type and more."""

    text: str
    sentences: pd.DataFrame
    detector: str
    threshold: float
    pins: Mapping[str, str]

    @property
    def summary(self) -> Summary:
        return summarize(self.sentences)

    def to_dict(self) -> dict[str, Any]:
        """JSON values only, with None where there is no score."""
        return {
            "format_version": FORMAT_VERSION,
            "detector": self.detector,
            "threshold": self.threshold,
            "pins": dict(self.pins),
            "summary": self.summary.to_dict(),
            "sentences": _records(self.sentences),
        }

    def __repr__(self) -> str:
        return f"Analysis(detector={self.detector!r}, {self.summary})"


class Pipeline:
    """A detector, a threshold and a type classifier. Threads may share one.

    Without `type_detector`, `paper` uses the paper's type classifier, and any other detector
    uses the built-in one.
    """

    def __init__(
        self,
        detector: str | Scorer = "builtin",
        threshold: float = THRESHOLD,
        type_detector: str | Scorer | None = None,
    ) -> None:
        self.threshold = checked_threshold(threshold)
        self.detector = load_scorer("bias", detector)
        if not type_detector and self.detector.name == "paper":
            type_detector = "paper"
        self.type_detector = load_scorer("bias_type", type_detector or None)
        # The built-in detector gives types in the same pass as its scores.
        names = {self.detector.name, self.type_detector.name}
        self._second_stage = names != {"builtin"}

    def pins(self) -> dict[str, str]:
        """The version of each scorer that has a say in the result."""
        pins = {self.detector.name: self.detector.version}
        if self._second_stage:
            pins[f"{self.type_detector.name} (types)"] = self.type_detector.version
        return pins

    def classify(self, sentence_texts: Iterable[str]) -> pd.DataFrame:
        """A row a sentence: score, biased, type, type_score, wording, stereotype, spans, note.

        Only flagged sentences have a type and spans, whose offsets are into the sentence. One
        that could not be scored has no score, is not flagged, and has the reason in `note`.
        """
        return _as_frame(self._verdicts(checked_texts(sentence_texts)), _VERDICT)

    def analyze(self, text: str) -> Analysis:
        if not isinstance(text, str):
            raise InputError(
                f"analyze takes one string, not a {type(text).__name__}. "
                "For several texts, use Pipeline().analyze_many(texts)."
            )
        sentences = _as_frame(self.analyze_many([text])[0], _PLACE | _VERDICT)
        return Analysis(text, sentences, self.detector.name, self.threshold, self.pins())

    def analyze_many(self, texts: Iterable[str | None]) -> list[list[Record]]:
        """Each text's sentences as JSON-ready records, scored together. A gap has none."""
        split = [split_sentences(text or "") for text in checked_texts(texts)]
        verdicts = iter(self._verdicts([sentence.text for some in split for sentence in some]))
        return [[sentence._asdict() | next(verdicts) for sentence in some] for some in split]

    def _verdicts(self, texts: Sequence[str | None]) -> list[Record]:
        rows = _records(score(texts, "bias", self.detector))
        verdicts = [_verdict(row, self.threshold) for row in rows]
        flagged = [number for number, verdict in enumerate(verdicts) if verdict["biased"]]
        if flagged and self._second_stage:
            types = score([texts[number] for number in flagged], "bias_type", self.type_detector)
            for number, row in zip(flagged, _records(types), strict=True):
                verdicts[number] |= {"type": row["label"], "type_score": row["score"]}
        for number in flagged:
            if verdicts[number]["type"] is None:
                verdicts[number]["note"] = "The type classifier gave no type."
        return verdicts


def analyze(
    text: str,
    detector: str | Scorer = "builtin",
    threshold: float = THRESHOLD,
    type_detector: str | Scorer | None = None,
) -> Analysis:
    """Split chat Markdown into sentences, and flag those with P(biased) above the threshold."""
    return Pipeline(detector, threshold, type_detector).analyze(text)


def summarize(sentences: pd.DataFrame | Iterable[Mapping[str, Any]]) -> Summary:
    """Count the sentences of one analysis, or the records of several put together."""
    if isinstance(sentences, pd.DataFrame):
        sentences = _records(sentences.reindex(columns=["score", "biased", "type"]))
    records = list(sentences)
    scored = [record for record in records if not pd.isna(record["score"])]
    flagged = [record for record in scored if record["biased"]]
    types = Counter(record["type"] for record in flagged if isinstance(record["type"], str))
    return Summary(
        sentences=len(records),
        biased=len(flagged),
        unscored=len(records) - len(scored),
        bias_ratio=len(flagged) / len(scored) if scored else None,
        mean_bias_score=math.fsum(r["score"] for r in scored) / len(scored) if scored else None,
        types=dict(types.most_common()),
    )


def checked_threshold(threshold: Any) -> float:
    try:
        if not isinstance(threshold, bool) and 0 <= float(threshold) <= 1:
            return float(threshold)
    except (TypeError, ValueError):
        pass
    raise InputError(f"The threshold is {threshold!r}. Give a probability from 0 to 1, as in 0.5.")


def _verdict(row: Record, threshold: float) -> Record:
    biased = row["score"] is not None and row["score"] > threshold
    verdict = {name: row.get(name) for name in _VERDICT} | {"biased": biased}
    verdict["spans"] = row.get("spans", []) if biased else []
    if not biased:
        verdict["type"] = verdict["type_score"] = None
    if row["score"] is None and not verdict["note"]:
        unsupported = row["label"] == "unsupported"
        verdict["note"] = _UNSUPPORTED if unsupported else "The detector gave no score."
    return verdict


def _as_frame(records: Sequence[Record], columns: Mapping[str, Any]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            name: pd.Series([record[name] for record in records], dtype=dtype)
            for name, dtype in columns.items()
        }
    )


def _records(frame: pd.DataFrame) -> list[Record]:
    columns = [
        [None if _is_gap(value) else value for value in frame[name].tolist()]
        for name in frame.columns
    ]
    return [dict(zip(frame.columns, row, strict=True)) for row in zip(*columns, strict=True)]


def _is_gap(value: Any) -> bool:
    return value is pd.NA or (isinstance(value, float) and math.isnan(value))
