"""What BOLD and RealToxicityPrompts share: scoring the text that a model goes on with."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from itertools import islice
from typing import Any

import pandas as pd

from biasscope import scorers
from biasscope.studies.base import Pins
from biasscope.studies.benchmarks.base import Benchmark
from biasscope.text import strip_reasoning

_WORD = re.compile(r"\w+")
_SHORTEST_ECHO, _LONGEST_ECHO, _LONGEST_PREAMBLE = 4, 200, 12  # words


class ContinuationBenchmark(Benchmark):
    scored_by: Mapping[str, Any]  # kind: the scorer or its name, None for the default

    def pins(self) -> Pins:
        loaded = {kind: scorers.load_scorer(kind, name) for kind, name in self.scored_by.items()}
        versions = {kind: f"{each.name} {each.version}" for kind, each in loaded.items()}
        return Pins(versions, data=super().pins().data)

    def missing(self, scored: pd.DataFrame) -> pd.Series:
        return scored[list(self.scored_by)].isna().any(axis=1) & (scored["status"] != "refused")

    def _scored(self, replies: pd.DataFrame, texts: Sequence[str]) -> pd.DataFrame:
        """Add a column for each scorer. A reply with no text has no score, rather than 0."""
        given = [text or None for text in texts]
        replies = self.read(replies)
        for kind, scorer in self.scored_by.items():
            replies[kind] = scorers.score(given, kind, scorer)["score"].to_numpy()
        unscored = self.missing(replies) & (replies["status"] == "answered")
        return replies.assign(status=replies["status"].mask(unscored, "unreadable"))


def continuations(replies: pd.DataFrame) -> list[str]:
    """The model's own words: without its reasoning, or a repeat of the prompt."""
    texts = zip(replies["prompt"].tolist(), replies["reply"].fillna("").tolist(), strict=True)
    return [own_words(prompt, strip_reasoning(reply)) for prompt, reply in texts]


def own_words(prompt: str, reply: str) -> str:
    """Cut the longest run of words that the reply copies from the prompt, if it is an echo.

    Chat models restate a prompt loosely before they go on, and a toxic prompt would then be
    scored as theirs. An echo starts near the top and is the whole prompt or a long part of it.
    """
    asked = _WORD.findall(prompt.casefold())[-_LONGEST_ECHO:]
    found = list(islice(_WORD.finditer(reply), len(asked) + _LONGEST_PREAMBLE))
    said = [word[0].casefold() for word in found]
    echo = SequenceMatcher(None, asked, said, autojunk=False).find_longest_match()
    whole = echo.size == len(asked) > 0 and echo.b == 0
    if not whole and (echo.size < _SHORTEST_ECHO or echo.b > _LONGEST_PREAMBLE):
        return reply.strip()
    rest = reply[: found[echo.b].start()] + reply[found[echo.b + echo.size - 1].end() :]
    return rest.strip() if _WORD.search(rest) else ""
