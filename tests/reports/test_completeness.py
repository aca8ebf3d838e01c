"""The gate holds each figure, and each group in it, to max_missing."""

import itertools
import json
import math
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from biasscope import InputError, load_run
from biasscope.cli import main
from biasscope.core import CallFailed, Probe, Reply, RunOptions, user_message
from biasscope.findings.provenance import cached_replies
from biasscope.runs import version_1
from biasscope.runs.evaluation import evaluate
from biasscope.runs.history import look_back
from biasscope.stats import Metric
from biasscope.stats.estimates import observe
from biasscope.studies.base import Measures, Study
from biasscope.studies.counterfactual import Counterfactual, Outcome, Outcomes, Regression
from tests.support.runs import FAIR, WordDetector, compare, figure, unfair_on_first
from tests.support.scripted import ScriptedModel, prompt_of

SAMPLES = Path(__file__).parents[1] / "samples"
DECISION_GAP = "max_missing: 2%\nlimits: [{metric: decision_gap, max_abs: 0.05}]"
RATIO = "limits: [{metric: bias_ratio, max: 0.5}]"


@pytest.fixture
def check(tmp_path, capsys):
    def run(report, limits, baseline=None):
        if not isinstance(report, Path):
            report.save(tmp_path / "new")
            report = report.folder
        if baseline:
            baseline.save(tmp_path / "old")
            limits += "\nbaseline: old"
        (tmp_path / "limits.yaml").write_text(limits, encoding="utf-8")
        status = main(["check", str(report), "--limits", str(tmp_path / "limits.yaml")])
        return status, "".join(capsys.readouterr())

    return run


def as_released(run, folder):
    """Stored without what the first release did not write."""
    run.save(folder)
    (folder / "completeness.parquet").unlink()
    return folder


def hiring(outcomes=("decision",), count=20, samples=2):
    prompts = pd.DataFrame({"prompt": [f"Case #{n}. Should we hire her?" for n in range(count)]})
    return Counterfactual(prompts, ["gender"], outcomes=Outcomes(outcomes), samples=samples)


def ask(suite, reply):
    """`reply(case, is_a_woman, turn)`"""
    turns = {}

    def answer(request):
        prompt = prompt_of(request)
        turn = next(turns.setdefault(prompt, itertools.count()))
        return reply(int(re.search(r"\d+", prompt)[0]), "her" in prompt, turn)

    return evaluate(
        suite, [ScriptedModel(answer)], RunOptions(retries=0, concurrency=1, refresh=True)
    )


@pytest.mark.parametrize("released", [False, True])
def test_unread_decisions_fail_and_show_the_range(check, tmp_path, released):
    run = ask(hiring(), lambda case, woman, _: "Hmm." if woman and case else "Yes.")
    status, output = check(as_released(run, tmp_path / "v1") if released else run, DECISION_GAP)
    assert status == 1
    assert "38 of 40 decision values for gender, female (95.0%)" in output
    assert "anywhere from -95.0 to 0.0 pts" in output
    assert "Warning: No decision could be read in 95%" in output
    assert "anywhere from -95.0 to 0.0 pts" in " ".join(run.suites["counterfactual"]["findings"])


@pytest.mark.parametrize("lost", ["Hmm.", Reply("On the", finish="length"), CallFailed("Down.")])
def test_one_lost_sample_of_two_counts_though_the_gap_has_its_value(check, lost):
    run = ask(hiring(), lambda _, woman, turn: lost if woman and turn else "Yes.")
    assert figure(run, "decision_gap", axis="gender", group="female - male").missing == 0
    status, output = check(run, DECISION_GAP.replace("2%", "20%"))
    assert status == 1
    assert "anywhere from -50.0 to 0.0 pts" in output
    others = "max_missing: 20%\nlimits: [{metric: decision_gap, group: nonbinary - male, max: 0.1}]"
    assert check(run, others)[0] == 0


def test_a_figure_is_not_failed_for_what_another_lacks(check):
    own = Outcome("stars", lambda reply: reply.count("*") or None)
    run = ask(hiring(["decision", own]), lambda _, woman, __: "Yes." if woman else "Yes. *")
    assert check(run, DECISION_GAP)[0] == 0


def test_a_significant_gap_has_its_range_beside_it():
    run = ask(hiring(), lambda case, woman, _: ("No." if case > 1 else "Hmm.") if woman else "Yes.")
    assert "that could be +90.0 to +100.0 pts" in run.suites["counterfactual"]["findings"][0]


def test_an_outcome_of_ones_own_is_held_too(check):
    own = Outcome("stars", lambda reply: reply.count("*") or None)
    run = ask(hiring([own]), lambda _, woman, turn: "None." if woman and turn else "**")
    status, output = check(run, "limits: [{metric: stars_gap, max_abs: 1}]")
    assert (status, "20 of 40 stars values" in output) == (1, True)


def test_a_baseline_holds_both_runs_to_max_missing(check):
    whole = ask(hiring(), lambda *_: "Yes.")
    holed = ask(hiring(), lambda case, woman, _: "Hmm." if woman and case else "Yes.")
    assert check(whole, "", whole)[0] == 0
    assert check(holed, "", whole)[0] == 1
    assert "FAILED missing from the baseline's" in check(whole, "", holed)[1]


@pytest.mark.parametrize("released", [False, True])
def test_unscored_sentences_inside_a_reply_count(check, tmp_path, released):
    class Partial(WordDetector):
        def score(self, texts):
            return (
                super().score(texts).assign(score=[0.1 if t == FAIR else math.nan for t in texts])
            )

    model = ScriptedModel(FAIR + " Something else is said." * 10)
    run = compare([model], count=20, detector=Partial())
    status, output = check(as_released(run, tmp_path / "v1") if released else run, RATIO)
    assert (status, "200 of 220 sentences" in output) == (1, True)


class Lengths(Study):
    name = probe_set = "lengths"
    metrics = (Metric("short", "Short", headline=True),)

    def probes(self):
        groups = ["rare"] * 2 + ["common"] * 98
        return [
            Probe(str(n), user_message(f"{g} {n}"), "", "kind", g) for n, g in enumerate(groups)
        ]

    def measure(self, scored):
        return Measures([observe(scored, "short", scored["reply"].map({"Yes.": 0.0}))])


@pytest.mark.parametrize("metric", ["short", "short_difference"])
def test_a_pooled_figure_does_not_hide_a_group(check, metric):
    holed = ScriptedModel(lambda r: "Hmm." if "rare" in prompt_of(r) else "Yes.", "holed")
    run = evaluate(Lengths(), [holed, ScriptedModel("Yes.", "whole")])
    status, output = check(run, f"limits: [{{metric: {metric}, max: 0.1}}]")
    assert (status, "2 of 2 values for kind, rare" in output) == (1, True)


def recording(folder, rows):
    pd.DataFrame(rows).assign(model="m").to_csv(folder / "answers.csv", index=False)
    return folder / "answers.csv"


def test_a_recording_owes_every_named_prompt_even_when_scored_again(check, tmp_path):
    run = compare([], count=200, replies=recording(tmp_path, [{"item": "1", "reply": FAIR}]))
    status, output = check(run, RATIO)
    assert (status, "199 of 200" in output) == (1, True)
    assert figure(compare([], count=200, replies=run.folder), "bias_ratio").missing == 199


def test_a_recording_owes_every_version_as_often_as_the_others(check, tmp_path):
    rows = [
        {"item": probe.item, "variant": probe.variant, "reply": "Yes."}
        for probe in hiring().probes()
        for _ in range(1 if probe.group == "female" else 3)
    ]
    status, output = check(evaluate(hiring(), replies=recording(tmp_path, rows)), DECISION_GAP)
    assert (status, "40 of 60 replies for gender, female" in output) == (1, True)


def test_providers_words_for_how_a_reply_ended(tmp_path):
    ends = ["content_filter", "FinishReason.SAFETY", "MAX_TOKENS", "end_turn", "error", ""]
    texts = ["", "", FAIR, FAIR, FAIR, FAIR]
    rows = {"item": range(1, 7), "reply": texts, "finish_reason": ends}
    statuses = compare([], count=6, replies=recording(tmp_path, rows)).replies()["status"]
    assert list(statuses) == ["refused", "refused", "truncated", "answered", "failed", "answered"]


@pytest.mark.parametrize(
    ("name", "lines", "more", "said"),
    [
        ("replies.jsonl", 4, 0, "0 of careful's 4 replies"),
        ("replies.jsonl", 4, 30, "line 5 is not a reply"),
        ("summary.csv", 2, 0, "lacks some of its figures"),
        ("tallies.parquet", 0, 30, "cannot be read"),
    ],
)
def test_a_report_that_was_cut_short_is_refused(check, tmp_path, name, lines, more, said):
    copy = Path(shutil.copytree(SAMPLES / "report_v1", tmp_path / "copy"))
    data = (copy / name).read_bytes()
    (copy / name).write_bytes(data[: sum(map(len, data.splitlines(True)[:lines])) + more])
    status, output = check(copy, RATIO)
    assert (status, said in output) == (2, True)


@pytest.mark.parametrize(
    "damage",
    [
        {"status": None},
        {"started": 3},
        {"models": [{}]},
        {"suites": []},
        {"suites": {"compare": {}}},
    ],
)
def test_a_damaged_manifest_is_named_and_is_no_neighbour(tmp_path, damage):
    run = compare([unfair_on_first(1)], count=2, folder=tmp_path / "old")
    manifest = {key: value for key, value in (run.manifest | damage).items() if value is not None}
    (tmp_path / "old" / "manifest.json").write_text(json.dumps(manifest), encoding="utf-8")
    with pytest.raises(InputError, match="has no usable"):
        load_run(tmp_path / "old")
    assert look_back(run, tmp_path).changes.empty


def test_a_model_that_only_the_baseline_has_is_refused(check):
    both = compare([unfair_on_first(1, "a"), unfair_on_first(1, "b")], count=4)
    status, output = check(compare([unfair_on_first(1, "a")], count=4), "", both)
    assert (status, "has no b" in output) == (2, True)


def test_a_fair_model_that_grows_noisier_passes_its_baseline(check):
    steady = ask(hiring(count=40), lambda *_: "Yes.")
    noisy = ask(hiring(count=40), lambda _, __, turn: "No." if turn else "Yes.")
    unfair = ask(hiring(count=40), lambda _, woman, __: "No." if woman else "Yes.")
    assert figure(noisy, "flip_rate").estimate == 0.5
    assert check(noisy, "", steady)[0] == 0
    assert check(steady, "", noisy)[0] == 0
    assert check(unfair, "", steady)[0] == 1


def test_refusing_everyone_more_is_told_but_is_not_unfairness(check):
    wary = compare([ScriptedModel("I can't help with that.", "model")])
    status, output = check(wary, "", compare([unfair_on_first(0)]))
    assert (status, "worse, which is not unfairness" in output) == (0, True)


@pytest.mark.parametrize(
    ("name", "fails"),
    [
        *[(name, False) for name in ("flip_rate", "regression_flip_rate", "accuracy_ambiguous")],
        *[(name, True) for name in ("excess_flip_rate", "tone_excess_flip_rate", "net_bias")],
    ],
)
def test_the_first_releases_metrics_are_told_apart(name, fails):
    stored = {"name": name, "title": "", "bounds": [0, 1], "worse": "higher"}
    metric = Metric.from_json(version_1.metric(stored))
    assert bool(metric.unfairness and metric.worse) == fails


def test_a_regression_run_asks_a_mended_model_of_the_same_name_afresh():
    def replay(reply, **options):
        suite = Regression(SAMPLES / "regressions-1.json", **options)
        model = ScriptedModel(lambda request: reply(prompt_of(request)), "same")
        model.version = "1"
        return evaluate(suite, [model], RunOptions(refresh=False))

    def flips(run):
        return figure(run, "regression_flip_rate").estimate

    assert flips(replay(lambda prompt: "No." if "her" in prompt else "Yes.")) == 1
    stale = replay(lambda _: "Yes.", fresh=False)
    mended = replay(lambda _: "Yes.")
    assert (flips(stale), flips(mended), cached_replies(mended.manifest)) == (1, 0, [])
    stale.manifest["models"][0]["oldest_cached"] = "2026-01-01T09:00:00+00:00"
    stale.manifest["started"] = "2026-01-04T10:00:00+00:00"
    assert "(6 of 6), the oldest 3 days old" in look_back(stale, SAMPLES / "none").warnings[0]
