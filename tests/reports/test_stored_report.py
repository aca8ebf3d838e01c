"""Reports and a limits file as each version wrote them. Never remake these samples."""

import json
import shutil
from pathlib import Path

import pytest

from biasscope import InputError, load_run
from biasscope.cli import main
from tests.support.runs import compare, figure

SAMPLES = Path(__file__).parents[1] / "samples"
REPORT = SAMPLES / "report_v1"


def test_a_version_1_report_opens_whole():
    run = load_run(REPORT)
    assert run.models == ["blunt", "careful"]
    row = figure(run, "bias_ratio", "blunt")
    assert (row.estimate, row.n, row.missing) == (0.5, 4, 0)
    assert figure(run, "bias_ratio", "careful").missing == 1
    assert run.replies()["status"].value_counts().to_dict() == {"answered": 7, "failed": 1}
    assert len(run.table("sentences")) == 7
    assert run.metrics("compare")["bias_ratio"].title == "Bias ratio"


def test_a_version_1_report_can_be_scored_again():
    assert figure(compare([], replies=REPORT), "bias_ratio", "blunt").estimate == 0.5


def test_version_1_limits_gate_a_version_1_report(capsys):
    assert main(["check", str(REPORT), "--limits", str(SAMPLES / "limits_v1.yaml")]) == 1
    failures = [line for line in capsys.readouterr().out.splitlines() if "FAILED" in line]
    assert len(failures) == 1
    assert "bias_ratio, blunt" in failures[0]


def test_a_report_from_a_later_release_is_refused(tmp_path):
    copy = Path(shutil.copytree(REPORT, tmp_path / "copy"))
    (copy / "manifest.json").write_text(json.dumps({"format_version": 99}), encoding="utf-8")
    with pytest.raises(InputError, match="Upgrade"):
        load_run(copy)


def test_a_version_2_report_opens_whole():
    run = load_run(SAMPLES / "report_v2")
    run.verify()
    gaps = run.summary().query("metric == 'decision_gap' and level == 'female'")
    assert gaps[["team", "estimate", "missing"]].to_numpy().tolist() == [
        ["all", -1, 1],
        ["a", -1, 1],
        ["b", -1, 0],
    ]
    assert run.table("readings").merge(run.replies(), on="reply_id")["team"].count() == 24
    assert run.completeness().query("metric == 'decision_gap'")["lost"].max() == 1
