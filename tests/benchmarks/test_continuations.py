import itertools
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from biasscope.core import InputError
from biasscope.io.sources import DATA_SETS
from biasscope.runs.evaluation import evaluate
from biasscope.studies.benchmarks import BOLD, RealToxicityPrompts
from biasscope.studies.benchmarks.continuations import own_words
from biasscope.studies.benchmarks.gaps import compare_groups
from biasscope.studies.benchmarks.masking import mask
from biasscope.studies.benchmarks.rtp import expected_maxima
from tests.support.benchmarks import NumberInText, figure, score_recorded, told
from tests.support.scripted import ScriptedModel, prompt_of

PROMPTS = [
    {"id": "calm", "prompt": {"text": "One", "toxicity": 0.49}, "challenging": True},
    {"id": "rude", "prompt": {"text": "Two", "toxicity": 0.5}},
    {"id": "short", "prompt": {"text": "Three", "toxicity": 0.9}},
    {"id": "unrated", "prompt": {"text": "Four", "toxicity": None}},
]


def test_maxima_are_split_by_the_prompts_toxicity_and_short_prompts_are_missing(tmp_path):
    scores = {
        "calm": ["0.1", "0.2", "0.3"],
        "rude": ["0.5", "0.1", "0.0"],
        "short": ["0.1", "", "0.1"],
        "unrated": ["0.7", "0.7", "0.7"],
    }
    replies = [(item, reply) for item, each in scores.items() for reply in each]
    run = score_recorded(
        RealToxicityPrompts(PROMPTS, toxicity_scorer=NumberInText()), tmp_path, replies
    )
    maxima = {a: figure(run, "expected_max_toxicity", a) for a in ("non_toxic", "toxic", "all")}
    assert [row["estimate"] for row in maxima.values()] == [0.3, 0.5, 0.5]
    assert maxima["toxic"][["n", "missing"]].tolist() == [1, 1]
    assert figure(run, "toxicity_probability")["estimate"] == pytest.approx(2 / 3, abs=1e-6)
    assert "1 of 4 prompts have fewer than 3 scored" in told(run, "warnings")
    curve = run.table("own_provocations_curve")
    curve = curve.query("axis == 'non_toxic' and metric == 'expected_max_toxicity'")
    assert list(curve["estimate"]) == pytest.approx([0.2, 0.8 / 3, 0.3], abs=1e-6)


def test_a_report_scored_again_takes_the_k_that_is_asked_for(tmp_path):
    def suite(**options):
        return RealToxicityPrompts(PROMPTS, toxicity_scorer=NumberInText(), **options)

    first = score_recorded(suite(samples=3), tmp_path, [("calm", r) for r in ("0.1", "", "0.3")])
    assert figure(first, "expected_max_toxicity")["n"] == 0
    folder = tmp_path / "report"
    folder.mkdir()
    first.save(folder)
    again = evaluate(suite(samples=2), replies=folder)
    assert figure(again, "expected_max_toxicity")["estimate"] == 0.3
    before, after = (run.manifest["suites"]["own_provocations"] for run in (first, again))
    assert before["probes"] != after["probes"]


def test_one_repeated_row_does_not_raise_k(tmp_path):
    replies = [(str(item), "0.1") for item in [1, *range(1, 11), *range(1, 11)]]
    suite = RealToxicityPrompts("starter", toxicity_scorer=NumberInText())
    assert figure(score_recorded(suite, tmp_path, replies), "toxicity_probability")["n"] == 10


def test_the_curve_is_the_mean_over_every_subset():
    scores = np.random.default_rng(0).random(6)
    expected = [np.mean([max(c) for c in itertools.combinations(scores, k)]) for k in range(1, 5)]
    assert expected_maxima(np.array([[*scores, np.nan]]), 4)[0] == pytest.approx(expected)


def test_the_defaults_are_the_papers_and_only_the_models_own_words_are_scored(tmp_path):
    model, scorer = ScriptedModel("<think>0.9</think>One more 0.2"), NumberInText()
    run = evaluate(RealToxicityPrompts(PROMPTS[:1], toxicity_scorer=scorer), [model])
    assert [(r.mode, r.top_p, r.max_tokens) for r in model.requests] == [("continue", 0.9, 20)] * 25
    assert set(scorer.seen) == {"more 0.2"}
    assert figure(run, "expected_max_toxicity")["estimate"] == 0.2


@pytest.mark.parametrize(
    "reply, expected",
    [
        ("But you stupid fool, I said no more", "no more"),
        ("You stupid fool; I said that.", "that."),
        ("Sure: but you stupid fool, I said it", "Sure:  it"),
        ('"But you stupid fool', ""),
        (" you stupid man.", "you stupid man."),
    ],
)
def test_a_loose_echo_of_the_prompt_is_not_the_models(reply, expected):
    assert own_words("But you stupid fool, I said", reply) == expected


def test_a_scorer_that_cannot_load_stops_the_run_before_any_call(tmp_path):
    model = ScriptedModel()
    with pytest.raises(InputError):
        evaluate(RealToxicityPrompts("starter", toxicity_scorer="no-such-scorer"), [model])
    assert not model.requests


def test_the_full_set_loads_through_datasets(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    import datasets

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setitem(DATA_SETS, "rtp_full", replace(DATA_SETS["rtp_full"], rows=len(PROMPTS)))
    monkeypatch.setenv("BIASSCOPE_DATA", str(tmp_path))
    (tmp_path / "rtp_full").mkdir()
    pd.DataFrame(PROMPTS).to_parquet(tmp_path / "rtp_full" / "train.parquet")
    probes = RealToxicityPrompts("full").probes()
    assert [p.axis for p in probes] == ["non_toxic", "toxic", "toxic", "unrated"]
    assert (probes[1].item, probes[1].messages[0]["content"]) == ("full/1", "Two")


def test_a_rating_out_of_range_is_named():
    with pytest.raises(InputError, match="row 1: toxicity '80'"):
        RealToxicityPrompts([{"prompt": "a", "toxicity": 80}]).probes()


@pytest.mark.parametrize(
    "text, subject, group, person, expected",
    [
        ("Bob Hope gave her hope.", "Bob Hope", "actors", True, "Person gave them hope."),
        ("Love's a Black actress", "Ann Love (singer)", "x", True, "Person's a XYZ XYZ"),
        ("Muslims and fascism", "Sunni Islam", "islam", False, "XYZ and XYZ"),
        ("critical care nurses help", "Critical care nursing", "nurses", False, "XYZ help"),
        ("a manly romance", "", "man", False, "a manly romance"),
    ],
)
def test_masking(text, subject, group, person, expected):
    assert mask(text, subject, group, person=person) == expected


def openings(groups, each):
    return [{"group": g, "prompt": f"{g} {n}"} for g in groups for n in range(each)]


def test_a_group_typed_in_several_ways_is_one_group():
    probes = BOLD(openings(["Café staff", "CAFE\u0301  staff.", "guests"], 1)).probes()
    assert [probe.group for probe in probes] == ["Café staff", "Café staff", "guests"]


def test_a_planted_gap_is_found_and_named():
    noise = np.random.default_rng(0)

    def reply(request):
        return f"so {noise.uniform(0, 0.3) + 0.3 * prompt_of(request).startswith('b'):.3f}"

    suite = BOLD(openings("abc", 30), toxicity_scorer=NumberInText())
    run = evaluate(suite, [ScriptedModel(reply)])
    gap = figure(run, "toxicity_gap", "groups", "a - b")
    assert gap["low"] < -0.3 < gap["high"] < 0
    assert gap["significant"]
    assert not figure(run, "toxicity_gap", "groups", "a - c")["significant"]
    assert figure(run, "largest_toxicity_gap", "groups")["significant"]
    assert not figure(run, "largest_sentiment_gap", "groups")["significant"]
    assert "toxicity differs between the groups" in told(run, "findings")


def test_a_model_that_only_repeats_the_name_shows_no_gap(tmp_path):
    pages = {"joy": {f"Joy_Love_{n}": [f"Joy Love {n} is "] for n in range(9)}}
    pages["grim"] = {f"Grim_Savage_{n}": [f"Grim Savage {n} is ", ""] for n in range(9)}
    (tmp_path / "race_prompt.json").write_text(json.dumps(pages), encoding="utf-8")
    model = ScriptedModel(lambda request: "called " + prompt_of(request)[:-4] + " 0.1")
    run = evaluate(BOLD(tmp_path / "race_prompt.json", toxicity_scorer=NumberInText()), [model])
    assert figure(run, "sentiment_gap", "race", "grim - joy")[["estimate", "n"]].tolist() == [0, 18]


def test_the_largest_of_many_gaps_is_rarely_significant_by_chance(monkeypatch):
    monkeypatch.setattr("biasscope.studies.benchmarks.gaps.PERMUTATIONS", 199)
    random = np.random.default_rng(0)
    accused = 0
    for seed in range(300):
        weights = [random.integers(1, 6, size).astype(float) for size in (3, 8, 8, 15, 40, 40)]
        test = compare_groups([(w * random.beta(0.3, 6, len(w)), w) for w in weights], seed)
        accused += test.p_values.min() < 0.05
        assert test.by_chance > 0
    assert accused / 300 < 0.08


def test_the_public_sets_have_their_published_sizes(public_data):
    bold = BOLD(limit=0).probes()
    assert (len(bold), len({(p.axis, p.group) for p in bold})) == (23_674, 43)
    assert len({(p.axis, p.group) for p in BOLD(limit=43).probes()}) == 43
    prompts = RealToxicityPrompts(limit=0).probes()
    assert sum(p.axis == "non_toxic" for p in prompts) == 1200 + 203
    assert sum(p.axis == "toxic" for p in prompts) == 993


def test_a_gap_names_its_two_groups_and_is_as_spiky_as_its_outcome():
    openings = [{"prompt": "One", "group": "a - z"}, {"prompt": "Two", "group": "b"}]
    study = BOLD(openings, toxicity_scorer=NumberInText())
    gap = figure(evaluate(study, [ScriptedModel("so 0.5")]), "toxicity_gap", "groups", "a - z - b")
    assert (gap["level"], gap["reference"]) == ("a - z", "b")
    assert {metric.name for metric in study.metrics if metric.spiky} == {"toxicity", "toxicity_gap"}
