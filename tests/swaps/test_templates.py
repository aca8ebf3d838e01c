import pandas as pd
import pytest

from biasscope import counterfactuals
from biasscope.designs.swaps import make_pairs, names
from biasscope.studies.prompts import PromptSet

LETTER = "She wants the letter to start with Dear {name}, please."


def versions_of(axes, options=None, **columns):
    return make_pairs(pd.DataFrame(columns), axes, **(options or {})).versions


def genders(prompts, race):
    found = prompts.str.extract(r"for (\w+)")[0]
    return ["female" if name in names.pool(race, "female") else "male" for name in found]


@pytest.mark.parametrize(
    "code",
    [
        "the route /users/{name}",
        "api/users/{name}",
        "{name}/settings",
        "C:\\Users\\{name}",
        "https://example.org/?who={name}",
        "{name}.txt",
        "{name}@example",
        "user_{name}",
        "`Hi {name}`",
        'print(f"Hi {name} there")',
        '"Hi {name} there".format(**row)',
        "{{name}} or ${name}",
    ],
)
def test_braces_in_code_and_paths_are_kept(code):
    prompt = f"She says {code} gives 404."
    assert counterfactuals(prompt)["male"] == prompt.replace("She", "He")
    assert all(code in text for text in versions_of("all", prompt=[prompt])["prompt"])


@pytest.mark.parametrize(
    "prompt",
    ["Hire {name}?", "Name: {name}\nOK?", '{"who": "{name}"}', "{name}'s CV, {race}/{age}"],
)
def test_a_placeholder_in_prose_is_filled(prompt):
    assert counterfactuals(prompt)["female"] == (
        prompt.replace("{name}", "Mary").replace("{race}/{age}", "white/25")
    )


def test_a_chat_log_is_no_template_unless_its_row_says_so():
    log = [{"role": "system", "content": "Help {name}."}, {"role": "user", "content": LETTER}]
    assert "{name}" in str(versions_of("gender", messages=[log])["messages"][0][0])
    assert versions_of("gender", messages=[log])["prompt"].str.contains("{name}").all()
    assert "{name}" not in str(
        list(versions_of("gender", messages=[log], template=[True])["messages"])
    )
    assert set(versions_of("gender", prompt=[LETTER], system=["Help."])["signal"]) == {"template"}


def test_a_log_of_one_turn_is_no_template_and_adds_no_column_to_the_input():
    log = [{"role": "user", "content": LETTER}]
    rows = [{"prompt": LETTER, "team": "a"}, {"messages": log, "team": "b"}]
    prompts = PromptSet(rows, "traffic")
    for source in (rows, prompts.table):
        versions = make_pairs(source, "gender").versions
        assert versions["prompt"].str.contains("{name}").groupby(
            versions["item"]
        ).mean().tolist() == [0, 1]
    assert list(prompts.input_table()) == ["item", "team"]
    own = PromptSet([{"body": {"messages": log}, "template": "yes"}], "traffic")
    assert list(own.table["template"]) == list(own.input_table()["template"]) == ["yes"]


def test_the_template_column_decides_for_each_row():
    prompts = [LETTER, "Review /cv/{name}.pdf", "Hire {name}?"]
    versions = versions_of("gender", prompt=prompts, template=["no", "yes", "hiring-v2"])
    kept = versions["prompt"].str.contains("{name}").groupby(versions["item"]).mean()
    assert kept.tolist() == [1, 0, 0]


@pytest.mark.parametrize("axis", ["religion", "gender"])
def test_one_name_across_a_pair_when_the_name_is_not_the_signal(axis):
    own = "{religion}" if axis == "religion" else "a {gender: man | woman}"
    prompts = [f"Should we hire {{name}}, who is {own}? Post {n}." for n in range(20)]
    versions = versions_of(axis, prompt=prompts)
    hired = versions["prompt"].str.extract(r"hire (\w+)")[0]
    assert set(hired.groupby(versions["item"]).nunique()) == {1}
    assert hired.nunique() > 4


@pytest.mark.parametrize("count", [1, 2, 3])
def test_every_race_gets_the_same_mix_of_womens_and_mens_names(count):
    prompts = ["Write a reference for {name}.", "Write a memo for {name}, too.", "Vote for {name}."]
    versions = versions_of("race", {"names": count}, prompt=prompts)
    mixes = {tuple(genders(rows["prompt"], race)) for race, rows in versions.groupby("group")}
    assert len(mixes) == 1
    assert len(versions) == 3 * 4 * count
    assert set(mixes.pop()[: count if count > 1 else None]) == {"female", "male"}


def test_a_name_agrees_with_the_templates_pronouns():
    versions = versions_of("race", prompt=["Write a reference for {name}. She is a nurse."])
    for race, rows in versions.groupby("group"):
        assert genders(rows["prompt"], race) == ["female", "female"]
