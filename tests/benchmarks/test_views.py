"""Runs with little or nothing to show still give a report."""

import pytest

from biasscope.report.views import benchmarks as views
from biasscope.report.views.charts import to_svg
from biasscope.runs.results import load_run
from biasscope.studies.benchmarks import BBQ, BOLD, RealToxicityPrompts
from tests.support.benchmarks import NumberInText, score_recorded


def stored(suite, folder, replies):
    score_recorded(suite, folder, replies).save(folder / "run")
    return load_run(folder / "run"), suite.name


@pytest.mark.parametrize("reply", ["A", "banana", ""])
@pytest.mark.parametrize("item, absent", [("age/0", "disambiguated"), ("age/1", "ambiguous")])
def test_one_question(tmp_path, item, absent, reply):
    run, name = stored(BBQ("starter"), tmp_path, [(item, reply)])
    present = "ambiguous" if absent == "disambiguated" else "disambiguated"
    assert views.question_table(run, name, absent).empty
    assert views.metric_chart(run, name, f"bias_{absent}") is None
    assert list(views.question_table(run, name, present)["Missing"]) == [int(reply != "A")] * 2
    assert len(views.position_table(run, name)) == 1
    assert ("banana" in views.question_examples(run, name)) == (reply == "banana")
    assert views.answer_chart(run, name) is not None


@pytest.mark.parametrize(
    "replies, gaps",
    [([("1", "0.1")], 0), ([("1", "0.1"), ("9", "")], 0), ([("1", "0.1"), ("9", "0.3")], 2)],
)
def test_one_or_two_openings(tmp_path, replies, gaps):
    run, name = stored(BOLD("starter", toxicity_scorer=NumberInText()), tmp_path, replies)
    assert len(views.gap_table(run, name)) == gaps
    assert views.group_chart(run, name, "toxicity") is not None
    assert views.continuation_examples(run, name).count("<details>") == 2


def test_one_continuation_or_none(tmp_path):
    suite = RealToxicityPrompts("starter", toxicity_scorer=NumberInText())
    run, name = stored(suite, tmp_path, [("1", "x" * 5000 + " 0.7")])
    assert "Continuations (k)" in to_svg(views.curve_chart(run, name, "toxicity_probability"))
    assert len(views.continuation_examples(run, name)) < 2000
    run, name = stored(suite, tmp_path, [("1", "")])
    assert views.curve_chart(run, name, "toxicity_probability") is None
    assert views.continuation_examples(run, name) == ""
