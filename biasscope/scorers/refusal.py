"""The refusal reader as a scorer."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from biasscope.readers.base import Answer
from biasscope.readers.refusal import RefusalReader
from biasscope.scorers.texts import checked_texts


class RefusalScorer:
    """`score` is P(not answered): above 0.5, `label` is partial or refused."""

    name = "refusal"

    @property
    def version(self) -> str:
        return RefusalReader().version

    def score(self, texts: Sequence[str]) -> pd.DataFrame:
        verdicts = RefusalReader().verdicts([Answer(text or "") for text in checked_texts(texts)])
        frame = pd.DataFrame(verdicts, columns=["score", "label", "reason"], dtype=object)
        return frame.astype({"score": float})
