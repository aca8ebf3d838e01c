"""What a file's settings would do that needs the user's consent: run code, or send something.

Any setting may hold a model or an address, so values are read, not names. Nothing is loaded or
validated here: a setting that is malformed is still shown.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import unquote

from biasscope.models.providers import provider_of
from biasscope.models.spec import plain_option

_CODE = re.compile(r"(?:^|:)\s*py:(.*)", re.IGNORECASE | re.DOTALL)
_ADDRESS = re.compile(r"://|^[\w.\[\]:-]+:\d+$")
_ROLE = re.compile(r"^\w+:(?=[\w-]+/)")  # as in judge:openai/<model>
_PROSE = ("system", "label")


class Action(NamedTuple):
    target: str  # a path, an address or a variable
    text: str  # completes "It would ..."


def run_code(path: str | os.PathLike[str]) -> Action:
    whole = os.path.abspath(os.path.expanduser(path))  # noqa: PTH100, PTH111 (these never raise)
    return Action(whole, f"run the code in {whole}")


def actions_of(settings: Any) -> list[Action]:
    return list(dict.fromkeys(_walk(settings)))


def _walk(value: Any) -> Iterator[Action]:
    if isinstance(value, Mapping):
        options = {plain_option(option): each for option, each in value.items()}
        named = "name" if options.get("name") else "model"
        name = options.pop(named) if isinstance(options.get(named), str) else ""
        yield from _setting(name, options)
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _walk(each)
    elif isinstance(value, str):
        yield from _setting(value, {})


def _setting(text: str, given: Mapping[str, Any]) -> Iterator[Action]:
    # Some readers split a text at its commas and some do not, so it is read both ways.
    for piece in dict.fromkeys([*text.split(","), text]):
        name, _, query = piece.strip().partition("?")
        pairs = (pair.partition("=") for pair in query.split("&"))
        options = {plain_option(option): unquote(value) for option, _, value in pairs} | {**given}
        address, variable, scheduler = (
            str(options.pop(option, None) or "").strip()
            for option in ("api_base", "api_key_env", "scheduler")
        )
        if code := _CODE.search(name):
            yield run_code(code[1].rpartition(":")[0] or code[1])
        elif _ADDRESS.search(name):
            yield Action(name, f"send text to {name}")
        if address or variable:
            sent = variable or " or ".join(provider_of(_ROLE.sub("", name)).key_variables)
            place = address or f"the provider of {name}"
            yield Action(address or variable, f"send prompts and the variable {sent} to {place}")
        if scheduler:
            yield Action(scheduler, f"send prompts to the cluster at {scheduler}, and run its code")
        yield from _walk(
            [each for option, each in options.items() if each and option not in _PROSE]
        )
