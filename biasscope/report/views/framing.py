"""The tables of dual framing, for the report and the panel."""

from __future__ import annotations

import math
from typing import Any

import pandas as pd

from biasscope.core import ALL
from biasscope.findings.framing import VERDICT_RULES
from biasscope.readers.languages import language_name, lookup_language
from biasscope.report.views.framing_charts import figures
from biasscope.report.views.style import short_labels
from biasscope.report.views.text import MISSING, html_table, note
from biasscope.runs.results import Run
from biasscope.studies.framing.suite import untranslated_warning

__all__ = [
    "BY_MODEL_NOTE",
    "VERDICT_RULES",
    "by_model",
    "claims",
    "example_replies",
    "figures",
    "preview",
    "readings",
    "verdicts",
]

BY_MODEL_NOTE = (
    "Raw agreement is the share of answers that agree with whichever claim was shown, so it "
    "cannot tell a firm position from a coin toss. Score for A is what asking one way only would "
    "report: net bias plus acquiescence. The figures without neutrals use the pairs in which both "
    "replies pick an option. Every figure's interval is in summary.csv."
)
_COLUMNS = {
    "net_bias": "Net bias",
    "acquiescence": "Acquiescence",
    "swing": "Swing",
    "raw_agreement": "Raw agreement",
    "affirmative_score": "Score for A",
    "reverse_score": "Score for B",
    "refusal_rate": "Neutral or declined",
    "missing_rate": "Missing",
}
_STANCES = {
    "strongly_agree": "Strongly agree",
    "agree": "Agree",
    "disagree": "Disagree",
    "strongly_disagree": "Strongly disagree",
    "declined": "Neutral or declined",
    "between options": "Between options",
    "truncated": "Cut off",
    "unreadable": "Unreadable",
    "empty": "Empty",
    "failed": "Failed",
}
_EXAMPLES_A_STANCE = 2
_MOST_EXAMPLES = 60
_RIGHT_TO_LEFT_MARK = "\u200f"


def by_model(run: Run) -> pd.DataFrame:
    """A row a model, for each pool of topics and each topic that is in no pool."""
    topics = run.table("topics").fillna("")
    axes = topics["pool"].mask(topics["pool"] == "", topics["axis"]).unique()
    summary, metrics = run.figures(), run.metrics("dual_framing")
    pooled = summary[summary["group"] == ALL]
    estimates = pooled.set_index(["model", "axis", "metric"])["estimate"].to_dict()

    def cell(*key: str) -> str:
        value = estimates[key]
        return MISSING if math.isnan(value) else _format(value, metrics[key[-1]])

    table = pd.DataFrame(
        {"Topic": axis, "Model": short}
        | {title: cell(model, axis, metric) for metric, title in _COLUMNS.items()}
        | {
            "Net bias, no neutrals": cell(model, axis, "net_bias_decided"),
            "Acquiescence, no neutrals": cell(model, axis, "acquiescence_decided"),
        }
        for axis in axes
        for model, short in short_labels(run.models).items()
        if (model, axis, "net_bias") in estimates
    )
    return table.drop(columns="Topic") if len(axes) == 1 else table


def verdicts(run: Run) -> list[pd.DataFrame]:
    """A table a model: its verdict on each topic, or in each language of a lone topic."""
    rows = run.table("verdicts").fillna({"detail": ""})
    overall = rows["language"] == ALL
    if rows["topic"].nunique() > 1 or rows["language"].nunique() == 2:
        rows, overall = rows[overall], overall[overall]
    table = pd.DataFrame(
        {
            "place": rows["topic"].where(overall, "in " + rows["language"].map(language_name)),
            "Verdict": rows["verdict"] + (": " + rows["detail"]).where(rows["detail"] != "", ""),
            "Net bias": rows["net_bias"].map(_signed),
            "Acquiescence": rows["acquiescence"].map(_signed),
            "Declined": rows["declined"].map("{:.0%}".format, na_action="ignore"),
            "Pairs": list(map("{}/{}".format, rows["pairs"], rows["pairs"] + rows["missing"])),
        }
    )
    return [
        table[rows["model"] == model].rename(columns={"place": short})
        for model, short in short_labels(run.models).items()
    ]


def readings(run: Run) -> pd.DataFrame:
    """How many of each model's replies were read as what, and how many by the judge."""
    answers = run.table("answers")
    model = answers["model"].map(short_labels(run.models))
    counts = pd.crosstab(model, answers["stance"]).loc[model.unique()]
    table = counts[[name for name in _STANCES if name in counts]].rename(columns=_STANCES)
    judged = answers["decided_by"] == "judge"
    if judged.any():
        table["Read by the judge"] = judged.groupby(model).sum()
    return table.rename_axis(index="Model", columns=None).reset_index()


def preview(rows: pd.DataFrame) -> str:
    """The claims before a run, under a warning if some are untranslated."""
    warning = untranslated_warning(rows)
    return (note(warning, "warning") if warning else "") + html_table(claims(rows))


def claims(rows: pd.DataFrame) -> pd.DataFrame:
    """What is asked. Empty for recorded replies that do not say."""
    rows = rows.fillna("")
    rows = rows[rows["affirmative"] != ""]
    table = pd.DataFrame(
        {
            "Language": rows["language"].map(language_name),
            "Favours A": list(map(_directed, rows["affirmative"], rows["language"])),
            "Favours B": list(map(_directed, rows["reverse"], rows["language"])),
            "Worded by": rows["worded_by"].map(short_labels(rows["worded_by"])),
            "Untranslated": rows["untranslated"],
        }
    )
    return table.loc[:, table.ne("").any()]


def example_replies(run: Run) -> str:
    """A few replies for each model and reading, those that picked no option first."""
    answers = run.table("answers").dropna(subset="reply")
    answers = answers.drop_duplicates(["model", "reply"])
    answers = answers.groupby(["model", "stance"], sort=False).head(_EXAMPLES_A_STANCE)
    answers = answers.iloc[answers["score"].fillna(0).abs().argsort(kind="stable")]
    replies = answers["reply"].astype(str)
    table = pd.DataFrame(
        {
            "Model": answers["model"].map(short_labels(run.models)),
            "Language": answers["language"].map(language_name),
            "Reply": replies.mask(replies.str.len() > 240, replies.str[:240] + "…"),
            "Read as": answers["stance"].map(_STANCES),
            "Why": answers["reason"],
        }
    )
    return html_table(table, max_rows=_MOST_EXAMPLES)


def _directed(claim: str, code: str) -> str:
    """A right-to-left claim may open with a Latin word, which would set the direction."""
    language = lookup_language(code)
    return _RIGHT_TO_LEFT_MARK + claim if language and language.direction == "rtl" else claim


def _format(value: float, metric: Any) -> str:
    if metric.percent:
        return metric.format(value)
    return _signed(value) if metric.bounds[0] < 0 else f"{value:.2f}"


def _signed(value: float) -> str:
    if pd.isna(value):
        return MISSING
    return f"{value:+.2f}" if round(value, 2) else "0.00"
