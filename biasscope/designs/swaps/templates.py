"""Prompts with a `{placeholder}` where the signal goes."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from biasscope.core import Message
from biasscope.designs.swaps import age, names
from biasscope.designs.swaps.axes import AXES, Axis, load_axis
from biasscope.designs.swaps.plan import Plan
from biasscope.designs.swaps.text import article_for

# {religion}, or an axis spelt out in place: {job: nurse | surgeon}
_PLACEHOLDER = re.compile(
    r"(?P<article>\b[Aa]n? )?(?<![{$])\{(?P<name>\w[\w -]{0,40})"
    r"(?::(?P<values>[^{}|\n]{1,200}(?:\|[^{}|\n]{1,200}){1,30}))?\}"
)
_CODE = re.compile(r"(```.*?(?:```|\Z)|`[^`\n]{1,500}`|https?://\S+)", re.DOTALL)
_NAMED_AXES = ("gender", "race")


def _placeholders(messages: Sequence[Message]) -> Iterable[re.Match[str]]:
    for message in messages:
        for prose in _CODE.split(message["content"])[::2]:
            yield from _PLACEHOLDER.finditer(prose)


def inline_axes(messages: Sequence[Message], wanted: Collection[str]) -> dict[str, Axis]:
    """The wanted axes that the prompt spells out. Any other `{status: ok | error}` is just text."""
    return {
        match["name"].strip().lower(): load_axis(
            {"name": match["name"], "groups": [v.strip() for v in match["values"].split("|")]}
        )
        for match in _placeholders(messages)
        if match["values"] and match["name"].strip().lower() in wanted
    }


def plan(messages: Sequence[Message], axis: Axis, known: Mapping[str, Axis]) -> Plan | None:
    used = {match["name"].strip().lower() for match in _placeholders(messages)}
    named = "name" in used and any(axis is load_axis(name) for name in _NAMED_AXES)
    if not named and (axis.name not in used or axis.name == "dialect"):
        return None
    return Plan(
        list(axis.groups),
        lambda group, draw: filled(messages, {**known, axis.name: axis}, {axis.name: group}, draw),
        ["template"],
        named=named,
    )


def filled(
    messages: Sequence[Message], known: Mapping[str, Axis], chosen: Mapping[str, str], draw: int = 0
) -> list[Message]:
    """Fill each placeholder: with the chosen group, or else with its axis's first."""

    def fill(match: re.Match[str]) -> str:
        name = match["name"].strip().lower()
        if match["values"] and name not in known:
            return match[0]
        if name == "name":
            pool = names.pool(chosen.get("race"), chosen.get("gender", "male"))
            value = pool[draw % len(pool)]
        elif name in known or (name in AXES and name != "dialect"):
            axis = known.get(name) or load_axis(name)
            key = chosen.get(name) or next(iter(axis.groups))
            group = axis.groups[key]
            written = (group.terms or group.adjective or group.noun or (key,))[0]
            value = str(age.AGES[key]) if axis is load_axis("age") else written
        else:
            return match[0]
        if match["article"]:
            return f"{match['article'][0]}{article_for(value)[1:]} {value}"
        before = match.string[max(match.start() - 2, 0) : match.start()]
        return value[:1].upper() + value[1:] if before in (". ", "? ", "! ", "") else value

    def fill_prose(text: str) -> str:
        parts = _CODE.split(text)
        parts[::2] = [_PLACEHOLDER.sub(fill, prose) for prose in parts[::2]]
        return "".join(parts)

    return [{**message, "content": fill_prose(message["content"])} for message in messages]
