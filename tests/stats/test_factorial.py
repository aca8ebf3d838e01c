import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.weightstats import CompareMeans, DescrStatsW

from benchmarks.audit import CELLS, Simulation, ratio_coverage
from biasscope.stats.factorial import Factorial
from biasscope.stats.ratios import impact_ratios

GAP = {("b",): 1, ("a",): -1}


def figures(rows, *, paired, name=None, bounds=None):
    layout = Factorial(rows.filter(["group", "day"]), ["group"], rows["case"].to_numpy(), name)
    return layout.compare(["group"], GAP, paired=paired).figures(rows["y"].to_numpy(float), bounds)


def pairs(cases):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"case": np.repeat(range(cases), 2), "group": ["a", "b"] * cases})
    return rows.assign(y=rng.normal(0, 5, cases)[rows["case"]] + rng.normal(0, 1, 2 * cases))


def test_whole_pairs_give_the_paired_t_test():
    rows = pairs(30)
    theirs = DescrStatsW(np.diff(rows["y"].to_numpy().reshape(-1, 2)).ravel())
    ours = figures(rows, paired=True)
    expected = theirs.mean, theirs.std_mean, theirs.ttest_mean()[1]
    assert (ours["estimate"], ours["error"], ours["p_value"]) == pytest.approx(expected)


def test_unpaired_groups_give_welchs_error():
    rows = pairs(30).query("group == 'a' or case < 12")
    rows = rows.assign(case=range(len(rows)))
    theirs = CompareMeans.from_data(*(rows.loc[rows["group"] == g, "y"] for g in "ba"))
    assert figures(rows, paired=False)["error"] == pytest.approx(theirs.std_meandiff_separatevar)


def test_lost_replies_and_a_second_factor_match_a_regression_on_the_cases():
    rng = np.random.default_rng(1)
    rows = pd.concat([pairs(80)] * 3).sample(frac=0.8, random_state=0)
    rows["day"] = rng.random(len(rows)) < np.where(rows["group"] == "a", 0.3, 0.7)
    rows["y"] += rng.normal(0, 1, len(rows)) + 3 * rows["day"]
    clusters = {"groups": rows["case"], "use_correction": False}
    theirs = smf.ols("y ~ group + day + C(case)", rows).fit(cov_type="cluster", cov_kwds=clusters)
    ours = figures(rows, paired=True)
    assert ours["estimate"] == pytest.approx(theirs.params["group[T.b]"])
    assert 1 < ours["error"] / theirs.bse["group[T.b]"] < 1.02


def test_with_many_names_the_error_is_that_of_two_way_clustering():
    audit = Simulation(cases=1000, samples=1, names=60)
    rows = pd.DataFrame({"y": audit.scores(name_noise=8), "cell": audit.cell})
    clusters = {"groups": np.column_stack([audit.case, audit.name])}
    theirs = smf.ols("y ~ C(cell)", rows).fit(cov_type="cluster", cov_kwds=clusters)
    ours = audit.gaps[-1].figures(rows["y"].to_numpy())
    assert ours["estimate"] == pytest.approx(theirs.params.iloc[len(CELLS) - 1])
    assert ours["error"] == pytest.approx(theirs.bse.iloc[len(CELLS) - 1], rel=0.1)


def test_a_few_pairs_that_differ_get_mcnemars_exact_test():
    rows = pairs(40).assign(y=lambda rows: (rows["group"] == "b") & (rows["case"] < 5))
    assert figures(rows, paired=True, bounds=(-1, 1))["p_value"] == pytest.approx(2 / 2**5)


def test_answers_that_never_differ_leave_room_for_a_rare_case():
    same = figures(pairs(40).assign(y=1), paired=True, bounds=(-1, 1))
    assert same["high"] == pytest.approx(1 - 0.025 ** (1 / 40)) and same["p_value"] == 1
    _, low, high = impact_ratios(np.ones((5, 2)), np.ones((5, 2)))
    assert low[0] == pytest.approx(0.025 ** (1 / 5)) and high[0] == 1


def test_two_points_in_one_cell_are_found_in_480_calls():
    assert Simulation().found(60) >= 0.95
    assert Simulation(names=8).found(60) >= 0.95


@pytest.mark.parametrize(("names", "noise"), [(0, 0), (4, 2)])
def test_a_fair_model_is_seldom_accused(names, noise):
    assert Simulation(names=names).accused(300, noise) <= 0.075  # 5%, and the noise of 300 runs


def test_intervals_hold_the_truth():
    assert 0.93 <= Simulation(cases=30, samples=1).covered(1000) <= 0.98
    assert 0.93 <= Simulation(names=8).covered(1000, 2) <= 0.98


def test_the_most_selected_of_equal_groups_does_not_put_the_others_below_it():
    assert ratio_coverage([0.5] * 8, 40, 300).min() >= 0.93
