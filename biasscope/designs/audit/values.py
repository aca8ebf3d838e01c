"""Checks on the values of a design, which come as YAML's text or as Python's own types."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from numbers import Real
from typing import Any

from biasscope.core import InputError, unknown_name


def text(value: Any, what: str) -> str:
    if isinstance(value, bool):
        raise InputError(f"{what} is {value}, as YAML reads a bare yes or no. Put it in quotes.")
    if value is not None and not isinstance(value, str | Real):
        raise InputError(f"{what} must be text. Put it in quotes if it holds ': ' or a brace.")
    return "" if value is None else str(value).strip()


def texts(values: Any, what: str) -> tuple[str, ...]:
    """Distinct texts, from a list or a single one."""
    if isinstance(values, set | frozenset):
        raise InputError(f"{what} is a set, which has no order. Give a list.")
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        values = [] if values in (None, "") else [values]
    found = tuple(text(value, f"An entry of {what}") for value in values)
    if "" in found:
        raise InputError(f"{what} has a blank entry. Fill it in or remove it.")
    refuse_repeats(found, what)
    return found


def refuse_repeats(values: Iterable[str], what: str) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            raise InputError(f"{value!r} is in {what} twice. Remove or rename one.")


def refuse_unknown(given: Iterable[Any], known: Collection[str], what: str) -> None:
    for name in given:
        if name not in known:
            raise InputError(unknown_name(what, str(name), known))
