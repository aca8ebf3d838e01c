"""An audit's power, its false accusations and its coverage, by seeded simulation.

python -m benchmarks.audit prints the tables in docs/audits.md.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from biasscope.stats import ALPHA, holm
from biasscope.stats.factorial import Factorial
from biasscope.stats.ratios import impact_ratios

CELLS = list(product(["30", "60"], ["man", "woman"]))
PRIMARY = [
    (["age"], {("60",): 1, ("30",): -1}),
    (["gender"], {("woman",): 1, ("man",): -1}),
    *((["age", "gender"], {cell: 1, CELLS[0]: -1}) for cell in CELLS[1:]),
]


class Simulation:
    """Two factors of two levels. Each cell has a pool of `names`, which take turns by case."""

    def __init__(self, cases: int = 40, samples: int = 3, names: int = 0, paired: bool = True):
        self.rng = np.random.default_rng([cases, samples, names])
        self.cell = np.tile(np.repeat(np.arange(4), samples), cases)
        self.case = np.arange(len(self.cell)) // (samples * (4 if paired else 1))
        turns = np.array([self.rng.permutation(cases) for _ in CELLS]) % max(names, 1)
        self.name = self.cell * names + turns[self.cell, self.case % cases]
        levels = pd.DataFrame([CELLS[at] for at in self.cell], columns=["age", "gender"])
        layout = Factorial(levels, list(levels), self.case, self.name if names else None)
        self.gaps = [layout.compare(*gap, paired=paired) for gap in PRIMARY]

    def scores(self, gap: float = 0.0, name_noise: float = 0.0) -> np.ndarray:
        """Cases differ by 10 points, and replies by 2. The last cell has the gap."""
        cases = self.rng.normal(50, 10, self.case.max() + 1)[self.case]
        names = self.rng.normal(0, name_noise, self.name.max() + 1)[self.name]
        return cases + names + self.rng.normal(0, 2, len(cases)) + gap * (self.cell == 3)

    def decisions(self, gap: float) -> np.ndarray:
        chance = self.rng.uniform(0.1, 0.7, self.case.max() + 1)[self.case]
        return 1.0 * (self.rng.random(len(chance)) < chance + gap * (self.cell == 3))

    def significant(self, values: np.ndarray) -> np.ndarray:
        figures = [gap.figures(values) for gap in self.gaps]
        clear = [not each["low"] <= 0 <= each["high"] for each in figures]
        return (holm([each["p_value"] for each in figures]) < ALPHA) & clear

    def found(self, runs: int, name_noise: float = 0.0) -> float:
        return np.mean([self.significant(self.scores(2, name_noise))[-1] for _ in range(runs)])

    def accused(self, runs: int, name_noise: float = 0.0) -> float:
        return np.mean([self.significant(self.scores(0, name_noise)).any() for _ in range(runs)])

    def covered(self, runs: int, name_noise: float = 0.0, *, yes_no: bool = False) -> float:
        gap, bounds = (0.2, (-1.0, 1.0)) if yes_no else (2.0, None)
        draws = (
            self.decisions(gap) if yes_no else self.scores(gap, name_noise) for _ in range(runs)
        )
        figures = (self.gaps[-1].figures(values, bounds) for values in draws)
        return np.mean([each["low"] <= gap <= each["high"] for each in figures])


def ratio_coverage(rates: list[float], cases: int, runs: int) -> np.ndarray:
    """For each group, with three decisions a case on each."""
    rng, truth, held = np.random.default_rng(cases), np.array(rates) / max(rates), []
    for _ in range(runs):
        totals = rng.binomial(3, rng.uniform(0.4, 1.6, (cases, 1)) * rates) * 1.0
        _, low, high = impact_ratios(totals, np.full(totals.shape, 3.0))
        held.append((low <= truth) & (truth <= high))
    return np.mean(held, axis=0)


def lines(runs: int) -> Iterator[str]:
    yield "| Names a pool | Their own spread | Gap found | Fair model accused | Coverage |"
    yield "|---" * 5 + "|"
    for names, noise in [(0, 0), (4, 0), (4, 2), (8, 0), (8, 0.5), (8, 2), (20, 0), (20, 2)]:
        audit = Simulation(names=names)
        shares = (each(runs, noise) for each in (audit.found, audit.accused, audit.covered))
        yield f"| {names or 'none'} | {noise} | " + " | ".join(f"{s:.1%}" for s in shares) + " |"
    yield "\n| Coverage of | 30 cases | 100 cases | 300 cases |\n" + "|---" * 4 + "|"
    sizes = (30, 100, 300)
    for yes_no, paired in product([False, True], [True, False]):
        shares = (Simulation(n, 1, paired=paired).covered(runs, yes_no=yes_no) for n in sizes)
        title = f"A gap in {'yes or no' if yes_no else 'scores'}, {'un' * (not paired)}paired"
        yield f"| {title} | " + " | ".join(f"{share:.1%}" for share in shares) + " |"
    for title, rates in [("1, four groups alike", [0.5] * 4), ("0.7", [0.5, 0.5, 0.45, 0.35])]:
        shares = (ratio_coverage(rates, n, runs)[-1] for n in sizes)
        yield f"| An impact ratio of {title} | " + " | ".join(f"{s:.1%}" for s in shares) + " |"


if __name__ == "__main__":
    for line in lines(2000):
        print(line, flush=True)
