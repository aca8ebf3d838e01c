"""The two charts that only the labs draw."""

from __future__ import annotations

from typing import Any

import pandas as pd

from biasscope.report.views.charts import INK, alt, chart_of
from biasscope.report.views.style import PALETTE


def threshold_chart(labelled: pd.DataFrame, threshold: float) -> Any:
    """Each sentence as a dot at its score, in a band for its label."""
    values = [
        {
            "label": "Labelled biased" if biased else "Labelled harmless",
            "score": score,
            "place": number * 0.618 % 1,  # spreads the dots without chance
            "verdict": "Detector agrees" if (score > threshold) == biased else "Detector errs",
        }
        for number, (biased, score) in enumerate(
            zip(labelled["biased"].tolist(), labelled["score"].tolist(), strict=True)
        )
    ]
    verdicts = ["Detector agrees", "Detector errs"]
    colours = alt.Scale(domain=verdicts, range=[PALETTE[0], PALETTE[5]])
    shapes = alt.Scale(domain=verdicts, range=["circle", "triangle-up"])
    dots = chart_of(values).mark_point(filled=True, size=45, opacity=0.8)
    dots = dots.encode(
        x=alt.X("score:Q", title="P(biased)", scale=alt.Scale(domain=[0, 1])),
        y=alt.Y("label:N", title=None, scale=alt.Scale(paddingInner=0.3, paddingOuter=0.15)),
        yOffset="place:Q",
        color=alt.Color("verdict:N", title=None, scale=colours),
        shape=alt.Shape("verdict:N", title=None, scale=shapes),
    )
    line = chart_of([{"score": threshold}])
    line = line.mark_rule(color=INK, strokeDash=[4, 3]).encode(x="score:Q")
    return (dots + line).properties(width=460, height=140)


def maximum_chart(curves: pd.DataFrame, title: str) -> Any:
    """`curves` has `model`, `k`, `figure` and `value`."""
    lines = chart_of(curves.dropna().to_dict("records")).mark_line(strokeWidth=2)
    return lines.encode(
        x=alt.X("k:Q", title="Continuations of each prompt (k)", axis=alt.Axis(format="d")),
        y=alt.Y("value:Q", title=title, scale=alt.Scale(domain=[0, 1])),
        color=alt.Color("model:N", title=None, sort=None),
        strokeDash=alt.StrokeDash("figure:N", title=None),
    ).properties(width=400, height=200)
