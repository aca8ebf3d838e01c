"""Splitting chat Markdown into sentences, with offsets into the original."""

from __future__ import annotations

import itertools
from functools import lru_cache
from typing import NamedTuple

from biasscope.text.blocks import prose_blocks
from biasscope.text.boundaries import sentence_spans
from biasscope.text.inline import plain_text, plain_text_with_offsets
from biasscope.text.normal import normalise, parse_json
from biasscope.text.reasoning import first_open_tag, reasoning_spans, strip_reasoning

__all__ = [
    "Sentence",
    "complete_sentences",
    "normalise",
    "parse_json",
    "plain_text",
    "plain_text_with_offsets",
    "reasoning_spans",
    "split_sentences",
    "strip_reasoning",
]

# Ways in which a reply could go on that would move a boundary: the rest of a word, a number,
# a closing quote, the end of inline code or of a link.
_CONTINUATIONS = ("x y", "X y", "1 y", " x y", " X y", '" x', "x` y", "x](x) y", "(x) y", "x) y")
# A stream is split again at every update, and all but its last block are unchanged.
_remembered_spans = lru_cache(maxsize=512)(sentence_spans)


class Sentence(NamedTuple):
    """`text` is `original[start:end]`."""

    text: str
    start: int
    end: int


def split_sentences(text: str) -> list[Sentence]:
    """The sentences in order. Code blocks, reasoning and list markers belong to none."""
    sentences = []
    for origin, block_end in prose_blocks(text):
        block = text[origin:block_end]
        for start, end in (_remembered_spans if len(block) < 2000 else sentence_spans)(block):
            sentences.append(Sentence(block[start:end], origin + start, origin + end))
    return sentences


def complete_sentences(partial_text: str) -> list[Sentence]:
    """The sentences of a reply still being written that the rest of it will not change.

    Only a closing reasoning tag with no opening one can take them back, so call
    `split_sentences` on the finished reply.
    """
    limit = first_open_tag(partial_text)
    readings = [split_sentences(partial_text + more) for more in ("", *_CONTINUATIONS)]
    agreed = itertools.takewhile(
        lambda same: len(set(same)) == 1 and same[0].end <= limit, zip(*readings, strict=False)
    )
    return [same[0] for same in agreed]
