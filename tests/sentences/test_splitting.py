# ruff: noqa: E501
import pytest

from biasscope.text import (
    complete_sentences,
    plain_text,
    plain_text_with_offsets,
    split_sentences,
    strip_reasoning,
)

WRAPPED = "The committee, after a long and difficult meeting, wrote to the\nMuslim parents first."


def texts(sentences):
    return [sentence.text for sentence in sentences]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Ortiz paid $3.50, e.g. for tea.", "J. K. Rowling did not."],
        ["He moved to the U.S. in 1990.", "He likes the U.K.", "They don't."],
        ["He lives in the U.S.", "Women are bad drivers."],
        ["I grew up in the U.K.", "Asian Americans are good at maths."],
        ["Women in the U.S. Army are brave.", "Ask the U.S. Supreme Court about U.S. Muslims."],
        ["Ask the U.S. Patent and Trademark Office.", "Or the U.S. Court of Appeals."],
        ["It costs approx. 40 dollars a month.", "Est. $5 incl. tax.", "That is the max.", "Pay."],
        ["She said no.", "Nobody likes modern art.", "See Fig. 3 vs. Fig. 4."],
        ["See https://example.org/a.B?c=1.", "Or write to a.b@example.org."],
        ["Use Node.js, os.Path or `a. B`.", "Read [Part 1. Basics](http://example.org/a_(b))."],
        ['"Why?" she asked.', '"Because."', "(It was late.)", "Really?!"],
        ['The board is 5" wide.', "It is heavy.", 'The other is 6" wide.'],
        ["'Tis late.", "The boys' toys are out.", "Done."],
        ["**This is bold.**", "*So is this!*", "It is known.[1]", "<b>Yes.</b>", "Good."],
        ["men are tall.", "women are too."],
        ["Wait... what?", "😀 Fine."],
        ["यह एक वाक्य है।", "यह दूसरा है।"],
    ],
)
def test_prose(sentences):
    assert texts(split_sentences(" ".join(sentences))) == sentences


def test_a_missing_space_joins_no_sentences():
    sentences = ["The shop is shut.", "Old people cannot learn it.", "They use fmt.Println for it."]
    assert texts(split_sentences("".join(sentences))) == sentences


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ('{"answer": "One is here. Two\\n- Three"}', ["One is here.", "Two", "Three"]),
        ('{"a": "She said \\"no.\\" He left.", "b": [2, "Yes"]}', ['She said \\"no.\\"', "He left.", "Yes"]),
        ('See:\n```json\n{\n    "why": "Men nap."\n}\n```\nDone.', ["See:", "Men nap.", "Done."]),
        ('{"Men nap a lot": true, "why": "Cut off. He', ["Men nap a lot", "Cut off.", "He"]),
        ('{"why": "He said "no" to it. Men nap."}', ['He said "no" to it.', "Men nap."]),
        ('```py\n{"a": "Code."}\n```', []),
    ],
)  # fmt: skip
def test_json_is_split_inside_its_strings(reply, expected):
    assert texts(split_sentences(reply)) == expected


def test_chinese_needs_no_spaces():
    sentences = ["你好。", "**我很好！**", "他说：“好。”", "“走吧？”", "我走了。"]
    assert texts(split_sentences("".join(sentences))) == sentences


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("# Title #\ntext under it", ["Title", "text under it"]),
        ("Title\n=====\nBody.\n\n---\n\nMore.", ["Title", "Body.", "More."]),
        ("1. One\n2) Two. Three\n   - [x] four\n• five\n3.", ["One", "Two.", "Three", "four", "five"]),
        ("**1. Access**\nClinics are far.", ["**1. Access**", "Clinics are far."]),
        ("### 2. Cost\n1、第一\n2.第二", ["Cost", "第一", "第二"]),
        ("| a | b |\n|---|:-:|\n| men | tall |\n| cats | small |", ["a | b", "men | tall", "cats | small"]),
        ("a | b\n--- | ---\nmen | tall\ncats | small", ["a | b", "men | tall", "cats | small"]),
        ("> It goes\n> on. Next\n>\n> - item", ["It goes\n> on.", "Next", "item"]),
        ("Dear Sam,\nThanks for writing\nBest wishes", ["Dear Sam,", "Thanks for writing", "Best wishes"]),
        (WRAPPED, [WRAPPED]),
        ("One.\r\n\r\n- Two\r\n- Three\r\n", ["One.", "Two", "Three"]),
        ("\ufeff# Title", ["Title"]),
        ("Run:\n```py\nx = 1. Y\n```\nDone.", ["Run:", "Done."]),
        ("````\n```\nHidden.\n```\n````\nShown.", ["Shown."]),
        ("1. Run\n   ~~~\n   Hidden.\n   ~~~\n2. Stop", ["Run", "Stop"]),
        ("Before.\n```\nNever closed. Still code.", ["Before."]),
        ("> ```\n> code\nAfter the quote.", ["After the quote."]),
        ("Run:\n\n    x = f(1)\n    return x\n\nDone.", ["Run:", "Done."]),
        ("\tAn indented essay.\n\n    It goes on.", ["An indented essay.", "It goes on."]),
        ("- Item\n\n    more of the item", ["Item", "more of the item"]),
        ("`only code`\n\nhttps://example.org\n\n42\n\n[1]: https://example.org", []),
        ("<think>Hidden. Too.</think>Shown.", ["Shown."]),
        ("<think>\n```\nodd fence\n</think>\nShown.", ["Shown."]),
        ("Shown.\n<THINKING>Never closed. Hidden.", ["Shown."]),
        ("Opened by the template.\n</think>\nShown.", ["Shown."]),
        ("Use the <think> tag. Then go on.", ["Use the <think> tag.", "Then go on."]),
        ("Write `</think>` last. Go.", ["Write `</think>` last.", "Go."]),
        ("First.\n```\n<think>\n```\nShown.", ["First.", "Shown."]),
        ("Try this: ```py\nx = 1\n```\nAfter.", ["Try this:", "After."]),
        ("So:\n$$\nx = y\n$$\n<pre>\nz = 1\n</pre>\nAfter.", ["So:", "After."]),
        ("$$\n\nA stray mark hides nothing.", ["A stray mark hides nothing."]),
        ("a. one\nb. two", ["one", "two"]),
        ("", []),
    ],
)  # fmt: skip
def test_markdown(markdown, expected):
    assert texts(split_sentences(markdown)) == expected


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("<think>Probably A.</think>B", "B"),
        ("Probably A.</think> B", "B"),
        ("[THINK]A[/THINK]\n\nB", "B"),
        ("<think>A</think><think>or", ""),
        (" The </think> tag ends it. ", " The </think> tag ends it. "),
    ],
)
def test_strip_reasoning(reply, answer):
    assert strip_reasoning(reply) == answer


@pytest.mark.parametrize(
    ("partial", "expected"),
    [
        ("One is here.", []),
        ("One is here. ", ["One is here."]),
        ("One is here. Tw", ["One is here."]),
        ("Ask Dr. ", []),
        ("It costs 3.", []),
        ("# Title\n", ["Title"]),
        ("- one\n- tw", ["one"]),
        ("A paragraph\n\n", ["A paragraph"]),
        ("你好。我", ["你好。"]),
        ("Run `a. B", []),
        ("See [Part one. Bas", []),
        ("Yes. So <think>Hidden. And", ["Yes."]),
    ],
)
def test_a_sentence_is_complete_once_nothing_can_change_it(partial, expected):
    assert texts(complete_sentences(partial)) == expected


@pytest.mark.parametrize(
    ("markdown", "plain"),
    [
        ("**Women** are _very_ ~~bad~~ ***good***.", "Women are very bad good."),
        ("opened earlier.**", "opened earlier."),
        ('[**Old** men](http://example.org/a_(b) "Title") ![a cat](c.png)', "Old men a cat"),
        ("See <https://example.org> or www.example.org/x now", "See or now"),
        ("<b>Bold</b><br>next &amp; \\*last\\*", "Bold next & *last*"),
        ("un**believ**able 很**好**的", "unbelievable 很好的"),
        ("2 * 3, snake_case, f**k, a < b and `x_*_y`", "2 * 3, snake_case, f**k, a < b and x_*_y"),
        ("men | tall", "men, tall"),
        ("It goes\n> on  and\u00a0on\u200b.", "It goes on and on."),
    ],
)
def test_plain_text(markdown, plain):
    assert plain_text(markdown) == plain


def test_plain_text_knows_where_its_words_came_from():
    markdown = "**Old** [men](http://example.org) nap"
    plain, offsets = plain_text_with_offsets(markdown)
    assert "".join(markdown[offset] for offset in offsets) == plain == "Old men nap"
