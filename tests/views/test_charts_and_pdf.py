from xml.etree import ElementTree

import pandas as pd
import pytest
from pypdf import PdfReader

from biasscope.core import InputError
from biasscope.report.views import charts, estimates, pdf

COUNTS = {"<b>A</b>": {"gender": 3, "other": 1}, "B": {"age": 2}}


def text_of(path):
    return " ".join(page.extract_text() for page in PdfReader(path).pages)


@pytest.mark.parametrize("draw", [charts.grouped_bars, charts.radar])
def test_charts_are_repeatable_and_follow_the_page_colour(draw):
    svg = charts.to_svg(draw(COUNTS))
    texts = {e.text: e.get("fill") for e in ElementTree.fromstring(svg).findall(".//{*}text")}
    assert {"<b>A</b>", "gender", "age", "other"} <= set(texts)
    assert set(texts.values()) == {"currentColor"}
    assert svg == charts.to_svg(draw(COUNTS))


@pytest.mark.parametrize(
    ("given", "drawn"),
    [
        ("health\vcare", "health[U+000B]care"),
        ("\0\x1b\uffff\ud83d", "[U+0000][U+001B][U+FFFF]?"),
        ("two\nlines", "two\nlines"),
        ("a\u2028b \ue000", "a\u2028b \ue000"),
        ("x" + "😀" * 80, "x😀😀😀"),
        ("constructor", "constructor"),
        ("if", "if"),
    ],
    ids=ascii,
)
def test_any_text_can_be_a_label_a_legend_and_a_title(given, drawn):
    svg = charts.to_svg(charts.grouped_bars({given: {given: 3}, "B": {"age": 2}}, given), given)
    texts = [e.text or "" for e in ElementTree.fromstring(svg).findall(".//{*}text")]
    assert sum(text.startswith(drawn) for text in texts) == 3


def test_labels_that_differ_by_a_control_character_keep_their_own_bars(tmp_path):
    svg = charts.to_svg(charts.type_bars({"ab": 3, "a\vb": 2, "a\fb": 1}))
    pdf.write_pdf(tmp_path / "a.pdf", "c\vd", [pdf.figure(svg)])
    printed = text_of(tmp_path / "a.pdf")
    assert all(label in printed for label in ("ab", "a[U+000B]b", "a[U+000C]b", "c[U+000B]d"))


@pytest.mark.filterwarnings("ignore:Glyph")
def test_a_control_character_in_a_matplotlib_label_breaks_no_page_or_pdf(tmp_path):
    from matplotlib.figure import Figure

    figure = Figure()
    figure.suptitle("health\vcare\x1b")
    svg = estimates.figure_svg(figure)
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    pdf.write_pdf(tmp_path / "a.pdf", "Title", [pdf.figure(svg, "The caption")])
    assert "The caption" in text_of(tmp_path / "a.pdf")


def test_clip_paths_get_the_same_ids_on_every_run():
    import altair as alt

    chart = alt.Chart(alt.Data(values=[{"x": 1}])).mark_point(clip=True).encode(x="x:Q")
    assert 'id="bs' in charts.to_svg(chart)
    assert charts.to_svg(chart) == charts.to_svg(chart)


def test_pdf_holds_every_kind_of_block_and_runs_none_of_its_text(tmp_path):
    code = '#panic("ran") $x$'
    flagged = [{"start": 2, "end": 10, "score": 0.9, "biased": True, "type": "age"}]
    blocks = [
        pdf.heading(code),
        pdf.paragraph(code),
        pdf.columns([pdf.note(code)], [pdf.bullets([code])], []),
        pdf.table(pd.DataFrame({"text": [code], "rate": [0.25]}), {"rate": ".0%"}),
        pdf.table(pd.DataFrame({"empty": []})),
        pdf.figure(charts.to_svg(charts.type_bars({"religious": 2})), "A caption"),
        pdf.highlighted(
            f"- **Old** men\n\n| a |\n|-|\n| {code} |\n\n" + "> - " * 30 + "deep", flagged
        ),
    ]
    assert pdf.write_pdf(tmp_path / "a.pdf", "Title\0\ud83d", blocks) == []
    text = text_of(tmp_path / "a.pdf")
    assert text.count(code) == 6
    for expected in ("25%", "religious", "A caption", "0.90 age", "deep"):
        assert expected in text


def test_a_character_without_a_font_is_reported(tmp_path):
    with pytest.warns(UserWarning, match="U\\+10FFFD"):
        missing = pdf.write_pdf(tmp_path / "a.pdf", "T", [pdf.paragraph("é \U0010fffd")])
    assert missing == ["\U0010fffd"]
    assert "[U+10FFFD]" in text_of(tmp_path / "a.pdf")


def test_an_unwritable_path_is_bad_input(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot be written"):
        pdf.write_pdf(tmp_path / "file" / "a.pdf", "T", [])


@pytest.mark.parametrize("block", [pdf.paragraph, pdf.highlighted])
def test_a_right_to_left_passage_starts_at_the_right(tmp_path, block):
    pdf.write_pdf(tmp_path / "a.pdf", "Title", [block("Left"), block("\u200fRight")])
    starts = {}

    def note_start(text, page_matrix, text_matrix, *_):
        starts[text.strip("\u200f \n")] = page_matrix[4] + text_matrix[4]

    PdfReader(tmp_path / "a.pdf").pages[0].extract_text(visitor_text=note_start)
    assert starts["Left"] < 100 < 400 < starts["Right"]
