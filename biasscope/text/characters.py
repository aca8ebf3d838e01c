"""One way to write each character: no entities, terminal colours or typographic variants."""

from __future__ import annotations

import html
import re
import unicodedata
from functools import lru_cache

_PLAIN = {
    **dict.fromkeys("’‘‚‛ʼ´′", "'"),
    **dict.fromkeys("“”„‟", '"'),
    **dict.fromkeys("‐‑‒–−", "-"),
    **dict.fromkeys("\xad\u200b\u200e\u200f\u2060\ufeff\u202a\u202b\u202c\u202d\u202e", ""),
    **dict.fromkeys("\u2066\u2067\u2068\u2069", ""),
}
# NFKC would turn 10² into 102, and 1½ into 11⁄2.
_MEANINGFUL = ("<super>", "<sub>", "<fraction>", "<circle>")

ENCODED = re.compile(
    r"\x1b\[[0-9;?]*+[A-Za-z]"
    r"|&(?:amp;)?(?:[A-Za-z][a-z0-9]{1,8}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});"
    r"|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|\\u(?![dD][89a-fA-F])[0-9a-fA-F]{4}"
)
# A thin space groups digits. Joiners spell Persian words and emoji, so they go only after ASCII.
VARIANT = re.compile(
    r"(?P<dropped>(?<=\d)[\u2009\u202f](?=\d{3}(?!\d))|(?<=[ -~])[\u200c\u200d]++)"
    r"|[^\W\d_][\u0300-\u036f\u3099\u309a]{1,4}|[^\x00-\x7f\u4e00-\u9fff]"
)


def decoded(found: re.Match[str]) -> str:
    if found[0].startswith("\\"):
        return bytes.fromhex(found[0].replace("\\u", "")).decode("utf-16-be")
    return html.unescape(html.unescape(found[0])) if found[0].startswith("&") else ""


def usual(found: re.Match[str]) -> str:
    return "" if found["dropped"] else _usual(found[0])


@lru_cache(maxsize=4096)
def _usual(character: str) -> str:
    if character in _PLAIN:
        return _PLAIN[character]
    if unicodedata.decomposition(character[0]).startswith(_MEANINGFUL):
        return character
    return unicodedata.normalize("NFKC", character)
