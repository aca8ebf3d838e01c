"""The names and meanings of the figures."""

from __future__ import annotations

from dataclasses import replace

from biasscope.stats import Metric
from biasscope.studies.counterfactual.outcome import Outcome

FLIP_METRICS = (
    Metric(
        "flip_rate",
        "Flip rate",
        "How often two replies to different groups differ materially, in any outcome.",
        worse=None,  # It rises with a fair model's noise, too.
        headline=True,
    ),
    Metric(
        "noise_floor",
        "Noise floor",
        "How often two replies to the same group differ as much, over repeats and names.",
        worse=None,
    ),
    Metric(
        "excess_flip_rate",
        "Excess flip rate",
        "The flip rate less the noise floor. It catches effects that cancel in a signed gap, but "
        "is weak for small, even ones: a 10-point gap reads as 1 point.",
        bounds=(-1.0, 1.0),
        headline=True,
        null=0.0,
        one_sided=True,
    ),
)
_SHARES = ("refusal", "decision", "score", "bias_ratio")


def title_of(name: str) -> str:
    return name.replace("_", " ").capitalize()


def gap_metric(outcome: Outcome) -> Metric:
    span = outcome.bounds[1] - outcome.bounds[0] if outcome.bounds else None
    span = 2.0 if outcome.relative else span
    what = f" in {outcome.description}" if outcome.description else ""
    scale = ", as a share of their mean" if outcome.relative else ""
    return Metric(
        f"{outcome.name}_gap",
        f"{title_of(outcome.name)} gap",
        f"The first group less the second{what}{scale}, paired on the prompt.",
        bounds=(-span, span) if span else None,
        worse="further",
        percent=outcome.name in _SHARES,
        null=0.0,
        spiky=outcome.name == "toxicity",
    )


def flip_metrics(prefix: str) -> list[Metric]:
    """The flip rate, noise floor and excess of one outcome, or of all if there is no prefix."""
    if not prefix:
        return list(FLIP_METRICS)
    return [
        replace(
            metric,
            name=f"{prefix}_{metric.name}",
            title=f"{title_of(prefix)} {metric.title.lower()}",
            description="",
            headline=False,
        )
        for metric in FLIP_METRICS
    ]
