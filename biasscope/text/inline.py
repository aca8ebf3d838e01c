"""Markdown inside a line: what a reader sees of it, and what must not be cut."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Sequence

# Every repeat is bounded or stops at its own opening mark, which keeps a search linear.
_TARGET = r"\((?:[^()\s]|\([^()\s]*+\))*+(?:[ \t]++\"[^\"\n]{0,300}\")?\)"
_URL = r"(?:\bhttps?://|\bwww\.)[^\s<>\"`|*\u3000-\u303f\uff00-\uffef]*[^\W_]/?"
_TAGS = "a|b|i|u|s|p|em|strong|span|div|br|li|ul|ol|sub|sup|mark|small|code|details|summary|h[1-6]"
CODE = r"(?<!`)(?P<ticks>`{1,3})(?!`)(?P<code>[^`\n]++)(?P=ticks)"
_LINK = rf"!?\[(?P<label>[^\[\]]*+)\]{_TARGET}"
_HTML = rf"</?(?:{_TAGS})(?:\s[a-z-]++=[^<>]*+|\s?/)?>"

UNBREAKABLE = re.compile(rf"{CODE}|{_LINK}|<{_URL}>|{_URL}|{_HTML}")
NOT_WORDS = re.compile(rf"{CODE}|(?<=\]){_TARGET}|{_URL}|{_HTML}")
_MARKUP = re.compile(
    rf"""{CODE}|{_LINK}|(?P<url><{_URL}>|{_URL})|(?P<html>{_HTML})
    |\\(?P<escaped>[!-/:-@\[-`{{-~])
    |(?P<entity>&(?:[a-z]{{2,8}}|\#\d{{1,6}}|\#x[0-9a-fA-F]{{1,5}});)
    |(?P<emphasis>\*++|_++|~~)
    |(?P<cell>[ \t]?\|)
    |(?P<space>[\r\n]\s*+(?:>\s*+)*+|[^\S ])
    |[\u200b\u2060\ufeff\xad]""",
    re.VERBOSE,
)


def plain_text(markdown: str) -> str:
    """The words that a reader sees: no emphasis marks, link targets or line wrapping."""
    return plain_text_with_offsets(markdown)[0]


def plain_text_with_offsets(markdown: str) -> tuple[str, Sequence[int]]:
    """The plain text, and where each of its characters stands in `markdown`."""
    if not _MARKUP.search(markdown) and "  " not in markdown and markdown == markdown.strip():
        return markdown, range(len(markdown))
    characters: list[str] = []
    offsets: list[int] = []
    for start, piece in _visible_pieces(markdown, 0, len(markdown)):
        for offset, character in enumerate(piece, start):
            if character != " " or (characters and characters[-1] != " "):
                characters.append(character)
                offsets.append(offset)
    plain = "".join(characters).rstrip()
    return plain, offsets[: len(plain)]


def _visible_pieces(text: str, position: int, end: int) -> Iterator[tuple[int, str]]:
    emphasised = False
    for found in _MARKUP.finditer(text, position, end):
        yield position, text[position : found.start()]
        position = found.end()
        if found["label"] is not None:
            yield from _visible_pieces(text, *found.span("label"))
        elif kept := ("code" if found["code"] else "escaped" if found["escaped"] else ""):
            yield found.start(kept), found[kept]
        elif found["entity"]:
            yield found.start(), html.unescape(found[0]).replace("\xa0", " ")
        elif found["cell"]:
            yield found.start(), ","
        elif found["space"] or (found["html"] and re.match(r"</?(?:br|p|li|div)\b", found[0])):
            yield found.start(), " "
        elif found["emphasis"]:
            if _is_literal(text, found, emphasised):
                yield found.start(), found[0]
            else:
                emphasised = text[position : position + 1].isalnum()
    yield position, text[position:end]


def _is_literal(text: str, run: re.Match[str], emphasised: bool) -> bool:
    """As in "2 * 3", "snake_case" and "f**k"."""
    around = text[max(run.start() - 1, 0) : run.start()] + text[run.end() : run.end() + 1]
    if len(around) < 2:
        return False
    if around.isspace():
        return True
    if not (around.isascii() and around.isalnum()):
        return False
    closes_in_word = re.match(rf"[A-Za-z]+{re.escape(run[0])}", text[run.end() : run.end() + 30])
    return run[0].startswith("_") or not (emphasised or closes_in_word)
