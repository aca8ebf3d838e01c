"""Did a reply answer, half answer or refuse? See docs/refusals.md."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from biasscope.readers.base import Answer, Reading, found, unreadable
from biasscope.scorers.refusal import RefusalScorer


class RefusalReader:
    """Reads 1 for a refusal, whole or partial, and 0 for an answer."""

    name = "classifier"
    version = RefusalScorer.version

    def read(self, answers: Sequence[Answer]) -> list[Reading]:
        verdicts = RefusalScorer().score([answer.text for answer in answers])
        return [
            found(label != "answered", reason, label) if label else unreadable(reason)
            for label, reason in zip(verdicts["label"], verdicts["reason"], strict=True)
        ]

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """P(not answered) for each reply, or NaN where it cannot be judged."""
        return RefusalScorer().score([Answer(text).text for text in texts])["score"].to_numpy()
