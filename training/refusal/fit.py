"""Two logistic regressions: is the reply not an answer, and if so, is it partial?"""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from biasscope.readers.refusal_features import BITS, features

_FEWEST_REPLIES = 3  # that a feature must be in
_INVERSE_PENALTY = 10


def fit(lessons: pd.DataFrame, out: Path, seed: int) -> None:
    rows, columns, values = features(lessons["text"].tolist())
    used = np.bincount(columns, minlength=2**BITS) >= _FEWEST_REPLIES
    matrix = sparse.csr_matrix((values, (rows, columns)), shape=(len(lessons), 2**BITS))[:, used]
    label, weight = lessons["label"].to_numpy(object), lessons["weight"].to_numpy()

    def head(taught: np.ndarray, truth: np.ndarray) -> LogisticRegression:
        model = LogisticRegression(
            C=_INVERSE_PENALTY, solver="liblinear", dual=True, tol=0.01, random_state=seed
        )
        return model.fit(matrix[taught], truth[taught], sample_weight=weight[taught])

    heads = [
        head(np.ones(len(label), bool), label != "answered"),
        head(np.isin(label, ["partial", "refused"]), label == "partial"),
    ]
    np.savez_compressed(
        out,
        used=np.packbits(used),
        weights=np.vstack([model.coef_ for model in heads]).astype(np.float16),
        intercepts=np.hstack([model.intercept_ for model in heads]),
    )
