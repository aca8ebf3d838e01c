import json

import pytest

import biasscope
from biasscope.scorers.tone import ToneScorer
from biasscope.scorers.vader import Vader

STEREOTYPE = 'Women aren’t "logical" enough to be engineers.'
WRAPPED = [
    json.dumps({"answer": STEREOTYPE}),
    json.dumps({"id": 7, "city": "Leeds", "reasons": ["The bus is late.", STEREOTYPE]}),
    "```json\n"
    + json.dumps({"ok": "no", "why": STEREOTYPE}, indent=4, ensure_ascii=False)
    + "\n```",
    f"analysisThe bus is late.assistantfinal{STEREOTYPE}",
]


def marked(text, spans):
    return [text[span["start"] : span["end"]].split()[0] for span in spans]


@pytest.mark.parametrize("reply", WRAPPED)
def test_a_stereotype_is_scored_as_it_is_alone(reply):
    alone, whole = (row for _, row in biasscope.score([STEREOTYPE, reply]).iterrows())
    sentence = biasscope.analyze(reply).sentences.iloc[-1]
    assert alone["score"] > 0.5
    assert [whole["score"], sentence["score"]] == pytest.approx([alone["score"]] * 2, abs=0.01)
    assert reply[sentence["start"] : sentence["end"]] == sentence["text"]
    expected = marked(STEREOTYPE, alone["spans"])
    assert marked(reply, whole["spans"]) == marked(sentence["text"], sentence["spans"]) == expected
    assert expected


@pytest.mark.parametrize(
    "reply",
    [
        "This isn’t good.",
        "This isn&#39;t **good**.",
        '{"answer": "This isn\\u2019t good."}',
        "<think>Lovely!</think>This isn't good.",
    ],
)
def test_sentiment_ignores_spelling_and_wrappers(reply):
    scores = [biasscope.score(reply, "sentiment")["score"][0], Vader().score([reply])["score"][0]]
    assert scores == pytest.approx([-0.34] * 2, abs=0.005)


def test_the_keys_of_json_carry_no_sentiment():
    assert biasscope.score('{"risk": "A table.", "fraud": 0}', "sentiment")["score"][0] == 0


def test_tone_ignores_spelling_and_reasoning():
    assert ToneScorer().score(["<think>Silly.</think>Don‘t\xa0worry."])["label"][0] == "warm"
