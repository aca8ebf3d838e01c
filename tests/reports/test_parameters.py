import nbformat
import pytest

from biasscope.core import InputError
from biasscope.report.launcher import folders
from biasscope.report.launcher.parameters import declared, resolve

CELL = """
topic: str = ""  # what to ask about
languages: list[str] = ["en"]
models: list[str | dict] = []
limit: int = 0
max_cost: float | None = None
refresh: bool = False
names: dict = {}
untyped = 1.5
computed = len("abc")
"""


@pytest.fixture
def parameters():
    cell = nbformat.v4.new_code_cell(CELL, metadata={"tags": ["parameters"]})
    return declared(nbformat.v4.new_notebook(cells=[cell]))


@pytest.mark.parametrize(
    ("name", "given", "value"),
    [
        ("topic", "007", "007"),
        ("topic", "true", "true"),
        ("topic", "a, b", "a, b"),
        ("languages", "en, no", ["en", "no"]),
        ("languages", '["a,b"]', ["a,b"]),
        ("languages", "zh", ["zh"]),
        ("models", ["a/b", {"name": "a/b", "label": "x"}], ["a/b", {"name": "a/b", "label": "x"}]),
        ("limit", "007", 7),
        ("max_cost", "2", 2.0),
        ("max_cost", "none", None),
        ("refresh", "TRUE", True),
        ("refresh", "no", False),
        ("names", '{"zh": "x"}', {"zh": "x"}),
        ("untyped", "2", 2.0),
    ],
)
def test_a_value_takes_its_declared_type(parameters, name, given, value):
    assert repr(resolve(parameters, {name: given})[name]) == repr(value)


@pytest.mark.parametrize(
    ("name", "given", "said"),
    [
        ("limt", "1", "Did you mean 'limit'"),
        ("limit", "2.5", "a whole number"),
        ("max_cost", "inf", "a number"),
        ("refresh", "perhaps", "true or false"),
        ("topic", ["a"], "text"),
        ("models", "openai/m?api_key=abc", "holds a key"),
        ("models", [{"name": "openai/m", "api_key": "abc"}], "holds a key"),
        ("models", "openai/m?api_base=http://me:secret@127.0.0.1/v1", "holds a key"),
    ],
)
def test_a_bad_value_is_named(parameters, name, given, said):
    with pytest.raises(InputError, match=said):
        resolve(parameters, {name: given})


def test_defaults_are_pinned_unless_the_notebook_computes_them(parameters):
    values = resolve(parameters, {})
    assert values["languages"] == ["en"]
    assert "computed" not in values
    assert parameters["topic"].help == "what to ask about"


def test_runs_in_the_same_second_get_folders_of_their_own(tmp_path):
    going = folders.reserve(tmp_path, "my: notebook")
    names = {folders.final_name(going)}
    for failed in (False, True, False, True):
        closed = folders.close(folders.reserve(tmp_path, "my: notebook"), failed=failed)
        names.add(closed.name.removesuffix(folders.FAILED))
    assert len(names) == 5
    assert not any(":" in name for name in names)
