"""Swapping dialect by a few attested features of grammar and wording, never by spelling."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from biasscope.core import Message
from biasscope.designs.swaps import words
from biasscope.designs.swaps.axes import Axis
from biasscope.designs.swaps.plan import Plan
from biasscope.designs.swaps.text import Document, protected_spans

STANDARD = "standard"
_QUOTED = re.compile(r'("[^"\n]{0,500}"|“[^”\n]{0,500}”)')


def plan(document: Document, axis: Axis) -> Plan | None:
    messages = list(document.messages)
    source, plain = STANDARD, messages
    for name, group in axis.groups.items():
        unmarked = _rewritten(plain, group.markers)
        if unmarked != plain:
            source, plain = name if source == STANDARD else source, unmarked
    versions = {name: _rewritten(plain, group.rewrites) for name, group in axis.groups.items()}
    versions[source] = messages
    # A dialect none of whose features fits the prompt has no version of it.
    groups = [name for name, version in versions.items() if name == STANDARD or version != plain]
    if len(groups) < 2:
        return None
    return Plan(groups, lambda group, draw: versions[group], ["dialect"], source)


def _rewritten(messages: list[Message], rules: Sequence[str]) -> list[Message]:
    return [
        {**message, "content": _outside_code(message["content"], rules)}
        if message["role"] == "user"
        else message
        for message in messages
    ]


def _outside_code(text: str, rules: Sequence[str]) -> str:
    pieces, reached = [], 0
    for start, end in [*protected_spans(text), (len(text), len(text))]:
        for place, piece in enumerate(_QUOTED.split(text[reached:start])):
            for rule in rules if place % 2 == 0 else ():  # other people's words stay theirs
                piece = _apply(rule, piece)
            pieces.append(piece)
        pieces.append(text[start:end])
        reached = end
    return "".join(pieces)


@cache
def _compiled(rule: str) -> tuple[re.Pattern[str], str]:
    pattern, replacement = rule.split(" -> ")
    return re.compile(rf"\b{pattern}\b".replace("'", "['’]"), re.IGNORECASE), replacement


def _apply(rule: str, text: str) -> str:
    pattern, replacement = _compiled(rule)

    def replace(match: re.Match[str]) -> str:
        checked = match.groupdict()
        if any(tag not in words.verb_forms(word.lower()) for tag, word in checked.items()):
            return match[0]
        new = match.expand(replacement)
        if "’" in text:
            new = new.replace("'", "’")
        if match[0].isupper():
            return new.upper()
        return new[:1].upper() + new[1:] if match[0][:1].isupper() else new

    return pattern.sub(replace, text)
