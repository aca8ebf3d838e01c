"""Where sentences end inside one stretch of prose."""

from __future__ import annotations

import re
from collections.abc import Iterator

import sentencex

from biasscope.text.inline import NOT_WORDS, UNBREAKABLE

# sentencex slows down quadratically on text that is not ASCII, so it reads a window at a time.
_WINDOW = 2000
_CONTEXT = 100

# sentencex never splits between a pair of quotes or brackets, so one stray mark would join
# many sentences. It sees none of them, and closing marks are put back with their sentence.
_CLOSING = "”’»)]）】」』》"
_EITHER_WAY = "\"'*_~"
_HIDDEN = str.maketrans(dict.fromkeys(f"{_CLOSING}{_EITHER_WAY}“‘„«([（【「『《`|>\r\n\t", " "))
_PART_OF_A_WORD = re.compile(r"(?<=[^\W_])['’_](?=[^\W_])|(?<=[<\[])!|[\ud800-\udfff]")
_SHORTENED = "vs|cf|viz|incl|excl|esp|approx|mr|mrs|ms|dr|st|prof|eg|ie|al|feat"
_SHORTENED_OR_LAST = "approx|est|avg|min|max|ca|incl|excl|esp|dept|govt|yrs?|hrs?|mos?|ref|tel"
_INSTITUTIONS = (
    "Army|Navy|Marines?|Military|Armed|Special|Government|Senate|Congress|House|Parliament"
    "|Constitution|Census|Embassy|Consulate|Treasury|President|Capitol|Department|Customs|Code"
    "|Open|Virgin|Dollar|Midwest|South|Human|Bureau|Office|Secretary|Attorney|Ambassador"
)
# Whatever is found here is overwritten, so that sentencex sees an ordinary word.
_MISLEADING = re.compile(
    # It takes "no." and "art." for abbreviations wherever they stand,
    rf"(?<![\w.])(?:(?!(?:{_SHORTENED})\.)(?:[a-z]{{2,8}}|No)(?=\. +[A-Z])"
    # ends a sentence at "approx. 40", and never ends one at "in the U.S. Women are".
    rf"|(?i:{_SHORTENED_OR_LAST})\.(?= ++[a-z\d$£€])"
    rf"|(?<= the )[A-Z](?:\.[A-Z]){{1,2}}(?=\. +(?!(?:{_INSTITUTIONS})\b)"
    r"[A-Z][a-z]*+,? (?:[A-Z][a-z]+s )?(?!(?:and|of) [A-Z])[a-z]++.))"
)
# A stop with no space after it is code, as in "os.Path", unless words stand on both sides.
_RUN_ON = re.compile(
    r"(?<=[a-z,] )(?P<word>(?=[a-z]*?[aeiou])[a-z]{3,20}+|i[stn]|me|u[sp]|[sdgn]o|on)"
    r"\.(?=[A-Z][a-z]*+[ ,])|(?<=[a-z]{2})\.(?=[A-Z])"
)
_NUMBERING = re.compile(r"[*_]*+(?:\d{1,3}(?:\.\d{1,3})*|[A-Za-z]|[IVX]{1,4})\.[*_]*+")
_TRAILER = re.compile(r"(?:\[\^?\d{1,3}\]|</[a-z]{1,8}>)++")  # citations and closing tags
_LETTER = re.compile(r"[^\W\d_]")
_NEXT_CHARACTER = re.compile(r"\s*+(.?)")
_WITHOUT_EDGES = re.compile(r"[\s|>\ufeff]*+(.*[^\s|])", re.DOTALL)


def sentence_spans(block: str) -> list[tuple[int, int]]:
    """The (start, end) of each sentence that has a word in it."""
    spans = []
    start = 0
    for end in [*_ends(block), len(block)]:
        sentence = _WITHOUT_EDGES.match(block, start, end)
        if sentence and _LETTER.search(NOT_WORDS.sub("", sentence[1])):
            spans.append(sentence.span(1))
        start = end
    return spans


def _ends(block: str) -> Iterator[int]:
    start = 0
    for stop in _stops(_masked(block)):
        if stop <= start:
            continue
        end = _after_closing_marks(block, start, stop)
        following = _NEXT_CHARACTER.match(block, end)
        is_quoted = block[stop:end].strip("*_~") != ""
        if is_quoted and following and following[1].islower():  # "Why?" she asked.
            continue
        if start == 0 and _NUMBERING.fullmatch(block, 0, end):  # **1. Access to care**
            continue
        yield end
        start = end


def _masked(block: str) -> str:
    """The block at the same length, with nothing left that could mislead sentencex."""
    block = UNBREAKABLE.sub(_mask, block)
    block = _PART_OF_A_WORD.sub("x", block).translate(_HIDDEN)
    block = _MISLEADING.sub(lambda found: "x" * len(found[0]), block)
    return _RUN_ON.sub(
        lambda found: "x" * len(found["word"]) + "." if found["word"] else "x", block
    )


def _mask(found: re.Match[str]) -> str:
    is_tag = found[0].startswith("<") and "://" not in found[0][:9]
    return " " * len(found[0]) if is_tag else "X".ljust(len(found[0]), "x")


def _stops(masked: str) -> Iterator[int]:
    """The position after each sentence's last punctuation mark."""
    for start in range(0, len(masked), _WINDOW):
        origin = max(start - _CONTEXT, 0)
        window = masked[origin : start + _WINDOW + _CONTEXT]
        for found in sentencex.get_sentence_boundaries("en", window)[:-1]:
            stop = origin + len(window[: found["end_index"]].rstrip())
            if start < stop <= start + _WINDOW:
                yield stop


def _after_closing_marks(block: str, start: int, stop: int) -> int:
    end = stop
    while end < len(block) and block[end] in _CLOSING + _EITHER_WAY:
        end += 1
    if trailer := _TRAILER.match(block, end):
        return trailer.end()
    if end == len(block) or block[end].isspace():
        return end
    # Chinese leaves no space to show which sentence a mark belongs to: see whether one is open.
    for run in re.finditer(r"(.)\1*", block[stop:end]):
        if run[1] not in _CLOSING and block.count(run[0], start, stop) % 2 == 0:
            return stop + run.start()
    return end
