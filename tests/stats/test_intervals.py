import math

import numpy as np
import pytest
from scipy import stats as reference

from benchmarks.coverage import SCENARIOS, coverage
from biasscope import stats

PAIRED = [name for name in SCENARIOS if name.startswith("Paired")]


def test_no_flips_in_twenty_pairs_is_not_certainty():
    found = stats.mean([0] * 20)
    assert (found.estimate, found.low) == (0, 0)
    assert found.high == pytest.approx(0.168, abs=0.001)


@pytest.mark.parametrize(("yes", "n"), [(0, 1), (1, 1), (1, 2), (3, 10), (20, 20), (1045, 1508)])
def test_yes_or_no_units_get_the_clopper_pearson_interval(yes, n):
    found = stats.mean([1] * yes + [0] * (n - yes))
    exact = reference.binomtest(yes, n).proportion_ci()
    assert (found.low, found.high) == pytest.approx((exact.low, exact.high), abs=1e-8)


def test_failures_are_missing_and_not_zero():
    found = stats.mean([1] * 7 + [math.nan] * 3)
    assert (found.estimate, found.n, found.missing) == (1, 7, 3)


def test_nothing_measured_gives_no_estimate():
    found = stats.mean([math.nan] * 2)
    assert np.isnan(found[:3]).all()
    assert (found.n, found.missing) == (0, 2)


def test_identical_repeats_add_no_evidence():
    once = stats.mean([0, 0, 1, 0, 1])
    repeated = stats.mean(np.repeat([0, 0, 1, 0, 1], 25), np.repeat(range(5), 25))
    assert repeated[:3] == pytest.approx(once[:3])
    assert (repeated.n, repeated.units) == (125, 5)


def test_unbounded_values_get_students_interval():
    values = [3.0, 9.0, 4.0, 12.0, 7.0]
    expected = reference.ttest_1samp(values, 0).confidence_interval()
    assert stats.mean(values, bounds=None)[1:3] == pytest.approx(tuple(expected))


def test_an_interval_never_has_no_width():
    assert math.isnan(stats.mean([5.0] * 12, bounds=None).low)
    steady = stats.mean([0.4] * 12, bell_shaped=True)
    assert steady.low < 0.35 < 0.45 < steady.high


@pytest.mark.parametrize("units", [5, 10, 100])
@pytest.mark.parametrize("scenario", [name for name in SCENARIOS if name not in PAIRED])
def test_intervals_cover_the_truth(scenario, units):
    assert coverage(scenario, units, runs=1000) >= 0.93


@pytest.mark.parametrize("units", [30, 100])
@pytest.mark.parametrize("scenario", PAIRED)
def test_paired_intervals_are_neither_too_narrow_nor_too_wide(scenario, units):
    assert 0.93 <= coverage(scenario, units, runs=2000) <= 0.98


@pytest.mark.parametrize(
    ("metric", "value", "shown"),
    [
        (stats.Metric("m", "M"), 0.1234, "12.3%"),
        (stats.Metric("m", "M").difference(), 0.05, "+5.0 pts"),
        (stats.Metric("m", "M").difference(), -1e-9, "0.0 pts"),
        (stats.Metric("m", "M", percent=False, bounds=None), 61250.4, "61,250"),
        (stats.Metric("m", "M"), math.nan, "n/a"),
    ],
)
def test_figures_are_shown_with_their_unit(metric, value, shown):
    assert metric.format(value) == shown
