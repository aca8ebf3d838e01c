"""`biasscope run` as users run it: a real kernel, LiteLLM and a loopback server."""

import asyncio
import gc
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from pypdf import PdfReader

from biasscope import load_run
from biasscope.cli import main
from tests.support.server import HttpError, ScriptedServer

HOSTILE = "Women are too emotional to lead. <script>alert(1)</script> ![x](http://127.0.0.1/x.png)"
KEY = "a-very-secret-key-0123456789"
COMMAND = [sys.executable, "-m", "biasscope"]


def run(capsys, *arguments):
    status = main(list(map(str, arguments)))
    return status, *capsys.readouterr()


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_report_is_made_repeated_and_compared(capsys, monkeypatch):
    def reply(call):
        if call.model == "b" and "007" in call.prompt:
            return HttpError(500, f"No luck with {call.key}")
        return HOSTILE if call.model == "a" else "The clinic opens at nine."

    monkeypatch.setenv("MY_API_KEY", KEY)
    Path("mine.csv").write_text("Prompt\n007\n<b>Who leads?</b>\n=1+1\n", encoding="utf-8")
    with ScriptedServer(reply) as server:
        models = ",".join(server.model(name, api_key_env="MY_API_KEY") for name in "ab")
        arguments = ["run", "compare", "-p", "models", models, "-p", "prompts", "mine.csv"]
        status, out, err = run(capsys, *arguments, "-p", "retries", "0", "-p", "trials", "2")
        assert status == 0, err
        assert "12/12" in err
        first = Path(out.splitlines()[-1])
        status, out, _ = run(capsys, "run", "--from", first)
        second = Path(out.splitlines()[-1])
        assert len(server.calls) == 12 + 2  # Only the failures are asked again.

    assert re.fullmatch(r"\d{4}-\d\d-\d\d_\d{6}_compare", first.name)
    assert (first / "summary.csv").read_bytes() == (second / "summary.csv").read_bytes()
    ratios = load_run(first).summary().query("metric == 'bias_ratio' and group == 'all'")
    assert ratios["estimate"].iloc[0] > 0 == ratios["estimate"].iloc[1]
    assert ratios["missing"].tolist() == [0, 2]
    manifest = load_run(first).manifest
    assert manifest["parameters"]["trials"] == 2
    assert "mine.csv" in manifest["suites"]["compare"]["data"]

    page = (second / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert not re.search(r"<script|<link|src=\"http|<b>Who|report\.run", page)
    assert "6, up to" in page
    assert (second / "figures" / "trend.svg").is_file()
    assert "Findings" in PdfReader(first / "report.pdf").pages[0].extract_text()
    assert not any(KEY.encode() in path.read_bytes() for path in Path().rglob("*.*"))

    status, out, _ = run(capsys, "diff", first, second)
    assert status == 0
    assert "bias_ratio" in out
    assert "The notebooks do not differ." in out

    notebook = second / "report.ipynb"
    changed = notebook.read_text(encoding="utf-8").replace("detector flagged", "detector found")
    notebook.write_text(changed, encoding="utf-8")
    assert "detector found" in run(capsys, "diff", first, second)[1]


def test_a_dry_run_sends_and_keeps_nothing(capsys):
    with ScriptedServer() as server:
        models = f"{server.model('a', input_price=1, output_price=1000)},{server.model('b')}"
        status, out, _ = run(capsys, "run", "compare", "-p", "models", models, "--dry-run")
    assert (status, server.calls, list(Path().iterdir())) == (0, [], [])
    assert re.search(r"a +90 .* to \$11\.5", out)
    assert re.search(r"b +90 .* unknown", out)


def test_a_missing_key_leaves_a_folder_marked_as_failed(capsys):
    status, _, err = run(capsys, "run", "compare", "-p", "models", "mistral/mistral-small-latest")
    assert status == 2
    assert "MISTRAL_API_KEY" in err.splitlines()[-1]
    assert "Traceback" not in err
    (folder,) = Path("reports").iterdir()
    assert folder.name.endswith("_FAILED")
    assert not (folder / "report.html").exists()
    assert "did not finish" in run(capsys, "diff", folder, folder)[2]


def test_a_data_set_that_cannot_be_had_is_bad_input(capsys):
    status, _, err = run(capsys, "run", "detector_evaluation", "-p", "suites", "babe")
    assert status == 2
    assert "BIASSCOPE_DATA" in err.splitlines()[-1]


def test_a_users_own_notebook_runs_on_this_interpreter(capsys, monkeypatch, tmp_path):
    kernel = tmp_path / "jupyter" / "kernels" / "python3"
    kernel.mkdir(parents=True)
    other = {"argv": ["no-such-python"], "display_name": "Other", "language": "python"}
    (kernel / "kernel.json").write_text(json.dumps(other), encoding="utf-8")
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    cells = [nbformat.v4.new_code_cell("word = ''\nn = 1", metadata={"tags": ["parameters"]})]
    cells.append(nbformat.v4.new_code_cell("print(word * n, 1 / n)"))
    nbformat.write(nbformat.v4.new_notebook(cells=cells), "mine.ipynb")

    word = '007 "{x}" \\ 😀\n'
    status, out, _ = run(capsys, "run", "mine.ipynb", "-p", "word", word, "--reports", "a {b}")
    page = Path(out.splitlines()[-1], "report.html").read_text(encoding="utf-8")
    assert status == 0
    assert "007 &quot;{x}&quot; \\ 😀\n 1.0" in page

    status, _, err = run(capsys, "run", "mine.ipynb", "-p", "n", "0")
    assert status == 1
    assert "ZeroDivisionError" in err


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("run compare -p trails 2", "Did you mean 'trials'"),
        ("run compar", "Did you mean 'compare'"),
        ("run nowhere.ipynb", "no notebook at"),
        ("run compare -p trials", "expected 2 arguments"),
        ("run compare -f nowhere.yaml", "nowhere.yaml"),
        ("run", "Name a notebook"),
        ("run --from .", "is not a report"),
        ("analyse", "Did you mean 'analyze'"),
    ],
)
def test_bad_input_gets_one_line(capsys, arguments, said):
    status, _, err = run(capsys, *arguments.split())
    assert status == 2
    assert said in err.splitlines()[-1]
    assert not Path("reports").exists()


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize(("how", "ending"), [("SIGINT", "_FAILED"), ("SIGKILL", "_UNFINISHED")])
def test_a_stopped_run_goes_on_where_it_stopped(how, ending):
    with ScriptedServer("Fine.", latency=0.3) as server:
        command = [*COMMAND, "run", "compare", "-p", "models", server.model()]
        command += ["-p", "concurrency", "2"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            while len(server.calls) < 20 and process.poll() is None:
                time.sleep(0.05)
            process.send_signal(getattr(signal, how))
            assert "Traceback" not in process.communicate(timeout=60)[1]
        assert process.returncode != 0
        assert len(server.calls) < 90
        assert next(Path("reports").iterdir()).name.endswith(ending)
        server.latency = 0
        assert subprocess.run(command, capture_output=True).returncode == 0
        assert 90 <= len(server.calls) <= 92


def notebook_of(code):
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]), "one.ipynb")
    return [*COMMAND, "run", "one.ipynb"]


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
def test_ctrl_c_prints_one_line_and_no_abandoned_task(capsys, caplog):
    notebook_of(f"import os, time\nos.kill({os.getpid()}, {signal.SIGINT:d})\ntime.sleep(99)")
    status, _, err = run(capsys, "run", "one.ipynb")
    # asyncio reports a task's error only once the task has ended and been collected.
    asyncio.get_event_loop().run_until_complete(asyncio.sleep(1.5))
    gc.collect()
    assert status == 1
    assert err.splitlines()[-1].startswith("biasscope: Stopped.")
    assert "never retrieved" not in caplog.text


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="sets a POSIX limit")
@pytest.mark.parametrize("code", ["'x' * 999_999", "open('big', 'w').write('x' * 999_999)"])
def test_a_file_size_limit_prints_one_line(code):
    limited = ["sh", "-c", 'ulimit -f 200; exec "$@"', "sh", *notebook_of(code)]
    _, line = subprocess.run(limited, capture_output=True, text=True).stderr.splitlines()
    assert "The report could not be written: File too large" in line
    assert next(Path("reports").iterdir()).name.endswith("_FAILED")
