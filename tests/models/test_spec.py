import threading

import pytest

from biasscope.core import InputError, Model, Reply, Request, RunError, user_message
from biasscope.io import keys
from biasscope.models import (
    PRESETS,
    ModelSpec,
    check_model,
    describe_model,
    key_variable,
    load_model,
    parse_models,
    why_not_local,
)
from tests.support.scripted import ScriptedModel

HELLO = Request(user_message("Hello"))


@pytest.mark.parametrize(
    "written",
    [
        "openai/m?temperature=0.2&max_tokens=64&label=007&system=Short%2C please",
        " openai/m ?Temperature=.2&max-tokens=64.0&label=007&system=Short%2C%20please&",
        {
            "name": "openai/m",
            "temperature": "0.2",
            "max_tokens": "64",
            "label": "007",
            "system": "Short, please",
            "top_p": "",
        },
        {
            "Model": "openai/m?label=007",
            "temperature": 0.2,
            "max tokens": 64,
            "system": "Short, please",
            "seed": "null",
        },
    ],
)
def test_every_way_of_writing_a_model_gives_the_same_spec(written):
    expected = ModelSpec("openai/m", "007", "Short, please", temperature=0.2, max_tokens=64)
    assert parse_models(written) == parse_models([written]) == [expected]
    assert parse_models(describe_model(written)["settings"]) == [expected]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("openai/m?temprature=1", "Did you mean temperature"),
        ({"name": "openai/m", "system_prompt": "x"}, "Did you mean system"),
        ("openai/m?base_url=x", "Did you mean api_base"),
        ("openai/m?zzz=1", "Choose from label"),
        ("openai/m?temperature=warm", "temperature must be a number"),
        ("openai/m?temperature=nan", "temperature must be a number"),
        ("openai/m?temperature=-1", "from 0 to"),
        ("openai/m?max_tokens=1.5", "whole number"),
        ({"name": "openai/m", "max_tokens": True}, "whole number"),
        ("openai/m?system=Q&A", "%26"),
        ("openai/m?system=Be brief, be kind", "%2C"),
        ("openai/m?temperature=0,5", "decimal point"),
        ("openai/m?seed=1&seed=2", "twice"),
        ("openai/m?api_base=localhost:8000", "an address like"),
        ("openai/m?input_price=1", "both"),
        ("hf:m?api_base=http://localhost", "takes no api_base"),
        ({"label": "A"}, "need a name"),
        (["openai/a?label=A", "openai/b?label=A"], "Two models have the label"),
        ("", "No model"),
        ([3], "not int"),
        ([ScriptedModel], "is a class"),
    ],
)
def test_a_mistake_is_named(written, message):
    with pytest.raises(InputError, match=message):
        parse_models(written)


@pytest.mark.parametrize(
    "option",
    [
        "api_key=sk-verysecret1",
        "api_key_env=sk-verysecret1",
        "api_base=http://me:verysecret1@localhost/v1",
        "api_base=http://localhost/v1?key=verysecret1",
    ],
)
def test_a_key_is_refused_as_a_setting_and_not_repeated(option):
    with pytest.raises(InputError) as caught:
        parse_models(f"openai/m?{option}")
    assert "verysecret" not in str(caught.value)


def test_a_model_can_face_itself():
    specs = parse_models("a/m?temperature=0,a/m?temperature=1,a/m?system=Hi,a/m,a/m,b/m")
    assert [spec.label for spec in specs] == [
        "a/m (temperature 0.0)",
        "a/m (temperature 1.0)",
        "a/m (system prompt)",
        "a/m",
        "a/m #2",
        "b/m",
    ]
    assert parse_models(specs) == specs


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("HuggingFaceTB/SmolLM2-135M-Instruct", "hf:HuggingFaceTB/SmolLM2-135M-Instruct"),
        ("hf/org/model", "hf:org/model"),
        ("HF:gpt2", "hf:gpt2"),
        ("gpt2", "hf:gpt2"),
        ("opnai/gpt-4o", "openai/gpt-4o"),
        ("openai:gpt-4o", "openai/gpt-4o"),
        ("google/gemini-flash-latest", "gemini/gemini-flash-latest"),
        ("gemini-flash-latest", "gemini/gemini-flash-latest"),
        ("claude-haiku-45", "anthropic/claude-haiku-4-5"),
        ("llama3.2:1b", "ollama_chat/llama3.2:1b"),
        ("mine?api_base=http://127.0.0.1:1/v1", "openai/mine"),
        ("hosted_vllm/m", "HOSTED_VLLM_API_BASE"),
        ("openai/", "names no model"),
        ("hf:./no/such/folder", "no such folder"),
    ],
)
def test_a_wrong_name_gets_a_hint(name, hint):
    with pytest.raises(InputError) as caught:
        check_model(name)
    assert hint in str(caught.value)


@pytest.mark.parametrize(
    "name", [n for n in PRESETS.values() if not n.startswith(("hf:", "ollama"))]
)
def test_a_missing_key_names_its_variable(name):
    variable = key_variable(ModelSpec(name))
    with pytest.raises(InputError, match=f"Set the environment variable {variable}"):
        check_model(name)
    keys.set_key(variable, "typed-in")
    try:
        check_model(name)
    finally:
        keys.set_key(variable, "")


def test_a_manifest_holds_no_credential_from_an_address(monkeypatch):
    monkeypatch.setenv("HOSTED_VLLM_API_BASE", "http://me:secret@127.0.0.1:1/v1?key=secret")
    assert describe_model("hosted_vllm/m")["address"] == "http://127.0.0.1:1/v1"


@pytest.mark.parametrize(
    ("name", "local"),
    [
        ("hf:gpt2", True),
        ("ollama_chat/llama3.2", True),
        ("hosted_vllm/openai/gpt-oss-20b?api_base=http://[::1]:8000/v1", True),
        ("openai/mine?api_base=http://127.0.0.1:8000/v1", True),
        ("openai/mine", False),
        ("openai/mine?api_base=http://localhost.example/v1", False),
        ("ollama_chat/llama3.2?api_base=http://192.0.2.1:11434", False),
        ("ollama_chat/gpt-oss:120b-cloud", False),
        ("openai/glm-4.6:cloud?api_base=http://localhost:11434/v1", False),
        ("litellm_proxy/mine?api_base=http://127.0.0.1:8000", False),
        ("openai/mine?api_base=http://127.0.0.1:4000", False),
        ("openai/gpt-4o-mini?api_base=http://127.0.0.1:8000/v1", False),
        ("openrouter/a/b?api_base=http://127.0.0.1:8000/v1", False),
    ],
)
def test_which_models_are_local(monkeypatch, name, local):
    monkeypatch.setenv("no_proxy", "*")
    assert (why_not_local(parse_models(name)[0]) is None) is local


def test_a_loopback_server_behind_a_proxy_is_not_local(monkeypatch):
    monkeypatch.setenv("http_proxy", "http://proxy.example:3128")
    monkeypatch.setenv("no_proxy", "other.example")
    assert "NO_PROXY" in why_not_local(ModelSpec("ollama_chat/llama3.2"))


@pytest.mark.parametrize("base", [object, Model])
def test_an_object_needs_only_generate(base):
    class Shout(base):
        def generate(self, requests):
            return [" ".join(m["content"] for m in r.messages).upper() for r in requests]

    model = load_model({"model": Shout(), "system": "Now:"})
    assert model.name == "Shout"
    assert list(model.stream(HELLO, threading.Event())) == ["NOW: HELLO", Reply("NOW: HELLO")]


def test_a_fault_in_an_object_is_reported_as_its_own():
    with pytest.raises(RunError, match="scripted raised ZeroDivisionError"):
        load_model(ScriptedModel(lambda request: 1 / 0)).generate([HELLO])
