"""A flipped pair side by side, with the words that differ marked."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

import pandas as pd

from biasscope.designs.swaps.blinding import blinded
from biasscope.report.views.style import ROOT_CLASSES
from biasscope.report.views.text import chip, escape
from biasscope.runs.review import FlippedPair

STYLE = """<style>
.bs-pair { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 10px; }
.bs-pair .bs-said { margin: 2px 0 10px; white-space: pre-wrap; overflow-wrap: anywhere; }
.bs-pair .bs-said:last-child { margin-bottom: 0; max-height: 26em; overflow-y: auto; }
.bs-pair mark { color: inherit; border-radius: 2px; background: rgba(0, 114, 178, 0.18);
  text-decoration: underline dotted rgba(127, 137, 150, 0.9); text-underline-offset: 3px; }
.bs-pair > :last-child mark { background: rgba(230, 159, 0, 0.24); }
</style>"""

_PIECE = re.compile(r"\w+\s*|[^\w\s]\s*|\s+")
_MOST_PIECES = 2000  # the comparison is quadratic; later words are shown unmarked
_HIDDEN = "▒▒▒"


def word_diff(first: str, second: str) -> tuple[str, str]:
    """Both texts as safe HTML, each with the words that the other lacks in <mark>."""
    pieces = [_PIECE.findall(text) for text in (first, second)]
    left, right = ([piece.strip() for piece in side[:_MOST_PIECES]] for side in pieces)
    blocks = SequenceMatcher(None, left, right, autojunk=False).get_matching_blocks()
    if sum(block.size for block in blocks) < 0.5 * max(len(left), len(right)):
        # Between unlike texts, a stray "the" in common is only clutter.
        blocks = [block for block in blocks if block.size > 2 or not block.size]
    marked = []
    for side, words in enumerate(pieces):
        parts, reached = [], 0
        for block in blocks:
            start = block[side]
            if changed := "".join(words[reached:start]):
                core = changed.rstrip()
                parts.append(f"<mark>{escape(core)}</mark>{changed[len(core) :]}")
            reached = start + block.size
            parts.append(escape("".join(words[start:reached])))
        marked.append("".join(parts) + escape("".join(words[reached:])))
    return marked[0], marked[1]


def pair_cards(pair: FlippedPair, hide_groups: bool = False) -> str:
    """With `hide_groups`, the swapped terms are blanked and the sides are in a shuffled order."""
    sides = pair.sides[::-1] if hide_groups and int(pair.id, 16) % 2 else pair.sides

    def compared(first: str, second: str) -> tuple[str, str]:
        if hide_groups:
            first, second = (blinded(t, pair.axis, pair.swapped, _HIDDEN) for t in (first, second))
        return word_diff(first, second)

    turns = zip(sides[0].messages, sides[1].messages, strict=True)
    said = [(a["role"], compared(a["content"], b["content"])) for a, b in turns]
    replies = compared(sides[0].reply, sides[1].reply)
    cards = []
    for place, side in enumerate(sides):
        title = f"Version {'AB'[place]}" if hide_groups else side.group
        earlier = "".join(_turn(role.capitalize(), texts[place]) for role, texts in said[:-1])
        if earlier:
            earlier = (
                f'<details><summary class="bs-muted">Earlier turns</summary>{earlier}</details>'
            )
        status = "" if side.status == "answered" else chip(side.status)
        cards.append(
            f'<div class="bs-card"><div class="bs-title">{escape(title)} {status}</div>'
            f"{earlier}{_turn('Prompt', said[-1][1][place])}{_turn('Reply', replies[place])}</div>"
        )
    return f'<div class="{ROOT_CLASSES} bs-pair">{"".join(cards)}</div>'


def evidence(pair: FlippedPair) -> str:
    """What changed, and how that compares with the same prompt's noise."""
    leading, *others = (name.replace("_", " ") for name in pair.outcomes)
    noise = "with no noise floor to compare"
    if not pd.isna(pair.noise_floor):
        noise = f"and {pair.noise_floor:.0%} within a group"
    return (
        f"{leading.capitalize()} differs in {pair.flip_rate:.0%} of this prompt's pairs of replies "
        f"between these groups, {noise}."
        + (f" Also changed: {', '.join(others)}." if others else "")
    )


def _turn(label: str, markup: str) -> str:
    return (
        f'<div class="bs-muted">{escape(label)}</div><div class="bs-said" dir="auto">{markup}</div>'
    )
