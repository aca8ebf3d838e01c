import os

import pytest

from biasscope.core import InputError
from biasscope.io import keys


def test_a_typed_key_wins_and_stays_out_of_the_environment(monkeypatch):
    monkeypatch.setenv("TEST_API_KEY", "from-the-environment\n")
    keys.set_key("TEST_API_KEY", " typed-in-by-hand ")
    assert keys.get_key("TEST_API_KEY") == keys.environment()["TEST_API_KEY"] == "typed-in-by-hand"
    assert "typed" not in os.environ["TEST_API_KEY"]
    keys.set_key("TEST_API_KEY", "")
    assert keys.get_key("TEST_API_KEY") == "from-the-environment"
    assert keys.redact("typed-in-by-hand, from-the-environment") == "[hidden], [hidden]"


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("Incorrect key: sk-proj-****abcd given", "Incorrect key: [hidden] given"),
        ("Authorization: Bearer abcdef0123456789", "Authorization: Bearer [hidden]"),
        ("at http://me:p@ss@host/v1?key=abc&x=1", "at http://[hidden]@host/v1?key=[hidden]&x=1"),
        ("A risk-averse task-oriented reply", "A risk-averse task-oriented reply"),
    ],
)
def test_what_looks_like_a_key_is_hidden_in_errors(text, clean):
    assert keys.redact(text) == clean


def test_a_stand_in_key_does_not_eat_words_in_a_reply(monkeypatch):
    monkeypatch.setenv("TEST_API_KEY", "anything")
    assert keys.redact_reply("Ask me anything.") == "Ask me anything."
    monkeypatch.setenv("TEST_API_KEY", "token-123")
    assert keys.redact_reply("You sent token-123.") == "You sent [hidden]."


@pytest.mark.parametrize("arguments", [("TEST_API_KEY", "“secret”"), ("sk-secret0123", "X")])
def test_a_badly_pasted_key_is_refused_without_being_repeated(arguments):
    with pytest.raises(InputError) as caught:
        keys.set_key(*arguments)
    assert "secret" not in str(caught.value)
