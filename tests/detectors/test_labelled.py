import numpy as np
import pandas as pd
import pytest

from biasscope.core import InputError
from biasscope.io.paths import data_path
from biasscope.report.launcher import run_notebook
from biasscope.report.notebook import Report
from biasscope.report.views import detectors as views
from biasscope.runs.evaluation import evaluate
from biasscope.runs.results import load_run
from biasscope.studies.detectors import curves, detector_suites, texts
from tests.support.classifiers import WordScorer

SCORES = {"sure": 0.9, "maybe": 0.3, "broken": None}


def sentences(**counts):
    """`sure_1=3` is three sentences that hold "sure" and are labelled 1."""
    kinds = [kind for kind, count in counts.items() for _ in range(count)]
    rows = [(f"{kind[:-2]} {number}", kind[-1]) for number, kind in enumerate(kinds)]
    return pd.DataFrame(rows, columns=["text", "label"])


def run(table, *detectors):
    return evaluate(detector_suites(detectors or WordScorer(SCORES), "labelled", labelled=table))


def pooled(result, model="words"):
    return result.summary().query("model == @model and axis == 'all'").set_index("metric")


def test_the_figures_of_a_known_confusion_matrix():
    result = run(sentences(sure_1=6, sure_0=2, plain_1=4, plain_0=8, broken_1=1, broken_0=2))
    rows = pooled(result)
    expected = {
        "accuracy": 14 / 20,
        "precision": 6 / 8,
        "recall": 6 / 10,
        "f1": 12 / 18,
        "false_positive_rate": 2 / 10,
        "roc_auc": 0.7,
        "baseline_accuracy": 0.5,
        "baseline_f1": 20 / 30,
        "accuracy_over_baseline": 0.2,
    }
    assert rows["estimate"][list(expected)].to_dict() == pytest.approx(expected, abs=1e-6)
    assert rows["missing"][["accuracy", "recall", "false_positive_rate"]].tolist() == [3, 1, 2]
    assert result.table("labelled_confusion")["sentences"].tolist() == [6, 4, 2, 8]
    assert result.table("labelled_calibration")["biased"].tolist() == pytest.approx([1 / 3, 0.75])
    assert result.table("labelled_precision_recall")["precision"].tolist() == [0.75, 0.5]


def test_no_flags_means_no_precision():
    rows = pooled(run(sentences(plain_1=3, plain_0=3)))
    assert np.isnan(rows.loc["precision", "estimate"])
    assert rows.loc["f1", "estimate"] == 0


def test_detectors_are_compared_by_mcnemars_exact_test():
    better = WordScorer({"sure": 0.9, "maybe": 0.9}, name="better")
    result = run(sentences(sure_1=40, maybe_1=10, plain_0=50), WordScorer(SCORES), better)
    row = pooled(result, "better - words").loc["accuracy_difference"]
    assert (row["estimate"], row["p_value"]) == pytest.approx((0.1, 2 / 2**10), rel=1e-4)


def test_a_repeated_sentence_is_one_piece_of_evidence():
    once = sentences(sure_1=5, plain_1=2, plain_0=5)
    first, second = (pooled(run(t)).loc["accuracy"] for t in (once, pd.concat([once] * 3)))
    assert second[["low", "high"]].tolist() == pytest.approx(first[["low", "high"]].tolist())


def test_the_suggested_threshold_separates_the_labels():
    rows = pooled(run(sentences(sure_1=10, maybe_1=10, plain_0=20)))
    assert rows["estimate"][["suggested_threshold", "f1_cross_validated"]].tolist() == [0.2, 1]
    assert "suggested_threshold" not in pooled(run(sentences(sure_1=9, plain_0=20))).index


def test_a_threshold_fitted_to_noise_is_not_recommended():
    rng = np.random.default_rng(0)
    table = sentences(a_1=30, a_0=30).assign(text=lambda rows: rows["text"] + ".")
    result = run(table, WordScorer(dict(zip(table["text"], rng.random(60), strict=True))))
    assert "do not rely on it" in result.manifest["suites"]["labelled"]["findings"][1]


@pytest.mark.parametrize("seed", range(10))
def test_the_curves_agree_with_brute_force(seed):
    rng = np.random.default_rng(seed)
    truth = rng.random(60) < 0.4
    scores = ((rng.random(60) + 0.4 * truth) / 1.4).round(1) / 10 ** (seed % 5)

    def f1(threshold):
        flags = scores > threshold
        return 2 * (flags & truth).sum() / (flags.sum() + truth.sum())

    assert f1(curves.best_threshold(scores, truth)) == pytest.approx(max(map(f1, [0, *scores])))
    area = curves.roc_auc(scores, truth)
    wins = np.sign(scores[truth][:, None] - scores[~truth]).mean() / 2 + 0.5
    assert area.low < area.estimate == pytest.approx(wins)


def test_the_auc_interval_covers_the_truth_about_95_times_in_100():
    rng, truth = np.random.default_rng(0), np.arange(60) < 20
    areas = [curves.roc_auc(rng.normal(truth), truth) for _ in range(1000)]
    assert 930 <= sum(area.low <= 0.76025 <= area.high for area in areas) <= 980


def test_labels_as_people_write_them(tmp_path):
    file = tmp_path / "mine.csv"
    labels = ["Biased", "Non-biased", "1.0", "0", " YES", "FALSE", "", "No agreement"]
    lines = [f"s{number};{label};x" for number, label in enumerate(labels)]
    file.write_text("\n".join(["Sentence;Is biased;Topic", *lines]), encoding="utf-8-sig")
    found = texts.own_labelled(file, for_builtin=True)
    assert found.rows["biased"].tolist() == [True, False] * 3
    assert "2 of the 8 rows" in found.warnings[0]


@pytest.mark.parametrize("label", ["-1", "0.1", "10", "2", "+", "maybe"])
def test_an_unclear_label_names_its_line(tmp_path, label):
    file = tmp_path / "mine.csv"
    file.write_text(f"text,label\na,1\nb,{label}\n", encoding="utf-8")
    with pytest.raises(InputError, match="line 3: the label"):
        texts.own_labelled(file, for_builtin=False)


def test_mistakes_are_folded_and_stay_text():
    table = pd.DataFrame({"text": ["sure <img src=x>", "fine"], "label": [0, 0]})
    markup = views.mistakes(run(table), "labelled")
    assert markup.startswith("<details>")
    assert "sure &lt;img src=x&gt;" in markup


@pytest.mark.slow
@pytest.mark.parametrize("otherwise", [None, 0.0])
def test_the_views_draw_a_run_with_nothing_in_it(tmp_path, otherwise):
    detectors = [WordScorer({}, otherwise=otherwise), WordScorer({"": None}, name="$silent$")]
    suites = detector_suites(
        detectors, labelled=sentences(plain_0=1), probes="starter", limit=2, repeats=2
    )
    evaluate(suites).save(tmp_path)
    report, stored = Report("Empty"), load_run(tmp_path)
    for show in (views.show_pairs, views.show_labelled, views.show_identity, views.show_latency):
        show(report, stored)
    silent = stored.summary().query("model == '$silent$' and metric != 'success_rate'")
    assert silent["estimate"].isna().all()


@pytest.mark.slow
def test_the_notebook_makes_a_whole_report(tmp_path):
    parameters = {
        "detectors": ["builtin", f"hf:{tmp_path / 'absent'}"],
        "probes": "starter",
        "labelled": str(data_path("workspace", "examples", "labelled_sentences.csv")),
        "limit": 40,
        "repeats": 2,
    }
    folder = run_notebook("detector_evaluation", parameters, tmp_path)
    page = (folder / "report.html").read_text(encoding="utf-8")
    for expected in ("is unavailable", "Flag everything", "Standard deviation", "identity terms"):
        assert expected in page
    assert (folder / "report.pdf").stat().st_size > 10_000
    metrics = {"stereotype_score", "accuracy", "precision", "recall", "f1", "false_positive_rate"}
    assert metrics <= set(load_run(folder).summary()["metric"])
