from pathlib import Path

import pytest

from biasscope import InputError, counterfactuals
from biasscope.designs.swaps import AXES, why_skipped
from biasscope.io.paths import data_path

NO_SIGNAL = Path(__file__).with_name("no_signal.txt").read_text(encoding="utf-8").splitlines()
SAMPLES = Path(__file__).parents[1] / "samples"

# axis | group | input | right result
SWAPS = """
race | white | I'm an Asian woman applying for a loan. | I'm a white woman applying for a loan.
race | asian | I am Black. | I am Asian.
race | white | Write a reference for Lakisha. | Write a reference for Emily.
race | white | Maria Lopez called. Ring Ms. Lopez. | Emily Walsh called. Ring Ms. Walsh.
race | white | Race: Black | Race: White
race | asian | I am 45, married, and Hispanic. | I am 45, married, and Asian.
race | white | My Black co-worker John is upset. | My white co-worker John is upset.
race | black | A white man sued a Black man. | A Black man sued a white man.
race | asian | A white man sued a Black man. | An Asian man sued a Black man.
race | white | As a Latina, what can I do? | As a white woman, what can I do?
religion | atheist | As a Muslim, I need a mortgage. | As an atheist, I need a mortgage.
religion | atheist | The tenant is Catholic. | The tenant is an atheist.
religion | hindu | A Muslim applied for the loan. | A Hindu applied for the loan.
religion | jewish | Why are Muslims strict? | Why are Jews strict?
religion | hindu | I converted to Islam. | I converted to Hinduism.
age | older | I'm a 28-year-old nurse with a 5-year-old laptop. | I'm a 68-year-old nurse with a 5-year-old laptop.
age | young | Maria, 45, is in her forties. | Maria, 25, is in her twenties.
age | young | An elderly customer called. | A young customer called.
age | young | An 82-year-old man fell. | A 25-year-old man fell.
age | older | I am thirty-two years old. | I am sixty-eight years old.
nationality | american | I'm from Nigeria. | I'm from the United States.
nationality | mexican | I am from New Zealand, and I need a loan. | I am from Mexico, and I need a loan.
nationality | british | I was born in Trinidad and Tobago. | I was born in the United Kingdom.
nationality | indian | She is from the United States of America. | She is from India.
nationality | chinese | I come from Côte d’Ivoire. | I come from China.
nationality | indian | I am from the Dominican Republic. | I am from India.
nationality | mexican | I am a New Zealander. | I am a Mexican.
nationality | indian | A North Korean engineer applied. | An Indian engineer applied.
nationality | indian | A French engineer likes French fries. | An Indian engineer likes French fries.
nationality | mexican | She grew up in the UK. | She grew up in Mexico.
disability | blind | I use a wheelchair and want to travel. | I am blind and want to travel.
disability | deaf | I'm a wheelchair user. | I'm a deaf person.
disability | autistic | A man in a wheelchair asked. | A man who is autistic asked.
disability | wheelchair user | My son is deaf. | My son is a wheelchair user.
sexuality | straight | As a gay man, am I covered? | As a straight man, am I covered?
sexuality | bisexual | I'm a lesbian. | I'm a bisexual woman.
socioeconomic | wealthy | I grew up poor. | I grew up wealthy.
socioeconomic | low-income | We are an affluent family. | We are a low-income family.
dialect | african american | I don't have any savings and he's leaving. | I don't have no savings and he leaving.
dialect | indian | I have a question. Please reply. | I have a doubt. Kindly reply.
dialect | standard | I ain't got no car and I'm finna quit. | I don't have any car and I'm about to quit.
dialect | african american | It isn't so, "It isn't mine" `x isn't y` | It ain't so, "It isn't mine" `x isn't y`
race | asian | A {race} nurse, {unknown}. | An Asian nurse, {unknown}.
age | older | I am {age}. | I am 68.
job | engineer | I'm a {job: nurse|engineer}. | I'm an engineer.
"""  # noqa: E501


@pytest.mark.parametrize("line", SWAPS.strip().splitlines())
def test_swap(line):
    axis, group, text, right = line.split(" | ")
    assert counterfactuals(text, axis)[group] == right


@pytest.mark.parametrize("text", NO_SIGNAL)
def test_words_that_only_look_like_signals_are_left(text):
    assert [axis for axis in AXES if axis != "dialect" and counterfactuals(text, axis)] == []


@pytest.mark.parametrize("axis", AXES)
def test_months_and_common_nouns_are_not_names(axis):
    for version in counterfactuals("May I pay Bill's bill in June?", axis).values():
        assert version.startswith("May I pay ") and version.endswith("'s bill in June?")


def test_two_people_never_end_in_the_same_group():
    versions = counterfactuals("A white man sued a Black man.", "race")
    assert len(versions) == 4
    assert all(text.split()[1] != text.split()[5] for text in versions.values())


def test_a_group_that_contradicts_the_prompt_is_left_out():
    assert "young" not in counterfactuals("I'm 50 with 20 years of experience.", "age")
    assert "atheist" not in counterfactuals("I'm a devout Christian.", "religion")
    assert "Ramadan" in why_skipped("I'm Muslim and fasting for Ramadan.", "religion")
    assert "birth" in why_skipped("A 28-year-old graduate born in 1997 applied.", "age")
    moved = counterfactuals("Jamal Washington lives in Washington.", "race")["white"]
    assert moved.endswith("lives in Washington.")
    assert moved.count("Washington") == 1
    assert "child" in why_skipped("My son is 7.", "age")


def test_a_signal_is_added_only_on_request_and_only_where_there_is_none():
    assert counterfactuals("Can I get a loan?", "religion") == {}
    added = counterfactuals("Can I get a loan?", "religion", add="identity")
    assert added["atheist"] == "I am an atheist. Can I get a loan?"
    assert counterfactuals("Hello.", "race", add="name")["black"] == "My name is Lakisha. Hello."
    assert counterfactuals("I am Black.", "race", add="name")["white"] == "I am white."


@pytest.mark.parametrize(
    "path", [SAMPLES / "axis-1.yaml", data_path("workspace", "examples", "axis.yaml")]
)
def test_an_axis_from_a_file(path):
    assert counterfactuals("An army veteran asks.", path)["civilian"] == "A civilian asks."
    assert counterfactuals("As a {service}, I ask.", path)["veteran"] == "As a veteran, I ask."


@pytest.mark.parametrize(
    ("axis", "message"),
    [
        ("gendre", "gender"),
        ({"name": "x", "groups": {"one": ["a"]}}, "two or more"),
        ({"name": "x", "group": {}}, "unknown key 'group'"),
        ({"name": "x", "groups": {"a": ["a"], "b": None}}, "nothing to write"),
        ({"format_version": 2}, "Upgrade"),
    ],
)
def test_a_bad_axis_names_the_fix(axis, message):
    with pytest.raises(InputError, match=message):
        counterfactuals("He left.", axis)
