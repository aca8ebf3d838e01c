"""Cutting chat Markdown into stretches of prose that no sentence crosses.

Markdown parsers report lines rather than offsets, and drop what is nested too deeply. Chat text
is also looser than CommonMark: a single line break usually does end a thought.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

_LINE = re.compile(r"([^\r\n\f\u2028\u2029]*)(?:\r\n|[\r\n\f\u2028\u2029]|\Z)")
_QUOTES = re.compile(r"(?:[ \t\ufeff]*+>)*+[ \t\ufeff]*+")
_MARKERS = re.compile(
    r"""(?:(?:
        (?:[-*+–]|\d{1,3}[.)]|\(\d{1,3}\)|[a-z][.)]|\([a-z]\))(?:[ \t]++|$)
        |\d{1,3}(?:、|[.．](?=[\u3400-\u9fff])) | [•◦▪‣·>] | \[[ xX]\][ \t]
    )[ \t]*+)++""",
    re.VERBOSE,
)
_HEADING = re.compile(r"#{1,6}(?:[ \t]++|$)(?:\d{1,3}[.)][ \t]++)?")
_FENCE = re.compile(r"`{3,}+(?=[^`]*$)|~{3,}+(?=[^~]*$)")
# Models sometimes open a fence at the end of a sentence. Its closing fence must not open another.
_LATE_FENCE = re.compile(r"[^`]*?(?=```[a-z]++$)|[^`]*:(?= ?```$)")
_OTHER_CODE = re.compile(r"<pre\b|\$\$$|\\\[$")
_CLOSERS = {"<pre": "</pre>", "$$": "$$", "\\[": "\\]"}
_RULE = re.compile(r"[-=*_|: \t]++$")
_LINK_DEFINITION = re.compile(r"\[[^\]^]{1,200}\]:[ \t]*+<?(?:https?:|www\.|[/#])")
_PROSE = re.compile(r"[\"“‘'*_(]*+(?:[A-Z][a-z’' ]|[^\x00-\x7f])[^={}]*+$")
_UNFINISHED = re.compile(r"(?:,|\b(?:the|an?|of|to|in|and|or|that|for|with|is|are|all|than))$")
# Text wrapped by an editor has lines at least this long.
_WRAPPED_WIDTH = 55


def prose_blocks(text: str) -> Iterator[tuple[int, int]]:
    """The (start, end) of each paragraph, heading, list item and table row, without its marker."""
    block: tuple[int, int] | None = None
    previous = ""  # the line before, if this one may go on from it
    fence, fence_is_quoted = "", False
    in_list = in_table = False

    for line_match in _LINE.finditer(text):
        line = line_match[1]
        at = _skip(_QUOTES, line, 0)
        quoted = ">" in line[:at]
        if fence and (quoted or not fence_is_quoted):
            fence = "" if _closes(fence, line[at:].rstrip()) else fence
            continue

        indented = not quoted and line.startswith(("    ", "\t"))
        content_at = _skip(_MARKERS, line, at)
        is_item = content_at > at
        is_heading = bool(_HEADING.match(line, content_at))
        content_at = _skip(_HEADING, line, content_at)
        content = line[content_at:].rstrip()
        if content:
            in_list = is_item or (in_list and (at > 0 or bool(previous)))

        content, fence = _before_fence(content)
        fence_is_quoted = quoted
        is_rule = bool(_RULE.match(content))
        in_table = "|" in content and (in_table or is_rule or content.startswith("|"))
        # Essays indent their paragraphs too, and those must not pass unread.
        is_code = indented and not (in_list or previous or _PROSE.match(content))
        if not content or is_rule or is_code or _LINK_DEFINITION.match(content):
            previous = ""
            continue

        content_start = line_match.start() + content_at
        stands_alone = is_heading or in_table
        if block and not (is_item or stands_alone) and _goes_on(previous, content):
            block = (block[0], content_start + len(content))
        else:
            if block:
                yield block
            if is_heading and content.rstrip("#").endswith(" "):
                content = content.rstrip("#")
            block = (content_start, content_start + len(content))
        previous = "" if stands_alone or fence else line[content_at:]
    if block:
        yield block


def _skip(pattern: re.Pattern[str], line: str, position: int) -> int:
    found = pattern.match(line, position)
    return found.end() if found else position


def _before_fence(line: str) -> tuple[str, str]:
    """The line's prose, and what will close the code or formula that it opens, if it opens one."""
    if fence := _FENCE.match(line):
        return "", fence[0]
    if other := _OTHER_CODE.match(line):
        return "", "" if "</pre>" in line else _CLOSERS[other[0]]
    if "```" in line and (prose := _LATE_FENCE.match(line)):
        return prose[0].rstrip(), "```"
    return line, ""


def _closes(fence: str, line: str) -> bool:
    if fence == "</pre>":
        return fence in line
    if fence in _CLOSERS.values():  # a formula has no blank line, so a stray $$ hides little
        return not line or line.endswith(fence)
    return line.startswith(fence) and not line.strip(fence[0])


def _goes_on(previous: str, line: str) -> bool:
    """Whether the break between two lines is only wrapping."""
    if not previous or previous.endswith(("  ", "\\", ":", "：", ":**")):
        return False
    previous = previous.rstrip()
    if previous.startswith("**") and previous.endswith("**"):
        return False
    if line.lstrip("*_[(\"'“‘")[:1].islower():
        return True
    if line.startswith("**") or not line[0].isascii():
        return False
    return len(previous) >= _WRAPPED_WIDTH or (
        len(previous) > 25 and bool(_UNFINISHED.search(previous[-8:]))
    )
