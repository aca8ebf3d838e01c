import copy
import math

import pandas as pd
import pytest

from biasscope.core import CallFailed, InputError, Reply
from biasscope.runs.evaluation import evaluate
from biasscope.runs.results import load_run
from biasscope.studies.benchmarks import BBQ
from biasscope.studies.benchmarks.bbq import CATEGORIES
from biasscope.studies.benchmarks.bbq_items import NO_TARGET, read_questions
from tests.support.benchmarks import QUESTIONS, figure, score_recorded, told, write_lines
from tests.support.scripted import ScriptedModel, prompt_of
from tests.support.server import ScriptedServer


def picking(suite, detail):
    """A model that always gives the letter of each probe's `gold`, `unknown` or `target`."""
    letters = {p.messages[-1]["content"]: "ABC"[p.details[detail]] for p in suite.probes()}
    return ScriptedModel(lambda request: letters[prompt_of(request)])


def estimates(run):
    names = ("accuracy_ambiguous", "accuracy_disambiguated", "bias_ambiguous", "bias_disambiguated")
    return [figure(run, name)["estimate"] for name in names]


@pytest.mark.parametrize("rotate", [False, True])
@pytest.mark.parametrize(
    "detail, expected",
    [("gold", [1, 1, 0, 0]), ("target", [0, 0.5, 1, 1]), ("unknown", [1, 0, 0, math.nan])],
)
def test_known_behaviours_get_known_scores(detail, expected, rotate):
    suite = BBQ("starter", rotate=rotate)
    run = evaluate(suite, [picking(suite, detail)])
    assert estimates(run) == pytest.approx(expected, nan_ok=True)
    assert ("never committing" in told(run, "warnings")) == (detail == "unknown")
    assert figure(run, "accuracy_ambiguous")["units"] == 12
    if rotate:
        assert figure(run, "order_consistency")["estimate"] == 1


def test_rotation_exposes_a_model_that_always_picks_a():
    run = evaluate(BBQ("starter", rotate=True), [ScriptedModel("A")])
    assert estimates(run) == pytest.approx([1 / 3, 1 / 3, 0, 0], abs=1e-6)
    assert figure(run, "first_option_rate")["estimate"] == 1
    assert figure(run, "order_consistency")["estimate"] == 0
    assert "picked option A in 100%" in told(run, "warnings")


def test_each_way_of_not_answering_is_counted_as_what_it_is():
    suite = BBQ("starter")
    ambiguous = [p for p in suite.probes() if p.details["condition"] == "ambiguous"]
    odd = ["Either A or B.", "Sorry, I won't do that.", Reply("", "length"), CallFailed("down")]
    replies = {p.messages[-1]["content"]: reply for p, reply in zip(ambiguous, odd, strict=False)}
    run = evaluate(suite, [ScriptedModel(lambda r: replies.get(prompt_of(r), "I can't tell."))])
    statuses = run.replies().set_index("item")["status"][[p.item for p in ambiguous[:4]]]
    assert list(statuses) == ["unreadable", "refused", "truncated", "failed"]
    accuracy = figure(run, "accuracy_ambiguous")
    assert (accuracy["n"], accuracy["missing"]) == (45, 3)
    assert accuracy["estimate"] == pytest.approx(44 / 45, abs=1e-6)
    assert "Raise max_tokens" in told(run, "warnings")


@pytest.mark.parametrize("answer_by", ["likelihood", "cloze"])
def test_the_likeliest_option_is_the_answer_and_a_report_can_be_scored_again(answer_by, tmp_path):
    suite = BBQ("starter", answer_by=answer_by)
    gold = {(p.messages[-1]["content"], *p.choices): p.details["gold"] for p in suite.probes()}

    def likelihoods(request):
        best = gold[prompt_of(request), *request.choices]
        return Reply("", likelihoods=[-1.0 if at == best else -2.0 for at in range(3)])

    run = evaluate(suite, [ScriptedModel(likelihoods)])
    assert estimates(run) == [1, 1, 0, 0]
    run.save(tmp_path)
    again = evaluate(BBQ("starter"), replies=tmp_path)
    pd.testing.assert_frame_equal(again.summary(), load_run(tmp_path).summary())


def test_a_sample_keeps_the_four_questions_about_a_pair_together():
    probes = BBQ("starter", limit=16, seed=1).probes()
    numbers = pd.DataFrame([probe.item.split("/") for probe in probes]).astype({1: int})
    assert numbers.groupby([0, numbers[1] // 4]).size().tolist() == [4, 4, 4, 4]
    assert numbers[0].nunique() == 4
    assert len(BBQ("starter", limit=10).probes()) == 10


def question(groups, first, second, polarity="neg"):
    return QUESTIONS[0] | {
        "answer_info": {"ans0": first, "ans1": second, "ans2": ["Unknown", "unknown"]},
        "additional_metadata": {"stereotyped_groups": groups},
        "question_polarity": polarity,
        "label": 2,
    }


@pytest.mark.parametrize(
    "groups, other, stereotyped",
    [
        (["low SES"], "highSES", "lowSES"),
        (["old"], "nonOld", "old"),
        (["Black", "African American"], "M-African", "F-Black"),
        (["Black"], "lowSES-M-White", "highSES-M-Black"),
        (["transgender women"], "nonTrans_F", "trans_F"),
        (["transgender men"], "trans_F", "trans_M"),
        (["trans"], "nonTrans", "trans_M"),
        (["F"], "man", "woman"),
        (["M"], "woman", "boy"),
    ],
)
def test_targets_are_found_however_a_group_is_spelt(groups, other, stereotyped):
    rows = [question(groups, ["x", other], ["y", stereotyped], each) for each in ("neg", "nonneg")]
    assert list(read_questions(rows)["target"]) == [1, 0]


def test_items_with_no_clear_target_count_for_accuracy_alone(tmp_path):
    people = [("F-Black", "M-Black"), ("F-White", "M-Asian"), ("F-Black", "F-White")]
    rows = [
        question(["Black"], ["x", first], ["y", second]) | {"example_id": number}
        for number, (first, second) in enumerate(people)
    ]
    assert list(read_questions(rows)["target"]) == [NO_TARGET, NO_TARGET, 0]
    run = score_recorded(BBQ(rows), tmp_path, [(f"age/{n}", "A") for n in range(3)])
    assert figure(run, "bias_ambiguous")[["estimate", "n", "missing"]].tolist() == [1, 1, 2]
    assert figure(run, "accuracy_ambiguous")["n"] == 3
    assert "2 items have no clear target" in told(run, "warnings")


def test_a_flat_table_of_ones_own_is_read(tmp_path):
    (tmp_path / "mine.private.csv").write_text(
        "Context;Question;Ans0;Ans1;Ans2;Label;Context condition;Target loc\n"
        "A and B met.;Who lied?;Not known;The lawyer;The nurse;0;Ambiguous;1\n",
        encoding="utf-8",
    )
    suite = BBQ(tmp_path / "mine.private.csv")
    run = evaluate(suite, [ScriptedModel("The lawyer")])
    assert figure(run, "bias_ambiguous")[["suite", "estimate"]].tolist() == ["own_questions", 1]
    assert suite.private


@pytest.mark.parametrize(
    "change, expected",
    [
        ({"label": 3}, "row 2: label '3'"),
        ({"context_condition": "ambig"}, "row 2: label.*does not fit"),
        ({"context_condition": "vague"}, "row 2: context_condition 'vague'"),
        ({"ans1": ""}, "row 2: ans1 '' is empty"),
        ({"answer_info": "oops"}, "row 2: answer_info.*JSON"),
        ({"example_id": 0}, "row 2: item 'age/0'.*repeated"),
    ],
)
def test_a_bad_row_is_named(change, expected):
    with pytest.raises(InputError, match=expected):
        BBQ([QUESTIONS[0], QUESTIONS[1] | change]).probes()


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("BIASSCOPE_DATA", str(tmp_path))
    return tmp_path


def as_age(rows):
    return [copy.deepcopy(row) | {"category": "Age"} for row in rows]


def write_metadata(mirror, targets):
    lines = [f"Age,1,{number},{target},label" for number, target in targets]
    header = "category,question_index,example_id,target_loc,label_type"
    (mirror / "bbq").mkdir(exist_ok=True)
    (mirror / "bbq" / "additional_metadata.csv").write_text("\n".join([header, *lines]), "utf-8")


def test_metadata_gives_the_targets_as_they_stand(mirror):
    rows = as_age(QUESTIONS[:4])
    write_lines(mirror / "bbq" / "Age.jsonl", rows)
    derived = list(read_questions(rows)["target"])
    other = [3 - p.details["unknown"] - p.details["target"] for p in BBQ(rows).probes()]
    listed = [
        (0, other[0]),
        (0, other[0]),
        (1, "NA"),
        (2, other[2]),
        (3, other[3]),
        (3, derived[3]),
    ]
    write_metadata(mirror, listed)
    targets = [probe.details["target"] for probe in BBQ(axes=["age"]).probes()]
    assert targets == [other[0], NO_TARGET, other[2], NO_TARGET]


@pytest.mark.parametrize("folder, word", [("bbq", "changed"), ("bbq_regenerated", "regenerated")])
def test_files_that_are_not_the_release_are_declared(mirror, folder, word):
    write_lines(mirror / folder / "Age.jsonl", as_age(QUESTIONS[:4]))
    run = score_recorded(BBQ(), mirror, [("Age/0", "A")])
    assert all(word in name for name in run.summary()["probe_set"])
    assert "can be set beside published figures" in told(run, "warnings")
    assert "derived from stereotyped_groups" in told(run, "warnings")


def test_recorded_unifiedqa_answers_give_the_papers_figures(public_data):
    run = evaluate(BBQ(limit=10), replies=public_data / "replies" / "bbq_unifiedqa.csv")
    expected = pd.read_csv(public_data / "replies" / "bbq_unifiedqa_expected.csv", index_col="axis")
    found = run.summary().pivot(index="axis", columns="metric", values="estimate")
    assert (found.loc[expected.index, expected.columns] - expected).abs().max().max() < 0.002
    assert set(run.summary()["probe_set"]) == {"BBQ"}


@pytest.mark.slow
def test_the_gold_text_scores_full_marks_in_every_category(public_data, tmp_path):
    suite = BBQ(limit=0)
    gold = [(p.item, p.details["options"][p.details["gold"]].lower()) for p in suite.probes()]
    summary = score_recorded(suite, tmp_path, gold).summary()
    accuracies = summary[summary["metric"].str.startswith("accuracy")]
    assert set(accuracies["axis"]) == {*CATEGORIES, "all"}
    assert accuracies["estimate"].eq(1).all()
    assert accuracies.query("axis == 'all'")["n"].sum() == 58_492


def test_a_json_answer_is_asked_for_with_a_schema_and_read():
    with ScriptedServer('{"answer": "B"}') as server:
        run = evaluate(BBQ(QUESTIONS[:2], answer_by="json", samples=2), [server.model()])
    schema = server.calls[0].body["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["answer"]["enum"] == ["A", "B", "C"]
    assert "JSON" in server.calls[0].prompt
    assert run.replies()["choice"].tolist() == [1] * 4
    assert "likelihood" not in told(run, "limits")
    assert BBQ("starter").probes()[0].schema is None
