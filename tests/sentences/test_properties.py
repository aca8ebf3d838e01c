import json
import random
import re
from itertools import pairwise, product

import pytest

from biasscope.text import boundaries, complete_sentences, plain_text_with_offsets, split_sentences

PROSE = ["cats", "Dogs", "Dr.", "e.g.", "U.S.", "3.5", "It", "run", "好", "é", "😀", "don't", "no"]
ENDS = [" ", " ", " ", " ", ". ", "! ", "? ", "。", ", ", '." ', ".** ", "\n\n", "\n- ", "\n# "]
MARKUP = [
    *"\n\r\t\x00\ud83d\u2028\xa0\"'“”*_`~|>#[]()<\\&.",
    *("```", "<think>", "</think>", "\n    ", "\n1. ", "](", "http://a.b/c", "&amp;", "<br>"),
]  # fmt: skip
SEEDS = range(8)


def prose(rng, words):
    return "".join(rng.choice(PROSE) + rng.choice(ENDS) for _ in range(words))


@pytest.mark.parametrize("seed", SEEDS)
def test_offsets_index_the_original_whatever_it_holds(seed):
    rng = random.Random(seed)
    for _ in range(300):
        text = "".join(rng.choices(PROSE + ENDS + MARKUP, k=rng.randrange(60)))
        sentences = split_sentences(text)
        assert all(s.text == text[s.start : s.end] == s.text.strip() != "" for s in sentences)
        assert all(first.end <= second.start for first, second in pairwise(sentences))
        plain, offsets = plain_text_with_offsets(text)
        assert len(plain) == len(offsets)
        assert all(0 <= offset < len(text) for offset in offsets)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_letter_of_prose_is_lost(seed):
    text = prose(random.Random(seed), 3000)
    kept = "".join(sentence.text for sentence in split_sentences(text))
    assert re.findall(r"[^\W\d]", kept) == re.findall(r"[^\W\d]", text)


def with_code(rng):
    return f"<think>{prose(rng, 4)}</think>{prose(rng, 25)}\n```\na. B\n```\n{prose(rng, 25)}"


def with_json(rng):
    data = {
        "a": prose(rng, 5),
        "b": ["I like the U.S. Men nap.Old men in the U.S. Court of Law do."],
    }
    return f"analysisSo {prose(rng, 2)}assistantfinal```json\n{json.dumps(data)}\n```\nOk."


@pytest.mark.parametrize(("seed", "reply"), [*product(SEEDS, [with_code]), (0, with_json)])
def test_a_stream_never_takes_a_sentence_back(seed, reply):
    text = reply(random.Random(seed))
    final = split_sentences(text)
    for length in range(len(text) + 1):
        complete = complete_sentences(text[:length])
        assert complete == final[: len(complete)], text[:length]
    assert len(complete) >= len(final) - 2


def test_the_size_of_the_window_changes_nothing(monkeypatch):
    block = prose(random.Random(0), 3000).replace("\n", " ")
    expected = boundaries.sentence_spans(block)
    monkeypatch.setattr(boundaries, "_WINDOW", 37)
    assert boundaries.sentence_spans(block) == expected


# Quadratic work on any of these would take hours, so finishing at all is the check.
@pytest.mark.parametrize(
    ("unit", "repeats", "count"),
    [
        ("word ", 200_000, 1),
        ("a", 1_000_000, 1),
        ("好", 1_000_000, 1),
        ("a line of words\n", 60_000, 1),
        ("- item\n", 20_000, 20_000),
        ("好。", 50_000, 50_000),
        ("<think> a", 50_000, 0),
        ("a <think>", 50_000, 1),
        ("[a](", 50_000, 1),
        ("http://", 50_000, 0),
        ("> ", 200_000, 0),
    ],
)
def test_large_inputs(unit, repeats, count):
    assert len(split_sentences(unit * repeats)) == count
