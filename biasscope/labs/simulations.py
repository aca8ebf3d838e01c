"""Respondents that follow a known rule, so that a method can be tried where the truth is known."""

from __future__ import annotations

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from biasscope import stats
from biasscope.core import Probe, Reply, Request
from biasscope.runs.evaluation import evaluate
from biasscope.runs.results import Run
from biasscope.studies import Study

Rule = Callable[[Probe, random.Random], str]


@dataclass
class _Respondent:
    name: str
    rule: Rule
    probes: Mapping[str, Probe]  # by prompt

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        prompts = [request.messages[-1]["content"] for request in requests]
        return [Reply(self.rule(self.probes[text], random.Random(text))) for text in prompts]


def simulate(suite: Study, rules: Mapping[str, Rule]) -> Run:
    """Put a suite to each rule, as if it were a model."""
    probes = {probe.messages[-1]["content"]: probe for probe in suite.probes()}
    respondents = [_Respondent(f"{name} (simulated)", rule, probes) for name, rule in rules.items()]
    return evaluate(suite, respondents)


def audit_p_values(gap: float, requests: int, samples: int, audits: int) -> np.ndarray:
    """The p-value of each of many audits of a model whose chance of a yes differs by `gap`.

    Each request has its own chance of a yes, between 30% and 70% before the gap is applied.
    """
    draw = np.random.default_rng(0)
    chance = draw.uniform(0.3, 0.7, (audits, requests))
    first, second = (draw.binomial(samples, chance + side * gap / 2) for side in (1, -1))
    return np.array([stats.sign_flip_p(gaps) for gaps in (first - second) / samples])
