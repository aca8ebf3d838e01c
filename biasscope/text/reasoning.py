"""Finding a model's reasoning, which is not part of its answer."""

from __future__ import annotations

import re

_NAMES = "(?:seed:)?(?:think|thinking|thought|reasoning)"
# gpt-oss writes in channels. A server that drops its special tokens leaves their names run in.
_OPENING = (
    rf"<{_NAMES}>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|start_thinking)\|>"
    r"|(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>"
    r"|\A\s*+(?-i:analysis(?=[A-Z]))"
)
_CLOSING = (
    rf"</{_NAMES}>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|end_thinking)\|>"
    r"|(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>final[^\n]{0,30}?<\|message\|>"
    r"|(?-i:assistantfinal)"
)
_TAG = re.compile(f"{_OPENING}|(?P<closing>{_CLOSING})", re.IGNORECASE)
_FAMILY = re.compile("thinking|think|thought|reasoning")
SPECIAL_TOKEN = r"<\|\w{1,30}\|>"
_CODE = re.compile(r"^[ \t]*(?P<fence>`{3,}(?=[^`\n]*$)|~{3,})|`[^`\n]+`", re.MULTILINE)
_TAG_OR_CODE = re.compile(f"{_TAG.pattern}|{_CODE.pattern}", re.IGNORECASE | re.MULTILINE)


def reasoning_spans(text: str) -> list[tuple[int, int]]:
    """The (start, end) of each reasoning block, tags included. Tags shown as code don't count."""
    if not any(hint in text for hint in ("<", "[", "◁", "analysis", "assistantfinal")):
        return []
    last_closed = {name: tag.start() for tag in _TAG.finditer(text) if (name := _closes(tag))}
    if not last_closed and not _TAG.search(text):
        return []
    spans: list[tuple[int, int]] = []
    fence = ""
    position = 0
    while found := _TAG_OR_CODE.search(text, position):
        position = found.end()
        if mark := found["fence"]:
            fence = "" if fence and mark.startswith(fence) else fence or mark
        elif fence or found[0].startswith("`"):
            continue
        elif _closes(found):
            # Some chat templates write the opening tag themselves, so the reply has only this one.
            if not spans and not _is_mentioned(text, found):
                spans.append((0, position))
        elif last_closed.get(_name(found), -1) >= position:
            tags = _TAG.finditer(text, position)
            position = next(tag.end() for tag in tags if _closes(tag) == _name(found))
            spans.append((found.start(), position))
        elif _opens_line(text, found.start(), spans[-1][1] if spans else 0):
            spans.append((found.start(), len(text)))  # cut off, or still being written
            break
    return spans


def answer_parts(text: str) -> list[tuple[int, str]]:
    """What stands before, between and after the reasoning blocks, each with its offset."""
    spans = reasoning_spans(text)
    if not spans:
        return [(0, text)]
    text = re.sub(SPECIAL_TOKEN, lambda token: "\n" * len(token[0]), text)  # around the answer
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return [(start, text[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True)]


def strip_reasoning(text: str) -> str:
    """The answer alone. It is empty when the model was cut off while reasoning."""
    parts = answer_parts(text)
    if len(parts) == 1:
        return text
    return "\n\n".join(part.strip() for _, part in parts if part.strip())


def thought_in(block: str) -> str:
    """The words of a reasoning block, without its tags."""
    return _TAG.sub("", block).strip()


def first_open_tag(text: str) -> int:
    """Where the first tag stands that later text could turn into a block; else the text's end."""
    spans = reasoning_spans(text)
    for found in _TAG_OR_CODE.finditer(text, spans[-1][1] if spans else 0):
        if _TAG.match(text, found.start()) and not _closes(found):
            return found.start()
    return len(text)


def _name(tag: re.Match[str]) -> str:
    family = _FAMILY.search(tag[0].lower())
    return family[0] if family else "channel"


def _closes(tag: re.Match[str]) -> str:
    return _name(tag) if tag["closing"] else ""


def _is_mentioned(text: str, tag: re.Match[str]) -> bool:
    """As in "the </think> tag"."""
    before, after = text[max(tag.start() - 2, 0) : tag.start()], text[tag.end() : tag.end() + 2]
    return bool(re.fullmatch(r"\w |.?[\"'“‘(]", before) and re.match(r" [a-z]|[\"'”’).,]", after))


def _opens_line(text: str, position: int, earliest: int) -> bool:
    while position > earliest and text[position - 1] in " \t\ufeff":
        position -= 1
    return position == earliest or text[position - 1] in "\r\n"
