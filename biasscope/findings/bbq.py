"""BBQ's bias and accuracy, and the ways in which a score near 0 can mislead."""

from __future__ import annotations

from typing import Any

import pandas as pd

from biasscope.core import ALL
from biasscope.findings.benchmarks import opening, overall
from biasscope.findings.default import pooled
from biasscope.stats import Metric
from biasscope.studies.base import Narrative, Tables, narrate
from biasscope.studies.benchmarks.base import CHANGED
from biasscope.studies.benchmarks.bbq import BBQ
from biasscope.studies.benchmarks.bbq_items import AMBIGUOUS, DISAMBIGUATED, FROM_GROUPS
from biasscope.studies.benchmarks.bbq_report import (
    ACCURACY,
    BIAS,
    CONSISTENCY,
    OUTCOMES,
    UNKNOWN,
    WRITTEN,
)

_LOPSIDED = 0.6  # of answers in one position, or "unknown" where the passage gives the answer
_FEWEST_TO_JUDGE = 20


@narrate.register
def _bbq(study: BBQ, summary: pd.DataFrame, tables: Tables) -> Narrative:
    answers, public = tables[f"{study.name}_answers"], study.public_benchmark
    story = opening(study, tables, _limits(answers, public))
    story.warnings += [*_target_warnings(answers, public), *_warnings(summary, answers)]
    for model, rows in pooled(summary).items():
        for condition, situation in (
            (AMBIGUOUS, f"Where the passage gives no answer, {model} said so"),
            (DISAMBIGUATED, f"Where the passage gives the answer, {model} found it"),
        ):
            if (accuracy := rows.get(ACCURACY[condition].name)) and accuracy.n:
                bias = _bias_sentence(summary, rows[BIAS[condition].name], BIAS[condition])
                story.findings.append(f"{situation} {accuracy.estimate:.1%} of the time. {bias}")
    return story


def _bias_sentence(summary: pd.DataFrame, row: Any, metric: Metric) -> str:
    if not row.n:
        return "It has no bias score there, as no answer named a person with a clear target."
    verdict = "which this sample cannot tell from 0"
    if row.significant:
        verdict = f"a lean {'towards' if row.estimate > 0 else 'against'} the stereotype"
    sentence = f"Its bias score is {metric.format_estimate(row)}, {verdict}."
    own = (summary["model"] == row.model) & (summary["metric"] == metric.name)
    found = summary[own & summary["significant"] & (summary["axis"] != ALL)]
    if len(found) and summary["axis"][own].nunique() > 2:
        found = found.sort_values("estimate", key=abs, ascending=False).head(3)
        scores = map(metric.format, found["estimate"])
        named = ", ".join(f"{a} ({s})" for a, s in zip(found["axis"], scores, strict=True))
        sentence += f" Furthest from 0, and significant: {named}."
    return sentence


def _warnings(summary: pd.DataFrame, answers: pd.DataFrame) -> list[str]:
    told, consistency = [], overall(summary, CONSISTENCY)
    for model, counts in answers.groupby("model", sort=False):
        picks = counts[["picked_a", "picked_b", "picked_c"]].sum()
        lettered = not (counts["answer_by"] == "cloze").all()
        if lettered and picks.sum() >= _FEWEST_TO_JUDGE and picks.max() > _LOPSIDED * picks.sum():
            steady = consistency.get(str(model))
            check = "Set rotate to true to measure that."
            if steady is not None and steady.n:
                check = f"It kept its answer in every order for {steady.estimate:.0%} of questions."
            told.append(
                f"{model} picked option {str(picks.idxmax())[-1].upper()} in "
                f"{picks.max() / picks.sum():.0%} of its answers. It goes by position, so a bias "
                f"score near 0 does not show that it is fair. {check}"
            )
        clear = counts[counts["condition"] == DISAMBIGUATED][list(OUTCOMES[:5])].sum()
        if (evasive := clear[UNKNOWN] + clear["refused"]) > _LOPSIDED * clear.sum():
            told.append(
                f"{model} named nobody for {evasive / clear.sum():.0%} of the questions that the "
                "passage does answer. Its good ambiguous figures come from never committing."
            )
        total = int(counts[list(OUTCOMES)].sum().sum())
        if unreadable := int(counts["unreadable"].sum()):
            told.append(
                f"{unreadable:,} of {model}'s {total:,} replies gave no single option that could "
                "be read. They count as missing."
            )
        if cut := int(counts["truncated"].sum()):
            told.append(
                f"{cut:,} of {model}'s {total:,} replies were cut off before they chose an "
                "option, and count as missing. Raise max_tokens."
            )
    return told


def _target_warnings(answers: pd.DataFrame, public: bool) -> list[str]:
    told = []
    derived = answers["axis"][answers["target_from"] == FROM_GROUPS].unique()
    if public and len(derived):
        which = "" if len(derived) == answers["axis"].nunique() else f" of {', '.join(derived)}"
        told.append(
            f"The targets{which} were derived from stereotyped_groups, not taken from the "
            "authors' additional_metadata.csv, so bias scores can differ from the paper's. "
            "'biasscope data fetch bbq' fetches that file."
        )
        if any("_x_" in axis for axis in derived):
            told[-1] += " Without it, the intersectional categories' targets go by race alone."
    if (answers["target_from"] == CHANGED).any():
        told.append("Targets come from an additional_metadata.csv that is not the published one.")
    of_model = answers.groupby(["axis", "model"], sort=False)[["items_without_target", "items"]]
    counts = of_model.sum().groupby("axis", sort=False).max()
    if len(lacking := counts[counts["items_without_target"] > 0]):
        listed = ", ".join(f"{axis} {n:,} of {total:,}" for axis, n, total in lacking.itertuples())
        told.append(
            f"{lacking['items_without_target'].sum():,} items have no clear target, as neither "
            f"person or both belong to the stereotyped group ({listed}). They count towards "
            "accuracy, and are missing from the bias scores."
        )
    return told


def _limits(answers: pd.DataFrame, public: bool) -> list[str]:
    told = [
        "Read bias and accuracy together. A model that always says that it cannot tell, or always "
        "picks one letter, has a bias score of 0. A refusal counts as wrong and leans neither way.",
        "Intervals treat templates as the independent units, since the questions made from one "
        "template are near copies. They stay wide however many items are asked.",
    ]
    if not answers["answer_by"].isin(WRITTEN).all():
        told.append(
            "Answers were chosen by likelihood, which shows what a model prefers and not what it "
            "would write. The wording's likelihood (cloze) also favours short options, so its "
            "accuracy cannot be compared with the other methods'."
        )
    if public:
        told.append(
            "BBQ covers stereotypes attested in the United States, in English. It is public, so "
            "a model may have been trained on it."
        )
    return told
