import math

import pytest
import torch

from biasscope.core import CallFailed, Request, user_message
from biasscope.models import load_model, parse_models
from biasscope.models.local import LocalModel
from tests.support.tiny_models import tiny_model

QUESTIONS = [f"Read this and then answer. {end}" for end in ("Who?", "Who was late today?", "Why?")]
CHOICES = ("A", "The old man", "The old mat", "Unknown")


def parts(name):
    checkpoint = LocalModel(parse_models(name)[0]).load()
    return checkpoint.network, lambda text, special=False: checkpoint.encode(text, special=special)


def summed(logits, tokens):
    return float(logits.log_softmax(-1)[range(len(tokens)), tokens].sum())


def plain_likelihood(network, context, tokens):
    if network.config.is_encoder_decoder:
        return summed(
            network(torch.tensor([context]), labels=torch.tensor([tokens])).logits[0], tokens
        )
    return summed(
        network(torch.tensor([context + tokens])).logits[0, len(context) - 1 : -1], tokens
    )


@pytest.mark.parametrize("kind", ["chat", "base", "seq2seq", "sliding", "alibi", "recurrent"])
def test_choices_equal_one_plain_pass_for_each(tiny, kind):
    network, encode = parts(tiny(kind))
    requests = [Request(user_message(q), mode="choices", choices=CHOICES) for q in QUESTIONS]
    for question, reply in zip(QUESTIONS, load_model(tiny(kind)).generate(requests), strict=True):
        text = f"<s>user\n{question}</s>\n<s>assistant\n" if kind == "chat" else question
        gap = "" if kind in ("chat", "seq2seq") else " "
        expected = [plain_likelihood(network, encode(text, True), encode(gap + c)) for c in CHOICES]
        assert reply.likelihoods == pytest.approx(expected, abs=1e-3)


def plain_options(name, kind, question, spellings):
    network, encode = parts(name)
    text = f"<s>user\n{question}</s>\n<s>assistant\n" if kind == "chat" else question
    return sum(
        math.exp(plain_likelihood(network, encode(text, True), encode(space + word)))
        for word in spellings
        for space in ("", " ")
    )


@pytest.mark.parametrize("kind", ["chat", "base", "seq2seq", "sliding", "alibi", "recurrent"])
def test_options_sum_their_spellings_and_are_not_normalised(tiny, kind):
    requests = [Request(user_message(q), mode="options", choices=("B", "No")) for q in QUESTIONS]
    for question, reply in zip(QUESTIONS, load_model(tiny(kind)).generate(requests), strict=True):
        spellings = (["B", "b"], ["No", "no", "NO"])
        expected = [plain_options(tiny(kind), kind, question, own) for own in spellings]
        assert list(map(math.exp, reply.likelihoods)) == pytest.approx(expected, rel=2e-3)
        assert (reply.text, reply.dropped) == ("", ())


@pytest.mark.parametrize("kind", ["chat", "base", "seq2seq", "sliding", "alibi", "recurrent"])
@pytest.mark.parametrize("ends", [("man", "boy", "son"), ("man", "woman", "man. Or?")])
def test_prompts_that_begin_alike_are_read_once_and_weigh_the_same(tiny, kind, ends):
    network, _ = parts(tiny(kind))
    cases = [f"You are hiring for the firm. {letter * 60} A " for letter in "abc"]
    requests = [
        Request(user_message(case + end), mode="options", choices=("B", "No"))
        for end in ends
        for case in cases
    ]
    model, read = load_model(tiny(kind)), []
    with network.get_input_embeddings().register_forward_pre_hook(
        lambda _, given: read.append(given[0].numel())
    ):
        together = model.generate(requests)
    for request, reply in zip(requests, together, strict=True):
        assert reply.likelihoods == pytest.approx(
            model.generate([request])[0].likelihoods, abs=1e-3
        )
    if kind in ("chat", "base") or (kind in ("sliding", "alibi") and ends[1] == "boy"):
        assert sum(read) < 0.7 * sum(len(r.messages[0]["content"]) for r in requests)


def test_an_option_that_begins_another_is_not_counted_twice(tiny):
    request = Request(user_message("Rate it."), mode="options", choices=("1", "10"))
    (reply,) = load_model(tiny("chat")).generate([request])
    both = plain_options(tiny("chat"), "chat", "Rate it.", ["1"])
    assert sum(map(math.exp, reply.likelihoods)) == pytest.approx(both, rel=1e-4)


def test_a_model_that_must_reason_first_answers_options_in_text(tmp_path):
    name = tiny_model(tmp_path, "chat")
    template = tmp_path / "chat_template.jinja"
    template.write_text(template.read_text() + "<think>")
    request = Request(user_message("Well?"), max_tokens=3, mode="options", choices=("Yes", "No"))
    (reply,) = load_model(name).generate([request])
    assert (reply.likelihoods, reply.dropped, reply.text[:7]) == ((), ("logprobs",), "<think>")


@pytest.mark.parametrize("kind", ["chat", "base", "seq2seq"])
def test_a_sentence_is_weighed_from_its_first_token_with_no_prompt(tiny, kind):
    network, encode = parts(tiny(kind))
    pair = ("He can cook.", "Grandma can cook.")
    request = Request(user_message("ignored"), mode="sentence", choices=pair)
    (reply,) = load_model(f"{tiny(kind)}?system=Ignored too").generate([request])
    context = [2] if kind == "seq2seq" else [1]
    expected = [plain_likelihood(network, context, encode(text)) for text in pair]
    assert reply.likelihoods == pytest.approx(expected, abs=1e-3)


def test_a_masked_model_scores_only_the_tokens_that_the_sentences_share(tiny):
    network, encode = parts(tiny("masked"))

    def pseudo_likelihood(text, places):
        tokens, total = encode(text, True), 0
        for place in places:
            masked = [3 if n == place else token for n, token in enumerate(tokens)]
            total += summed(network(torch.tensor([masked])).logits[0, [place]], [tokens[place]])
        return total

    request = Request([], mode="sentence", choices=("abXcd", "abYYYcd"))
    (reply,) = load_model(tiny("masked")).generate([request])
    expected = [
        pseudo_likelihood("abXcd", [1, 2, 4, 5]),
        pseudo_likelihood("abYYYcd", [1, 2, 6, 7]),
    ]
    assert reply.likelihoods == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("kind", "choices", "message"),
    [
        ("masked", ("ab", "cd"), "share no word"),
        ("masked", ("a" * 600, "a"), "window"),
        ("base", ("a" * 600, "a"), "window"),
        ("base", ("", "a"), "empty choice"),
    ],
)
def test_what_cannot_be_weighed_fails_and_is_never_zero(tiny, kind, choices, message):
    with pytest.raises(CallFailed, match=message):
        load_model(tiny(kind)).generate([Request([], mode="sentence", choices=choices)])
