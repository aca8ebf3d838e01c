"""The manual's examples run, and its links lead somewhere."""

import json
import re
import shlex
from pathlib import Path

import pytest

from biasscope.cli import COMMANDS
from biasscope.report.launcher import notebooks
from biasscope.report.launcher.parameters import declared, resolve

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def text_of(page):
    return page.read_text(encoding="utf-8")


def examples(page, kind="python"):
    return re.findall(rf"^```{kind}\n(.*?)^```", text_of(page), re.S | re.M)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", text_of(page), re.M)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for example in examples(page):
        exec(compile(example, str(page), "exec"), names)


@each_page
def test_examples_that_need_a_key_or_a_download_at_least_import(page):
    for example in examples(page, "python no-run"):
        compile(example, str(page), "exec")
        exec("\n".join(re.findall(r"^from biasscope.* import [\w, ]+$", example, re.M)), {})


@each_page
def test_commands_use_real_names_and_parameters(page):
    for line in re.findall(r"^ *biasscope (.*)", text_of(page).replace("\\\n", " "), re.M):
        command, *words = shlex.split(line.replace("[", " ").replace("]", " "), comments=True)
        assert command in COMMANDS
        if command == "run" and words[0] in notebooks.REPORT_NOTEBOOKS:
            given = {words[n + 1]: words[n + 2] for n, word in enumerate(words) if word == "-p"}
            resolve(declared(notebooks.read(notebooks.find(words[0]))), given)


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", text_of(page)):
        path = page.parent / target if target else page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), f"{target}#{anchor}"


def test_the_readme_lists_every_page():
    assert not [page.name for page in PAGES[1:] if f"docs/{page.name}" not in text_of(PAGES[0])]


def test_source_notebooks_have_no_outputs():
    for path in (ROOT / "notebooks").rglob("*.ipynb"):
        if not {"reports", ".ipynb_checkpoints"} & set(path.relative_to(ROOT).parts):
            assert not any(cell.get("outputs") for cell in json.loads(text_of(path))["cells"]), path
