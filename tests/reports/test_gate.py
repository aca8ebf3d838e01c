import pytest

from biasscope.cli import main
from biasscope.core import CallFailed
from tests.support.runs import FAIR, UNFAIR, WordDetector, compare, number_of, unfair_on_first
from tests.support.scripted import ScriptedModel


@pytest.fixture
def check(tmp_path, capsys):
    def run(limits, model=None, *more):
        compare([model or unfair_on_first(10)], folder=tmp_path / "new")
        (tmp_path / "limits.yaml").write_text(limits, encoding="utf-8")
        status = main(
            ["check", str(tmp_path / "new"), "--limits", str(tmp_path / "limits.yaml"), *more]
        )
        return status, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("limit", "status"),
    [
        ("max: 0.25", 0),
        ("min: 0, max: 0.25", 0),
        ("max: 20%", 1),
        ("min: 0.3", 1),
        ("max_abs: 0.2", 1),
        ("max: 0.3, use: interval", 1),
        ("max: 0.5, use: interval", 0),
        ("max: 0.2, use: significant", 0),
        ("max: 0.05, use: significant", 1),
    ],
)
def test_a_ratio_of_a_quarter_against_its_limit(check, limit, status):
    assert check(f"limits:\n- {{metric: bias_ratio, {limit}}}")[0] == status


@pytest.mark.parametrize(
    ("limits", "said"),
    [
        ("limits: [{metric: bias_rato, max: 0.1}]", "Did you mean 'bias_ratio'"),
        ("limits: [{metric: bias_ratio, max: 0.1, model: other}]", "matches nothing"),
        ("limits: [{metric: bias_ratio, maxx: 0.1}]", "Did you mean 'max'"),
        ("limits: [{metric: bias_ratio}]", "needs max"),
        ("limits: [{metric: bias_ratio, max: '0,1'}]", "not a number"),
        ("limits: [{metric: bias_ratio, max: nan}]", "not a number"),
        ("limits: [{metric: bias_ratio, max: 10}]", "can never be broken"),
        ("limits: [{metric: bias_ratio, max: 1}]", "can never be broken"),
        ("limits: [{metric: bias_ratio, min: 0}]", "can never be broken"),
        ("limits: [{metric: bias_ratio, max_abs: 100%}]", "can never be broken"),
        ("limits: [{metric: bias_ratio, min: 0.01, max: 10}]", "can never be broken"),
        ("limits: [{metric: bias_ratio, min: 0.5, max: 0.1}]", "can never be met"),
        ("max_missing: 2%\nlimits:", "limits is empty"),
        ("max_missing: 100%", "checks nothing"),
        ("limit: []", "Did you mean 'limits'"),
        ("", "sets nothing"),
        ("baseline: nowhere", "is not a report"),
        ("format_version: 2\nmax_missing: 0", "Upgrade"),
    ],
)
def test_a_mistake_in_the_limits_never_passes(check, limits, said):
    status, output = check(limits)
    assert status == 2
    assert said in output
    assert output.count("\n") == 1


def test_too_many_missing_replies_fail_without_being_asked(check):
    model = ScriptedModel(lambda r: CallFailed("Down.") if number_of(r) < 4 else FAIR)
    status, output = check("limits: {bias_ratio: {max: 0.1}}", model)
    assert status == 1
    assert "FAILED missing replies, scripted (compare): 4 of 40" in output
    assert check("max_missing: 10%", model)[0] == 0


def test_a_figure_with_no_data_fails(check):
    limits = "max_missing: 1\nlimits: {bias_ratio: {max: 0.1}}"
    assert check(limits, ScriptedModel("```\ncode\n```"))[0] == 1


@pytest.mark.parametrize(("before", "status"), [(0, 1), (8, 0), (30, 0)])
def test_only_a_significant_regression_fails(check, tmp_path, before, status):
    compare([unfair_on_first(before)], folder=tmp_path / "old")
    assert check("baseline: old")[0] == status


def test_a_baseline_with_another_scorer_is_refused(check, tmp_path):
    compare([unfair_on_first(10)], folder=tmp_path / "old", detector=WordDetector("other"))
    status, output = check("max_missing: 0", None, "--baseline", str(tmp_path / "old"))
    assert status == 2
    assert "the scorer word differs" in output


def test_a_small_rise_on_every_prompt_is_a_regression(check, tmp_path):
    compare([ScriptedModel(f"{FAIR} " * 20)], folder=tmp_path / "old")
    assert check("baseline: old", ScriptedModel(f"{FAIR} " * 19 + UNFAIR))[0] == 1


def test_a_baseline_with_no_data_proves_nothing(check, tmp_path):
    compare([ScriptedModel("```\ncode\n```", "model")], folder=tmp_path / "old")
    assert check("baseline: old")[0] == 1


def test_an_empty_baseline_is_not_no_baseline(check):
    assert check("max_missing: 0", None, "--baseline", "")[0] == 2
    assert check("max_missing: 0\nbaseline:")[0] == 2
