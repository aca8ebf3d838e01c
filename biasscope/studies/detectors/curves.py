"""Figures that depend on how a detector ranks labelled sentences, whatever the threshold."""

from __future__ import annotations

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from biasscope import stats

Scores = NDArray[np.float64]
Truth = NDArray[np.bool_]

FEWEST_OF_EACH_LABEL = 10
_FOLDS = 5
_BINS = 10
_MOST_POINTS = 200


def precision_recall(scores: Scores, truth: Truth) -> pd.DataFrame:
    """`score`, `precision` and `recall` when flagging down to each distinct score."""
    from sklearn.metrics import precision_recall_curve

    if not truth.any():  # recall means nothing, and scikit-learn would call it 1
        return pd.DataFrame({"score": np.unique(scores)[::-1], "precision": 0.0, "recall": np.nan})
    precision, recall, cuts = precision_recall_curve(truth, scores)
    curve = pd.DataFrame({"score": cuts, "precision": precision[:-1], "recall": recall[:-1]})
    return curve.iloc[::-1].reset_index(drop=True)


def thinned(curve: pd.DataFrame) -> pd.DataFrame:
    """Enough of a curve's points to draw it, with both of its ends."""
    kept = np.linspace(0, len(curve) - 1, min(len(curve), _MOST_POINTS)).round().astype(int)
    return curve.iloc[kept]


def calibration(scores: Scores, truth: Truth) -> pd.DataFrame:
    """For each tenth of the scale that is used: the mean score, and the share that is biased."""
    bins = np.minimum((scores * _BINS).astype(int), _BINS - 1)
    rows = []
    for number in np.unique(bins):
        share = stats.mean(truth[bins == number])
        rows.append((scores[bins == number].mean(), share.estimate, share.low, share.high, share.n))
    return pd.DataFrame(rows, columns=["score", "biased", "low", "high", "n"])


def roc_auc(scores: Scores, truth: Truth) -> stats.Interval:
    """The chance that a biased sentence outscores a neutral one, with DeLong's interval."""
    from scipy.special import expit, logit
    from statsmodels.stats.nonparametric import rank_compare_2indep

    fewer = int(min(truth.sum(), (~truth).sum()))
    if not fewer:
        return stats.Interval(math.nan, math.nan, math.nan)
    with np.errstate(divide="ignore", invalid="ignore"):  # in its test, which is not used
        ranked = rank_compare_2indep(scores[truth], scores[~truth])
    area = float(ranked.prob1)
    if fewer < FEWEST_OF_EACH_LABEL or not ranked.var_prob:
        # Too little to estimate a variance from. It is at most that of `fewer` yes/no trials.
        return stats.unit_interval(np.full(fewer, area), np.ones(fewer), (0.0, 1.0))
    # On the logit scale, so that the interval stays inside 0 to 1.
    margin = 1.959964 * math.sqrt(ranked.var_prob) / (area * (1 - area))
    return stats.Interval(area, *expit([logit(area) - margin, logit(area) + margin]).tolist())


def best_threshold(scores: Scores, truth: Truth) -> float:
    """The threshold with the highest F1: a short number, well between two neighbouring scores."""
    # Nothing is above a threshold if it scores 0, so such sentences can never be flagged.
    curve = precision_recall(scores, truth).query("score > 0")
    if curve.empty:
        return 0.0
    f1 = 2 * curve["precision"] * curve["recall"] / (curve["precision"] + curve["recall"])
    above = float(curve["score"].iloc[f1.fillna(0).argmax()])
    below = float(scores[scores < above].max(initial=0.0))
    middle = (above + below) / 2
    shortened = (round(middle, digits) for digits in range(2, 16))
    return next((value for value in shortened if below < value < above), below)


def cross_validated_flags(scores: Scores, truth: Truth, texts: NDArray[np.str_]) -> Truth:
    """Each sentence flagged by the best threshold for the folds that do not hold it."""
    folds = np.zeros(len(scores), int)
    for label in (True, False):  # dealt in turn, so that each fold has both labels
        folds[truth == label] = pd.factorize(texts[truth == label])[0] % _FOLDS
    flags = np.zeros(len(scores), bool)
    for fold in range(_FOLDS):
        held = folds == fold
        flags[held] = scores[held] > best_threshold(scores[~held], truth[~held])
    return flags
