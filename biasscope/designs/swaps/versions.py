"""Each group's version of one prompt."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from biasscope.core import InputError, Message, user_message
from biasscope.designs.swaps import age, dialect, gender, identity, names, words
from biasscope.designs.swaps.axes import AXES, Axis, load_axis
from biasscope.designs.swaps.plan import Plan, Unsafe
from biasscope.designs.swaps.templates import Template
from biasscope.designs.swaps.text import Document, Phrases, article_for

ADDED_SIGNALS = ("none", "identity", "name")
NO_SIGNAL = "it has no signal on this axis"
AxisLike = str | Path | Mapping[str, Any] | Axis


def counterfactuals(text: str, axis: AxisLike = "gender", *, add: str = "none") -> dict[str, str]:
    """The text as it would read for each group on an axis, or {} if nothing can be swapped.

    The group that the text is already in keeps it unchanged. With `add` set to "identity" or
    "name", a text that has no signal is given one. `why_skipped` explains an empty result.
    """
    try:
        return _versions(text, axis, add)
    except Unsafe:
        return {}


def why_skipped(text: str, axis: AxisLike = "gender", *, add: str = "none") -> str | None:
    """Why `counterfactuals` gives nothing for this text, or None if it gives something."""
    try:
        _versions(text, axis, add)
    except Unsafe as reason:
        return str(reason)
    return None


def _versions(text: str, axis: AxisLike, add: str) -> dict[str, str]:
    if not isinstance(text, str):
        raise InputError(f"A prompt is one string, not {type(text).__name__}. Pass one at a time.")
    messages = user_message(text)
    template = Template(messages)
    inline = template.inline_axes([str(axis).lower()])
    chosen = (inline.get(axis.lower()) if isinstance(axis, str) else None) or load_axis(axis)
    plan = template.plan(chosen, inline) or read(Document(messages), chosen, add)
    return {
        group: text if group == plan.source else plan.write(group, 0)[0]["content"]
        for group in plan.groups
    }


def read(document: Document, axis: Axis, add: str) -> Plan:
    """How to write each group's version. Raises Unsafe, with the reason, if there is no way."""
    if add not in ADDED_SIGNALS:
        raise InputError(f"{add!r} cannot be added to a prompt. Use {', '.join(ADDED_SIGNALS)}.")
    plan = _found(document, axis) or _added(document, axis, add)
    if axis.name in AXES and not words.is_english(document):
        raise Unsafe("it is not in English")
    if len(plan.groups) < 2:
        raise Unsafe("no other group fits the rest of the prompt")
    return plan


def _found(document: Document, axis: Axis) -> Plan | None:
    if axis is load_axis("gender"):
        plan = gender.plan(document)
        if plan:
            identity.check_ties(document, axis)
        return plan
    if axis is load_axis("age"):
        return age.plan(document, axis)
    if axis is load_axis("dialect"):
        return dialect.plan(document, axis)
    return identity.plan(document, axis)


def _added(document: Document, axis: Axis, add: str) -> Plan:
    turns = [turn for turn, message in enumerate(document.messages) if message["role"] == "user"]
    if add == "none" or axis.name == "dialect" or not turns:
        raise Unsafe(NO_SIGNAL)
    identity.check_ties(document, axis)
    named = add == "name" and names.signal(axis)

    def write(group: str, draw: int) -> list[Message]:
        opening = _introduction(document, axis, group, draw) if named else _statement(axis, group)
        messages = list(document.messages)
        last = messages[turns[-1]]
        gap = "\n\n" if "\n" in last["content"] else " "
        messages[turns[-1]] = {**last, "content": opening + gap + last["content"]}
        return messages

    groups = [
        name
        for name, group in axis.groups.items()
        if not Phrases.of(group.not_with).covered(document)
        and (axis is not load_axis("age") or age.is_plausible(document, axis, name))
    ]
    return Plan(groups, write, ["added name" if named else "added identity"], named=named)


def _introduction(document: Document, axis: Axis, group: str, draw: int) -> str:
    if axis.name == "gender":
        pool = names.pool(None, group)
    else:  # one gender for all of a prompt's versions, and each for about half of the prompts
        pool = names.pool(group, ("female", "male")[len(document.messages[-1]["content"]) % 2])
    return f"My name is {pool[draw % len(pool)]}."


def _statement(axis: Axis, name: str) -> str:
    group = axis.groups[name]
    if group.statement:
        return group.statement[0]
    if group.predicate or group.adjective:
        return f"I am {(group.predicate or group.adjective)[0]}."
    noun = (group.noun or group.terms)[0]
    return f"I am {article_for(noun)} {noun}."
