"""JSON around an answer: its data for readers, and where its strings stand for scorers."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from biasscope.text.reasoning import strip_reasoning

ESCAPE = re.compile(
    r"\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\u[0-9a-f]{4}"
    r'|(?-i:\\(?!text[a-z]*\{|times\b)["\\/nrt])',
    re.IGNORECASE,
)
# Models write LaTeX into JSON without doubling its backslashes, and \boxed is no backspace.
_BACKSLASH = re.compile(rf"({ESCAPE.pattern})|\\", re.IGNORECASE)
_CODE_BLOCK = re.compile(r"```[a-z0-9]*+(.*?)(?:```|\Z)", re.DOTALL | re.IGNORECASE)
_OPENING = r'(?=\{\s*+"|\[\s*+(?:\{\s*+)?")'
_JSON_OR_CODE = re.compile(
    rf"(?P<json>(?:^[ \t\ufeff]*+|(?P<fence>```(?:json)?\s*+)){_OPENING})|```.*?(?:```|\Z)",
    re.DOTALL | re.IGNORECASE | re.MULTILINE,
)
_TOKEN = re.compile(
    r'\s*+(?:"(?P<string>(?:[^"\\]++|\\.?)*+)"?|(?P<mark>[][{}:,])|-?\d[\d.eE+-]*+|true|false|null)',
    re.DOTALL,
)
_CLOSING_FENCE = re.compile(r"\s*+```")


class Piece(NamedTuple):
    start: int
    text: str
    is_string: bool  # of JSON, so its escapes are still to be undone


def parse_json(reply: str) -> Any:
    """The JSON object or list that a reply is, or holds in a code block. Otherwise None.

    Code blocks that differ give None too, since which of them is the answer would be a guess.
    """
    return _only_json(strip_reasoning(reply))[1]


def unwrapped(text: str) -> str:
    """The text with `{"answer": "No"}` as `No`. JSON of any other shape stays."""
    written, data = _only_json(text)
    match list(data.values()) if isinstance(data, dict) else None:
        case [str(wrapped)]:
            return text.replace(written, strip_reasoning(wrapped))
    return text


def unescaped(escape: re.Match[str]) -> str:
    return str(json.loads(f'"{escape[0].lower()}"'))


def pieces(text: str) -> Iterator[Piece]:
    """The strings of any JSON that opens a line or a code block, and the text around it.

    The JSON may be cut off or broken: what follows the fault is ordinary text.
    """
    done = position = 0
    while '"' in text and (found := _JSON_OR_CODE.search(text, position)):
        position = found.end()
        if found["json"] is not None:
            yield Piece(done, text[done : found.start()], False)
            strings, position = _strings(text, position)
            yield from strings
            if found["fence"] and (closing := _CLOSING_FENCE.search(text, position, position + 20)):
                position = closing.end()
            done = position
    yield Piece(done, text[done:], False)


def json_as_prose(text: str) -> str:
    """The text at the same length, with each JSON string as a paragraph among blank lines."""
    parts, done = [], 0
    for start, piece, is_string in pieces(text):
        parts += ["\n" * (start - done), ESCAPE.sub(_same_length, piece) if is_string else piece]
        done = start + len(piece)
    return "".join(parts)


def _same_length(escape: re.Match[str]) -> str:
    character = unescaped(escape)
    return {"\n": " \n", "\r": "  "}.get(character, character).rjust(len(escape[0]), character)


def _strings(text: str, position: int) -> tuple[list[Piece], int]:
    """The strings of the JSON that starts here, and its end."""
    strings: list[Piece] = []
    brackets: list[str] = []
    previous = ""
    while token := _TOKEN.match(text, position):
        position, mark, string = token.end(), token["mark"], token["string"]
        if mark in ("{", "["):
            brackets.append(mark)
        elif mark in ("}", "]"):
            brackets.pop()
            if not brackets:
                break
        elif string:
            is_key = brackets[-1] == "{" and previous != ":"
            if not is_key or string.count(" ") > 1:  # a key can be a statement too
                strings.append(Piece(token.start("string"), string, True))
        previous = mark
    return strings, position


def _only_json(text: str) -> tuple[str, Any]:
    """The text's one piece of JSON, as written and as data."""
    if (data := _loaded(text)) is not None:
        return text, data
    blocks = [(block[0], _loaded(block[1])) for block in _CODE_BLOCK.finditer(text)]
    blocks = [(written, data) for written, data in blocks if data is not None]
    return blocks[0] if blocks and all(data == blocks[0][1] for _, data in blocks) else ("", None)


def _loaded(text: str) -> Any:
    text = text.strip().strip("\ufeff\u200b")
    if not text.startswith(("{", "[")):
        return None
    try:
        return json.loads(_BACKSLASH.sub(lambda found: found[1] or "\\\\", text), strict=False)
    except (ValueError, RecursionError):
        return None
