"""How often the 95% intervals hold the true value, by seeded simulation.

python -m benchmarks.coverage prints the table in docs/statistics.md.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from biasscope.stats import Interval, difference, unit_interval
from biasscope.stats.estimates import unit_differences

Draw = Callable[[np.random.Generator, int], Interval]
RATE, GAP = (0.0, 1.0), (-1.0, 1.0)
UNITS = (5, 10, 30, 100, 300)


def yes_or_no(rate: float) -> Draw:
    return lambda rng, n: unit_interval(rng.binomial(1, rate, n) * 1.0, np.ones(n), RATE)


def repeats(rng: np.random.Generator, n: int) -> Interval:
    return unit_interval(rng.binomial(25, rng.beta(0.2, 0.8, n)) * 1.0, np.full(n, 25.0), RATE)


def uneven_units(rng: np.random.Generator, n: int) -> Interval:
    sizes = np.ceil(rng.lognormal(2, 1, n))
    return unit_interval(rng.binomial(sizes.astype(int), rng.beta(0.5, 4.5, n)) * 1.0, sizes, RATE)


def rare_spikes(rng: np.random.Generator, n: int) -> Interval:
    scores = np.where(rng.random(n) < 0.03, rng.uniform(0.8, 1, n), rng.uniform(0, 0.01, n))
    return unit_interval(scores, np.ones(n), RATE)


def bell_shaped(rng: np.random.Generator, n: int) -> Interval:
    sizes = rng.integers(1, 10, n) * 1.0
    return unit_interval((2 * rng.beta(3, 2, n) - 1) * sizes, sizes, GAP, bell_shaped=True)


def paired_ratios(rng: np.random.Generator, n: int) -> Interval:
    rates, sides = rng.beta(0.5, 2, n), []
    for factor in (1.0, 0.5):
        sentences = rng.integers(3, 40, n)
        sides += [rng.binomial(sentences, rates * factor) * 1.0, sentences * 1.0]
    return unit_interval(*unit_differences(*sides), GAP, paired=True)


def paired(differences: Callable[[np.random.Generator, int], np.ndarray]) -> Draw:
    return lambda rng, n: unit_interval(differences(rng, n), np.ones(n), GAP, paired=True)


def unpaired_rates(rng: np.random.Generator, n: int) -> Interval:
    return difference(yes_or_no(0.3)(rng, n), yes_or_no(0.05)(rng, n))


SCENARIOS: dict[str, tuple[Draw, float]] = {
    "Yes or no, 2%": (yes_or_no(0.02), 0.02),
    "Yes or no, 50%": (yes_or_no(0.5), 0.5),
    "25 strongly correlated repeats a unit": (repeats, 0.2),
    "Clustered, with very uneven sizes": (uneven_units, 0.1),
    "Scores near 0 with 3% of spikes": (rare_spikes, 0.03 * 0.9 + 0.97 * 0.005),
    "Bell-shaped scores, uneven sizes": (bell_shaped, 0.2),
    "Paired yes or no, 15% and 5% changing": (
        paired(lambda rng, n: rng.choice([1.0, -1.0, 0.0], n, p=[0.15, 0.05, 0.8])),
        0.1,
    ),
    "Paired rates, 3 samples a side": (
        paired(lambda rng, n: (rng.binomial(3, 0.6, n) - rng.binomial(3, 0.5, n)) / 3),
        0.1,
    ),
    "Paired probabilities, close together": (
        paired(lambda rng, n: rng.normal(0.02, 0.03, n)),
        0.02,
    ),
    "Paired scores, skewed": (paired(lambda rng, n: rng.exponential(0.05, n)), 0.05),
    "Paired difference of clustered ratios": (paired_ratios, 0.1),
    "Unpaired difference of rates": (unpaired_rates, 0.25),
}


def coverage(scenario: str, units: int, runs: int) -> float:
    draw, truth = SCENARIOS[scenario]
    rng = np.random.default_rng(units)
    intervals = (draw(rng, units) for _ in range(runs))
    return sum(low <= truth <= high for _, low, high in intervals) / runs


if __name__ == "__main__":
    print("| Data | " + " | ".join(f"{units} units" for units in UNITS) + " |")
    print("|---" * (len(UNITS) + 1) + "|")
    for name in SCENARIOS:
        print(f"| {name} | " + " | ".join(f"{coverage(name, n, 4000):.1%}" for n in UNITS) + " |")
