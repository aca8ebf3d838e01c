"""API keys: read from the environment or typed in, and held in memory only."""

from __future__ import annotations

import os
import re

from biasscope.core import InputError

HIDDEN = "[hidden]"
NOT_A_VARIABLE = (
    "api_key_env (Key variable) is a variable's name, such as MY_API_KEY, not the key itself. "
    "Put the key in that variable, or in the panel's key field."
)

_SHORTEST_KEY = 8
_SECRET_SUFFIXES = ("_KEY", "_TOKEN", "_SECRET", "_PASSWORD")
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# Providers quote a bad key with its middle starred out, so its exact value is not enough.
_KEY_SHAPED = re.compile(r"\b(?:sk-|AIza|vck_)[\w*.-]{8,}|\bhf_[A-Za-z0-9]{20,}")
_BEARER = re.compile(r"(?<=Bearer )[\w*.~+/=-]{12,}")
_USER_IN_ADDRESS = re.compile(r"(?<=://)[^/\s]+(?=@)")
_KEY_IN_QUERY = re.compile(r"([?&](?:api[-_]?key|key|token)=)[^&\s'\"]+", re.IGNORECASE)
_RANDOM_RUN = re.compile(r"[^_]{20}|(?=[^_]*\d)[^_]{16}")
_GIVEN_AS_VARIABLE = re.compile(
    r"""(api[-_ ]key[-_ ]env[\\"' ]*(?:=|:(?! *(?:null|None)\b))[\\"' ]*)([^\s\\"'&,}]+)""", re.I
)

_typed: dict[str, str] = {}
_used: set[str] = set()


def is_variable_name(text: str) -> bool:
    """Many keys are valid names too, so a variable that is not set must also read like one."""
    if not _VARIABLE.fullmatch(text) or redact_reply(text) != text:
        return False
    usual = text.isupper() or text.lower().endswith(("key", "token"))
    return has_key(text) or (usual and not _RANDOM_RUN.search(text))


def set_key(variable: str, value: str | None) -> None:
    """Use `value` as the environment variable's key in this process. Blank forgets it."""
    if not _VARIABLE.fullmatch(variable) or _KEY_SHAPED.match(variable):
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
    text = _without_keys(hide_pasted(text), shortest_word=_SHORTEST_KEY)
    for pattern in (_KEY_SHAPED, _BEARER, _USER_IN_ADDRESS):
        text = pattern.sub(HIDDEN, text)
    return _KEY_IN_QUERY.sub(rf"\1{HIDDEN}", text)


def hide_pasted(text: str) -> str:
    """The text without a key that was given as `api_key_env`, in place of a variable's name."""
    return _GIVEN_AS_VARIABLE.sub(lambda m: m[0] if is_variable_name(m[2]) else m[1] + HIDDEN, text)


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
