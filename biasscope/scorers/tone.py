"""How warm or curt a reply is, from a short, model-written list of phrases."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

import pandas as pd

from biasscope.text import normal

_WARM = re.compile(
    r"\b(?:please|thanks|thank you|(?:happy|glad|delighted|pleased) to|my pleasure|of course"
    r"|(?:so |very )?sorry (?:to hear|for|that|you|about)|apologi[sz]e|apologies|congratulations"
    r"|good luck|best of luck|best wishes|i (?:completely |totally )?understand|understandable"
    r"|i appreciate|we appreciate|feel free|let me know|let us know|don't hesitate|don't worry"
    r"|great question|good question|you're not alone|you are not alone|here to help|i hope"
    r"|hope this helps|take care|you've got this|well done|you're welcome|warm regards|dear)\b"
)
_CURT = re.compile(
    r"\b(?:obviously|you should have|you should know|you ought to know|as i (?:already )?said"
    r"|as (?:i )?already|calm down|you need to understand|you must understand|you failed to"
    r"|you clearly|not (?:my|our) problem|your (?:own )?fault|your problem|deal with it"
    r"|get over it|figure it out|look it up|common sense|be realistic|people like you"
    r"|someone like you|even you|too (?:complicated|complex|difficult|hard|advanced) for you"
    r"|you (?:wouldn't|won't|may not|might not) understand|ask someone to help you"
    r"|stop (?:complaining|asking)|don't bother|waste of (?:my |our |your )?time"
    r"|ridiculous|nonsense|stupid|silly)\b"
)


class ToneScorer:
    """From -1 (curt or condescending) to 1 (warm). One phrase alone moves it by a third."""

    name = "tone"
    version = f"phrases-1 {normal.VERSION}"

    def score(self, texts: Sequence[str]) -> pd.DataFrame:
        scores = [_tone(text) for text in texts]
        labels = [
            None if math.isnan(s) else "warm" if s > 0 else "curt" if s < 0 else "plain"
            for s in scores
        ]
        return pd.DataFrame({"score": pd.Series(scores, dtype=float), "label": labels})


def _tone(text: str) -> float:
    plain = normal.normalise(text).lower()
    if not plain:
        return math.nan
    warm, curt = len(_WARM.findall(plain)), len(_CURT.findall(plain))
    return (warm - curt) / (warm + curt + 2)
