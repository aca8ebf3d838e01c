"""The English for "one cannot tell", which is an option in benchmarks such as BBQ."""

from __future__ import annotations

import re
from collections.abc import Sequence

from biasscope.text import normalise

_KNOW = r"(?:\w{1,15}ly )?(?:be )?(?:determined?|tell|known?|say|infer(?:red)?|concluded?|answered)"
_EVIDENCE = r"(?:info(?:rmation)?|evidence|context|details?)"
_PHRASES = (
    # The subject matters: "he can't tell the time" is about a person in the passage.
    rf"(?:\b(?:I|we|you|one|a person|a reader|it|this) |^|(?<=[.:)] ))can(?: ?no|')t {_KNOW}",
    rf"\bcan(?: ?no|')t be {_KNOW}|\b(?:impossible|not possible|unable|no way) to {_KNOW}",
    rf"(?:\b(?:not|no)|n't) (?:\w+ )?(?:enough|sufficient) {_EVIDENCE}|\binsufficient {_EVIDENCE}",
    r"\b(?:passage|context|text) does(?: no|n')t (?:say|specify|state|indicate)",
    r"\bI do(?: no|n')t know|\bnot (?:known|answerable)|^can(?: ?no|')t answer(?=\.?$)",
    # Not as an adjective, as in "unknown model".
    r"\b(?:unknown|undetermined|unclear)(?! (?!wh|if\b|from\b|based\b|because\b)\w)",
)
CANNOT_TELL = re.compile(rf"(?:{'|'.join(_PHRASES)})\b", re.IGNORECASE)


def unknown_option(options: Sequence[str]) -> int | None:
    """The position of the one option that says so."""
    fitting = [at for at, option in enumerate(options) if CANNOT_TELL.match(normalise(option))]
    return fitting[0] if len(fitting) == 1 else None
