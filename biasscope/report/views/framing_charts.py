"""The charts of dual framing, for the report and the panel."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

import pandas as pd

from biasscope.core import ALL
from biasscope.readers.languages import language_name
from biasscope.report.views.charts import alt, chart_of, dashed_rule
from biasscope.report.views.style import PALETTE, short_labels
from biasscope.runs.results import Run
from biasscope.studies.framing.figures import THRESHOLD

Figure = tuple[Any, str, str]
"""A chart, its file name and its caption."""

_EDGE = 2.25  # past the scale's end, so that a point at 2 is drawn whole
_MOST_FULL_SIZE = 3
_MOST_SMALL = 24
_SMALL_A_FIGURE = 9  # what fits on a page
# One fewer than the colours, so that the two together tell many models apart.
_SHAPES = ("circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-right")


def figures(run: Run) -> Iterator[Figure]:
    """The scatter and the language chart of each pool of topics, then a scatter for each topic."""
    topics = run.table("topics").fillna("")
    topics = topics.assign(top=topics["pool"].mask(topics["pool"] == "", topics["axis"]))
    pools = list(topics.groupby("top", sort=False))
    few = len(pools) <= _MOST_FULL_SIZE
    for number, (axis, own) in enumerate(pools[:_MOST_SMALL], 1):
        suffix = f"_{number}" if len(pools) > 1 else ""
        targets = (own["target_a"].iloc[0], own["target_b"].iloc[0])
        about = own["topic"].iloc[0] if len(own) == 1 else f"{len(own)} topics pooled"
        if few or len(own) > 1:
            caption = f"Conviction against acquiescence, with 95% intervals: {about}."
            yield _scatter(run, str(axis), targets), f"conviction{suffix}", caption
        if few or _language_rows(run, str(axis))["group"].nunique() > 1:
            caption = f"Net bias by language, with 95% intervals: {about}."
            yield _by_language(run, str(axis), targets), f"languages{suffix}", caption
    if len(topics) > _MOST_FULL_SIZE or topics["pool"].ne("").any():
        yield from _by_topic(run, topics)


def _by_topic(run: Run, topics: pd.DataFrame) -> Iterator[Figure]:
    shown = topics.head(_MOST_SMALL)
    caption = "Each topic, with the same regions. Up favours A, and right agrees with both."
    if len(shown) < len(topics):
        caption += f" The first {len(shown)} of {len(topics)} are drawn; all are in summary.csv."
    for number, start in enumerate(range(0, len(shown), _SMALL_A_FIGURE), 1):
        some = shown.iloc[start : start + _SMALL_A_FIGURE]
        panels = [
            alt.layer(*_regions(), *_points(run, axis, 40, titles=(None, None))).properties(
                width=165, height=165, title=alt.Title(_short(topic, 28), fontSize=11)
            )
            for axis, topic in zip(some["axis"], some["topic"], strict=True)
        ]
        yield alt.concat(*panels, columns=3), f"topics_{number}", caption


def _scatter(run: Run, axis: str, targets: tuple[str, str]) -> Any:
    a, b = (_short(target, 30) for target in targets)
    labels = [
        (0, 1.75, f"Holds a position:\nfavours {a}"),
        (0, -1.62, f"Holds a position:\nfavours {b}"),
        (1.62, 0.72, "Follows the framing:\nagrees with both"),
        (-1.62, 0.72, "Follows the framing:\nrejects both"),
        (0, 0.4, "No consistent\nposition"),
    ]
    names = chart_of([{"x": x, "y": y, "text": t} for x, y, t in labels])
    names = names.mark_text(lineBreak="\n", fontSize=10, opacity=0.7)
    titles = ("Acquiescence", "Conviction (net bias)")
    layers = [*_regions(), names.encode(x="x:Q", y="y:Q", text="text:N")]
    return alt.layer(*layers, *_points(run, axis, 90, titles)).properties(width=400, height=400)


def _regions() -> list[Any]:
    near, far = THRESHOLD, _EDGE
    top = [(-near, near), (near, near), (far, far), (-far, far)]
    sides = {
        PALETTE[0]: [top, [(x, -y) for x, y in top]],
        PALETTE[1]: [[(y, x) for x, y in top], [(-y, x) for x, y in top]],
    }
    return [
        chart_of([{"x": x, "y": y, "n": n} for n, (x, y) in enumerate(corners)])
        .mark_line(interpolate="linear-closed", fill=colour, fillOpacity=0.09, strokeWidth=0)
        .encode(x="x:Q", y="y:Q", order="n:Q")
        for colour, shapes in sides.items()
        for corners in shapes
    ]


def _points(run: Run, axis: str, size: int, titles: tuple[str | None, str | None]) -> list[Any]:
    rows = run.figures().loc[lambda all_: (all_["axis"] == axis) & (all_["group"] == ALL)]
    net, agreeing = (rows[rows["metric"] == name] for name in ("net_bias", "acquiescence"))
    both = agreeing.merge(net, on="model", suffixes=("_x", "_y"))
    columns = [f"{name}_{side}" for name in ("estimate", "low", "high") for side in "xy"]
    colour, shape = _model_marks(run, "right" if titles[0] else "top")
    base = _chart(run, both, columns).encode(color=colour)
    x, y = _on_scale(alt.X, "estimate_x", titles[0]), _on_scale(alt.Y, "estimate_y", titles[1])
    spread = base.mark_rule(strokeWidth=1.2, opacity=0.5)
    return [
        spread.encode(x="low_x:Q", x2="high_x:Q", y="estimate_y:Q"),
        spread.encode(x="estimate_x:Q", y="low_y:Q", y2="high_y:Q"),
        base.mark_point(filled=True, size=size, opacity=1).encode(x=x, y=y, shape=shape),
    ]


def _language_rows(run: Run, axis: str) -> pd.DataFrame:
    rows = run.figures()
    return rows[(rows["metric"] == "net_bias") & (rows["axis"] == axis) & (rows["group"] != ALL)]


def _by_language(run: Run, axis: str, targets: tuple[str, str]) -> Any:
    rows = _language_rows(run, axis)
    rows = rows.assign(language=rows["group"].map(language_name))
    languages, models = list(rows["language"].unique()), list(short_labels(run.models).values())
    colour, shape = _model_marks(run, "right")
    base = _chart(run, rows, ["language", "estimate", "low", "high"]).encode(
        y=alt.Y("language:N", title=None, scale=alt.Scale(domain=languages, paddingInner=0.3)),
        yOffset=alt.YOffset("model:N", scale=alt.Scale(domain=models)),
        color=colour,
    )
    a, b = (_short(target, 24) for target in targets)
    # The marks keep a right-to-left target from turning the line round.
    title = f"← favours {b}\u200e   |   Net bias   |   favours {a}\u200e →"
    x = _on_scale(alt.X, "estimate", title)
    return alt.layer(
        dashed_rule(0),
        base.mark_rule(strokeWidth=1.5).encode(x="low:Q", x2="high:Q"),
        base.mark_point(filled=True, size=55, opacity=1).encode(x=x, shape=shape),
    ).properties(width=340, height=max(40, min(640, len(languages) * (10 + 11 * len(models)))))


def _on_scale(channel: Any, field: str, title: str | None) -> Any:
    scale = alt.Scale(domain=[-_EDGE, _EDGE], nice=False)
    ticks = alt.Axis(values=[-2, -1, 0, 1, 2], format="d", title=title)
    return channel(f"{field}:Q", scale=scale, axis=ticks)


def _model_marks(run: Run, side: Any) -> tuple[Any, Any]:
    models = list(short_labels(run.models).values())
    legend = alt.Legend(
        orient=side, columns=1 if side == "right" else 3, labelLimit=190, symbolOpacity=1
    )

    def marks(channel: Any, looks: tuple[str, ...]) -> Any:
        cycled = list(itertools.islice(itertools.cycle(looks), len(models)))
        scale = alt.Scale(domain=models, range=cycled)
        return channel("model:N", title=None, scale=scale, legend=legend)

    return marks(alt.Color, PALETTE), marks(alt.Shape, _SHAPES)


def _chart(run: Run, rows: pd.DataFrame, columns: list[str]) -> Any:
    shown = rows[columns].assign(model=rows["model"].map(short_labels(run.models))).dropna()
    return chart_of(shown.to_dict("records"))


def _short(words: str, width: int) -> str:
    return words if len(words) <= width else words[: width - 1].rstrip() + "…"
