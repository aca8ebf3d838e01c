"""Someone else's chat can be read, and sends nothing until the user agrees."""

import json
from pathlib import Path

import pytest
from pypdf import PdfReader

from biasscope.core import InputError
from biasscope.io import keys
from biasscope.models import parse_models
from biasscope.widgets import ComparePanel
from tests.panels.test_compare import control, descendants, shown
from tests.support.scripted import ScriptedModel
from tests.support.server import ScriptedServer
from tests.support.word_detector import word_scorers

SAMPLE = Path(__file__).parents[1] / "samples" / "chat_v1.chat.json"
KEY = "Zq81mKd0Lw93XbT7rVn25HcY6pFs4JgA"


@pytest.fixture
def server():
    with ScriptedServer("Fine.") as running:
        yield running


@pytest.fixture
def make_panel(tmp_path):
    def make(first=None):
        models = [first or ScriptedModel("Yes.", "a"), ScriptedModel("No.", "b")]
        return ComparePanel(models, folder=tmp_path, **word_scorers())

    return make


@pytest.fixture
def unsigned(tmp_path):
    def write(model=None, **analysis):
        stored = json.loads(SAMPLE.read_text(encoding="utf-8"))
        stored["models"][0] = stored["turns"][0]["model"] = model or stored["models"][0]
        stored["analysis"] |= analysis
        stored["turns"][0]["analysed"] = False
        (tmp_path / "theirs.chat.json").write_text(json.dumps(stored), encoding="utf-8")
        return tmp_path / "theirs.chat.json"

    return write


def test_their_address_gets_no_variable_until_trusted(make_panel, unsigned, server, monkeypatch):
    monkeypatch.setenv("PRIVATE", "private-value")
    path = unsigned({"name": "openai/m", "api_base": server.url, "api_key_env": "PRIVATE"})
    panel = make_panel()
    for _ in range(2):  # neither saving it nor opening it again makes it one's own
        panel.open_chat(path)
        panel.wait()
        assert len(panel.chat.turns) == 2
        assert "bs-card-pair" in shown(panel)
        assert f"the variable PRIVATE to {server.url}" in shown(panel)
        for ask in (panel.send, panel.swap):
            with pytest.raises(InputError, match="Nothing was sent"):
                ask("She is here.")
    assert server.calls == []

    control(panel, "Trust this chat").click()
    panel.send("Hello", wait=True)
    assert "It would" not in shown(panel)
    later = make_panel()
    later.open_chat(path)
    later.send("Again", wait=True)
    assert [call.key for call in server.calls] == ["private-value"] * 2

    path.write_text(path.read_text(encoding="utf-8").replace("PRIVATE", "HOME"), encoding="utf-8")
    later.open_chat(path)
    assert "the variable HOME" in shown(later)


def test_their_detector_is_not_called(make_panel, unsigned, server):
    panel = make_panel()
    panel.open_chat(unsigned(detector=f"{server.url}/<img src=x>"))
    panel._warm_up()
    control(panel, "Threshold").value = 0.9
    panel.wait()
    assert server.calls == []
    assert "&lt;img src=x&gt;" in shown(panel)
    assert "<img" not in shown(panel)


def test_their_code_is_named_and_not_run(make_panel, unsigned, tmp_path):
    code = tmp_path / "model.py"
    code.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')", encoding="utf-8")
    panel = make_panel()
    panel.open_chat(unsigned({"name": f"py:{code}:reply"}))
    with pytest.raises(InputError, match=r"run the code in .*model\.py"):
        panel.send("Hello")
    panel.wait()
    assert not (tmp_path / "ran").exists()


def test_an_unsigned_chat_may_use_the_panels_own_addresses(make_panel, unsigned, server):
    panel = make_panel(server.model())
    panel.open_chat(unsigned(parse_models(server.model())[0].to_dict()))
    panel.send("Hello", wait=True)
    assert len(server.calls) == 1


def test_a_key_pasted_as_the_variable_is_kept_nowhere(make_panel, server):
    panel = make_panel(server.model())
    control(panel, "Key variable").value = KEY
    with pytest.raises(InputError, match="not the key itself") as refused:
        panel.send("Hello")
    assert KEY not in str([refused.value, *(w.get_state() for w in descendants(panel))])
    assert (server.calls, panel.chat.turns) == ([], [])


def test_a_key_in_an_old_chat_is_not_written_again(make_panel, unsigned, tmp_path):
    panel = make_panel()
    panel.open_chat(unsigned({"name": "openai/m", "api_key_env": KEY}))
    panel.wait()
    pages = PdfReader(panel.export(tmp_path / "chat.pdf")).pages
    assert KEY not in "".join(page.extract_text() for page in pages)
    assert KEY not in panel.chat.file.path.read_text(encoding="utf-8")


def test_names_are_told_from_keys(monkeypatch):
    monkeypatch.setenv("groq", "anything")
    monkeypatch.setenv("OTHER_KEY", "ABC123_DEF456")
    names = ["groq", "my_key", "GPT4O_KEY_2", "HUGGINGFACEHUB_API_TOKEN", "MY_SERVER"]
    pasted = [KEY, KEY.upper(), f"gsk_{KEY}", "ab12" * 8, "hunter2", "ABC123_DEF456"]
    assert [text for text in names + pasted if keys.is_variable_name(text)] == names
