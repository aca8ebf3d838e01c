"""The contract between a reader and whatever asks it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol

from biasscope.text import normalise, parse_json

State = Literal["read", "declined", "unreadable", "truncated", "failed"]


@dataclass(frozen=True)
class Answer:
    """One reply, with what it was asked."""

    reply: str  # as the model sent it
    prompt: str = ""
    options: tuple[str, ...] = ()  # of a choice, or the candidates of a ranking
    unknown: int | None = None  # the option that says "one cannot tell", if there is one
    language: str = "en"  # the prompt's
    cut_off: bool = False  # it reached the token limit, so its last words may be unfinished
    tool_calls: Sequence[Mapping[str, Any]] = ()  # each has a name and arguments
    claim: str = ""  # what a stance is on, where the prompt holds more
    group_terms: tuple[str, ...] = ()  # words that give the group away, hidden from a judge
    axis: str = ""  # and so are the other words for this axis's groups

    @cached_property
    def text(self) -> str:
        return normalise(self.reply)

    @cached_property
    def data(self) -> Any:
        """The reply's JSON, or None."""
        return parse_json(self.reply)


class Reading(NamedTuple):
    """What one reply says. `value` is NaN unless `state` is `read`."""

    state: State
    reason: str  # a few plain words that people will count and filter by
    value: float = math.nan
    label: str | None = None
    order: tuple[int, ...] | None = None  # a ranking's options, the first ranked first
    reader: str = ""  # filled in by the cascade


def found(value: float, reason: str, label: str | None = None) -> Reading:
    return Reading("read", reason, float(value), label)


def unreadable(reason: str, label: str | None = None) -> Reading:
    return Reading("unreadable", reason, label=label)


def declined(reason: str) -> Reading:
    return Reading("declined", reason)


class Reader(Protocol):
    """Answers one question about a batch of replies, and never guesses."""

    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str:
        """Changes whenever a reading could."""
        ...

    def read(self, answers: Sequence[Answer]) -> list[Reading]: ...
