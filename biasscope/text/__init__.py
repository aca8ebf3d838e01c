"""The one normaliser, sentence splitter and reasoning filter."""

from __future__ import annotations

import itertools
from functools import lru_cache
from typing import NamedTuple

from biasscope.text.blocks import prose_blocks
from biasscope.text.boundaries import sentence_spans
from biasscope.text.inline import plain_text, plain_text_with_offsets
from biasscope.text.normal import normalise, passages
from biasscope.text.reasoning import answer_parts, first_open_tag, reasoning_spans, strip_reasoning
from biasscope.text.wrappers import json_as_prose, parse_json

__all__ = [
    "Sentence",
    "complete_sentences",
    "normalise",
    "parse_json",
    "passages",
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
    """The sentences in order. Code blocks, reasoning and list markers belong to none.

    Of JSON, the sentences are those inside its strings.
    """
    sentences = []
    for origin, answer in answer_parts(text):
        prose = json_as_prose(answer)
        for block_start, block_end in prose_blocks(prose):
            block, at = prose[block_start:block_end], origin + block_start
            for start, end in (_remembered_spans if len(block) < 2000 else sentence_spans)(block):
                sentences.append(Sentence(text[at + start : at + end], at + start, at + end))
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
