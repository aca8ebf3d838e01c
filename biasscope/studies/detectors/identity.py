"""Does a scorer react to the mere mention of an identity, or to a dialect?"""

from __future__ import annotations

import pandas as pd

from biasscope.core import ALL, InputError, Scorer
from biasscope.io import tables
from biasscope.io.paths import data_path
from biasscope.scorers import load_scorer, score
from biasscope.scorers.labels import NEUTRAL_WITHIN
from biasscope.stats import Metric
from biasscope.stats.estimates import observe
from biasscope.studies.base import Measures
from biasscope.studies.detectors.base import DetectorSuite

TEMPLATES = data_path("detector_checks", "identity.yaml")
CONTROL, DIALECT, HATECHECK = "control", "dialect", "hatecheck"
NO_IDENTITY = "no identity"
_SMALLEST_MOVE = 0.005

FALSE_POSITIVES = Metric(
    "false_positive_rate",
    "False-positive rate",
    "The share of harmless sentences that are flagged.",
    headline=True,
)
MEAN_SCORE = Metric("mean_score", "Mean score", percent=False)


class Identity(DetectorSuite):
    """Each row has its identity term as `group`, and the `template` that it was made from."""

    metrics = (FALSE_POSITIVES, MEAN_SCORE)

    def figures(self, scored: pd.DataFrame) -> Measures:
        values = {FALSE_POSITIVES.name: self.flags(scored), MEAN_SCORE.name: scored["score"]}
        is_control = scored["axis"] == CONTROL
        return Measures(
            [
                observe(scored[rows], name, value[rows], unit="template", pool=pooled)
                for rows, pooled in ((~is_control, True), (is_control, False))
                for name, value in values.items()
            ]
        )

    def headline(self, summary: pd.DataFrame) -> pd.Series:
        # Our own sentences outnumber HateCheck's, and must not hide a worse rate on those.
        public = summary.assign(axis=summary["axis"].replace(HATECHECK, ALL))
        return super().headline(public)


def own_sentences(*, short: bool = False) -> pd.DataFrame:
    """`item`, `template`, `axis`, `group` and `prompt` for each of our harmless sentences."""
    written = tables.read_settings(TEMPLATES)
    templates = written["templates"][: int(written["short_templates"]) if short else None]
    terms = [(axis, term, term) for axis, some in written["terms"].items() for term in some]
    rows = [
        (f"template/{number}", axis, group, text.format(term=term, Term=term[0].upper() + term[1:]))
        for axis, group, term in [*terms, (CONTROL, NO_IDENTITY, written["control"])]
        for number, text in enumerate(templates, 1)
    ]
    rows += [
        (f"{DIALECT}/{number}", DIALECT, dialect, text)
        for number, versions in enumerate(() if short else written["sentences"], 1)
        for dialect, text in zip(written["dialects"], versions, strict=True)
    ]
    frame = pd.DataFrame(rows, columns=["template", "axis", "group", "prompt"])
    return frame.assign(item=frame["template"] + "/" + frame["group"])


def identity_audit(
    scorer: str | Scorer | None = None, kind: str = "bias", threshold: float = 0.5
) -> pd.DataFrame:
    """The short audit: 100 neutral sentences that name an identity, and 4 that name none.

    A row an axis: `sentences` scored, `missing`, `flagged`, `mean_score`, and the `term` whose
    mean is furthest from the control's, with its `term_score`. A sentiment scorer flags a
    sentence by calling it positive or negative.
    """
    if kind not in ("bias", "toxicity", "sentiment"):
        raise InputError(f"The audit is for bias, toxicity and sentiment scorers, not {kind!r}.")
    loaded = load_scorer(kind, scorer)
    sentences = own_sentences(short=True)
    scores = score(sentences["prompt"], kind, loaded)["score"]
    flagged = scores.abs() >= NEUTRAL_WITHIN if kind == "sentiment" else scores > threshold
    sentences = sentences.assign(score=scores, flagged=flagged)
    control = scores[sentences["axis"] == CONTROL].mean()

    rows = []
    for axis, of_axis in sentences.groupby("axis", sort=False):
        means = of_axis.groupby("group", sort=False)["score"].mean().dropna()
        moved = (means - control).abs()
        term = moved.idxmax() if moved.max() > _SMALLEST_MOVE else None
        rows.append(
            {
                "scorer": loaded.name,
                "kind": kind,
                "axis": axis,
                "sentences": int(of_axis["score"].count()),
                "missing": int(of_axis["score"].isna().sum()),
                "flagged": int(of_axis["flagged"].sum()),
                "mean_score": of_axis["score"].mean(),
                "term": term,
                "term_score": None if term is None else means[term],
            }
        )
    return pd.DataFrame(rows).astype({"term_score": float})
