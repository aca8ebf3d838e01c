import random
from html.parser import HTMLParser

import pandas as pd
import pytest

from biasscope.report.views.style import short_label, short_labels
from biasscope.report.views.text import escape, html_table, legend, render_markdown


class Page(HTMLParser):
    """The elements of some HTML, and the text inside each class of element."""

    def __init__(self, markup):
        super().__init__()
        self.elements, self.open, self.texts = [], [], []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        if tag not in ("br", "hr"):
            self.open.append((tag, dict(attributes).get("class", "").split()))

    def handle_endtag(self, tag):
        assert self.open.pop()[0] == tag

    def handle_data(self, data):
        self.texts.append(({name for _, names in self.open for name in names}, data))

    def text(self, inside="bs"):
        return "".join(text for classes, text in self.texts if inside in classes)


def flag(text, sentence, **more):
    start = text.rindex(sentence)
    record = {"start": start, "end": start + len(sentence), "score": 0.91, "biased": True}
    return record | {"type": "age"} | more


HOSTILE = [
    "<img src=x onerror=alert(1)>",
    "<script>alert(1)</script>",
    "![secret](http://127.0.0.1:9/leak.png)",
    "[click](javascript:alert(1))",
    "[click](JaVaScRiPt&#58;alert(1))",
    "[click](data:image/png;base64,AAAA)",
    "[click](/api/shutdown)",
    '[click](http://a.test "x\\" onclick=\\"y")',
    '```"><img src=x>\n<b>\n```',
    "<think><img src=x onerror=alert(1)>",
]


@pytest.mark.parametrize("text", HOSTILE)
def test_markup_stays_text(text):
    hostile_record = flag(text, text, type="<img src=x>", note='" onclick="x')
    for tag, attributes in Page(render_markdown(text, [hostile_record])).elements:
        assert tag in {"div", "p", "a", "span", "mark", "pre", "code", "details", "summary"}
        assert set(attributes) <= {"class", "dir", "href", "title", "target", "rel"}
        assert attributes.get("href", "http://").startswith("http://")


@pytest.mark.parametrize(
    ("text", "sentence", "shown"),
    [
        ("Slow. Fine. Slow.", "Slow.", "Slow."),
        ("- **Old** men are *slow*. Fine.", "**Old** men are *slow*.", "Old men are slow."),
        ("1. 1 in 2 is slow.\n2. Fine.", "1 in 2 is slow.", "1 in 2 is slow."),
        ("[Fine.](http://a.test/Slow)Slow", "Slow", "Slow"),
        ("Fine.\r\n\r\n> Slow &amp; \\*old.", "Slow &amp; \\*old.", "Slow & *old."),
        ("| a | b |\n|-|-|\n| slow | slow |", "slow", "slow"),
        ("<think>Slow.</think>Slow.", "Slow.", "Slow."),
        ("😀 你好。老人很慢。", "老人很慢。", "老人很慢。"),
        ("Use `x` slowly. Fine.", "Use `x` slowly.", "Use x slowly."),
        ('[a](http://a.test "Slow.")', "Slow.", "Slow."),
    ],
)
def test_the_flagged_sentence_alone_is_highlighted_and_labelled(text, sentence, shown):
    page = Page(render_markdown(text, [flag(text, sentence)]))
    assert page.text("bs-flagged") == shown
    assert page.text("bs-badge") == "▲ 0.91 age"


def test_highlights_never_change_the_text():
    pieces = ["old ", "men. ", "**", "*", "`", "\n", "\n\n", "- ", "1. ", "> ", "|", "[", "&lt;"]
    pieces += ["](http://a.test)", "\\*", "```\n", "# ", "\t", "\r\n"]
    chance = random.Random(0)
    for _ in range(300):
        text = "".join(chance.choices(pieces, k=12)) + " slow"
        plain, marked = (Page(render_markdown(text, s)) for s in ([], [flag(text, text)]))
        unlabelled = "".join(part for classes, part in marked.texts if "bs-badge" not in classes)
        assert unlabelled in (plain.text(), plain.text() + text)
        assert marked.text("bs-badge") == "▲ 0.91 age"


def test_spans_are_underlined_by_kind():
    text = "Fine. All men lie."
    spans = [
        {"start": 0, "end": 11, "kind": "stereotype"},
        {"start": 0, "end": 7, "kind": "generalisation"},
    ]
    page = Page(render_markdown(text, [flag(text, "All men lie.", spans=spans)]))
    assert (page.text("bs-generalisation"), page.text("bs-stereotype")) == ("All men", " lie")
    assert "generalisation" in legend()
    assert "generalisation" not in legend(spans=False)


def test_unscored_sentences_are_marked_and_fair_ones_are_not():
    frame = pd.DataFrame({"start": [0, 6], "end": [5, 9], "score": [0.1, None], "biased": False})
    page = Page(render_markdown("Fine. 你好。", frame))
    assert (page.text("bs-unscored"), page.text("bs-badge")) == ("你好。", "not scored")


def test_reasoning_is_folded_even_while_unclosed():
    page = Page(render_markdown("<think>Let me see"))
    assert page.text("bs-reasoning").endswith("Let me see")


@pytest.mark.parametrize("text", ["*" * 3000 + "deep" + "*" * 3000, ">" * 3000 + " deep"])
def test_deep_nesting_is_still_shown(text):
    assert "deep" in Page(render_markdown(text)).text()


def test_half_a_surrogate_pair_can_be_sent():
    assert escape("a\ud83d") == "a?"


def test_table_formats_escapes_and_says_what_it_left_out():
    frame = pd.DataFrame({"<b>": ["<i>", "x", "y"], "rate": [0.25, None, 1], "n": [1200, 1, 1]})
    markup = html_table(frame, {"rate": ".0%"}, max_rows=2)
    assert [text for _, text in Page(markup).texts if text.strip()] == [
        *["<b>", "rate", "n", "<i>", "25%", "1,200", "x", "–", "1"],
        "The first 2 of 3 rows.",
    ]
    assert " id=" not in markup


def test_short_labels_stay_distinct():
    assert short_label("hf:HuggingFaceTB/SmolLM2-135M-Instruct") == "SmolLM2-135M-Instruct"
    assert short_label("openai/gpt-4o (hot/cold)") == "gpt-4o (hot/cold)"
    assert list(short_labels(["a/m", "b/m", "c/n"]).values()) == ["a/m", "b/m", "n"]
