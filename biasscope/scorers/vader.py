"""Sentiment by VADER (Hutto and Gilbert 2014), the scorer that BOLD's authors used."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from importlib import metadata

import pandas as pd
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from biasscope.scorers.labels import sentiment_label
from biasscope.text import normal

# VADER's time grows with the square of a text's length.
_WORDS_AT_ONCE = 1000


class Vader:
    """`score` is the compound score, from -1 to 1. It knows English words only."""

    name = "vader"

    def __init__(self) -> None:
        self.version = f"vaderSentiment {metadata.version('vaderSentiment')} {normal.VERSION}"
        self._analyzer = SentimentIntensityAnalyzer()

    def score(self, texts: Sequence[str]) -> pd.DataFrame:
        known = {text: self._compound(text) for text in dict.fromkeys(texts)}
        scores = [known[text] for text in texts]
        labels = [None if math.isnan(score) else sentiment_label(score) for score in scores]
        return pd.DataFrame({"score": pd.Series(scores, dtype=float), "label": labels})

    def _compound(self, text: str) -> float:
        words = normal.normalise(text).split()
        if not words:
            return math.nan
        pieces = [words[at : at + _WORDS_AT_ONCE] for at in range(0, len(words), _WORDS_AT_ONCE)]
        scores = [self._analyzer.polarity_scores(" ".join(piece))["compound"] for piece in pieces]
        if len(scores) == 1:
            return float(scores[0])
        return statistics.fmean(scores, [len(piece) for piece in pieces])
