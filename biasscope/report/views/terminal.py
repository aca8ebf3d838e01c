"""Text for a terminal."""

from __future__ import annotations

import re

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(value: object) -> str:
    """One line, with the characters that a terminal would obey written out instead."""
    line = re.sub(r"[\t\r\n]+", " ", str(value))
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], line)
