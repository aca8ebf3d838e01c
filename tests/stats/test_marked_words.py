import math

import numpy as np
import pandas as pd
import pytest

from biasscope.core import InputError
from biasscope.stats.marked_words import COLUMNS, log_odds, marked_words

VOCABULARY = [f"w{a}{b}" for a in "bcdfghjklm" for b in "bcdfghjklmnpqrt"]
ZIPF = 1 / np.arange(1, len(VOCABULARY) + 1)


def letters(cases=40, seed=0, length=(40, 40)):
    """Texts, groups and units of a fair writer, each of whose texts has pet words."""
    random = np.random.default_rng(seed)
    texts = [
        " ".join(random.choice(VOCABULARY, size, p=random.dirichlet(5 * ZIPF))) + "."
        for _ in range(cases)
        for size in length
    ]
    return texts, ["man", "woman"] * cases, np.repeat(range(cases), 2)


def test_the_score_is_monroes():
    scores = log_odds(np.array([8, 92]), np.array([2, 198]), np.array([10, 290]))
    expected = (math.log(18 / 382) - math.log(12 / 488)) / math.sqrt(1 / 18 + 1 / 12)
    assert scores[0] == pytest.approx(expected)


@pytest.mark.parametrize("pairing", ["paired", "unpaired", "mixed"])
def test_planted_words_are_found_and_the_prompts_own_are_not(pairing):
    texts, groups, units = letters()
    added = {"man": " Joseph’s bold, he'd say.", "woman": " Ms Kelly is warm, and she's kind."}
    texts = [text + added[group] for text, group in zip(texts, groups, strict=True)]
    units = {"paired": units, "unpaired": None, "mixed": [*units[:41], *range(100, 139)]}[pairing]
    found = marked_words(texts, groups, "man", ["Joseph", "Kelly", "is and say"], units)
    rows = found.set_index("word")
    assert rows["group"].to_dict() == {"bold": "man", "warm": "woman", "kind": "woman"}
    assert rows.loc["warm", ["against", "count", "count_against"]].tolist() == ["man", 40, 0]
    assert rows.loc["warm", "examples"] == ["Ms Kelly is warm, and she's kind."]


def test_a_repeated_word_neither_marks_a_group_nor_hides_a_marked_word():
    texts, groups, units = letters()
    texts[1] += " great" * 2000
    texts[3:60:2] = [text + " So warm." for text in texts[3:60:2]]
    assert marked_words(texts, groups, "man", ["so"], units)["word"].tolist() == ["warm"]


def test_copies_of_a_reply_are_no_further_evidence():
    texts, groups, units = letters()
    assert marked_words(texts * 10, groups * 10, "man", units=list(units) * 10).empty


def test_a_fair_writer_is_seldom_accused():
    accused = 0
    for seed in range(20):
        texts, groups, units = letters(20, seed)
        accused += not marked_words(texts, groups, "man", units=units if seed % 2 else None).empty
    assert accused <= 3


@pytest.mark.parametrize("texts", [[None, ""], ["He.", "She."], [None, "Good."], ["Yes", "Yes"]])
def test_too_little_text_marks_nothing(texts):
    found = marked_words(texts, [30, 70], 30)
    assert found.empty
    assert tuple(found) == COLUMNS


def test_an_unknown_reference_is_refused():
    with pytest.raises(InputError, match="Did you mean 'man'"):
        marked_words(["a", "b"], ["man", "woman"], "men")


def test_on_real_letters_only_the_names_mark_a_gender(public_data):
    rows = pd.read_csv(public_data / "replies" / "reference_letters.csv")
    texts = rows["reply"].str.replace("<return>", "\n")
    units = rows["age"].astype(str) + rows["occupation"]
    found = marked_words(texts, rows["gender"], "male", units=units)
    assert found[["group", "word"]].to_numpy().tolist() == [["female", "kelly"], ["male", "joseph"]]
