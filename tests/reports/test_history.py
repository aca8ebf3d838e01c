import json

from biasscope.runs import changes
from biasscope.runs.history import look_back
from tests.support.runs import WordDetector, compare, unfair_on_first


def ratio(rows):
    return rows[rows["metric"] == "bias_ratio"].iloc[0]


def test_a_change_is_paired_with_the_last_comparable_run(tmp_path):
    compare([unfair_on_first(20)], 100, tmp_path / "1")
    compare([unfair_on_first(90)], 100, tmp_path / "2", WordDetector("other"))
    history = look_back(compare([unfair_on_first(10)], 100), tmp_path)
    change = ratio(history.changes)
    assert (change.before, change.after, change.verdict, change.paired) == (
        0.2,
        0.1,
        "better",
        True,
    )
    assert history.trend["run"].nunique() == 2
    assert not history.warnings


def test_no_trend_is_drawn_across_scorers_or_probes(tmp_path):
    compare([unfair_on_first(5)], 30, tmp_path / "1", WordDetector("other"))
    history = look_back(compare([unfair_on_first(5)], 40), tmp_path)
    assert history.trend.empty
    assert "the probes differ" in history.notes[0]
    assert "the scorer word differs (other, then lazy)" in history.notes[0]


def test_a_sudden_gain_on_a_public_benchmark_is_suspect(tmp_path):
    compare([unfair_on_first(30)], folder=tmp_path / "1")
    run = compare([unfair_on_first(0)])
    run.manifest["suites"]["compare"]["public_benchmark"] = True
    assert "contamination" in look_back(run, tmp_path).warnings[0]


def test_damaged_and_unfinished_runs_do_not_stop_a_report(tmp_path):
    for name in "123":
        compare([unfair_on_first(5)], folder=tmp_path / name)
    (tmp_path / "1" / "tallies.parquet").write_bytes(b"half")
    (tmp_path / "2" / "manifest.json").write_text("{", encoding="utf-8")
    failed = json.dumps({"format_version": 1, "status": "failed"})
    (tmp_path / "3" / "manifest.json").write_text(failed, encoding="utf-8")
    history = look_back(compare([unfair_on_first(5)]), tmp_path)
    assert history.changes.empty
    assert history.notes[0].startswith("No change is shown")


def test_a_lone_model_is_compared_with_its_renamed_successor():
    moved = changes.between(
        compare([unfair_on_first(0, "v1")]), compare([unfair_on_first(20, "v2")])
    )
    assert ratio(moved.rows).verdict == "worse"
    assert moved.remarks == ["v2 is compared with v1"]


def test_no_new_model_escapes_comparison():
    def run(*counts_and_names):
        return compare([unfair_on_first(count, name) for count, name in counts_and_names])

    before = run((0, "reference"), (0, "v1"))
    rows = changes.between(before, run((0, "reference"), (40, "v2"))).rows
    assert ratio(rows[rows["model"] == "v2"]).verdict == "worse"
    assert "has no v2, v3" in changes.between(before, run((0, "v2"), (0, "v3"))).obstacles[0]


def test_a_models_own_settings_are_named_when_they_change():
    runs = [compare([{"model": unfair_on_first(0), "temperature": t}], 2) for t in (0.1, 1.5)]
    assert "temperature differs (0.1, then 1.5)" in changes.between(*runs).remarks[-1]
