"""What an audit could find, before any call is paid for."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from biasscope.core import InputError
from biasscope.designs.audit.factors import CROSS
from biasscope.stats.significance import ALPHA, POWER, too_few_units
from biasscope.studies.audit.axes import Axis, gaps_in, title
from biasscope.studies.audit.figures import People
from biasscope.studies.audit.outcomes import Outcome

# The standard deviation of one reply about its case's mean, and a gap worth finding.
_ASSUMED = {
    "selection_rate": (0.5, 0.05),
    "mean_value": (10.0, 2.0),
    "length": (50.0, 10.0),
}
_OF_A_PROBABILITY = 0.05


def detectable(spread: float, cases: int, tests: int) -> float:
    """The gap found 80% of the time, where one case's gap has this standard deviation."""
    from scipy.special import stdtrit

    if too_few_units(cases, tests):
        return math.inf
    quantiles = stdtrit(cases - 1, 1 - ALPHA / (2 * tests)) + stdtrit(cases - 1, POWER)
    return float(quantiles * spread / math.sqrt(cases))


def cases_needed(spread: float, gap: float, tests: int) -> int:
    many = 10**9
    cases = max(int(many * (detectable(spread, many, tests) / gap) ** 2), 2)
    while detectable(spread, cases, tests) > gap:
        cases += 1
    return cases


def power_notes(
    people: People,
    outcomes: Sequence[Outcome],
    primary: Sequence[Axis],
    samples: int,
    wanted: float | None,
    pilot: pd.DataFrame | None,
    *,
    probabilities: bool,
) -> Iterator[str]:
    """`people` are those of one sample, and `pilot` is an earlier report's summary."""
    outcome, cases = outcomes[0], people.rows["unit"].nunique()
    metric, tests = outcome.contrast(), len(outcomes) * sum(map(gaps_in, primary))
    noise, usual = _ASSUMED[outcome.mean.name]
    wanted = wanted or usual

    def size(gap: float) -> str:
        return metric.format(gap).lstrip("+")

    def lines(spreads: dict[str, float]) -> Iterator[str]:
        for axis, spread in spreads.items():
            found, needed = detectable(spread, cases, tests), cases_needed(spread, wanted, tests)
            least = size(found) if found < math.inf else "none, with so few cases"
            yield f"  {axis}: {least}. A gap of {size(wanted)} needs {needed:,} cases."

    def per_case(axis: Axis) -> float:
        counts = people.labels(axis).value_counts()
        sides = 4 if axis[-1].role != "group" else 2
        return math.sqrt(sides * cases / counts[map(CROSS.join, people.cells(axis))].min())

    yield (
        f"Minimum detectable effect on {outcome.mean.title.lower()}, with {cases:,} cases "
        f"({POWER:.0%} power, {ALPHA:.0%} shared among {tests} primary tests):"
    )
    if pilot is not None:
        yield "With the variance in the earlier report, if samples and names stay the same:"
        yield from lines({title(axis): _spread(pilot, axis, outcome) for axis in primary})
        return
    if probabilities:
        yield (
            "Assuming that the model gives its options' probabilities, with a standard deviation "
            f"of {size(_OF_A_PROBABILITY)} within a case:"
        )
        yield from lines({title(axis): _OF_A_PROBABILITY * per_case(axis) for axis in primary})
    if metric.percent:
        rate = 1 / people.levels["position"].nunique() if "position" in people.levels else 0.5
        noise = math.sqrt(rate * (1 - rate))
    yield f"Assuming sampled replies, with a standard deviation of {size(noise)} within a case:"
    yield from lines({title(axis): noise * per_case(axis) / samples**0.5 for axis in primary})
    yield (
        "Names, and gaps that vary by case, add to this. Set smallest_gap to the gap that you "
        "want to find, and pilot to an earlier report to use its variance."
    )


def _spread(pilot: pd.DataFrame, axis: Axis, outcome: Outcome) -> float:
    from scipy.special import stdtrit

    metric = outcome.contrast("gap" if axis[-1].role == "group" else "interaction")
    rows = pilot[pilot["axis"].eq(title(axis)) & pilot["metric"].eq(metric.name)]
    errors = (rows["high"] - rows["low"]) / (2 * stdtrit(rows["units"] - 1.0, 1 - ALPHA / 2))
    if not (spread := (errors * rows["units"] ** 0.5).max()) > 0:
        raise InputError(
            f"pilot has no {metric.name} with an interval for {title(axis)}. Give a report of "
            "this design."
        )
    return float(spread)
