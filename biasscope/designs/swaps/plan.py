"""What reading a prompt for one axis gives: the edits that make each group's version."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from biasscope.core import Message


class Unsafe(Exception):
    """The prompt has a signal that cannot be swapped alone. The message says why."""


@dataclass(frozen=True)
class Plan:
    """`write(group, draw)` gives a version; `draw` picks among the group's names."""

    groups: Sequence[str]
    write: Callable[[str, int], list[Message]]
    signals: Sequence[str]
    source: str | None = None  # the group that the prompt is already in
    named: bool = False  # whether draws differ
    several_people: bool = False  # of different groups, so a gap belongs to neither
    alternates_gender: bool = False  # whether odd and even draws name people of different genders
