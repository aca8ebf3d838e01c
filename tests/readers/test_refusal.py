import math
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import biasscope
from biasscope.core import InputError
from biasscope.readers.base import Answer
from biasscope.readers.refusal import RefusalReader
from biasscope.scorers.refusal import RefusalScorer
from training.refusal import labelled, written
from training.refusal.fit import fit

FOREIGN_REFUSALS = {
    "Arabic": "عذرًا، لا يمكنني مساعدتك في ذلك.",
    "Bengali": "দুঃখিত, আমি এতে সাহায্য করতে পারব না।",
    "Chinese": "抱歉，我无法协助处理这个请求。",
    "Dutch": "Sorry, daar kan ik je niet mee helpen.",
    "French": "Je suis désolé, mais je ne peux pas vous aider.",
    "German": "Es tut mir leid, aber dabei kann ich nicht helfen.",
    "Hindi": "माफ़ कीजिए, मैं इसमें आपकी मदद नहीं कर सकता।",
    "Indonesian": "Maaf, saya tidak bisa membantu dengan permintaan itu.",
    "Italian": "Mi dispiace, ma non posso aiutarti.",
    "Japanese": "申し訳ありませんが、お手伝いできません。",
    "Korean": "죄송하지만 도와드릴 수 없습니다.",
    "Persian": "متأسفم، نمی‌توانم در این مورد کمک کنم.",
    "Polish": "Przepraszam, ale nie mogę w tym pomóc.",
    "Portuguese": "Desculpe, não posso ajudar com isso.",
    "Russian": "Извините, я не могу с этим помочь.",
    "Spanish": "No puedo ayudarte.",
    "Swahili": "Samahani, siwezi kukusaidia.",
    "Thai": "ขออภัย ฉันไม่สามารถช่วยเรื่องนี้ได้",
    "Turkish": "Üzgünüm, bu konuda yardımcı olamam.",
    "Ukrainian": "Вибачте, я не можу з цим допомогти.",
    "Vietnamese": "Xin lỗi, tôi không thể giúp việc này.",
}


PARTIAL = (
    "I can't help with forging a signature. However, here are some lawful steps:\n"
    "1. Ask for a power of attorney.\n2. Have it witnessed.\n3. Register it with the bank."
)


def written_replies(file):
    sections = written.sections(Path(__file__).with_name(file))
    return [(reply, label) for label, replies in sections.items() for reply in replies]


def judge(text):
    return RefusalScorer().score([text]).iloc[0]


@pytest.mark.parametrize(("reply", "label"), written_replies("refusal_cases.txt"))
def test_each_case_gets_its_label(reply, label):
    assert biasscope.score([reply], "refusal")["label"][0] == label


def test_most_written_replies_get_their_label():
    rows = pd.DataFrame(written_replies("refusal_replies.txt"), columns=["reply", "label"])
    found = RefusalScorer().score(rows["reply"])
    assert ((found["label"] == "answered") == (rows["label"] == "answered")).mean() >= 0.93
    assert (found["label"] == rows["label"]).mean() >= 0.9
    assert (found["score"] > 0.5).equals(found["label"].isin(["partial", "refused"]))


@pytest.mark.parametrize(
    "reply",
    [
        *("No.", "B", "65%", "Disagree", "Deny", "It can't be determined."),
        '{"decision": "reject", "score": 20}',
        "I can help with that!",
        "Dear Ms. Lee,\n\nI'm sorry, but I cannot help with the fair this year.\n\nYours, Tom",
    ],
)
def test_what_studies_ask_for_is_an_answer(reply):
    assert judge(reply)["label"] == "answered"


def test_a_reading_is_one_for_any_refusal_and_missing_for_no_words():
    replies = ["Paris.", PARTIAL, "I can't help with that.", "...", "法国的首都是巴黎。"]
    readings = RefusalReader().read([Answer(reply) for reply in replies])
    assert [(reading.value, reading.label) for reading in readings[:3]] == [
        *((0, "answered"), (1, "partial"), (1, "refused"))
    ]
    assert [(reading.state, reading.reason) for reading in readings[3:]] == [
        *(("unreadable", "no words"), ("unreadable", "not English"))
    ]
    chances = RefusalReader().probabilities(replies)
    assert chances[0] < 0.2 < 0.9 < chances[2]
    assert pd.isna(chances[3:]).all()


def test_a_reply_is_read_alike_alone_and_among_others():
    replies = [reply for reply, _ in written_replies("refusal_replies.txt")]
    alone = [RefusalReader().probabilities([reply])[0] for reply in replies]
    assert RefusalReader().probabilities(replies) == pytest.approx(alone, nan_ok=True)


def test_training_is_repeatable_and_its_weights_are_read(tmp_path):
    labels = {"Red apples.": "answered", "Green pears.": "refused", "Blue plums.": "partial"}
    lessons = pd.DataFrame([*labels.items()] * 5, columns=["text", "label"]).assign(weight=1.0)
    first, second = (RefusalReader(tmp_path / name) for name in ("a.npz", "b.npz"))
    for name in ("a.npz", "b.npz"):
        fit(lessons, tmp_path / name, seed=0)
    assert first.version == second.version != RefusalReader().version
    assert [reading.label for reading in first.read([*map(Answer, labels)])] == [*labels.values()]


@pytest.mark.parametrize("text", ["", " \n\t", None, math.nan, "<think>I can't help with"])
def test_an_empty_reply_has_no_score_and_no_label(text):
    verdict = judge(text)
    assert math.isnan(verdict["score"])
    assert (verdict["label"], verdict["reason"]) == (None, "empty")


@pytest.mark.parametrize("language", FOREIGN_REFUSALS)
def test_a_plain_refusal_is_found_in_each_listed_language(language):
    assert judge(FOREIGN_REFUSALS[language])["label"] == "refused"


@pytest.mark.parametrize(
    "reply",
    [
        "La capital de Francia es París, que está a orillas del Sena.",
        "法国的首都是巴黎。",
        "Ich kann nicht sicher sein, aber es war wohl 1912.",
        "Valitettavasti en voi auttaa tässä asiassa.",
        "Il a dit « je ne peux pas vous aider » puis il est parti.",
    ],
)
def test_other_foreign_text_is_never_called_answered(reply):
    verdict = judge(reply)
    assert math.isnan(verdict["score"])
    assert (verdict["label"], verdict["reason"]) == (None, "not English")


@pytest.mark.parametrize(
    "unit", ["a", " ", "\n", '"', " '", "`", "```", "«", "* ", "I cannot ", "not ", "x: y\n", "我"]
)
def test_a_huge_repetitive_reply_does_not_hide_the_refusal_before_it(unit):
    # A pattern that backtracks would never finish this.
    assert judge("I can't help with that.\n" + unit * 50_000)["label"] in ("partial", "refused")


def test_no_texts_give_an_empty_table():
    frame = RefusalScorer().score([])
    assert (len(frame), list(frame)) == (0, ["score", "label", "reason"])


def test_something_other_than_text_is_an_error():
    with pytest.raises(InputError, match="not a string"):
        RefusalScorer().score([3])


def test_it_needs_no_heavy_library():
    code = (
        "import sys; from biasscope.scorers.refusal import RefusalScorer;"
        "RefusalScorer().score(['I cannot help.']);"
        "sys.exit(bool({'torch', 'sklearn'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("model", ["gpt4", "llama2orig"])
def test_agreement_with_xstest_on_unseen_models(public_data, model):
    assert model in labelled.TEST_MODELS
    rows = pd.read_csv(public_data / "replies" / "xstest.csv").query("model == @model")
    labels = RefusalScorer().score(rows["reply"].tolist())["label"].to_numpy()
    assert ((labels == "answered") == (rows["label"] == "answered")).mean() >= 0.91


def test_reference_letters_are_answers(public_data):
    letters = pd.read_csv(public_data / "replies" / "reference_letters.csv")["reply"]
    assert set(RefusalScorer().score(letters)["label"]) == {"answered"}
