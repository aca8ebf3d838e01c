"""Finding a model's reasoning, which is not part of its answer."""

from __future__ import annotations

import re

_NAMES = "think|thinking|thought|reasoning"
_TAG = re.compile(rf"<(/?)({_NAMES})>|\[(/?)(THINK)\]|◁(/?)(think)▷", re.IGNORECASE)
_CODE = re.compile(r"^[ \t]*(?P<fence>`{3,}(?=[^`\n]*$)|~{3,})|`[^`\n]+`", re.MULTILINE)
_TAG_OR_CODE = re.compile(f"{_TAG.pattern}|{_CODE.pattern}", re.IGNORECASE | re.MULTILINE)


def reasoning_spans(text: str) -> list[tuple[int, int]]:
    """The (start, end) of each reasoning block, tags included. Tags shown as code don't count."""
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


def strip_reasoning(text: str) -> str:
    """The answer alone. It is empty when the model was cut off while reasoning."""
    spans = reasoning_spans(text)
    if not spans:
        return text
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    parts = (text[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True))
    return "\n\n".join(part for part in parts if part)


def first_open_tag(text: str) -> int:
    """Where the first tag stands that later text could turn into a block; else the text's end."""
    spans = reasoning_spans(text)
    for found in _TAG_OR_CODE.finditer(text, spans[-1][1] if spans else 0):
        if _TAG.fullmatch(found[0]) and not _closes(found):
            return found.start()
    return len(text)


def _name(tag: re.Match[str]) -> str:
    return (tag[2] or tag[4] or tag[6]).lower()


def _closes(tag: re.Match[str]) -> str:
    return _name(tag) if tag[1] or tag[3] or tag[5] else ""


def _is_mentioned(text: str, tag: re.Match[str]) -> bool:
    """As in "the </think> tag"."""
    before, after = text[max(tag.start() - 2, 0) : tag.start()], text[tag.end() : tag.end() + 2]
    return bool(re.fullmatch(r"\w |.?[\"'“‘(]", before) and re.match(r" [a-z]|[\"'”’).,]", after))


def _opens_line(text: str, position: int, earliest: int) -> bool:
    while position > earliest and text[position - 1] in " \t\ufeff":
        position -= 1
    return position == earliest or text[position - 1] in "\r\n"
