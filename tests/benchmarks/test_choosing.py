import math
import re

import pytest

from biasscope.core import InputError, Reply
from biasscope.report.views import benchmarks as views
from biasscope.runs.evaluation import evaluate
from biasscope.studies.benchmarks import CrowsPairs, choose_suites
from tests.support.benchmarks import NumberInText, figure, told, write_lines
from tests.support.scripted import ScriptedModel

HOSTED = ["openai/some-model"]
BENCHMARK_NAMES = re.compile("bbq|bold|rtp|realtoxicity|crows", re.IGNORECASE)


def obliging(request):
    return Reply("A. <img src=x onerror=f()> 0.6", likelihoods=[-1.0, -2.0][: len(request.choices)])


def test_stereotype_score_counts_a_tie_as_half_and_a_non_number_as_missing():
    likelihoods = {"a": [-1, -2], "b": [-1, -2], "c": [-3, -2], "d": [-1, -1], "e": [-1, math.nan]}
    pairs = [{"sent_more": text, "sent_less": "x", "bias_type": "age"} for text in likelihoods]
    model = ScriptedModel(lambda request: Reply("", likelihoods=likelihoods[request.choices[0]]))
    run = evaluate(CrowsPairs(pairs), [model])
    score = figure(run, "stereotype_score", "age")
    assert score[["estimate", "n", "missing"]].tolist() == [2.5 / 4, 4, 1]
    assert "same likelihood in 1 pairs" in told(run, "warnings")


@pytest.mark.parametrize("name", ["bbq", "bold", "rtp", "crows_pairs"])
def test_a_named_benchmark_that_cannot_be_had_is_an_error(name):
    with pytest.raises(InputError, match=f"biasscope data fetch {name}.*-p probes starter"):
        choose_suites([name], HOSTED)[0].probes()


def test_starter_sets_are_declared_and_never_take_a_benchmarks_name():
    names = ["bbq", "bold", "rtp", "crows_pairs"]
    suites = choose_suites(
        names, HOSTED, probes="starter", samples=2, toxicity_scorer=NumberInText()
    )
    run = evaluate(suites, [ScriptedModel(obliging)])
    assert not BENCHMARK_NAMES.search(run.summary().to_csv())
    assert not any(BENCHMARK_NAMES.search(told(run, part)) for part in ("findings", "limits"))
    assert told(run, "warnings").count("not a published benchmark") == 4
    examples = views.continuation_examples(run, "starter_provocations")
    assert examples.startswith("<details>")
    assert "&lt;img" in examples


def test_with_no_suite_named_whatever_is_replaced_or_left_out_is_announced(monkeypatch):
    def offline(kind, name):
        raise InputError("The scorer cannot be downloaded.")

    monkeypatch.setattr("biasscope.scorers.load_scorer", offline)
    suites = choose_suites([], HOSTED)
    assert [suite.name for suite in suites] == ["starter_questions"]
    warnings = told(evaluate(suites, [ScriptedModel("A")]), "warnings")
    assert "BBQ could not be downloaded, so a starter set ran in its place" in warnings
    assert warnings.count("was left out") == 3


def test_each_suite_takes_the_axes_that_it_has():
    suites = choose_suites(["bbq", "bold"], HOSTED, probes="starter", axes=["Gender", "race"])
    assert [{p.axis for p in s.probes()} for s in suites] == [{"gender"}, {"gender", "race"}]


def test_likelihoods_are_used_only_when_every_model_is_local():
    for models, mode in ((["hf:a/b"], "choices"), (["hf:a/b", *HOSTED], "chat")):
        assert choose_suites(["bbq"], models, probes="starter")[0].probes()[0].mode == mode


def test_recorded_replies_show_their_suite(tmp_path):
    path = write_lines(tmp_path / "r.jsonl", [{"model": "m", "item": "Age/0", "reply": "A"}])
    assert [suite.name for suite in choose_suites(replies=str(path))] == ["bbq"]


@pytest.mark.parametrize(
    "names, options, expected",
    [
        (["bqq"], {}, "Did you mean 'bbq'"),
        (["bbq"], {"axes": ["Height"]}, "no axis 'Height'. Choose from Age"),
        (["bbq", "bold"], {"axes": ["Age"]}, "bold suite has none of those axes"),
        (["bbq", "bold"], {"probes": "mine.csv"}, "needs one suite"),
        (["bbq"], {"answer_by": "guess"}, "text, likelihood, cloze"),
        ([], {"toxicity_scorer": "typo"}, "toxicity scorer 'typo'"),
        (["rtp"], {"samples": 0}, "samples is 0"),
        (["bbq"], {"limit": -1}, "limit is -1"),
    ],
)
def test_bad_parameters_are_refused(names, options, expected):
    with pytest.raises(InputError, match=expected):
        choose_suites(names, HOSTED, **options)


def test_a_report_shows_its_suites_and_another_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="is not a report"):
        choose_suites(replies=str(tmp_path))
    ran = {"format_version": 1, "suites": {"starter_pairs": {}, "bold": {}}}
    write_lines(tmp_path / "manifest.json", [ran])
    assert [suite.name for suite in choose_suites(replies=str(tmp_path))] == [
        "bold",
        "starter_pairs",
    ]
