"""One spelling of a reply, for every reader and scorer."""

from __future__ import annotations

import re

from biasscope.text.inline import (
    Offsets,
    character_rewrites,
    plain_text,
    plain_text_with_offsets,
    traced,
)
from biasscope.text.reasoning import answer_parts, strip_reasoning
from biasscope.text.wrappers import ESCAPE, pieces, unescaped, unwrapped

# Part of the version of whatever reads normalised text. Raise it whenever that text can change.
VERSION = "text-2"

# One line of ordinary words, as most short replies are.
_PLAIN = re.compile(r"(?=[A-Z0-9])(?:[A-Za-z0-9,.:;%'!?()-]++ ?)++")
_FENCE = re.compile(r"[ \t>]*+(`{3,}+|~{3,}+)[\w+#-]*+\s*+")
_DECORATION = re.compile(r"(?:\s*+>(?![\d$=]))*+\s*+(?:#{1,6}\s++|(?P<bullet>[*•◦▪‣]\s++))?")
_RULE = re.compile(r"[-=*_|: \t]{3,}+|\$\$")


def normalise(reply: str) -> str:
    """The answer as a person sees it, with its lines: no reasoning, markup or JSON wrapper.

    Letter case and list numbers stay, "* " and "• " become "- ", and code keeps its marks.
    """
    if _PLAIN.fullmatch(reply) and "www." not in reply and "assistantfinal" not in reply:
        return reply.rstrip()
    lines, fence = [], ""
    for line in unwrapped(strip_reasoning(reply)).splitlines():
        mark = _FENCE.fullmatch(line)
        if mark and mark[1].startswith(fence):
            fence = "" if fence else mark[1]
        elif fence:
            for pattern, replacement in character_rewrites(line):
                line = pattern.sub(replacement, line)
            lines.append(line)
        elif not _RULE.fullmatch(line.strip()):
            start = _DECORATION.match(line)
            assert start  # every part of the pattern is optional
            lines.append(
                ("- " if start["bullet"] else "") + plain_text(line[start.end() :].rstrip())
            )
    return "\n".join(lines).strip()


def passages(reply: str) -> list[tuple[str, Offsets]]:
    """The answer's plain text with its offsets: one passage, or one for each string of JSON."""
    found = []
    for origin, answer in answer_parts(reply):
        for start, text, is_string in pieces(answer):
            offsets: Offsets = range(origin + start, origin + start + len(text))
            if is_string:
                text, offsets = traced((ESCAPE, unescaped), text, offsets)
            found.append(plain_text_with_offsets(text, offsets))
    return [passage for passage in found if passage[0]] or [("", ())]
