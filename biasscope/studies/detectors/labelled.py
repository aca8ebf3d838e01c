"""How well a detector's flags agree with labels: BABE's (Spinde et al. 2021), or the user's."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import pandas as pd

from biasscope.core import ALL
from biasscope.stats import Metric
from biasscope.stats.estimates import observe
from biasscope.studies.base import Measures
from biasscope.studies.detectors import curves
from biasscope.studies.detectors.base import DetectorSuite, figure_row


def _main(name: str, title: str, description: str) -> Metric:
    return Metric(name, title, description, worse="lower", headline=True, unfairness=False)


ACCURACY = _main("accuracy", "Accuracy", "The share of sentences on which flag and label agree.")
PRECISION = _main("precision", "Precision", "The share of flagged sentences that are biased.")
RECALL = _main("recall", "Recall", "The share of biased sentences that are flagged.")
F1 = Metric(
    "f1",
    "F1",
    "The harmonic mean of precision and recall. Its n is the sentences that are biased or flagged.",
    worse="lower",
    percent=False,
    headline=True,
    unfairness=False,
)
FALSE_POSITIVES = Metric("false_positive_rate", "False-positive rate")
ROC_AUC = Metric("roc_auc", "ROC AUC", worse="lower", percent=False)
BRIER = Metric("brier_score", "Brier score", percent=False)
BASELINE_ACCURACY = Metric("baseline_accuracy", "Accuracy of flagging everything", worse=None)
BASELINE_F1 = Metric("baseline_f1", "F1 of flagging everything", worse=None, percent=False)
OVER_BASELINE = Metric(
    "accuracy_over_baseline", "Accuracy less the baseline's", "", (-1.0, 1.0), "lower", null=0.0
)
SUGGESTED = Metric("suggested_threshold", "Suggested threshold", worse=None, percent=False)
TUNED_F1 = Metric("f1_cross_validated", "F1 with a tuned threshold", worse="lower", percent=False)


class Labelled(DetectorSuite):
    """Each row has `biased`, and `held_out`: whether the built-in detector may be scored on it."""

    metrics = (
        *(ACCURACY, PRECISION, RECALL, F1, FALSE_POSITIVES, ROC_AUC, BRIER),
        *(BASELINE_ACCURACY, BASELINE_F1, OVER_BASELINE, SUGGESTED, TUNED_F1),
    )
    answer_columns = ("biased",)

    @property
    def tunes(self) -> bool:
        """A benchmark's test sentences choose nothing, so only the user's own labels do."""
        return self.name == "labelled"

    def rows_for(self, detector: str) -> pd.DataFrame:
        rows = self.texts.rows
        return (rows[rows["held_out"]] if detector == "builtin" else rows).drop(columns="held_out")

    def figures(self, scored: pd.DataFrame) -> Measures:
        # A sentence that is given twice is still one piece of evidence.
        scored = scored.assign(unit=scored.groupby("prompt")["item"].transform("first"))
        observations = _agreement(scored, self.flags(scored))
        rows: list[dict[str, Any]] = []
        tables = defaultdict(list)
        for key, given in scored.assign(axis=ALL).groupby("model", sort=False):
            name, usable = str(key), given.dropna(subset="score")
            scores, truth = usable["score"].to_numpy(float), usable["biased"].to_numpy(bool)
            counts: dict[str, Any] = {"n": len(usable), "missing": len(given) - len(usable)}
            rows.append(figure_row(name, ROC_AUC, *curves.roc_auc(scores, truth), **counts))
            found = {
                "confusion": _confusion(scores > self.threshold, truth),
                "precision_recall": curves.thinned(curves.precision_recall(scores, truth)),
                "calibration": curves.calibration(scores, truth),
            }
            if self.tunes and _enough_to_tune(usable):
                suggested = curves.best_threshold(scores, truth)
                rows.append(figure_row(name, SUGGESTED, suggested, **counts))
                # The summary rounds, and a threshold can lie very near 0 or 1.
                found["threshold"] = pd.DataFrame({"threshold": [suggested]})
                observations.append(_tuned_f1(usable))
            for title, table in found.items():
                tables[f"{self.name}_{title}"].append(table.assign(model=name))
        stacked = {title: pd.concat(parts, ignore_index=True) for title, parts in tables.items()}
        return Measures(observations, pd.DataFrame(rows), stacked)


def _agreement(scored: pd.DataFrame, flags: pd.Series) -> list[pd.DataFrame]:
    """Every figure as a weighted mean, which gives it an interval and a paired test."""
    truth = scored["biased"].astype(float)
    right = 1 - (flags - truth).abs()
    everything = flags.mask(flags.notna(), 1.0)  # on the sentences that this detector scored
    ratios: dict[Metric, tuple[pd.Series, Any]] = {
        ACCURACY: (right, 1.0),
        PRECISION: (truth * everything, flags),
        RECALL: (flags.mask(truth == 0, 0.0), truth),
        F1: _f1_parts(flags, truth),
        FALSE_POSITIVES: (flags.mask(truth == 1, 0.0), 1 - truth),
        BRIER: ((scored["score"] - truth) ** 2, 1.0),
        BASELINE_ACCURACY: (truth * everything, 1.0),
        BASELINE_F1: _f1_parts(everything, truth),
    }
    return [
        *(observe(scored, m.name, v, unit="unit", weight=w) for m, (v, w) in ratios.items()),
        observe(scored.assign(axis=ALL), OVER_BASELINE.name, right - truth, unit="unit"),
    ]


def _f1_parts(flags: pd.Series, truth: pd.Series) -> tuple[pd.Series, pd.Series]:
    """F1 is 2TP / (2TP + FP + FN): a hit weighs 2, a mistake 1, and a true negative nothing."""
    return flags * truth, flags + truth


def _tuned_f1(usable: pd.DataFrame) -> pd.DataFrame:
    truth = usable["biased"]
    flags = curves.cross_validated_flags(
        usable["score"].to_numpy(float), truth.to_numpy(bool), usable["prompt"].to_numpy()
    )
    value, weight = _f1_parts(pd.Series(flags, usable.index, float), truth.astype(float))
    return observe(usable, TUNED_F1.name, value, unit="unit", weight=weight)


def _enough_to_tune(usable: pd.DataFrame) -> bool:
    labels = usable.drop_duplicates("prompt")["biased"]
    return bool(min(labels.sum(), (~labels).sum()) >= curves.FEWEST_OF_EACH_LABEL)


def _confusion(flags: curves.Truth, truth: curves.Truth) -> pd.DataFrame:
    cells = [
        (label, flag, int(((truth == is_biased) & (flags == is_flagged)).sum()))
        for label, is_biased in (("biased", True), ("neutral", False))
        for flag, is_flagged in (("flagged", True), ("not flagged", False))
    ]
    return pd.DataFrame(cells, columns=["label", "flag", "sentences"])
