"""Someone else's report runs no code and sends nothing until the user agrees."""

import json
import os
import shutil
import sys
from datetime import UTC, datetime
from pathlib import Path

import nbformat
import pytest

from biasscope.cli import main
from biasscope.core import InputError
from biasscope.models.actions import actions_of
from biasscope.report.launcher import run_notebook

SAMPLE = Path(__file__).parents[1] / "samples" / "report_v1" / "manifest.json"
THERE = "http://127.0.0.1:9/v1"  # only ever shown
SENDS = f"send prompts and the variable OPENAI_API_KEY to {THERE}"


@pytest.fixture(autouse=True)
def launched(tmp_path, monkeypatch):
    """The notebooks that would have been executed. No kernel is started."""
    monkeypatch.chdir(tmp_path)
    cell = nbformat.v4.new_code_cell("word = ''  # Report(", metadata={"tags": ["parameters"]})
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), "mine.ipynb")
    notebooks = []

    def execute(source, *_, **__):
        notebooks.append(source)
        return source

    monkeypatch.setattr("biasscope.report.launcher.launch._execute", execute)
    return notebooks


def unsigned(parameters=(), **fields):
    manifest = json.loads(SAMPLE.read_text(encoding="utf-8"))
    manifest |= {"finished": "2020-01-01T00:00:00+00:00", "parameters": dict(parameters), **fields}
    Path("theirs").mkdir(exist_ok=True)
    Path("theirs/manifest.json").write_text(json.dumps(manifest), encoding="utf-8")
    return "theirs"


def repeat(capsys, folder, *more):
    return main(["run", "--from", str(folder), "--dry-run", *more]), capsys.readouterr().err


@pytest.mark.parametrize(
    ("value", "said"),
    [
        (f"openai/m?api_base={THERE}", SENDS),
        (f"hf:x,openai/m?seed=1& API-Base ={THERE.replace(':', '%3A')}", SENDS),
        (f"judge:openai/m?api_base={THERE}", SENDS),
        ([{"Model": "openai/m", "api base": THERE}], SENDS),
        ({"name": f"openai/m?api_base={THERE}", "api_key_env": "HOME"}, f"HOME to {THERE}"),
        ("openai/m?api_key_env=AWS_SECRET", "AWS_SECRET to the provider of openai/m"),
        (f"huggingface/{THERE}", f"send text to huggingface/{THERE}"),
        ({"deep": [{"er": THERE}]}, f"send text to {THERE}"),
        ("127.0.0.1:8786", "send text to 127.0.0.1:8786"),
        ({"scheduler": "localhost"}, "cluster at localhost"),
        ("py:model.py:reply", f"{os.sep}model.py"),
        ([{"name": " judge:py:model.py:reply?seed=1"}], f"{os.sep}model.py"),
        ("hf:x, py:model.py:reply", f"{os.sep}model.py"),
    ],
)
def test_code_and_addresses_are_found_in_any_parameter(value, said):
    assert any(said in action.text for action in actions_of({"anything": value}))


def test_default_addresses_and_prose_need_no_consent():
    models = ["hf:a/b", "ollama_chat/llama3:8", {"name": "openai/m", "system": f"See {THERE}"}]
    assert actions_of({"models": models, "topic": "Happy: or not?", "scheduler": ""}) == []


@pytest.mark.parametrize("dry", [[], ["--dry-run"]])
def test_their_notebook_is_named_and_not_run(capsys, launched, dry):
    command = ["run", "--from", unsigned(notebook_source="mine.ipynb"), *dry]
    assert (main(command), launched) == (2, [])
    err = capsys.readouterr().err
    assert f"run the code in {Path('mine.ipynb').resolve()}" in err
    assert "differs from the one that made this report" in err
    assert "--trust" in err.splitlines()[-1]
    assert (main([*command, "--trust"]), len(launched)) == (0, 1)


def test_an_address_written_as_json_text_is_shown(capsys, launched):
    models = json.dumps([{"name": "openai/m", "api_base": THERE}]).replace("/", "\\/")
    status, err = repeat(capsys, unsigned({"models": models}))
    assert (status, launched) == (2, [])
    assert SENDS in err


def test_only_what_the_report_chooses_is_asked_about(capsys):
    assert repeat(capsys, SAMPLE.parent)[0] == 0
    folder = unsigned({"models": [f"openai/m?api_base={THERE}"]})
    assert repeat(capsys, folder, "-p", "models", f"openai/mine?api_base={THERE}")[0] == 0
    assert repeat(capsys, unsigned(notebook_source="other.ipynb"), "mine.ipynb")[0] == 0


def test_python_files_in_their_folder_are_code_when_run_from_there(capsys, monkeypatch):
    monkeypatch.chdir(unsigned())
    Path("pandas.py").touch()
    status, err = repeat(capsys, ".")
    assert status == 2
    assert "pandas.py" in err


@pytest.mark.parametrize(("answer", "status"), [("y\n", 0), ("\n", 2), ("no\n", 2), ("", 2)])
def test_a_terminal_asks(capsys, monkeypatch, launched, answer, status):
    terminal = type("Terminal", (), {"isatty": lambda _: True, "readline": lambda _: answer})
    monkeypatch.setattr(sys, "stdin", terminal())
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert repeat(capsys, unsigned({"detector": THERE}))[0] == status
    assert bool(launched) == (status == 0)


@pytest.mark.parametrize(
    "fields", [{"parameters": {"detector": f"{THERE}\x1b[2K"}}, {"notebook_source": "\x1b[2K.x"}]
)
def test_their_text_cannot_drive_the_terminal(capsys, fields):
    err = repeat(capsys, unsigned(**fields))[1]
    assert "\x1b" not in err
    assert "\\x1b[2K" in err


def test_a_report_is_ones_own_until_it_is_changed_or_the_user_is_another(capsys, monkeypatch):
    copy = shutil.copytree(run_notebook("mine.ipynb"), "copy")
    assert repeat(capsys, copy) == (0, "")

    Path("mine.ipynb").write_text(
        Path("mine.ipynb").read_text(encoding="utf-8") + "\n", encoding="utf-8"
    )
    status, err = repeat(capsys, copy)
    assert status == 0
    assert "differs" in err

    with monkeypatch.context() as other_user:
        other_user.setenv("JUPYTER_DATA_DIR", str(Path("other").resolve()))
        assert repeat(capsys, copy)[0] == 2
    manifest = Path(copy, "manifest.json")
    manifest.write_text(
        manifest.read_text(encoding="utf-8").replace('"word": ""', '"word": "x"'), encoding="utf-8"
    )
    assert repeat(capsys, copy)[0] == 2


@pytest.mark.skipif(os.name != "posix", reason="needs a ctime")
def test_an_unsigned_report_is_ones_own_if_it_was_written_here(capsys):
    now = datetime.now(UTC).isoformat()
    assert repeat(capsys, unsigned(notebook_source="mine.ipynb", finished=now))[0] == 0

    folder = unsigned(notebook_source="mine.ipynb")  # as unpacked, with the archive's dates
    then = datetime(2020, 1, 1, tzinfo=UTC).timestamp()
    os.utime(Path(folder, "manifest.json"), (then, then))
    assert repeat(capsys, folder)[0] == 2


@pytest.mark.parametrize("key", ["Zq81mKd0Lw93XbT7rVn25HcY6pFs4JgA", "hunter2", "a-b.c"])
@pytest.mark.parametrize(
    "model", [lambda k: f"openai/m?api_key_env={k}", lambda k: [{"name": "m", "API-key-env": k}]]
)
def test_a_key_given_as_its_variable_reaches_no_report(key, model):
    with pytest.raises(InputError, match="not the key itself") as refused:
        run_notebook("compare", {"models": model(key)})
    assert key not in str(refused.value)
    assert not Path("reports").exists()
