"""Which characters the installed fonts can print. typst draws a box for the rest, silently."""

from __future__ import annotations

import unicodedata
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import typst

# typst carries fonts for these, wherever it runs.
_ALWAYS_THERE = frozenset([*map(chr, range(0x180)), *"–—‘’“”•…−€→≤≥"])


@cache
def system_fonts() -> typst.Fonts:
    import typst

    return typst.Fonts()


def missing_glyphs(text: str) -> list[str]:
    wanted = {character for character in set(text) - _ALWAYS_THERE if _is_drawn(character)}
    families = {font.family: font for font in system_fonts().fonts() if font.path}
    for font in families.values():
        if not wanted:
            break
        known = _code_points(font.path, font.index)
        wanted = {character for character in wanted if ord(character) not in known}
    return sorted(wanted)


def _is_drawn(character: str) -> bool:
    is_selector = "VARIATION SELECTOR" in unicodedata.name(character, "")
    return not (is_selector or character.isspace() or unicodedata.category(character) == "Cf")


@cache
def _code_points(path: str, index: int) -> frozenset[int]:
    from fontTools.ttLib import TTFont, TTLibError

    try:
        with TTFont(path, fontNumber=index, lazy=True) as font:
            # Naming the glyphs is most of the work of reading a font, and no name is needed.
            font.setGlyphOrder([])
            return frozenset(font.getBestCmap() or ())
    except (OSError, KeyError, TTLibError):
        return frozenset()
