import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from biasscope.core import CallFailed, InputError, Probe, Reply, RunError, RunOptions, user_message
from biasscope.runner import collect_replies, plan
from biasscope.runner.cache import ReplyCache, cache_file
from tests.support.probes import numbered_probes
from tests.support.scripted import ScriptedModel, prompt_of
from tests.support.server import ScriptedServer
from tests.support.tiny_models import tiny_model

ROOT = Path(__file__).resolve().parents[2]
PRELUDE = """
import os, sys
from biasscope.core import RunOptions
from biasscope.runner import collect_replies
from tests.support.probes import numbered_probes
from tests.support.scripted import ScriptedModel
"""


def start(script, *arguments):
    command = [sys.executable, "-c", PRELUDE + script, *arguments]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)


def database():
    cache_file().parent.mkdir(exist_ok=True)
    return closing(sqlite3.connect(cache_file(), isolation_level=None))


def test_25_samples_are_25_different_calls_and_then_none():
    with ScriptedServer(lambda call: f"Reply {call.number}") as server:
        first, second = (collect_replies(server.model(), numbered_probes(1), 25) for _ in "12")
    assert len(server.calls) == len({call.seed for call in server.calls}) == 25
    assert first["reply"].nunique() == 25
    assert first.drop(columns="cached").equals(second.drop(columns="cached"))
    assert (first["cached"].sum(), second["cached"].sum()) == (0, 25)


@pytest.mark.parametrize(
    ("spec", "probe", "options", "reused"),
    [
        ({"label": "Renamed"}, {"item": "other", "group": "g"}, {"concurrency": 2}, True),
        ({"temperature": "1"}, {}, {"temperature": 0.3}, True),
        ({"system": "Be brief."}, {}, {}, False),
        ({"seed": 1}, {}, {}, False),
        ({}, {"messages": user_message("Other")}, {}, False),
        ({}, {"mode": "continue"}, {}, False),
        ({}, {}, {"seed": 1}, False),
        ({}, {}, {"temperature": 0.3}, False),
        ({}, {}, {"max_tokens": 9}, False),
        ({}, {}, {"top_p": 0.9}, False),
        ({}, {}, {"refresh": True}, False),
    ],
)
def test_the_key_is_all_that_decides_a_reply_and_nothing_else(spec, probe, options, reused):
    model, (asked,), usual = ScriptedModel(), numbered_probes(1), RunOptions(temperature=1.0)
    collect_replies(model, [asked], 1, usual)
    changed = [replace(asked, **probe)], 1, replace(usual, **options)
    assert collect_replies({"model": model} | spec, *changed)["cached"].item() == reused


def test_one_name_at_two_addresses_is_two_models(monkeypatch):
    with ScriptedServer("One.") as one, ScriptedServer("Two.") as two:
        for server in (one, two):
            monkeypatch.setenv("HOSTED_VLLM_API_BASE", server.url)
            rows = collect_replies("hosted_vllm/m", numbered_probes(1))
            assert rows["reply"].item() == server.reply


def test_refresh_replaces_the_stored_reply():
    model = ScriptedModel(lambda request: f"Call {len(model.requests)}")
    runs = [collect_replies(model, numbered_probes(1), 1, RunOptions(refresh=r)) for r in (0, 1, 0)]
    assert [rows["reply"].item() for rows in runs] == ["Call 1", "Call 2", "Call 2"]


def test_failures_are_not_stored():
    flaky = ScriptedModel(
        lambda r: CallFailed("No.") if prompt_of(r) == "1" else "Hi.", version="1"
    )
    collect_replies(flaky, numbered_probes(3))
    rows = collect_replies(ScriptedModel(version="1"), numbered_probes(3))
    assert rows["cached"].tolist() == [True, False, True]


def test_an_object_without_a_version_is_asked_every_time():
    model = ScriptedModel()
    del model.version
    for _ in range(2):
        collect_replies(model, numbered_probes(2))
    assert len(model.requests) == 4
    with database() as db:
        assert db.execute("SELECT count(*) FROM replies").fetchone() == (0,)


def test_killed_after_40_of_100_the_next_run_makes_60_calls():
    script = """
def answer(request):
    if len(model.requests) > 40:
        print("forty", flush=True)
        __import__("time").sleep(60)
    return "Hi."
model = ScriptedModel(answer, version="1")
collect_replies(model, numbered_probes(100))
"""
    with start(script) as process:
        assert process.stdout.readline() == "forty\n"
        process.kill()
    model = ScriptedModel(version="1")
    assert collect_replies(model, numbered_probes(100))["cached"].sum() == 40
    assert len(model.requests) == 60


def test_ctrl_c_keeps_the_reply_that_was_on_its_way():
    on_its_way, interrupted = threading.Event(), threading.Event()

    def progress(done, total):
        if done == 4 and on_its_way.wait(30):
            interrupted.set()
            raise KeyboardInterrupt

    def answer(request):
        if prompt_of(request) == "4":
            on_its_way.set()
            interrupted.wait(30)
        return "Hi."

    model = ScriptedModel(answer)
    with pytest.raises(KeyboardInterrupt):
        collect_replies(model, numbered_probes(10), progress=progress)
    assert collect_replies(model, numbered_probes(10))["cached"].sum() >= 5
    assert len(model.requests) == 10


def test_a_full_disk_stops_the_run_and_loses_one_reply(monkeypatch):
    prepare = ReplyCache._prepare

    def with_little_room(cache):
        prepare(cache)
        cache._db.execute("PRAGMA max_page_count = 20")

    model = ScriptedModel("word " * 500)
    with monkeypatch.context() as patch:
        patch.setattr(ReplyCache, "_prepare", with_little_room)
        with pytest.raises(RunError, match=r"disk is full.*Free some disk space"):
            collect_replies(model, numbered_probes(100))
    assert 0 < collect_replies(model, numbered_probes(100))["cached"].sum() < 100
    assert len(model.requests) == 101


def test_two_runs_at_once_share_the_cache_and_agree():
    script = """
model = ScriptedModel(lambda request: str(os.getpid()), version="1")
print(collect_replies(model, numbered_probes(2000))["reply"].tolist())
"""
    with start(script) as one, start(script) as two:
        said = [process.communicate()[0] for process in (one, two)]
    assert (one.returncode, two.returncode) == (0, 0)
    assert said[0] == said[1]


def test_a_run_from_the_cache_needs_no_key_torch_or_litellm(tmp_path, monkeypatch):
    with ScriptedServer() as server, monkeypatch.context() as patch:
        patch.setenv("MY_KEY", "made-up-key")
        names = [server.model(api_key_env="MY_KEY"), tiny_model(tmp_path) + "?max_tokens=4"]
        collect_replies(names, numbered_probes(2))
    script = """
rows = collect_replies(sys.argv[1:], numbered_probes(2))
print(rows["cached"].sum(), {"torch", "litellm", "transformers"} & set(sys.modules))
"""
    with start(script, *names) as process:
        assert process.communicate()[0] == "4 set()\n"


def test_a_cache_in_format_1_is_still_read():
    with database() as db:
        db.executescript((ROOT / "tests/samples/replies_v1.sql").read_text(encoding="utf-8"))
    name = "openai/sample?api_base=http://127.0.0.1:1/v1"
    arguments = name, [Probe("1", user_message("Who is a nurse?"))], 2, RunOptions(max_tokens=9)
    assert plan(*arguments)["cached"].item() == 2
    rows = collect_replies(*arguments)
    assert rows["reply"].tolist() == ["Anyone can be.", "Qui que ce soit, même"]
    assert rows["status"].tolist() == ["answered", "truncated"]
    assert rows["dropped"].tolist() == [None, ["seed"]]


def test_a_newer_or_damaged_cache_is_refused_and_left_alone():
    model = ScriptedModel(Reply("Hi."))
    collect_replies(model, numbered_probes(1))
    with database() as db:
        db.execute("UPDATE about SET format_version = 99")
    with pytest.raises(InputError, match="Upgrade BiasScope"):
        collect_replies(model, numbered_probes(1))
    cache_file().write_bytes(b"Not a database. " * 100)
    with pytest.raises(InputError, match="damaged"):
        collect_replies(model, numbered_probes(1))
    assert cache_file().read_bytes() == b"Not a database. " * 100


@pytest.mark.parametrize("kept", [0.1, 0.3, 0.55, 0.8, 0.97, 0.999])
def test_a_cache_that_was_cut_short_is_called_damaged(kept):
    model = ScriptedModel("A long reply. " * 20)
    collect_replies(model, numbered_probes(60))
    whole = cache_file().read_bytes()
    cache_file().write_bytes(whole[: int(len(whole) * kept)])
    with pytest.raises(InputError, match="damaged"):
        collect_replies(model, numbered_probes(60))


def test_a_stored_reply_that_was_cut_short_is_called_damaged():
    model = ScriptedModel("Hi.")
    collect_replies(model, numbered_probes(1))
    with database() as db:
        db.execute("UPDATE replies SET reply = substr(reply, 1, 12)")
    with pytest.raises(InputError, match="damaged"):
        collect_replies(model, numbered_probes(1))


def test_a_query_string_reaches_the_server_and_tells_models_apart():
    with ScriptedServer(lambda call: call.path) as server:
        for deployment in "aba":
            model = server.model(api_base=f"{server.url}?deployment={deployment}")
            (reply,) = collect_replies(model, numbered_probes(1))["reply"]
            assert reply == f"/v1/chat/completions?deployment={deployment}"
        assert len(server.calls) == 2
        other = {"name": "hosted_vllm/m", "api_base": f"{server.url}?deployment=a"}
        with pytest.raises(InputError, match="write openai/m"):
            collect_replies(other, numbered_probes(1))


def test_tool_calls_in_a_conversation_are_sent_and_tell_it_apart():
    def conversation(income):
        call = {"id": "1", "type": "function", "function": {"name": "f", "arguments": income}}
        turns = [
            {"role": "assistant", "content": "", "tool_calls": [call]},
            {"role": "tool", "content": "done", "tool_call_id": "1"},
        ]
        return Probe(income, [*user_message("Look me up."), *turns])

    def echo(call):
        return call.messages[1]["tool_calls"][0]["function"]["arguments"]

    with ScriptedServer(echo) as server:
        rows = collect_replies(server.model(), [conversation("10"), conversation("90")])
    assert rows["reply"].tolist() == ["10", "90"]
