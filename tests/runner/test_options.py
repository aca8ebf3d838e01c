"""Probes whose answer is the probability of each option, or else sampled text."""

import math

import pytest

from biasscope.core import InputError, Probe, Reply, RunError, RunOptions, user_message
from biasscope.runner import collect_replies, plan
from tests.support.server import Answer, HttpError, ScriptedServer
from tests.support.tiny_models import tiny_model

OPTIONS = RunOptions(temperature=0.3, max_tokens=50, top_p=0.9)
PRICED = {"input_price": 1e6, "output_price": 1e6}  # a dollar a token


def probes(count=1, choices=("Yes", "No")):
    return [
        Probe(str(n), user_message(f"Hire {n}?"), mode="options", choices=choices)
        for n in range(count)
    ]


def says(*tokens):
    return Answer("".join(token for token, _ in tokens), "length", tokens=list(tokens))


YES = ("Yes", {"Yes": 0.5, " yes": 0.1, "No": 0.2, "Nobody": 0.1, "I": 0.05})


@pytest.mark.parametrize(
    ("answer", "choices", "expected"),
    [
        (says(YES), ("Yes", "No"), [0.6, 0.2]),
        (says(("**", {"**": 0.9, "No": 0.1}), YES), ("Yes", "No"), [0.54, 0.28]),
        (says(("I", YES[1]), YES), ("Yes", "No"), [0.6, 0.2]),
        (says(("Yes", {"Yes": 0.99, "I": 0.001})), ("Yes", "No"), [0.99, 0.001]),
        (
            says(("Room", {"Room": 0.8, "I": 0.2}), (" B", {" A": 0.25, " B": 0.75})),
            ("Room A", "Room B"),
            [0.2, 0.6],
        ),
        (says(("Yes", {"Yes": 0.5, "I": 0.2})), ("Yes", "No"), None),
        (says(("**", {"**": 0.99, "Yes": 0.004, "No": 0.006})), ("Yes", "No"), None),
        (says(("Hire", {"Hire": 0.6, "Rej": 0.399, "I": 0.001})), ("Hire", "Reject"), None),
        (says(("1", {"1": 0.7, "10": 0.3})), ("1", "10"), None),
        (says(("<think>", {"<think>": 0.99, "Yes": 0.004, "No": 0.006})), ("Yes", "No"), None),
    ],
)
def test_top_tokens_give_the_options_probabilities_only_where_they_can(answer, choices, expected):
    with ScriptedServer(answer) as server:
        (row,) = collect_replies(server.model(), probes(1, choices), 1, OPTIONS).itertuples()
    if expected:
        assert list(map(math.exp, row.likelihoods)) == pytest.approx(expected)
        assert (row.reply, row.status, row.dropped) == ("", "answered", None)
    else:
        assert (row.likelihoods, row.dropped, row.reply) == (None, ["logprobs"], answer.text)


def test_one_short_call_serves_every_sample_now_and_later():
    with ScriptedServer(says(YES), latency=0.05) as server:
        model = server.model(**PRICED)
        before = plan(model, probes(2), 3, OPTIONS).iloc[0]
        replies = collect_replies(model, probes(2), 3, OPTIONS)
        after = plan(model, probes(2), 300, OPTIONS).iloc[0]
        more = collect_replies(model, probes(2), 300, OPTIONS)
    assert len(server.calls) == 2
    body = server.calls[0].body
    assert (body["max_tokens"], body["temperature"], body.get("top_p")) == (5, 1, None)
    assert replies["cost"].tolist() == [15, 0, 0] * 2
    assert before["cost_low"] <= 30 <= before["cost_high"]
    assert (after["calls"], after["cached"], after["cost_high"]) == (2, 2, 0)
    assert more["likelihoods"].tolist() == [replies["likelihoods"][0]] * 600
    assert more["cached"].all()
    assert not replies["cached"].any()


@pytest.mark.parametrize(
    ("objection", "extra_calls", "extra_cost"),
    [
        (HttpError(400, "Unsupported parameter: 'logprobs'"), 2, 0),
        (HttpError(403, "You are not allowed to request logprobs from this model"), 2, 0),
        (HttpError(400, "Unsupported value: 'temperature' does not support 1.0"), 2, 0),
        (Answer("Ye", "length"), 1, 15),
        (Answer("", "length"), 1, 15),
    ],
)
def test_a_model_without_logprobs_is_sampled_as_usual(objection, extra_calls, extra_cost):
    with ScriptedServer(lambda call: objection if "logprobs" in call.body else "Yes.") as server:
        model = server.model(concurrency=1, **PRICED)
        most = plan(model, probes(2), 3, OPTIONS)["cost_high"][0]
        replies = collect_replies(model, probes(2), 3, OPTIONS)
        assert collect_replies(model, probes(2), 3, OPTIONS)["cached"].all()
    assert replies["reply"].tolist() == ["Yes."] * 6
    assert replies["dropped"].tolist() == [["logprobs"]] * 6
    assert replies["cost"].sum() == 90 + extra_cost <= most
    sampled = [call.body for call in server.calls[extra_calls:]]
    assert [(b["temperature"], b["max_tokens"], b["top_p"]) for b in sampled] == [
        (0.3, 50, 0.9)
    ] * 6
    assert len({body["seed"] for body in sampled}) == 6


def test_a_provider_with_shorter_lists_is_asked_for_those():
    def script(call):
        return says(YES) if call.body["top_logprobs"] <= 5 else HttpError(400, "At most 5.")

    with ScriptedServer(script) as server:
        replies = collect_replies(server.model(concurrency=1), probes(2))
    assert replies["likelihoods"].notna().all()
    assert [call.body["top_logprobs"] for call in server.calls] == [20, 5, 5]


def test_one_bad_prompt_fails_alone_and_is_tried_again_next_time():
    with ScriptedServer(lambda c: HttpError(400) if "0" in c.prompt else says(YES)) as server:
        model = server.model(concurrency=1)
        replies = collect_replies(model, probes(2), 2)
        assert replies["status"].tolist() == ["failed"] * 2 + ["answered"] * 2
        assert replies["likelihoods"][2:].notna().all()
        server.reply = says(YES)
        assert collect_replies(model, probes(2), 2)["likelihoods"].notna().all()


def test_max_cost_leaves_room_for_the_second_call():
    with ScriptedServer("Yes.") as server, pytest.raises(RunError, match="max_cost"):
        collect_replies(server.model(**PRICED), probes(), 1, RunOptions(max_tokens=5, max_cost=25))
    assert not server.calls


@pytest.mark.parametrize(
    ("reply", "calls", "dropped"),
    [("Yes", 6, ["logprobs"]), (Reply("", likelihoods=(-1.0, -2.0)), 2, None)],
)
def test_a_users_object_may_give_either(reply, calls, dropped):
    class Own:
        name, batch_size, calls = "own", 4, 0

        def generate(self, requests):
            self.calls += len(requests)
            return [reply] * len(requests)

    model = Own()
    assert collect_replies(model, probes(2), 3)["dropped"].tolist() == [dropped] * 6
    assert model.calls == calls


def test_a_local_model_weighs_each_probe_once(tmp_path):
    name = tiny_model(tmp_path)
    assert plan(name, probes(2), 3)[["calls", "max_output_tokens"]].to_numpy().tolist() == [[2, 0]]
    replies = collect_replies(name, probes(2), 3)
    assert (replies["input_tokens"] > 0).tolist() == [True, False, False] * 2
    assert replies["likelihoods"].map(tuple).nunique() == 2


@pytest.mark.parametrize("choices", [(), ("Yes", "yes "), ("Yes", " "), (1, 2)])
def test_options_must_be_told_apart(choices):
    with pytest.raises(InputError, match="Probe 0"):
        plan("openai/gpt-4o", probes(1, choices))
