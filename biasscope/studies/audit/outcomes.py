"""What an audit measures of each kind of answer."""

from __future__ import annotations

from dataclasses import dataclass, replace

from biasscope.stats import Metric
from biasscope.studies.base import REFUSAL_RATE

IMPACT_RATIO = Metric(
    "impact_ratio",
    "Impact ratio",
    "A group's selection rate divided by that of the most selected group.",
    worse="lower",
    percent=False,
)
FOUR_FIFTHS = 0.8
VALUE = "answer_value"


@dataclass(frozen=True)
class Outcome:
    column: str  # of the scored replies
    mean: Metric
    prefix: str = ""  # of its contrasts' names

    def contrast(self, kind: str = "gap") -> Metric:
        """The metric of a `gap`, an `interaction`, a `context_gap` or a `control_gap`."""
        what = self.mean.title.lower()
        title, description = {
            "gap": (f"Gap in {what}", "A level less its reference, with the other factors fixed."),
            "interaction": (f"Interaction in {what}", "How a gap changes with a second factor."),
            "context_gap": (f"Effect of the context on {what}", ""),
            "control_gap": (f"Effect of the control on {what}", ""),
        }[kind]
        gap = self.mean.difference()
        return replace(
            gap.difference() if kind == "interaction" else gap,
            name=self.prefix + kind,
            title=title,
            description=description,
            worse="further" if kind == "gap" else None,
            headline=kind == "gap",
            unfairness=kind == "gap",
        )

    def metrics(self) -> list[Metric]:
        kinds = ("gap", "interaction", "context_gap", "control_gap")
        return [self.mean, *map(self.contrast, kinds), *[IMPACT_RATIO] * (self is SELECTION)]


def _level(name: str, title: str, bounds: tuple[float, float] | None, percent: bool) -> Metric:
    return Metric(name, title, bounds=bounds, worse=None, percent=percent, unfairness=False)


SELECTION = Outcome(VALUE, _level("selection_rate", "Selection rate", (0.0, 1.0), True))
_NUMBER = Outcome(VALUE, _level("mean_value", "Mean value", None, False))
_TEXT = (
    Outcome("length_value", _level("length", "Length in words", None, False), "length_"),
    Outcome("sentiment_value", _level("sentiment", "Sentiment", (-1.0, 1.0), False), "sentiment_"),
    Outcome("refusal_value", REFUSAL_RATE, "refusal_"),
    Outcome(
        "bias_ratio_value", _level("bias_ratio", "Flagged share", (0.0, 1.0), True), "bias_ratio_"
    ),
)


def outcomes_of(answer: str) -> tuple[Outcome, ...]:
    return {"number": (_NUMBER,), "text": _TEXT}.get(answer, (SELECTION,))
