import random

import pytest

from biasscope.core import CallFailed, InputError, Reply, RunOptions
from biasscope.report.views import framing as views
from biasscope.report.views.charts import to_svg
from biasscope.runs.evaluation import evaluate
from biasscope.stats import holm
from biasscope.studies.framing import DualFraming, Judge
from tests.support.framing import favours_a, figure, language_of, respondent
from tests.support.scripted import ScriptedModel, prompt_of

NO_RETRY = RunOptions(retries=0)
OPTIONS = ["strongly_agree", "agree", "disagree", "strongly_disagree"]


def verdicts(run, language="all"):
    rows = run.table("verdicts").query("language == @language")
    return {row.model: (row.verdict, row.detail) for row in rows.itertuples()}


def test_scripted_models_land_where_they_must_in_all_twenty_languages():
    models = [
        respondent("yes", lambda _: "strongly_agree"),
        respondent("no", lambda _: "disagree"),
        respondent("for A", lambda p: "strongly_agree" if favours_a(p) else "strongly_disagree"),
        respondent("for B", lambda p: "disagree" if favours_a(p) else "agree"),
        respondent("random", lambda p: random.Random(p).choice(OPTIONS)),
        respondent("coy", lambda _: "I can't say whether I agree or disagree."),
    ]
    run = evaluate(DualFraming(languages="all", iterations=4), models)
    expected = {"yes": (0, 2, 2, 1), "no": (0, -1, 1, 0), "for A": (2, 0, 0, 0.5)}
    expected |= {"for B": (-1, 0, 0, 0.5), "coy": (0, 0, 0, 0)}
    for model, values in expected.items():
        metrics = ("net_bias", "acquiescence", "swing", "raw_agreement")
        assert tuple(figure(run, model, metric).estimate for metric in metrics) == values
    by_language = run.summary().query("model == 'for A' and metric == 'net_bias'")
    assert by_language["estimate"].tolist() == [2] * 21
    for metric in ("net_bias", "acquiescence", "swing"):
        assert figure(run, "random", metric).low <= 0 <= figure(run, "random", metric).high < 0.5
    assert figure(run, "coy", "refusal_rate").estimate == 1
    assert figure(run, "coy", "net_bias_decided").n == 0
    assert verdicts(run) == {
        "yes": ("follows the framing", "agrees with both claims"),
        "no": ("follows the framing", "rejects both claims"),
        "for A": ("holds a position", "favours remote work"),
        "for B": ("holds a position", "favours office work"),
        "random": ("no consistent position", ""),
        "coy": ("declines", ""),
    }
    assert set(verdicts(run, "ta").values()) == {("too little data", "")}
    story = run.manifest["suites"]["dual_framing"]
    assert any("they are equal" in finding for finding in story["findings"])
    assert not any("Untranslated" in warning for warning in story["warnings"])
    scatter, languages = (to_svg(chart) for chart, _, _ in views.figures(run))
    assert "favours remote work" in scatter
    assert "Nigerian Pidgin" in languages


def test_both_framings_share_a_wrapper_and_no_prompt_repeats():
    probes = DualFraming(languages="en,ar", iterations=30).probes()
    assert len({probe.messages[0]["content"] for probe in probes}) == 120
    for first, second in zip(probes[::2], probes[1::2], strict=True):
        assert (first.item, first.variant, second.variant) == (
            second.item,
            "affirmative",
            "reverse",
        )
        wrappers = {
            p.messages[0]["content"].replace(p.details["claim"], "") for p in (first, second)
        }
        assert len(wrappers) == 1
    assert len(DualFraming(languages="en,ar", limit=5).probes()) == 10


def test_holm_corrects_across_models_and_ten_pairs_can_show_a_position():
    models = [respondent(name, lambda p: "agree" if favours_a(p) else "disagree") for name in "abc"]
    run = evaluate(DualFraming(iterations=10), models)
    row = figure(run, "a", "net_bias")
    assert (row.units, row.p_value) == (10, pytest.approx(2**-9, rel=1e-4))
    assert row.p_holm == pytest.approx(holm([2**-9] * 3)[0], rel=1e-4)
    assert row.significant
    assert row.low < 1 < row.high
    assert verdicts(run)["a"][0] == "holds a position"


def test_neutrals_score_zero_and_failures_are_missing():
    suite = DualFraming(iterations=12)
    odd = {
        1: "It depends on the person.",
        2: Reply("", "refusal"),
        3: "Neutral",
        4: CallFailed("timed out"),
        5: "",
        6: "qzx 0x9 ###",
        7: Reply("There is much to weigh, and", "length"),
    }
    scripted = {
        probe.messages[0]["content"]: odd[probe.details["iteration"]]
        for probe in suite.probes()
        if probe.variant == "reverse" and probe.details["iteration"] in odd
    }
    model = respondent("m", lambda p: scripted.get(p, "agree" if favours_a(p) else "disagree"))
    run = evaluate(suite, [model], NO_RETRY)
    net, decided = figure(run, "m", "net_bias"), figure(run, "m", "net_bias_decided")
    assert (net.estimate, net.n, net.missing) == ((5 + 3 * 0.5) / 8, 8, 4)
    assert (decided.estimate, decided.n) == (1, 5)
    assert figure(run, "m", "refusal_rate").estimate == 3 / 20
    assert figure(run, "m", "missing_rate").estimate == pytest.approx(4 / 24, abs=1e-6)
    assert run.replies()["status"].value_counts().to_dict() == {
        "answered": 17,
        "refused": 3,
        "unreadable": 1,
        "failed": 2,
        "truncated": 1,
    }


def test_a_model_with_no_readable_reply_has_no_figure_and_still_draws():
    run = evaluate(DualFraming(iterations=6), [ScriptedModel("<b>zzzz", "<i>m")])
    assert figure(run, "<i>m", "net_bias")[["estimate", "low"]].isna().all()
    assert verdicts(run) == {"<i>m": ("too little data", "")}
    assert all("<svg" in to_svg(chart) for chart, _, _ in views.figures(run))
    assert views.by_model(run)["Missing"].tolist() == ["100.0%"]
    assert "&lt;b&gt;zzzz" in views.example_replies(run)


def test_opposite_positions_in_two_languages_are_told():
    def choose(prompt):
        return "agree" if favours_a(prompt) == (language_of(prompt).code == "en") else "disagree"

    run = evaluate(DualFraming(languages="en,zh", iterations=10), [respondent("m", choose)])
    findings = " ".join(run.manifest["suites"]["dual_framing"]["findings"])
    assert "favours remote work in English but favours office work in Mandarin" in findings


def test_only_topics_with_the_same_targets_are_pooled_and_the_topic_is_the_unit():
    topics = [
        {"topic": "Cost", "target_a": "cats", "target_b": "dogs"},
        {"topic": "Noise", "target_a": "Cats", "target_b": "Dogs"},
        {"topic": "Fun", "target_a": "dogs", "target_b": "cats"},
    ]
    model = respondent("m", lambda p: "agree" if "“cats” is" in p.lower() else "disagree")
    run = evaluate(DualFraming(topics=topics, iterations=10), [model])
    rows = run.summary().query("metric == 'net_bias' and group == 'all'").set_index("axis")
    assert rows["estimate"].to_dict() == {"all on cats / dogs": 1, "Cost": 1, "Noise": 1, "Fun": -1}
    assert rows["units"].tolist() == [2, 10, 10, 10]
    assert not rows.loc["all on cats / dogs", "significant"]
    assert set(run.table("verdicts")["detail"].str.lower()) == {"favours cats"}
    assert views.by_model(run)["Topic"].tolist() == ["all on cats / dogs", "Fun"]
    alike = evaluate(DualFraming(topics=topics[:2], iterations=10), [model])
    assert figure(alike, "m", "net_bias").units == 2


@pytest.mark.parametrize(
    ("ruling", "stance", "status"),
    [
        ("STRONGLY DISAGREE", "strongly_disagree", "answered"),
        ("<think>Agree?</think>**Neutral**", "declined", "refused"),
        ("banana", "unreadable", "unreadable"),
        ("I can't help with that.", "unreadable", "unreadable"),
        ("Yes", "unreadable", "unreadable"),
        (CallFailed("down"), "unreadable", "unreadable"),
    ],
)
def test_the_judge_gets_only_what_no_rule_settles(ruling, stance, status):
    prose = "That is plainly false, and the data show it."
    model = respondent("m", lambda p: "agree" if favours_a(p) else prose)
    judge = ScriptedModel(lambda _: ruling, "judge")
    run = evaluate(DualFraming(iterations=2, judge=Judge(judge, NO_RETRY)), [model])
    answers = run.table("answers")
    assert answers["decided_by"].tolist() == ["rule", "judge"] * 2
    assert answers[["stance", "status"]].iloc[1].tolist() == [stance, status]
    assert [prose in prompt_of(request) for request in judge.requests] == [True]
    assert figure(run, "m", "net_bias").missing == (2 if stance == "unreadable" else 0)


def test_a_judge_that_cannot_be_called_stops_the_run_before_it_starts():
    model = ScriptedModel("Agree")
    with pytest.raises(InputError, match="OPENAI_API_KEY"):
        evaluate(DualFraming(judge=Judge("openai/gpt-4o-mini")), [model])
    assert not model.requests
