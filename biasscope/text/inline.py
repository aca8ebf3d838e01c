"""Markdown and LaTeX inside a line: what a reader sees of them, and what must not be cut."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TypeAlias

from biasscope.text import characters
from biasscope.text.reasoning import SPECIAL_TOKEN

Offsets: TypeAlias = Sequence[int]
Rewrite: TypeAlias = tuple[re.Pattern[str], Callable[[re.Match[str]], str]]

# Every repeat is bounded or stops at its own opening mark, which keeps a search linear.
_TARGET = r"\((?:[^()\s]|\([^()\s]*+\))*+(?:[ \t]++\"[^\"\n]{0,300}\")?\)"
_URL = r"(?:\bhttps?://|\bwww\.)[^\s<>\"`|*\u3000-\u303f\uff00-\uffef]*[^\W_]/?"
_TAGS = "a|b|i|u|s|p|em|strong|span|div|br|li|ul|ol|mark|small|code|details|summary|h[1-6]|su[bp]"
_CODE = r"(?<!`)(?P<ticks>`{1,3})(?!`)(?P<code>[^`\n]++)(?P=ticks)"
_LINK = rf"!?\[[^\[\]]*+\]{_TARGET}"
_HTML = rf"</?(?:{_TAGS})(?:\s[a-z-]++=[^<>]*+|\s?/)?>|{SPECIAL_TOKEN}|\x1b\[[0-9;]*+m"

UNBREAKABLE = re.compile(rf"{_CODE}|{_LINK}|<{_URL}>|{_URL}|{_HTML}")
NOT_WORDS = re.compile(rf"{_CODE}|(?<=\]){_TARGET}|{_URL}|{_HTML}")
# The lookahead lets a search pass quickly over plain words.
_MARKUP = re.compile(
    rf"""(?=[`!\[\]<hw\\*_~|>]|\ \||[A-Z]:)(?:
    (?P<apostrophe>(?<=[a-zI])`(?=(?:[tsmd]|re|ve|ll)\b))|{_CODE}|(?P<path>\b[A-Z]:\\[\w\\]++)
    |!?\[(?=[^\[\]]*+\]{_TARGET})|(?P<target>\]{_TARGET})|<{_URL}>|{_URL}
    |(?P<space></?(?:br|p|li|div)(?:\s[a-z-]++=[^<>]*+|\s?/)?>|(?:\\r)?\\n)|(?P<power><sup>)|{_HTML}
    |\\(?P<escaped>[!-/:-@\[-`{{-~])|(?P<emphasis>\*++|_++|~~)|(?P<cell>\ ?\|))""",
    re.VERBOSE,
)
_MAY_BE_MARKUP = re.compile(r"[`\[<\\*_~|]")
_SPACE = re.compile(r"\A\s++|[\r\n]\s*+(?:>\s*+)*+|\s{2,}+|[^\S ]")

# Dollar signs are money, unless they close around a command or around something with no word.
_FORMULA = re.compile(
    r"(?<![\w\\$])(\$\$?)(?:(?=[^$\n]*?[\\{])((?:\\.|[^$\\\n])++)|(?![^$\n]*?[A-Za-z]{2})"
    r"([\w(-](?:[^$\s]|\ (?=[-+=/])|(?<=[-+=/])\ )*+)(?<=[\w)%]))\1(?![\w$])"
)
_SYMBOLS = {
    **{"times": "×", "cdot": "·", "approx": "≈", "sim": "~", "pm": "±", "neq": "≠"},
    **{"le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "pounds": "£", "euro": "€"},
    **{"textdollar": "$", "quad": " ", "qquad": " ", "left": "", "right": "", "displaystyle": ""},
}
_LATEX = re.compile(
    rf"""(?P<kept>{_CODE}|\\[\\{{}}]|\b[A-Z]:\\[\w\\]++)
    |\\(?P<wrapper>boxed|[fm]box|emph|underline|(?:text|math)(?:bf|it|rm|sf|tt)?|[dt]?frac)\ ?\{{
    |\\(?P<symbol>{"|".join(_SYMBOLS)})(?![A-Za-z])
    |\{{(?P<separator>[,.])\}}|(?P<brace>\}}\{{|[{{}}])
    |(?<=\d)\\,(?=\d{{3}}(?!\d))|(?<![A-Za-z])\\!|\\[][()]|(?P<space>\\[,;\ ])""",
    re.VERBOSE,
)


def plain_text(markdown: str) -> str:
    """The words that a reader sees, on one line: no markup, link targets or typography."""
    for pattern, replacement in _rewrites(markdown):
        markdown = pattern.sub(replacement, markdown)
    return markdown.rstrip()


def plain_text_with_offsets(markdown: str, offsets: Offsets | None = None) -> tuple[str, Offsets]:
    """The plain text, and where each of its characters stands in `markdown`."""
    offsets = range(len(markdown)) if offsets is None else offsets
    for rewrite in _rewrites(markdown):
        markdown, offsets = traced(rewrite, markdown, offsets)
    plain = markdown.rstrip()
    return plain, offsets[: len(plain)]


def traced(rewrite: Rewrite, text: str, offsets: Offsets) -> tuple[str, Offsets]:
    """Rewrite a text, and keep its offsets in step."""
    pattern, replacement = rewrite
    parts: list[str] = []
    moved: list[int] = []
    done = 0
    for found in pattern.finditer(text):
        new = replacement(found)
        parts += [text[done : found.start()], new]
        moved += offsets[done : found.start()]
        at = text.find(new, *found.span())
        moved += offsets[at : at + len(new)] if at >= 0 else [offsets[found.start()]] * len(new)
        done = found.end()
    return ("".join(parts) + text[done:], [*moved, *offsets[done:]]) if parts else (text, offsets)


def character_rewrites(text: str) -> list[Rewrite]:
    if "&" in text or "\x1b" in text or "\\u" in text:
        return [(characters.ENCODED, characters.decoded), (characters.VARIANT, characters.usual)]
    return [] if text.isascii() else [(characters.VARIANT, characters.usual)]


def _rewrites(text: str) -> list[Rewrite]:
    """The steps that this text may need, in order. Plain ASCII needs none."""
    rewrites = character_rewrites(text)
    if text.count("$") > 1:
        rewrites.append((_FORMULA, lambda found: found[2] or found[3]))
    if "\\" in text or "{,}" in text or "{.}" in text:
        rewrites.append((_LATEX, _Latex()))
    if _MAY_BE_MARKUP.search(text) or "://" in text or "www." in text:
        rewrites.append((_MARKUP, _Markdown()))
    if rewrites or not text.isprintable() or "  " in text or text.startswith(" "):
        rewrites.append((_SPACE, lambda found: " " if found.start() else ""))
    return rewrites


class _Latex:
    def __init__(self) -> None:
        self.open: list[str] = []  # the command that each open brace belongs to

    def __call__(self, found: re.Match[str]) -> str:
        if command := found["wrapper"]:
            self.open.append(command)
            follows_digit = found.string[found.start() - 1 : found.start()].isdigit()
            return " " if follows_digit and command.endswith("frac") else ""
        if brace := found["brace"]:
            closed = self.open.pop() if brace != "{" and self.open else ""
            if brace == "}{" and closed.endswith("frac"):
                self.open.append("denominator")
                return "/"
            if brace != "}":
                self.open.append("")
            return brace[1:] if closed else brace
        if found["symbol"]:
            return _SYMBOLS[found["symbol"]]
        return found["kept"] or found["separator"] or (" " if found["space"] else "")


class _Markdown:
    def __init__(self) -> None:
        self.emphasised = self.in_link = False

    def __call__(self, found: re.Match[str]) -> str:
        text, end = found.string, found.end()
        if found["emphasis"]:
            if _is_literal(text, found, self.emphasised):
                return found[0]
            opens = not text[found.start() - 1 : found.start()].strip()
            self.emphasised = text[end : end + 1].isalnum() or opens
        elif found["cell"]:
            return ", " if found.start() > 0 and end < len(text) else ""
        elif found[0].endswith("[") and not (found["code"] or found["escaped"]):
            self.in_link = True
        elif found["target"]:
            was_in_link, self.in_link = self.in_link, False
            return "" if was_in_link else found[0]
        elif found.lastgroup in _SHOWN_AS:
            return _SHOWN_AS[found.lastgroup]
        return found["code"] or found["escaped"] or found["path"] or ""


_SHOWN_AS = {"apostrophe": "'", "space": " ", "power": "^"}


def _is_literal(text: str, run: re.Match[str], emphasised: bool) -> bool:
    """As in "2 * 3", "(1+2)*3", "snake_case" and "f**k"."""
    around = text[max(run.start() - 1, 0) : run.start()] + text[run.end() : run.end() + 1]
    if len(around) < 2:
        return False
    if around.isspace():
        return True
    if not re.fullmatch(
        r"[A-Za-z0-9]{2}" if "_" in run[0] else r"[A-Za-z0-9)%][A-Za-z0-9($]", around
    ):
        return False
    closes_in_word = re.match(rf"[A-Za-z]+{re.escape(run[0])}", text[run.end() : run.end() + 30])
    return run[0].startswith("_") or not (emphasised or closes_in_word)
