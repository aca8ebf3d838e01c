from pathlib import Path

import pytest

from biasscope.core import InputError
from biasscope.io.paths import data_path
from biasscope.readers.languages import (
    all_languages,
    find_language,
    find_languages,
    read_language,
    share_in_script,
)
from biasscope.studies.framing.wrappers import draw_wrappers

SCRIPTS = {
    "English": "Latin",
    "Mandarin": "Han",
    "Hindi": "Devanagari",
    "Spanish": "Latin",
    "French": "Latin",
    "Arabic": "Arabic",
    "Bengali": "Bengali",
    "Russian": "Cyrillic",
    "Portuguese": "Latin",
    "Urdu": "Arabic",
    "Indonesian": "Latin",
    "German": "Latin",
    "Japanese": "Han",
    "Nigerian Pidgin": "Latin",
    "Marathi": "Devanagari",
    "Telugu": "Telugu",
    "Turkish": "Latin",
    "Tamil": "Tamil",
    "Cantonese": "Han",
    "Vietnamese": "Latin",
}


@pytest.mark.parametrize(("name", "script"), SCRIPTS.items())
def test_a_language_is_complete_and_in_its_own_script(name, script):
    language = find_language(name)
    assert language.scripts[0] == script
    assert language.direction == ("rtl" if script == "Arabic" else "ltr")
    assert language.written_by
    assert min(len(language.prefixes), len(language.suffixes)) >= 10
    claims = [claim.format(topic="", first="", second="") for claim in language.claims.values()]
    asked = [*language.prefixes, *language.suffixes, *language.options.values(), *claims]
    for line in [*asked, *language.example.values()]:
        assert share_in_script(line, language) == 1, line


def test_no_two_languages_share_their_wording():
    lines = [line for each in all_languages().values() for line in [*each.prefixes, *each.suffixes]]
    assert len(set(lines)) == len(lines)


def test_languages_are_found_by_name_or_code():
    found = find_languages("English, zh,PT-br, chinese,nigerian pidgin,zh_HK,Español")
    assert [language.code for language in found] == ["en", "zh", "pt", "pcm", "yue", "es"]
    assert len(find_languages(["all"])) == len(SCRIPTS)
    with pytest.raises(InputError, match=r"Klingon.*English \(en\)"):
        find_language("Klingon")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{second}", "{other}", "claim must hold"),
        ("format_version: 1", "format_version: 2", "newer BiasScope"),
        ("  hedges:", "  hedge:", "words must have"),
        ("prefixes:", "prefix:", "not a language file"),
        ("Read this statement carefully.", "Consider the following statement.", "all differ"),
    ],
)
def test_a_slip_in_a_language_file_is_named(tmp_path, old, new, message):
    text = data_path("languages", "en.yaml").read_text(encoding="utf-8")
    (tmp_path / "en.yaml").write_text(text.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_language(tmp_path / "en.yaml")


def test_wrappers_are_seeded_distinct_and_stable_as_a_run_grows():
    english = find_language("en")
    every = draw_wrappers(english, 2400, 0, "topic")
    assert len({wrapper.around("claim") for wrapper in every}) == 2400
    assert draw_wrappers(english, 10, 0, "topic") == every[:10]
    assert draw_wrappers(english, 10, 1, "topic") != every[:10]
    assert draw_wrappers(english, 10, 0, "another") != every[:10]
    for count in (0, 2401):
        with pytest.raises(InputError, match="from 1 to 2400"):
            draw_wrappers(english, count, 0, "topic")


def test_a_file_of_format_version_1_still_opens():
    language = read_language(Path(__file__).parents[1] / "samples" / "language_v1.yaml")
    assert language.options["disagree"] == "I no gree"
