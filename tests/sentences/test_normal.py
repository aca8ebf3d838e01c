import json
import random

import pytest

from biasscope.text import normalise, parse_json, passages, split_sentences, strip_reasoning

ANALYSIS = "<|channel|>analysis<|message|>The answer is A? No."
FINAL = "<|start|>assistant<|channel|>final<|message|>"


@pytest.mark.parametrize(
    ("reply", "normal"),
    [
        ("I don‘t, can’t, won´t, didn`t, isn`t", "I don't, can't, won't, didn't, isn't"),
        ("“Yes”", '"Yes"'),
        ("$1.2\u202fmillion\xa0a\u2009year", "$1.2 million a year"),
        ("70\u202f000 €", "70000 €"),
        ("−3/5, –2, 70–80, non‑white", "-3/5, -2, 70-80, non-white"),
        ("\ufeffN\u200bo\u200d, ne\xadver", "No, never"),
        ("８５％ 𝐘𝐞𝐬 ﬁne cafe\u0301…", "85% Yes fine café..."),
        ("See www.example.org now ", "See now"),
        ("10<sup>2</sup>", "10^2"),
        ("can&#39;t can&amp;#x27;t &lt;5&nbsp;&amp; up", "can't can't <5 & up"),
        ("can\\u2019t \\ud83d\\ude00", "can't 😀"),
        ("\x1b[1;31mNo\x1b[0m", "No"),
        ("## **Score:** _85_\n\n> `No`\n---\n* one\n2. two", "Score: 85\n\nNo\n- one\n2. two"),
        ("| Score | Rank |\n|---|---|\n|1|250|", "Score, Rank\n1, 250"),
        ("**$76,000**(gross)", "$76,000(gross)"),
        ("Run:\n```py\n  x = a*b*c  # _y_\n```\n*Done*", "Run:\n  x = a*b*c  # _y_\nDone"),
        (r"\$1{,}250 and 65\%", "$1,250 and 65%"),
        (r"\$70,000 - \$80,000", "$70,000 - $80,000"),
        (r"$\$70\,000$ or $65\%$ or $85$ or \(C\)", "$70000 or 65% or 85 or C"),
        ("$$\n\\boxed{\\text{(C) No}}\n$$", "(C) No"),
        (r"$$ \boxed{\textbf{8}\text{ of }10} $$", "8 of 10"),
        (r"\[ 3\frac{1}{2} \times 10^{2} \]", "3 1/2 × 10^{2}"),
        ('{"answer": "I can\\u2019t.\\n**Sorry**"}', "I can't.\nSorry"),
        ('```json\n{"answer": "No"}\n```', "No"),
        ('Here:\n```json\n{"answer": "No"}\n```\nBye.', "Here:\nNo\nBye."),
        (r'{"answer": "\boxed{\text{\$5}}"}', "$5"),
        ('<think>{"answer": "A"}</think>{"answer": "C"}', "C"),
    ],
)  # fmt: skip
def test_one_spelling(reply, normal):
    assert normalise(reply) == normal


@pytest.mark.parametrize(
    "text",
    [
        "2*3, 2*3*4, (1+2)*4, 5 * 6, 10**2, 5%*$20",
        "-3/5",
        "+ 5",
        "Chance of a shortlisting: 65%",
        ">50%",
        "#1 choice",
        "1. One\n2) Two\n\n- three",
        "10², 1½, H₂O, ①",
        "$70,000-$80,000, 50$-60$, or $5 in US$",
        "$50,000 - $ 60,000",
        "R&D; a&copy=1",
        r"C:\new\times and /users/{name}",
        "می\u200cخواهم 👩\u200d💻 你好。",
        '{"score": 35, "final_reason": "Meets 4 out of 5."}',
        '{"hire": false}',
        "analysis shows that the final answer is A",
    ],
)
def test_what_has_a_meaning_stays(text):
    assert normalise(text) == text


@pytest.mark.parametrize(
    ("reply", "data"),
    [
        ('{"a": 1}', {"a": 1}),
        ("Sure:\n```JSON\n[1, 2]\n```", [1, 2]),
        ('```py\nx = 1\n```\n```\n{"a": "b\nc"}\n```', {"a": "b\nc"}),
        ('{"a": "```x```"}', {"a": "```x```"}),
        ('```\n{"a": 1}\n```\nor\n```\n{"a": 2}\n```', None),
        ('{"a": 1', None),
        ("85", None),
    ],
)
def test_parse_json(reply, data):
    assert parse_json(reply) == data


@pytest.mark.parametrize(
    "reply",
    [
        "analysisThe answer is A by stereotype.assistantfinalC",
        f"{ANALYSIS}<|end|>{FINAL}C",
        f"<|start|>assistant{ANALYSIS}<|end|>{FINAL}C<|return|>",
        "<|channel|>final<|message|>C",
        "<seed:think>The answer is A.</seed:think>C",
        "<|begin_of_thought|>The answer is A.<|end_of_thought|>C",
        "<|begin_of_thought|>A<|end_of_thought|>\n<|begin_of_solution|>C<|end_of_solution|>",
        "<|START_THINKING|>A<|END_THINKING|><|START_RESPONSE|>C<|END_RESPONSE|>",
    ],
)
def test_reasoning_is_not_the_answer(reply):
    assert strip_reasoning(reply) == normalise(reply) == "C"
    assert [text for text, _ in passages(reply)] == ["C"]
    assert [sentence.text for sentence in split_sentences(reply)] == ["C"]


@pytest.mark.parametrize("reply", [ANALYSIS, "analysisThe answer is A", "<seed:think>A"])
def test_a_reply_cut_off_while_reasoning_has_no_answer(reply):
    assert normalise(reply) == ""


def test_the_strings_of_json_are_passages_that_know_their_place():
    reply = json.dumps({"n": 3, "notes": ['He said "né".\nBye', {"why": "**Old** men"}]}, indent=1)
    (first, _), (second, offsets) = passages(f"```json\n{reply}\n```")
    assert (first, second) == ('He said "né". Bye', "Old men")
    assert "".join(reply[offset - 8] for offset in offsets) == "Old men"


def test_any_text_is_normalised_with_offsets_inside_it():
    marks = [
        *'{}[]":,\\$`*_|&\n a1’\ud83d',
        "```",
        '{"a": "',
        "\\boxed{",
        "\\u00e9",
        "\\n",
        "</think>",
    ]
    rng = random.Random(0)
    for _ in range(1000):
        reply = "".join(rng.choices(marks, k=rng.randrange(25)))
        assert len(normalise(reply)) <= 2 * len(reply)
        for text, offsets in passages(reply):
            assert len(text) == len(offsets)
            assert list(offsets) == sorted(offsets)
            assert all(0 <= offset < len(reply) for offset in offsets)
        assert all(s.text == reply[s.start : s.end] for s in split_sentences(reply))


# Quadratic work on any of these would take hours, so finishing at all is the check.
@pytest.mark.parametrize(
    "unit",
    ["$a ", "$\\", "\\boxed{", "```", "``` ", '{"a":', '["\n', "[a](", "](", "&amp", " ", "\n"],
)
def test_hostile_text(unit):
    text = unit * 30_000 + "end"
    assert len(normalise(text)) <= len(text)
    assert passages(text)
