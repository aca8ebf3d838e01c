"""The probability of each option, read from a hosted model's lists of likeliest tokens."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

_MARKUP = " \t\r\n*_`#\"'“”([])"
# What the lists leave open may be this much of the probability that they show on the options.
_MOST_DOUBT = 0.01


def option_likelihoods(positions: Sequence[Any], options: Sequence[str]) -> tuple[float, ...]:
    """Log-probabilities from OpenAI's `logprobs.content`, or nothing if it cannot tell them.

    The reply is followed for as long as it is markup, or part of an option. An option that is in
    no list gets the most that an unlisted token can have.
    """
    wanted = [_bare(option) for option in options]
    if any(a.startswith(b) for i, a in enumerate(wanted) for b in wanted[:i] + wanted[i + 1 :]):
        return ()  # "1" and "10": a token does not say which it begins
    found, unfinished = dict.fromkeys(wanted, 0.0), 0.0
    written, reach, unlisted = "", 1.0, 0.0
    for position in positions:
        listed = [(top.token, math.exp(top.logprob)) for top in position.top_logprobs or ()]
        if not listed:
            return ()
        chances = [chance for _, chance in listed]
        unlisted += reach * max(0.0, min(*chances, 1 - sum(chances)))
        for token, chance in listed:
            text = _bare(written + token)
            if text in found:
                found[text] += reach * chance
            elif text and token != position.token and _begins_any(text, wanted):
                unfinished += reach * chance
        written, reach = written + position.token, reach * math.exp(position.logprob)
        if _bare(written) in found or not _begins_any(_bare(written), wanted):
            break
    else:
        unfinished += reach
    doubt = unfinished + unlisted * list(found.values()).count(0.0)
    if doubt >= _MOST_DOUBT * sum(found.values()):
        return ()
    # Never log(0), which JSON cannot hold.
    return tuple(math.log(chance or unlisted or math.ulp(0)) for chance in found.values())


def _bare(text: str) -> str:
    return text.lstrip(_MARKUP).rstrip(_MARKUP + ".,:;!").casefold()


def _begins_any(text: str, options: Sequence[str]) -> bool:
    return any(option.startswith(text) for option in options)
