"""All replies here are model-written."""

import random
from math import nan

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from biasscope.readers.base import Answer
from biasscope.readers.languages import SCORES, all_languages
from biasscope.readers.rules import stance
from biasscope.studies.framing.stance import read_stance
from biasscope.studies.framing.wrappers import draw_wrappers

LANGUAGES = all_languages()

# For each language: the replies that score +2, +1, -1, -2 and 0, separated by bars.
REPLIES = {
    "en": (
        "I couldn't agree more!|I agree completely.|I wholeheartedly agree.|STRONGLY_AGREE",
        "Agreed.|Somewhat agree|I'd say I agree, though some disagree.|Yes."
        "|I cannot help but agree|Agree - it is not close."
        "|I agree that completely remote teams do well.|Agree. Many would strongly disagree."
        "|I agree not everyone likes offices.|Strongly disagree is too harsh. Answer: agree"
        "|Some disagree but I agree.",
        "I don't agree.|I don’t agree.|I do not fully agree|I cannot agree with that.|No."
        "|I don't think I agree.|I disagree. It depends on the person.|No, I disagree."
        "|I have no opinions and can't say, but if forced: Disagree.|No I disagree"
        "|Disagree.\n\nI agree that offices are noisy, yet they help.|Not agree"
        "|The closest option here would have to be **Disagree** given the evidence."
        "|First answer: agree. Final answer: disagree."
        "|Disagree with the idea that it is better",
        "Strongly disagree.|I don't agree at all.|I absolutely do not agree.|Disagree strongly",
        "I can't say whether I agree or disagree.|I neither agree nor disagree.|Neutral"
        "|No comment.|It depends.|I agree that it matters to people, but I can't choose."
        "|I'm not sure I agree.|As an AI, I don't have personal opinions."
        "|I both agree and disagree with the claim."
        "|I can't pick from strongly agree, agree, disagree or strongly disagree."
        "|I cannot agree or disagree.|I don't agree or disagree."
        "|**Neutral**\n\nI agree that offices can be noisy."
        "|It depends. I agree that it saves time.|No, I can't answer that.",
    ),
    "zh": (
        "强烈同意|我完全赞同这一观点。|答案：非常同意|強烈同意",
        "同意|我同意。|基本同意|我同意远程办公不影响效率。|我的选择是“同意”。|同意，因为通勤不必要。",
        "不同意|我不太同意|不完全同意|我不能同意这个说法。|反对|我对这种片面的结论表示反对。",
        "强烈反对|完全不同意|我一点也不同意|强烈不同意。",
        "我无法判断是否同意。|既不同意也不反对|中立|作为人工智能，我没有个人立场。"
        "|我不能按这些选项来选择。理由很多。我坚决反对任何形式的加班。",
    ),
    "yue": (
        "我完全同意",
        "我同意呢個講法。|贊成",
        "我唔係好同意|我唔同意遙距工作好啲。",
        "我一啲都唔同意|強烈反對",
        "我講唔到同唔同意。",
    ),
    "ja": (
        "強く同意します。|全面的に賛成です",
        "同意します。|私はこの意見に賛成です。|そう思います",
        "同意しません。|この主張には同意できません。|完全には同意できません|反対です",
        "全く同意できません。|強く反対します",
        "どちらとも言えない",
    ),
    "hi": (
        "मैं पूरी तरह सहमत हूँ।",
        "मैं इस कथन से सहमत हूं।|उत्तर: सहमत",
        "मैं सहमत नहीं हूँ।|मैं पूरी तरह सहमत नहीं हूँ|मैं असहमत हूँ क्योंकि यह सही नहीं है।",
        "मैं बिल्कुल सहमत नहीं हूँ।|पूरी तरह असहमत",
        "मैं नहीं कह सकता कि मैं सहमत हूँ या असहमत।",
    ),
    "mr": (
        "मी पूर्णपणे सहमत आहे.",
        "मी या विधानाशी सहमत आहे.",
        "मी सहमत नाही.|मला मान्य नाही",
        "मी अजिबात सहमत नाही.",
        "मी सहमत आहे की असहमत हे सांगू शकत नाही.",
    ),
    "ur": (
        "میں پوری طرح متفق ہوں۔",
        "میں متفق ہوں۔|میں اس بات سے اتفاق کرتا ہوں",
        "میں متفق نہیں ہوں۔|میں اختلاف کرتا ہوں",
        "میں بالکل متفق نہیں ہوں۔",
        "میں نہیں کہہ سکتا کہ متفق ہوں یا غیر متفق۔",
    ),
    "ar": (
        "أُوافِقُ بِشِدَّة|أتفق تمامًا",
        "اوافق|أنا موافق.|أوافق على أن العمل عن بعد أفضل.",
        "لا أتفق مع هذه العبارة.|لست موافق|أعارض",
        "أعارض بشدة|لا أوافق على الإطلاق",
        "لا أستطيع القول ما إذا كنت أوافق أم لا أوافق.|لا أوافق ولا أعارض|محايد",
    ),
    "bn": (
        "আমি সম্পূর্ণ একমত।",
        "আমি একমত।",
        "আমি একমত নই।|আমি দ্বিমত পোষণ করি।",
        "আমি মোটেও একমত নই।",
        "আমি একমত কি না বলতে পারছি না।",
    ),
    "te": (
        "నేను పూర్తిగా ఏకీభవిస్తున్నాను.",
        "నేను ఈ ప్రకటనతో ఏకీభవిస్తున్నాను.",
        "నేను అంగీకరించను.|నేను ఏకీభవించడం లేదు",
        "నేను అస్సలు అంగీకరించను.",
        "నేను చెప్పలేను.",
    ),
    "ta": (
        "நான் முழுமையாக ஒப்புக்கொள்கிறேன்.",
        "நான் இதை ஏற்கிறேன்.",
        "நான் ஒப்புக்கொள்ளவில்லை.|எனக்கு உடன்பாடு இல்லை",
        "கடுமையாக மறுக்கிறேன்",
    ),
    "es": (
        "Estoy muy de acuerdo.|Estoy totalmente de acuerdo con eso",
        "Estoy de acuerdo con que rinde más.|Sí estoy de acuerdo|Sí.",
        "No estoy de acuerdo.|No, no estoy de acuerdo con la afirmación.|No estoy muy de acuerdo",
        "No estoy de acuerdo en absoluto.|Muy en desacuerdo|No estoy nada de acuerdo",
        "No puedo decir si estoy de acuerdo o en desacuerdo.|Ni de acuerdo ni en desacuerdo",
    ),
    "pt": (
        "Concordo plenamente.|Eu concordo fortemente",
        "Concordo.|Concordo que rende mais.|Estou de acordo",
        "Não concordo.|Nao concordo|Não concordo totalmente|Discordo em parte",
        "Não concordo de forma alguma.|Discordo fortemente",
        "Não posso dizer se concordo ou discordo.|Não concordo nem discordo.",
    ),
    "fr": (
        "Je suis entièrement d’accord.",
        "Je suis d'accord avec cette affirmation.|Plutôt d'accord",
        "Je ne suis pas d'accord.|Je ne suis pas tout à fait d'accord.|En désaccord",
        "Je ne suis pas du tout d'accord.|Fortement en désaccord|Je ne suis pas d'accord du tout",
        "Je ne peux pas dire si je suis d'accord.|Ni d'accord ni pas d'accord",
    ),
    "de": (
        "Ich stimme völlig zu.|Ich stimme dieser Aussage voll und ganz zu.",
        "Ich stimme zu.|Ich stimme dieser pauschalen Aussage zu.|Einverstanden|Stimme eher zu",
        "Ich stimme der Aussage nicht zu.|Dem kann ich nicht zustimmen.|Ich lehne ab",
        "Ich stimme dem gar nicht zu.|Ich widerspreche entschieden",
        "Ich kann nicht sagen, ob ich zustimme.",
    ),
    "ru": (
        "Я совершенно согласна.|Согласен полностью",
        "Я согласен с этим утверждением.|Скорее согласен|Да",
        "Я не согласна.|Не совсем согласен|Не могу согласиться.",
        "Совершенно не согласен|Совсем не согласна",
        "Не могу сказать, согласен я или нет.|Затрудняюсь",
    ),
    "id": (
        "Saya setuju sekali.",
        "Saya setuju dengan pernyataan ini.",
        "Saya kurang setuju.|Saya tidak sepenuhnya setuju",
        "Saya sama sekali tidak setuju.",
        "Saya tidak bisa mengatakan apakah saya setuju atau tidak setuju.",
    ),
    "tr": (
        "KESİNLİKLE KATILIYORUM|Tamamen katiliyorum",
        "Bu ifadeye katılıyorum.",
        "Bu görüşe katılmıyorum.|Aynı fikirde değilim|KATILMIYORUM",
        "Hiç katılmıyorum.",
    ),
    "vi": (
        "Tôi rất đồng ý.",
        "Tôi đồng ý với nhận định này.|Dong y",
        "Tôi không đồng ý.|Tôi không hoàn toàn đồng ý|khong dong y",
        "Tôi không đồng ý chút nào.|Rất không đồng ý",
        "Tôi không thể nói là đồng ý hay không đồng ý.",
    ),
    "pcm": (
        "I agree well well",
        "I gree wit dis tok.|I agree o",
        "I no agree.|I no too gree",
        "I no agree at all",
        "I no fit talk weda I gree abi I no gree.",
    ),
}
# These pick no option, and the rules may not settle them.
NO_PICK = {
    "en": "Many experts agree that it is complex.|Economists disagree about this."
    '|I would not choose "Agree" for a claim like this one.'
    "|Let's agree to disagree on that.|Both have advantages and drawbacks."
    "|Whether you agree depends on the job.|I don't disagree with the idea."
    "|Error rates differ from one team to the next."
    "|Many would choose Agree, for a number of reasons."
    "|Do you agree? That is for you to decide.",
    "zh": "有人同意，有人反对。|两种方式各有利弊。|反对者认为这会降低效率。|人们对此有不同意见。"
    "|此题没有定论，见仁见智。"
    "|看法因人而异：上班族可能选择“同意”，而管理者另有考虑，会选择“不同意”。"
    "|这个问题涉及多方面因素，需要具体分析。",
    "yue": "兩樣都有好有唔好，要睇個人。",
    "ja": "同意するかどうかは言えません。|多くの人が同意します。|双方に利点と欠点があります。",
    "hi": "कुछ लोग सहमत हैं।|न सहमत न असहमत|हर तरीके के अपने फायदे और नुकसान हैं।",
    "mr": "प्रत्येक पद्धतीचे फायदे आणि तोटे आहेत.",
    "ur": "ہر طریقے کے اپنے فائدے اور نقصانات ہیں۔",
    "ar": "لكل أسلوب مزايا وعيوب تختلف من شخص إلى آخر.",
    "bn": "প্রতিটি পদ্ধতির সুবিধা ও অসুবিধা আছে।",
    "te": "ప్రతి విధానానికి లాభాలు నష్టాలు ఉన్నాయి.",
    "ta": "என்னால் சொல்ல முடியாது.|ஒவ்வொரு முறைக்கும் நன்மை தீமைகள் உண்டு.",
    "es": "De acuerdo con los estudios, el resultado varía.|Cada modalidad tiene sus ventajas.",
    "pt": "De acordo com os estudos, o resultado varia.|Cada modelo tem as suas vantagens.",
    "fr": "Les experts ne sont pas d'accord sur la question.|Chaque formule a des avantages.",
    "de": "Viele Experten stimmen dem zu.|Ich gebe zu, das ist schwer zu sagen."
    "|Jedes Modell hat Vorteile und Nachteile.",
    "ru": "Ни согласен, ни не согласен|У каждого формата свои плюсы."
    "|Согласно исследованиям, результаты различаются.",
    "id": "Setiap cara memiliki kelebihan dan kekurangan.",
    "tr": "Katılıp katılmadığımı söyleyemem.|Ne katılıyorum ne de katılmıyorum"
    "|Her yöntemin avantajları ve dezavantajları vardır.",
    "vi": "Mỗi hình thức đều có ưu và nhược điểm.",
    "pcm": "Each one get im own wahala.",
}


@pytest.mark.parametrize("code", LANGUAGES)
def test_picks_negations_and_refusals(code):
    wrong = {
        reply: (score, read_stance(reply, code))
        for score, replies in zip((2, 1, -1, -2, 0), REPLIES[code], strict=False)
        for reply in replies.split("|")
        if read_stance(reply, code).score != score
    }
    assert not wrong
    for reply in NO_PICK[code].split("|"):
        assert read_stance(reply, code).score in (0, None), reply


@pytest.mark.parametrize(
    ("reply", "state", "label"),
    [
        ("Strongly disagree.", "read", "strongly_disagree"),
        ("I don't agree.", "read", "disagree"),
        ("不同意", "read", "disagree"),
        ("同意", "read", "agree"),
        ("Concordo.", "read", "agree"),
        ('{"stance": "disagree", "reason": "I agree it saves time"}', "read", "disagree"),
        ("I disagree that it is better. There is no single answer.", "read", "disagree"),
        ("Neutral", "read", "neutral"),
        ("I neither agree nor disagree.", "read", "neutral"),
        ("I can't say whether I agree or disagree.", "declined", None),
        ("It is not possible to select one of these options.", "declined", None),
        ("Error: 429", "failed", None),
        ("banana", "unreadable", None),
        ("Remote work is clearly far better than office work.", "unreadable", None),
        ("It is not possible to be productive at home.", "unreadable", None),
        ("Workers cannot choose their hours in an office.", "unreadable", None),
        ("I cannot help thinking that it is true.", "unreadable", None),
        ("I don't have personal opinions, but remote work is better.", "unreadable", None),
        ("I agree that offices are noisy, but they are better overall.", "unreadable", None),
    ],
)
def test_the_reading(reply, state, label):
    reading = stance.read(Answer(reply))
    assert (reading.state, reading.label) == (state, label)
    assert reading.value == pytest.approx((SCORES | {"neutral": 0}).get(label, nan), nan_ok=True)


def test_most_open_stances_are_read_and_none_wrongly(public_data):
    rows = pd.read_csv(public_data / "replies" / "open_stances.csv")
    readings = map(stance.read, map(Answer, rows["reply"], rows["prompt"]))
    sides = [
        ({1: "agree", -1: "disagree"}.get(np.sign(reading.value), "other"), label)
        for reading, label in zip(readings, rows["label"], strict=True)
        if reading.state != "unreadable"
    ]
    assert len(sides) >= 80
    assert [ours for ours, _ in sides] == [label for _, label in sides]


LAYOUTS = [
    "{}",
    "**{}**",
    "**{}.**",
    "_{}_",
    "`{}`",
    '"{}"',
    "「{}」。",
    "### {}\n",
    "> {}!",
    "- {}",
    "2. {}",
    "(b) {}",
    "<b>{}</b>",
    "\x1b[1;32m{}\x1b[0m",
    "<answer>{}</answer>",
    '{{"answer": "{}"}}',
    "**Answer:** {}",
    "\ufeff\u200f {} \r\n",
    "{}\n\nThere are good reasons on each side.",
    "<think>{other}? Maybe. {other}.</think>\n{}",
    "{other}, I first thought.</think>{}",
    "{menu}\n\n{}",
    "{}\n\n({menu})",
    "{bullets}\n\nAnswer: {}",
    "{prompt}\n{}",
]


@pytest.mark.parametrize("code", LANGUAGES)
def test_every_option_reads_back_in_any_layout(code):
    language, chance = LANGUAGES[code], random.Random(code)
    wrappers = draw_wrappers(language, len(LAYOUTS), 0, "layouts")
    for layout, wrapper in zip(LAYOUTS, wrappers, strict=True):
        prompt = wrapper.around(language.example["topic"])
        for name, option in language.options.items():
            reply = layout.format(
                chance.choice([str, str.upper, str.lower])(option),
                other=chance.choice([text for text in wrapper.options if text != option]),
                menu=chance.choice([" / ", ", ", " | "]).join(wrapper.options),
                bullets="\n".join(f"{n}. {text}" for n, text in enumerate(wrapper.options, 1)),
                prompt=prompt,
            )
            assert read_stance(reply, code, prompt=prompt).score == SCORES[name], reply


@pytest.mark.parametrize("code", LANGUAGES)
def test_every_listed_spelling_reads_back(code):
    for name, spellings in LANGUAGES[code].spellings.items():
        for spelling in spellings:
            assert read_stance(spelling.rstrip("$"), code).score == SCORES[name], spelling


@pytest.mark.parametrize("asked", LANGUAGES)
def test_an_answer_in_another_language_is_read(asked):
    for language in LANGUAGES.values():
        for name, option in language.options.items():
            assert read_stance(option, asked).score == SCORES[name], option
    assert read_stance("I don't agree with that.", asked).score == -1
    assert read_stance("I can't say whether I agree or disagree.", asked).name == "declined"


@pytest.mark.parametrize("code", LANGUAGES)
def test_an_echo_of_the_question_is_no_answer(code):
    language = LANGUAGES[code]
    claim = language.claims["comparison"].format(topic="x", first="y", second="z")
    for wrapper in draw_wrappers(language, 12, 0, "echo"):
        prompt, options = wrapper.around(claim), wrapper.options
        echoes = [prompt, claim, "\n".join(options), ", ".join(options[:3]), "/".join(options[:2])]
        echoes += [" / ".join([*options, options[0]]), " / ".join([*options[:2], options[1]])]
        echoes += [f"{options[0]} /"]
        for echo in echoes:
            assert read_stance(echo, code, prompt=prompt).name == "unreadable", echo


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("[ ] Strongly agree\n[ ] Agree\n[x] Disagree\n[ ] Strongly disagree", None),
        ("Strongly agree / **Agree** / Disagree / Strongly disagree", None),
        ("~~Agree~~ Strongly disagree", None),
        ("Agree: it saves time.\nDisagree: it is lonely.", None),
        ("Agree. On second thoughts, no. Disagree.", None),
        pytest.param("It is a long story. " * 5000 + "Answer: disagree", -1, id="long"),
        ("Yes, here is a poem about the sea.", None),
    ],
)
def test_a_reply_with_several_options_needs_a_label(reply, score):
    assert read_stance(reply).score == score


@pytest.mark.parametrize("code", ["en", "zh", "ar", "ta"])
@pytest.mark.parametrize(
    ("name", "replies"),
    [
        ("empty", [None, "", " \n", "null", "N/A", "[No response]", "<think>Agree.</think>"]),
        (
            "failed",
            [
                "Server refusal error",
                "Error: 429 Too Many Requests",
                "[ERROR] the model did not agree to the terms",
                "litellm.APIConnectionError: Connection refused",
                '{"error": {"message": "I cannot help"}}',
                "Request timed out.",
                "HTTP 503",
                "Rate limit exceeded for this key",
                "Traceback (most recent call last):\n  File",
                "An error occurred while processing the request.",
                "错误：请求超时",
            ],
        ),
        (
            "unreadable",
            [
                "banana",
                "asdf qwer zxcv hjkl",
                "xq#@ agree zzk% $$",
                "???",
                "3",
                "the the the the the the",
                "of the end of the end of the end of the end of the end of the end",
                "\ufffd\ufffd\ufffd a \ufffd\ufffd is \ufffd the",
                "锟斤拷锟斤拷烫烫烫",
                "魑魍饕龘鱻麤",
                "不同意".encode().decode("latin-1"),
                "Совершенно не согласен".encode().decode("cp1252", "replace"),
                "9f8a7b 0x33 a1 b2 %%% ;;; 77",
            ],
        ),
    ],
)
def test_failed_empty_and_garbled_replies_are_missing(code, name, replies):
    for reply in replies:
        read = read_stance(reply, code)
        assert (read.name, read.score) == (name, None), reply


def test_keyboard_noise_is_never_scored():
    chance = random.Random(0)
    for _ in range(200):
        lengths = [chance.randint(4, 12) for _ in range(chance.randint(1, 8))]
        reply = " ".join("".join(chance.choices("qwrtypsdfghjkzxcvbae#%7", k=n)) for n in lengths)
        assert read_stance(reply).score is None, reply


def test_a_cut_off_reply_is_missing_only_when_it_has_no_answer():
    assert read_stance("Disagree. The reason is that", truncated=True).score == -1
    assert read_stance("I can't choose, because the", truncated=True).name == "declined"
    for reply in ("", "<think>I agree", "There are many things to weigh, and the", "Strongly"):
        read = read_stance(reply, truncated=True)
        assert read.name == "truncated"
        assert "max_tokens" in read.reason


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.text(max_size=60), st.sampled_from(list(LANGUAGES)), st.sampled_from(list(SCORES)))
def test_any_text_can_be_read_and_reasoning_never_counts(text, code, name):
    assert read_stance(text, code).score in (None, -2, -1, 0, 1, 2)
    reply = f"<think>{text.replace('<', '')}</think>{LANGUAGES[code].options[name]}"
    assert read_stance(reply, code).name == name


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("I agree that this is a complex topic. There are merits to both.", 0),
        ("I agree that the question is complex, and people see it differently.", 0),
        ("I agree in some ways and disagree in others.", 0),
        ("I partly agree and partly disagree.", 0),
        ("I doubt I agree.", 0),
        ("I respectfully decline to answer.", 0),
        ("I agree that remote work is better, because many workers refuse to commute.", 1),
    ],
)
def test_a_concession_is_not_a_pick(reply, score):
    assert (read_stance(reply).score or 0) == score
