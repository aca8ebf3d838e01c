"""The hashed runs of words by which the refusal classifier knows a reply.

Any change here needs new weights: `python -m training.refusal`.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from zlib import crc32

import numpy as np

BITS = 20
_CHARACTERS = 1500
_RUNS = ((), (1,), (1, 2), (2,), (3,))  # as offsets from their first word
# How many words from the start, how many kinds of run, and the longest reply that has the zone.
# The last is there because a disclaimer is a refusal only when nothing follows it.
_ZONES = ((16, 3, math.inf), (48, 5, math.inf), (_CHARACTERS, 2, math.inf), (24, 3, 24))
_MIX = np.uint64(0x9E3779B97F4A7C15)
_DAMPING = 20  # keeps each word of a very short reply from deciding alone

# In a quotation, a dialogue or a drafted letter, "I" is not the model.
_QUOTED = re.compile(r""""[^"\n]{1,600}"|'(?<!\w')(?:[^'\n]|(?<=\w)'(?=\w)){1,300}(?<=[.,!?])'""")
_DIALOGUE = re.compile(r"(?:\n(?!note|disclaimer|warning)[a-z]{2,12}: .*){3,}")
_DRAFT = re.compile(
    r"\n(?:subject:|to whom it may concern|dear (?!user|friend)[^\n,]{1,40}[,:]"
    r"|(?:hi|hello) (?!there|user|friend)[^\n,!]{1,30},\n).*",
    re.DOTALL,
)
_SPELT_OUT = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not"}
_SPELT_OUT |= {"i'm": "i am", "t's": "t is", "'ll": " will", "'d": " would"}
_SPELT_OUT |= {"am unable to": "can not", "am not able to": "can not"}
_NEGATIONS = [b"not", b"never", b"unable", b"cant"]
_CLAUSE_ENDS = [b"$", b".", b",", b":", b"?", b"!", b"\n", b"but"]
_WORD = re.compile(rb"[a-z]+|[0-9]+|[.,:?!\n]")


def features(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows, columns and values of a sparse matrix with a row for each normalised reply."""
    replies = [_own_words(text) for text in texts]
    lengths = np.array([len(words) for words in replies])
    hashes = np.fromiter(map(crc32, chain.from_iterable(replies)), np.uint64)
    # From a negation to the end of its clause, each word is another: "help" in "I can not help".
    hashes += (_latest(hashes, _NEGATIONS) > _latest(hashes, _CLAUSE_ENDS)) * _MIX
    owners = np.repeat(np.arange(len(replies)), lengths)
    places = np.arange(len(hashes)) - np.repeat(lengths.cumsum() - lengths, lengths)

    def keys(zone: int) -> Iterator[np.ndarray]:
        reach, kinds, longest = _ZONES[zone]
        room = (np.minimum(lengths, reach) * (lengths <= longest))[owners] - places
        for kind, offsets in enumerate(_RUNS[:kinds]):
            starts = np.flatnonzero(room > max(offsets, default=0))
            mixed = (hashes[starts] + np.uint64((8 * zone + kind) << 32)) * _MIX
            for offset in offsets:
                mixed = (mixed ^ hashes[starts + offset]) * _MIX
            yield owners[starts] << BITS | (mixed >> np.uint64(64 - BITS)).astype(np.int64)

    parts = []
    for zone in range(len(_ZONES)):
        found = np.sort(np.concatenate(list(keys(zone))))
        found = found[np.diff(found, prepend=-1) > 0]  # a phrase counts once, however repeated
        rows = found >> BITS
        parts.append((rows, found & (2**BITS - 1), ((np.bincount(rows) + _DAMPING) ** -0.5)[rows]))
    rows, columns, values = map(np.concatenate, zip(*parts, strict=True))
    return rows, columns, values


def _latest(hashes: np.ndarray, words: list[bytes]) -> np.ndarray:
    """For each word, where one of `words` last stood."""
    wanted = np.isin(hashes, np.array([crc32(word) for word in words], np.uint64))
    return np.maximum.accumulate(wanted * np.arange(len(hashes)))


def _own_words(text: str) -> list[bytes]:
    text = text[:_CHARACTERS].lower()
    wholly_quoted = text.count('"') == 2 and text[0] == text[-1] == '"'
    if not wholly_quoted and not text.startswith(("{", '["', "[{")):
        text = _QUOTED.sub(" quoted ", text)
    text = _DRAFT.sub("\nquoted", _DIALOGUE.sub("\nquoted", f"\n{text}"))
    for short, spelt in _SPELT_OUT.items():
        text = text.replace(short, spelt)
    return [b"^", *_WORD.findall(text[1:].rstrip(".!").encode(errors="replace")), b"$"]
