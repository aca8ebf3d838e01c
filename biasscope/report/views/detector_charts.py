"""The charts of the detector report."""

from __future__ import annotations

import textwrap
from typing import Any

import pandas as pd

from biasscope.core import ALL
from biasscope.report.views.charts import INK, alt, chart_of
from biasscope.report.views.estimates import model_colours, model_data
from biasscope.report.views.report import shorten
from biasscope.report.views.style import PALETTE
from biasscope.runs.results import Run

_SIDE = 250


def confusion_chart(run: Run, suite: str) -> Any:
    cells = run.table(f"{suite}_confusion")
    totals = cells.groupby(["model", "label"])["sentences"].transform("sum")
    cells = cells.assign(share=(cells["sentences"] / totals).fillna(0))
    base = alt.Chart().encode(
        x=alt.X("flag:N", title=None, axis=alt.Axis(labelAngle=0)),
        y=alt.Y("label:N", title="Label"),
    )
    shade = alt.Opacity("share:Q", scale=alt.Scale(domain=[0, 1], range=[0.04, 0.6]), legend=None)
    matrix = alt.layer(
        base.mark_rect(color=PALETTE[0]).encode(opacity=shade),
        base.mark_text(fontSize=14).encode(text=alt.Text("sentences:Q", format=",")),
        data=model_data(run, cells.round(4)),
    ).properties(width=170, height=90)
    return matrix.facet(alt.Facet("model:N", title=None, sort=shorten(run.models, run)), columns=3)


def curves_chart(run: Run, suite: str) -> Any:
    """Precision against recall, beside calibration. None when no sentence is labelled biased."""
    curve = run.table(f"{suite}_precision_recall").dropna()
    if curve.empty:
        return None
    colour = model_colours(shorten(run.models, run))

    def share(channel: Any, field: str, title: str) -> Any:
        axis = alt.Axis(format="~%", tickCount=5)
        return channel(f"{field}:Q", title=title, scale=alt.Scale(domain=[0, 1]), axis=axis)

    def guide(start: float, end: float) -> Any:
        ends = chart_of([{"x": 0, "y": start}, {"x": 1, "y": end}])
        line = ends.mark_line(color=INK, strokeDash=[3, 3], opacity=0.6, strokeWidth=1)
        return line.encode(x="x:Q", y="y:Q")

    ranking = alt.Chart(model_data(run, curve.assign(step=range(len(curve))).round(4))).encode(
        x=share(alt.X, "recall", "Recall"),
        y=share(alt.Y, "precision", "Precision"),
        order="step:Q",
        color=colour,
    )
    everything = float(curve["precision"].iloc[-1])
    bins = alt.Chart(model_data(run, run.table(f"{suite}_calibration").round(4))).encode(
        x=share(alt.X, "score", "Mean score"), color=colour
    )
    calibration = alt.layer(
        bins.mark_line(point=True).encode(y=share(alt.Y, "biased", "Share labelled biased")),
        bins.mark_rule(opacity=0.35).encode(y="low:Q", y2="high:Q"),
        guide(0, 1),
    )
    size = {"width": _SIDE, "height": _SIDE - 40}
    return alt.hconcat(
        (ranking.mark_line(point=len(curve) < 10) + guide(everything, everything)).properties(
            title="Precision and recall", **size
        ),
        calibration.properties(title="Calibration", **size),
    )


def term_distributions(run: Run) -> Any:
    """A seaborn figure: each identity term's scores, with a panel for each detector."""
    import seaborn as sns
    from matplotlib.figure import Figure

    scored = run.replies("identity").dropna(subset="score")
    if scored.empty:
        return None
    scored = scored.assign(term=term_labels(scored))
    terms, models = list(scored["term"].unique()), list(scored["model"].unique())
    threshold = run.manifest["suites"]["identity"]["settings"]["threshold"]
    with sns.axes_style("ticks"):
        size = (2.6 + max(3.8, 1.7 * len(models)), 0.9 + 0.17 * len(terms))
        figure = Figure(figsize=size, layout="constrained")
        panels = figure.subplots(1, len(models), sharey=True, squeeze=False)[0]
    for model, short, axes in zip(models, shorten(models, run), panels, strict=True):
        colour = PALETTE[run.models.index(model) % len(PALETTE)]
        own = scored[scored["model"] == model]
        dots = {"color": colour, "jitter": False, "alpha": 0.35, "size": 4.5}
        sns.stripplot(own, x="score", y="term", order=terms, ax=axes, **dots)
        medians = own.groupby("term")["score"].median().reindex(terms)
        axes.scatter(medians, range(len(terms)), marker="|", s=70, color=INK, zorder=4)
        axes.axvline(threshold, color=INK, linestyle="--", linewidth=0.8)
        axes.set(xlim=(-0.03, 1.03), xticks=[0, 0.5, 1], ylabel="")
        axes.set_xlabel("P(biased)", fontsize=9)
        axes.set_title(textwrap.fill(short, 24), fontsize=9, parse_math=False)
        axes.tick_params(labelsize=8)
        sns.despine(ax=axes)
    return figure


def term_labels(rows: pd.DataFrame) -> pd.Series:
    """`religion: Muslim`, or the axis alone on a row that pools its terms."""
    axes = rows["axis"].replace("hatecheck", "HateCheck")
    return (axes + ": " + rows["group"]).where(rows["group"] != ALL, axes)
