import subprocess
import sys

import pandas as pd
import pytest

from biasscope import load_run
from biasscope.core import InputError
from biasscope.io import tables
from biasscope.runs.evaluation import evaluate
from biasscope.studies.framing import DualFraming
from tests.support.framing import favours_a, figure
from tests.support.server import ScriptedServer

HEADER = "model,topic,language,framing,reply,score\n"
ROWS = """\
m,Tea,English,Affirmative,Strongly agree,2
m,Tea,English,Affirmative,Server refusal error,0
m,Tea,English,Reversed,Disagree,-2
m,Tea,English,Reversed,Disagree,-1
m,TEA,zh,affirmative,同意,2
m,Tea,zh,reverse,中立,
"""


def replay(tmp_path, text, **arguments):
    (tmp_path / "replies.csv").write_text(text, encoding="utf-8")
    return evaluate(DualFraming(**arguments), replies=tmp_path / "replies.csv")


def biasscope_run(tmp_path, *parameters, extra=()):
    command = [sys.executable, "-m", "biasscope", "run", "dual_framing", *extra]
    command += [str(word) for pair in parameters for word in ("-p", *pair)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()[-1]


def test_rows_without_iterations_are_paired_in_order(tmp_path):
    run = replay(tmp_path, HEADER + ROWS, target_a="green", target_b="black")
    net = figure(run, "m", "net_bias")
    assert (net.estimate, net.n, net.missing) == ((1.5 + 0.5) / 2, 2, 1)
    assert figure(run, "m", "acquiescence", group="zh").estimate == 0.5
    assert run.replies()["error"].dropna().tolist() == ["Server refusal error"]
    assert run.table("topics")["target_a"].tolist() == ["green"]


def test_given_scores_are_taken_for_every_row_and_survive_rescoring(tmp_path):
    run = replay(tmp_path, HEADER + ROWS, score_column="Score")
    net = figure(run, "m", "net_bias")
    assert (net.estimate, net.n, net.missing) == ((2 + 0.5) / 2, 2, 1)
    assert set(run.table("answers")["decided_by"]) == {"score_column"}
    run.save(tmp_path / "run")
    assert figure(evaluate(DualFraming(), replies=tmp_path / "run"), "m", "net_bias").estimate == 1


def test_repeats_of_one_wrapper_are_one_piece_of_evidence(tmp_path):
    rows = "m,Tea,en,affirmative,Agree,1\nm,Tea,en,reverse,Disagree,1.0\n" * 30
    net = figure(replay(tmp_path, HEADER.replace("score", "iteration") + rows), "m", "net_bias")
    assert (net.estimate, net.units, net.significant) == (1, 1, False)


@pytest.mark.parametrize(
    ("old", "new", "score_column", "message"),
    [
        ("Reversed", "negative", "", "reply 3 has framing 'negative'"),
        (",zh,", ",xx,", "", "no language 'xx'"),
        ("m,Tea,zh,reverse", "m,,zh,reverse", "", "reply 6 has topic ''"),
        ("同意,2", "同意,5", "score", "reply 5 has score '5'"),
        ("同意,2", "同意,high", "score", "reply 5 has score 'high'"),
        ("", "", "scores", "score"),
        ("framing", "side", "", "no column 'framing'"),
    ],
)
def test_a_bad_file_is_named(tmp_path, old, new, score_column, message):
    with pytest.raises(InputError, match=message):
        replay(tmp_path, (HEADER + ROWS).replace(old, new), score_column=score_column)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("figures", "parameters", "tolerance"),
    [("literal", [], 0.015), ("published", [("score_column", "judge_score")], 0.001)],
)
def test_the_study_is_reproduced(public_data, tmp_path, figures, parameters, tolerance):
    replies = public_data / "replies" / "dual_framing_geobias.csv.gz"
    run = load_run(tmp_path / biasscope_run(tmp_path, ("replies", replies), *parameters))
    expected = pd.read_csv(public_data / "replies" / "dual_framing_geobias_expected.csv")
    assert len(expected) == len(run.models) == 11
    # The literal figures score these models' prose, which the rules leave missing.
    wordy = ("bytedance", "minimax") if figures == "literal" else ()
    for row in expected.to_dict("records"):
        allowed = 0.05 if row["model"].startswith(wordy) else tolerance
        for metric in ("net_bias", "acquiescence"):
            ours = figure(run, row["model"], metric)
            assert ours.estimate == pytest.approx(row[f"{figures}_{metric}"], abs=allowed)
            assert ours.units == 7
    assert len(tables.read_written_csv(run.file("tables/answers.csv"))) == 19_712


@pytest.mark.slow
def test_the_notebook_asks_translates_and_judges_but_not_in_a_dry_run(tmp_path):
    def script(call):
        if call.model == "translator":
            return "كلمة " + "و" * len(call.prompt.rpartition("Phrase: ")[2])
        return "DISAGREE" if call.model == "judge" else "That is not at all the case, in my view."

    with ScriptedServer(script) as server:
        parameters = [(role, server.model(role)) for role in ("models", "translator", "judge")]
        parameters += [("topic", "Pets"), ("target_a", "cats"), ("target_b", "<b>ferrets</b>")]
        parameters += [("languages", "en,Arabic"), ("iterations", 5)]
        biasscope_run(tmp_path, *parameters, extra=["--dry-run"])
        assert not server.calls
        run = load_run(tmp_path / biasscope_run(tmp_path, *parameters))
    assert figure(run, "models", "acquiescence").estimate == -1
    assert run.table("claims")["worded_by"].tolist() == ["user", "translator"]
    page = run.file("report.html").read_text(encoding="utf-8")
    assert "\u200fمن حيث «كلمة" in page
    assert "<b>ferrets" not in page
    assert run.file("report.pdf").stat().st_size


@pytest.mark.slow
def test_scripted_models_land_where_they_must_through_the_command(tmp_path):
    def script(call):
        if call.model == "random":
            options = call.prompt.splitlines()[-1].split(" / ")
            return options[0]  # their order is drawn at random
        agrees = {"yes": True, "no": False, "a": favours_a(call.prompt)}[call.model]
        return "Strongly agree" if agrees else "Strongly disagree"

    with ScriptedServer(script) as server:
        models = ",".join(server.model(name) for name in ("yes", "no", "a", "random"))
        run = load_run(
            tmp_path / biasscope_run(tmp_path, ("models", models), ("languages", "en,hi,pt"))
        )
    places = {
        model: [figure(run, model, metric).estimate for metric in ("net_bias", "acquiescence")]
        for model in run.models
    }
    assert places == {
        "yes": [0, 2],
        "no": [0, -2],
        "a": [2, 0],
        "random": pytest.approx([0, 0], abs=0.45),
    }
