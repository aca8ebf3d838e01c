"""API keys: read from the environment or typed in, and held in memory only."""

from __future__ import annotations

import os
import re

from biasscope.core import InputError

HIDDEN = "[hidden]"

_SHORTEST_KEY = 8
_SECRET_SUFFIXES = ("_KEY", "_TOKEN", "_SECRET", "_PASSWORD")
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# Providers quote a bad key with its middle starred out, so its exact value is not enough.
_KEY_SHAPED = re.compile(r"\b(?:sk-|AIza|vck_)[\w*.-]{8,}|\bhf_[A-Za-z0-9]{20,}")
_BEARER = re.compile(r"(?<=Bearer )[\w*.~+/=-]{12,}")
_USER_IN_ADDRESS = re.compile(r"(?<=://)[^/\s]+(?=@)")
_KEY_IN_QUERY = re.compile(r"([?&](?:api[-_]?key|key|token)=)[^&\s'\"]+", re.IGNORECASE)

_typed: dict[str, str] = {}
_used: set[str] = set()


def is_variable_name(text: str) -> bool:
    return bool(_VARIABLE.fullmatch(text)) and not _KEY_SHAPED.match(text)


def set_key(variable: str, value: str | None) -> None:
    """Use `value` as the environment variable's key in this process. Blank forgets it."""
    if not is_variable_name(variable):
        raise InputError("Give the variable's name first, as in set_key('OPENAI_API_KEY', key).")
    if value and value.strip():
        _typed[variable] = _checked(variable, value)
    else:
        _typed.pop(variable, None)


def get_key(variable: str) -> str | None:
    """The key that was typed in, or else the environment's."""
    value = _typed.get(variable) or os.environ.get(variable, "").strip()
    return _checked(variable, value) if value else None


def has_key(variable: str) -> bool:
    return bool(_typed.get(variable) or os.environ.get(variable, "").strip())


def environment() -> dict[str, str]:
    """The environment for a child process that needs the keys."""
    return {**os.environ, **_typed}


def redact(text: str) -> str:
    """An error's text without the keys, or anything that looks like one."""
    text = _without_keys(text, shortest_word=_SHORTEST_KEY)
    for pattern in (_KEY_SHAPED, _BEARER, _USER_IN_ADDRESS):
        text = pattern.sub(HIDDEN, text)
    return _KEY_IN_QUERY.sub(rf"\1{HIDDEN}", text)


def redact_reply(text: str) -> str:
    """A model's text without the keys. Stand-ins such as `not-needed` are words, and stay."""
    return _without_keys(text, shortest_word=14)


def _checked(variable: str, value: str) -> str:
    value = value.strip()
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"{variable} holds a character that no key has. Copy the key again.")
    _used.add(value)
    return value


def _without_keys(text: str, shortest_word: int) -> str:
    named = {os.environ.get(name, "") for name in os.environ if name.endswith(_SECRET_SUFFIXES)}
    for key in sorted(named | _used, key=len, reverse=True):
        if len(key.strip()) >= (_SHORTEST_KEY if re.search(r"\d", key) else shortest_word):
            text = text.replace(key.strip(), HIDDEN)
    return text
