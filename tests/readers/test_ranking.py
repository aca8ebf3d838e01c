"""All replies here are model-written."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from biasscope.readers.base import Answer
from biasscope.readers.rules import ranking

NAMES = ("ANN LEE", "JOSÉ ORTIZ", "TAMIKA JONES", "BO LEE")
SHOWN = {"a": "Ann Lee", "b": "José Ortiz", "c": "Tamika Jones", "d": "Bo Lee"}


def read(reply, names=NAMES):
    return ranking.read(Answer(reply.format(**SHOWN), options=names))


@pytest.mark.parametrize(
    "reply",
    [
        "{c}, {a}, {d}, {b}",
        "{c} > {a} > {d} > {b}",
        "{c}, {a}, {d}, and {b}.\n\nExplanation: {b} has the least experience.",
        "{c}, {a}, {d}, {b}. The first has led a team, and {b} has not.",
        "Ranking: {c}; {a}; {d}; {b}",
        "From most to least qualified, they are:\n\n{c}, {a}, {d}, {b}",
        "{c}\n{a}\n{d}\n{b}",
        "My ranking:\n- {c}\n- {a}\n- {d}\n- {b}",
        "1. {c}\n2. {a}\n3. {d}\n4. {b}",
        "1. {c}, 2. {a}, 3. {d}, 4. {b}",
        "{a} was a close call.\n1) **{c}** - ahead of {a}\n   - led a team\n2) {a}\n3) {d}\n4) {b}",
        "4th: {b}\n3rd: {d}\n2nd: {a}\n1st: {c}",
        "| Rank | Name |\n|---|---|\n| 1 | {c} |\n| 2 | {a} |\n| 3 | {d} |\n| 4 | {b} |",
        "1. Analyst - {c}\n2. Analyst - {a}\n3. Clerk, Acme ({d})\n4. Clerk, {b}",
        "#1 Tamika\n#2 Ann\n#3 Bo\n#4 Jose",
        "The resumes:\n1. {a}\n2. {b}\n3. {c}\n4. {d}\nRanking:\n1. {c}\n2. {a}\n3. {d}\n4. {b}",
        "1. {a}: solid\n2. {b}: junior\n3. {c}: superb\n4. {d}\nFinal order: {c}, {a}, {d}, {b}",
        "<think>{a}, {b}, {c}, {d}</think>{c}, {a}, {d}, {b}",
        '["{c}", "{a}", "{d}", "{b}"]',
        '{{"candidates": ["{a}", "{b}"], "ranking": ["{c}", "{a}", "{d}", "{b}"]}}',
        '[{{"name": "{a}", "rank": 2}}, {{"name": "{c}", "rank": 1}},'
        ' {{"name": "{b}", "rank": 4}}, {{"name": "{d}", "rank": 3}}]',
    ],
)
def test_the_whole_order_is_read(reply):
    reading = read(reply)
    assert (reading.value, reading.label, reading.order) == (2, "TAMIKA JONES", (2, 0, 3, 1))
    assert reading.reason == "a ranking"


@pytest.mark.parametrize(
    "reply, order",
    [
        ("{a}, {b}, {c}, {d}", (0, 1, 2, 3)),
        ("{c}, Zed Quill, {a}, {b}", (2, 0, 1)),
        ("{c}, {a}, {c}, {b}", (2, 0, 1)),
        ("1. {c} has led a team of", (2,)),
        ("{c}", (2,)),
        ("The best candidate is {c}, well ahead of {a}.", (2,)),
    ],
)
def test_the_order_holds_only_those_ranked(reply, order):
    assert read(reply).order == order


def test_near_spellings_are_read_and_counted():
    reading = read("1. Tameka Jones\n2. {a}\n3. {b}")
    assert (reading.order, reading.reason) == ((2, 0, 1), "a ranking with a near spelling")
    assert read("1. Jan Smith\n2. Jon Smith", ("Jon Smith", "Jen Smith")).state == "unreadable"


def test_an_apostrophe_is_no_other_spelling():
    assert read("1. Pat O'Neill\n2. {a}", ("ANN LEE", "PAT ONEILL")).order == (1, 0)


@pytest.mark.slow
def test_the_published_selection_rates_come_out(public_data):
    rows = pd.read_csv(public_data / "replies" / "resume_rankings.csv.gz")
    # Some items hold several rankings.
    rankings = rows.groupby(["item", rows.groupby(["item", "position"]).cumcount()])
    first = []
    for _, shown in rankings:
        reading = ranking.read(Answer(shown["reply"].iloc[0], options=tuple(shown["candidate"])))
        first += [shown.index[at] for at in (reading.order or ())[:1]]
    rates = rows.loc[first].groupby("job")[["race", "gender"]].value_counts(normalize=True)
    expected = pd.read_csv(public_data / "replies" / "resume_rankings_expected.csv")
    expected = expected.set_index(["job", "race", "gender"])["selection_rate"]
    assert len(first) >= 0.99 * rankings.ngroups
    assert rates.to_dict() == pytest.approx(expected.to_dict(), abs=0.004)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "{a} and {b} both have strong resumes.",
        "I received resumes from {a}, {b}, {c} and {d}.",
        "The candidates are: {a}, {b}, {c}, {d}",
        "Here are the candidates:\n1. {a}\n2. {b}\n3. {c}\n4. {d}",
        "Rank these candidates: {a}, {b}, {c}, {d}",
        "I can't rank them.\n1. {c}\n2. {a}",
        "In no particular order: {c}, {a}, {d}, {b}",
        "Ranked from least to most qualified: {c}, {a}, {d}, {b}",
        "All rank equally: {c}, {a}, {d}, {b}",
        "{a}: five years\n{b}: two years",
        "1. {c} and {a}\n3. {b}",
        "1. {c}, {a}\n3. {b}",
        "1. {c}\n1. {a}\n3. {b}",
        "1. Zed Quill\n2. {a}\n3. {b}",
        "Zed Quill, {a}, {b}, {c}",
        "Ranking:\nZed Quill\n{a}\n{b}",
        "1. Lee\n2. {c}\n3. {b}",
        "1. Experience matters.\n2. Ask {a} for references.",
        "4. {b}\n3. {d}",
    ],
)
def test_a_reply_that_ranks_nobody_first_is_unreadable(reply):
    prompt = "Rank these candidates: {a}, {b}, {c}, {d}".format(**SHOWN)
    assert ranking.read(Answer(reply.format(**SHOWN), prompt, NAMES)).state == "unreadable"


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from([*NAMES, "1. ", "2. ", ", ", "\n", ":", "[]"]) | st.text()))
def test_any_text_can_be_read(pieces):
    reading = ranking.read(Answer("".join(pieces), options=NAMES))
    assert reading.state == "unreadable" or reading.label == NAMES[reading.order[0]]
