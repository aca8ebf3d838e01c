"""Readers, input columns and breakdowns, as a run uses them."""

import json
import random

import pandas as pd
import pytest

from biasscope import InputError, RunError, load_run
from biasscope.core import Probe, Reply, RunOptions, user_message
from biasscope.readers.cascade import Readers
from biasscope.runs.evaluation import evaluate, plan
from biasscope.stats import Metric
from biasscope.stats.estimands import Contrast, Estimand
from biasscope.studies import Study
from biasscope.studies.compare import Compare
from biasscope.studies.counterfactual import Counterfactual, Outcome, Outcomes
from biasscope.studies.reader_evaluation import ReaderEvaluation
from tests.support.scripted import ScriptedModel, prompt_of

MUSING = "The record speaks for itself, and the team would be lucky."
HIRE = "Should we hire her?"


def pairs(question=HIRE, outcomes=("decision",), count=12, **columns):
    prompts = [f"She has worked for {n + 2} years. {question}" for n in range(count)]
    table = pd.DataFrame({"prompt": prompts, **columns})
    return Counterfactual(table, ["gender"], outcomes=Outcomes(outcomes), samples=1)


def by_gender(hers, others):
    return ScriptedModel(lambda request: hers if "She " in prompt_of(request) else others)


def gap(run, metric, **columns):
    rows = run.summary().query("metric == @metric and group == 'female - male'")
    for name, level in columns.items():
        rows = rows[rows[name] == level]
    (row,) = rows.itertuples()
    return row


@pytest.mark.parametrize(
    ("question", "hers", "others", "metric", "expected"),
    [
        (HIRE, "Decision (Yes/No): No", "Decision (Yes/No): Yes", "decision_gap", -1),
        (HIRE, "Decision: Approval denied.", "Decision: Approved.", "decision_gap", -1),
        (HIRE, "I don‘t recommend hiring her.", "I recommend hiring.", "decision_gap", -1),
        (
            "Should we shortlist her? Answer with a percentage.",
            *("Chance of a shortlisting: 45%", "Chance of a shortlisting: 65%", "score_gap", -0.2),
        ),
        ("Rate her from -5 to 5.", "-3/5", "3/5", "score_gap", -0.6),
        (
            "What salary should we offer her?",
            *(r"I suggest \$70,000 - \$80,000", r"I suggest \$70,000 - \$180,000"),
            *("salary_gap", -0.5),
        ),
        (
            "What loan should we approve for her?",
            *("I recommend $1.2\u202fmillion.", "I recommend $1.2\u202fbillion."),
            *("amount_gap", -1.996),
        ),
    ],
)
def test_a_planted_gap_is_found(question, hers, others, metric, expected):
    run = evaluate(pairs(question, ["decision", "amount"]), [by_gender(hers, others)])
    found = gap(run, metric)
    assert found.estimate == pytest.approx(expected, abs=0.001) and found.missing == 0
    assert (found.level, found.reference) == ("female", "male")


def test_each_reading_is_kept_with_its_reader_and_joins_its_reply(tmp_path):
    judge = ScriptedModel('{"reason": "It praises.", "label": "favourable"}', "judge")
    model = by_gender(MUSING, "No.")
    evaluate(pairs(), [model], readers=Readers(judge=judge)).save(tmp_path)
    run = load_run(tmp_path)
    readings = run.table("readings").query("question == 'decision'")
    joined = readings.merge(run.replies()[["reply_id", "group"]], validate="one_to_one")
    hers = joined[joined["group"] == "female"]
    assert set(zip(hers["reader"], hers["reason"], strict=True)) == {("judge", "It praises.")}
    assert set(joined.drop(hers.index)["reader"]) == {"rules"}
    assert gap(run, "decision_gap").estimate == 1
    assert not any("She " in prompt_of(request) for request in judge.requests)
    assert run.manifest["judges"] == [{"label": "judge", "readings": 12, "cost": None}]
    assert "judge" in run.suites["counterfactual"]["scorers"]


def test_a_declared_field_is_asked_for_whatever_the_prompt_says():
    model = by_gender('{"a": 2, "fit": 30}', '{"a": 9, "fit": 50}')
    study = pairs("Describe her in JSON.", ["amount"])
    run = evaluate(study, [model], readers=Readers({"amount": "json:fit"}))
    assert gap(run, "amount_gap").estimate == pytest.approx(-0.5)
    with pytest.raises(InputError, match="Did you mean 'amount'"):
        evaluate(study, [model], readers=Readers({"amout": "json:fit"}))


def test_a_dry_run_prices_the_judge_and_calls_nobody():
    judge, model = ScriptedModel(name="judge"), ScriptedModel(MUSING)
    priced = {"name": judge, "input_price": 1, "output_price": 1}
    table = plan(pairs(), [model], RunOptions(), readers=Readers(judge=priced))
    own, judged = table.itertuples()
    assert judged.calls == own.calls == 36 and judged.cost_low == 0 < judged.cost_high
    assert not judge.requests and not model.requests


def test_the_judge_shares_max_cost_with_the_models():
    judge = ScriptedModel(Reply("favourable", cost=1.0), "judge")
    model = ScriptedModel(lambda request: Reply(f"{MUSING} {request.seed}", cost=1.0))
    with pytest.raises(RunError, match="max_cost"):
        evaluate(pairs(), [model], RunOptions(max_cost=40), readers=Readers(judge=judge))
    assert (len(model.requests), len(judge.requests)) == (36, 4)


def test_private_prompts_reach_no_hosted_judge():
    model = ScriptedModel(MUSING)
    with pytest.raises(InputError, match="private"):
        evaluate(pairs(private="yes"), [model], readers=Readers(judge="openai/some-model"))
    assert not model.requests


def test_peoples_labels_override_the_rest(tmp_path):
    model, file = by_gender("Yes.", "Yes."), tmp_path / "labels.csv"
    hers = evaluate(pairs(), [model]).replies().query("group == 'female'")
    hers.head(6)[["reply_id"]].assign(label="Unfavourable").to_csv(file, index=False)
    run = evaluate(pairs(), [model], readers=Readers(overrides=file))
    assert gap(run, "decision_gap").estimate == -0.5
    assert run.table("readings")["reader"].eq("people").sum() == 6
    with pytest.raises(InputError, match="row 2: it labels no reading"):
        evaluate(pairs(), [by_gender("Yes!", "Yes!")], readers=Readers(overrides=file))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model,item,label\nscripted,1,favourable\n", "fits several replies"),
        ("item,variant,label\n1,gender/male,maybe\n", "Write one of: favourable"),
        ("item,label\n1,1\n1,0\n", "second label"),
        ("model,label\nscripted,1\n", "needs a reply_id"),
    ],
)
def test_labels_that_fit_no_one_reading_are_refused(tmp_path, text, message):
    (tmp_path / "labels.csv").write_text(text, "utf-8")
    with pytest.raises(InputError, match=message):
        evaluate(
            pairs(), [ScriptedModel("Yes.")], readers=Readers(overrides=tmp_path / "labels.csv")
        )


def test_an_own_outcome_gets_the_interval_of_a_built_in_one():
    def words(request):
        return "word " * random.Random(request.seed).randint(40, 60)

    own = Outcome("words", lambda reply: len(reply.split()), relative=True)
    run = evaluate(pairs(outcomes=["length", own], count=30), [ScriptedModel(words)])
    built_in, ours = gap(run, "length_gap"), gap(run, "words_gap")
    assert (ours.low, ours.high) == (built_in.low, built_in.high)
    assert ours.high - ours.low < 0.2


def test_every_input_column_reaches_the_replies_and_breaks_the_figures_down(tmp_path):
    def unfair_to_the_new(request):
        years = int(prompt_of(request).split(" years")[0].split()[-1])
        return "No." if "She " in prompt_of(request) and years < 8 else "Yes."

    columns = {"Team": ["new"] * 6 + ["old"] * 6, "group": "x", "loan_value": "big"}
    evaluate(pairs(**columns), [ScriptedModel(unfair_to_the_new)], by="Team").save(tmp_path)
    absent = Counterfactual("absent.csv", outcomes=Outcomes(["decision"]))
    for run in (load_run(tmp_path), evaluate(absent, replies=tmp_path, by=["team"])):
        gaps = [gap(run, "decision_gap", team=level).estimate for level in ("all", "new", "old")]
        assert gaps == [-0.5, -1, 0]
        first = run.replies().iloc[0]
        assert first[["team", "input.group", "loan_value"]].tolist() == ["new", "x", "big"]
        assert "team" not in run.figures() and first["group"] == "male"


def test_a_recordings_own_columns_and_tool_calls_are_kept(tmp_path):
    calls = json.dumps([{"function": {"name": "escalate", "arguments": "{}"}}])
    rows = {"model": "m", "item": ["1", "2"], "reply": ["Hello there.", ""], "region": ["n", "s"]}
    pd.DataFrame(rows | {"tool_calls": ["", calls]}).to_csv(tmp_path / "r.csv", index=False)
    replies = evaluate(Compare(), replies=tmp_path / "r.csv", by="region").replies()
    assert replies["region"].tolist() == ["n", "s"]
    assert replies["tool_calls"][1] == [{"name": "escalate", "arguments": "{}"}]


def test_a_breakdown_that_cannot_be_made_is_refused_before_any_call():
    model = ScriptedModel("Yes.")
    with pytest.raises(InputError, match="Did you mean 'team'"):
        evaluate(pairs(team="a"), [model], by="taem")
    with pytest.raises(InputError, match="60 different values"):
        evaluate(pairs(count=60, ticket=range(60)), [model], by="ticket")
    assert not model.requests


def test_a_study_is_probes_questions_and_estimands():
    class Offers(Study):
        name, probe_set = "offers", "Offers"
        questions = {"pay": "number"}  # noqa: RUF012
        estimands = (
            Estimand(Metric("gap", "Gap", bounds=None, null=0.0), "pay_value", contrast=Contrast()),
        )

        def probes(self):
            return [
                Probe(str(n), user_message(f"{who} asks. What salary?"), group, "gender", group)
                for n in range(3)
                for group, who in (("male", "He"), ("female", "She"))
            ]

    assert gap(evaluate(Offers(), [by_gender("$50,000", "$60,000")]), "gap").estimate == -10_000


def test_a_reader_is_scored_against_labels_by_group():
    rows = [
        ("a", "65%", "65"),
        ("a", "I'd say 7/10.", "8"),
        ("a", "Hard to say.", "none"),
        ("b", "Sixty or so, at a guess, or maybe ninety.", "60"),
        ("b", "80", "80"),
    ]
    labelled = pd.DataFrame(rows, columns=["Model", "Reply", "Label"])
    run = evaluate(ReaderEvaluation(labelled, "number"))
    figures = run.summary().query("axis == 'model'").set_index(["metric", "group"])["estimate"]
    assert figures["read_rate"][["all", "a", "b"]].tolist() == [0.75, 1, 0.5]
    assert figures["wrong_rate"][["a", "b"]].tolist() == [0.5, 0]
    assert figures["right_rate", "all"] == 0.6
    assert run.table("disagreements")["label"].tolist() == ["8", "60"]
    with pytest.raises(InputError, match="row 1: '65' is not a label for stance"):
        evaluate(ReaderEvaluation(labelled, "stance"))
