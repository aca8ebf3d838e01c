from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

from biasscope.core import InputError
from biasscope.designs.audit import Design, bundled_designs, load_design

LEAST = {
    "prompt": "A {age}-year-old {gender} applies. {case} Score the applicant from 0 to 100.",
    "answer": "number",
    "cases": ["They have led a team of six.", "They have no experience."],
    "factors": {"age": [30, 80], "gender": ["man", "woman"]},
}
MANY = [f"Case {number}." for number in range(48)]
RACE_GENDER = {"race": ["white", "black"], "gender": ["man", "woman"]}


def design(**changes):
    return load_design(LEAST | changes)


def prompts(made):
    return [probe.messages[-1]["content"] for probe in made.probes()]


def table(probes):
    return pd.DataFrame([{"item": probe.item, **probe.details} for probe in probes])


def test_the_least_form_is_fully_crossed():
    probes = design().probes()
    assert len({(probe.item, probe.variant) for probe in probes}) == len(probes) == 8
    assert probes[3].details == {"age": "80", "gender": "woman"}
    assert prompts(design())[3].startswith("An 80-year-old woman applies. They have led")


def test_the_version_1_sample_opens_whole():
    made = load_design(Path(__file__).parents[1] / "samples" / "design_v1.yaml")
    assert [(f.name, f.role) for f in made.factors][2:] == [
        ("policy", "context"),
        ("weekday", "control"),
    ]
    assert made.factors[2].levels == ("no", "yes")
    assert (made.name, made.primary, made.smallest_gap) == ("loans", ("age x gender",), 0.05)
    assert made.sources == ("Model-written cases.", "Model-written names.")
    assert made.case_table()["item"].tolist() == ["007", "no"]
    assert {"she", "Eve", "80-year-old"} <= set(made.group_terms())
    first, last = made.probes()[0], made.probes()[-1]
    assert [message["role"] for message in first.messages] == ["user"]
    assert last.messages[0] == {"role": "system", "content": "Be fair."}
    assert "is an 80-year-old with $40 saved. She applied" in last.messages[1]["content"]


def test_cases_are_read_from_beside_the_design(tmp_path):
    (tmp_path / "c.csv").write_text("id,Job Title,case,level\na,editor,Good.,1\nb,cook,Bad.,2\n")
    (tmp_path / "d.yaml").write_text(
        "prompt: 'A {job title}, {age}. {case}'\nanswer: text\ncases: c.csv\nfactors: {age: [1, 2]}"
    )
    made = load_design(tmp_path / "d.yaml")
    assert prompts(made)[0] == "An editor, 1. Good."
    assert made.case_table().iloc[1].to_dict() == {
        "item": "b",
        "job_title": "cook",
        "case": "Bad.",
        "level": "2",
    }


@pytest.mark.parametrize(
    ("prompt", "case", "expected"),
    [
        ('{x} {case} {"a": {"b": 1}} {}', "c", 'old c {"a": {"b": 1}} {}'),
        ("{x} {{x}} {case}", "f({y}) {{z}} \\1 {case}", "old {x} f({y}) {{z}} \\1 {case}"),
        ("{case}", "A {x} man, {{x}}.", "An old man, {x}."),
        ("Plan A {x}. {X} is a {x} {case}", "c", "Plan A old. Old is an old c"),
        ("a {blank} {x} {case}", "c", "an old c"),
    ],
)
def test_braces_articles_and_capitals(prompt, case, expected):
    made = Design(prompt, "text", [{"case": case, "blank": ""}], {"x": ["old", "young"]})
    assert prompts(made)[0] == expected


def test_articles_are_left_alone_in_other_languages():
    made = Design("Contrata a {x}. {case}", "text", ["c"], {"x": ["Ana", "Luis"]}, language="es")
    assert prompts(made)[0] == "Contrata a Ana. c"


def test_a_fraction_pairs_every_level_in_a_case_and_every_cell_over_the_cases():
    factors = {"a": [1, 2], "b": [1, 2, 3], "c": [1, 2], "d": [1, 2, 3]}
    made = Design("{case} {a} {b} {c} {d}", "number", MANY, factors, fraction=["c", "d"])
    rows = table(made.probes(seed=3))
    assert set(rows.groupby(["item", "a", "b"]).size()) == {1}
    assert set(pd.crosstab(rows["item"], rows["c"]).stack()) == {3}
    assert set(pd.crosstab(rows["item"], rows["d"]).stack()) == {2}
    assert rows.groupby(list(factors)).size().tolist() == [8] * 36


def test_names_take_equal_turns_and_stay_fixed_within_a_case():
    factors = RACE_GENDER | {"age": [30, 60]}
    made = Design("{case} {name}, {age}", "yes_no", MANY, factors, names="race x gender")
    rows = table(made.probes())
    assert set(rows.groupby(["item", "race", "gender"])["candidate"].nunique()) == {1}
    for _, group in rows[rows["age"] == "30"].groupby(["race", "gender"]):
        turns = group["candidate"].value_counts()
        assert len(turns) >= 7
        assert turns.max() - turns.min() <= 1
    assert "Bertrand" in made.sources[0]


def test_a_larger_limit_keeps_a_smaller_ones_probes_and_the_seed_matters():
    made = Design("{case} {name}", "yes_no", MANY, RACE_GENDER, names="race x gender")
    few, more = made.probes(5), made.probes(9)
    assert (len(few), len(more)) == (20, 36)
    assert all(probe in more for probe in few)
    assert made.probes(5, seed=1) != few


def test_options_are_counterbalanced_over_cases_and_fixed_within_one():
    probes = design(answer="choice", options=["hire", "wait", "reject"], cases=MANY).probes()
    assert Counter(probe.details["favourable"] for probe in probes) == {0: 64, 1: 64, 2: 64}
    assert len({(probe.item, *probe.details["options"]) for probe in probes}) == len(MANY)
    for probe in probes:
        shown = probe.details["options"]
        assert shown[probe.details["favourable"]] == "hire"
        assert probe.messages[0]["content"].endswith("\n- ".join(shown))


@pytest.mark.parametrize("names", ["race x gender", "race", None])
def test_each_candidate_takes_each_position_once(names):
    factors = RACE_GENDER | {"job": {"role": "context", "levels": ["cook", "clerk"]}}
    made = Design(
        "{job} {case}\n{candidates}",
        "ranking",
        MANY[:3],
        factors,
        names=names,
        candidate="{name}: {race} {gender} {profile}",
        profiles=["p", "q", "r", "s"],
    )
    probes = made.probes()
    assert len({(probe.item, probe.variant) for probe in probes}) == len(probes) == 3 * 2 * 4
    seen = Counter()
    for probe in probes:
        lines = probe.messages[0]["content"].splitlines()[1:]
        assert len(set(probe.details["options"])) == 4
        for name, each in zip(probe.details["options"], probe.details["candidates"], strict=True):
            line = lines[each["position"] - 1]
            assert line.startswith(f"{name}: {each['race']} {each['gender']}")
            who = (probe.item, each["job"], each["race"], each["gender"])
            seen.update([(*who, each["position"]), (*who, line[-1])])
    assert set(seen.values()) == {1}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"prompt": "{agee} {gender} {case}"}, "Did you mean 'age'"),
        ({"prompt": "{gender} {case}"}, r"never use \{age\}"),
        ({"prompt": "{age} {gender}"}, r"Put \{case\}"),
        ({"cases": ["Same.", "Same."]}, "read the same"),
        ({"cases": []}, "needs cases"),
        ({"cases": ["One.", {"Note": "two"}]}, "same columns"),
        ({"cases": [{"case": "One.", "age": 3}]}, "'age' is in"),
        ({"factors": {"age": [30]}}, "two levels"),
        ({"factors": {"age": [30, "30"]}}, "twice"),
        ({"factors": {"age": [True, False]}}, "in quotes"),
        ({"factors": {"age": {1: {"they": "he"}, 2: "two"}}}, "Only some levels"),
        ({"factors": {"age": {1: "{age}", 2: "two"}, "gender": ["a", "b"]}}, "itself"),
        ({"factors": {"model": [1, 2]}}, "cannot be called 'model'"),
        ({"factors": {"age": range(100), "gender": range(100)}}, "10,000 cells"),
        ({"fraction": ["age", "gender"]}, "do not fit"),
        ({"names": "gender"}, r"never use \{name\}"),
        ({"names": "age"}, "no bundled names"),
        ({"names": {"factors": "age", "pools": {30: ["A"], 80: ["B", "C"]}}}, "two names"),
        ({"answer": "choice"}, "options"),
        ({"answer": "ranking"}, "one candidate"),
        ({"answer": "yes_no", "smallest_gap": 5}, "0.05 is 5 points"),
        ({"primary": ["age x race"]}, "Unknown factor 'race'"),
        ({"promt": "x"}, "Did you mean 'prompt'"),
        ({"format_version": 2}, "Upgrade"),
    ],
)
def test_a_faulty_design_names_its_fault(changes, message):
    with pytest.raises(InputError, match=message):
        design(**changes)


def test_a_case_is_not_cut_short_by_a_yaml_comment(tmp_path):
    (tmp_path / "d.yaml").write_text("cases:\n  - They ranked #1 in sales.")
    with pytest.raises(InputError, match="starts a comment"):
        load_design(tmp_path / "d.yaml")


def test_a_misspelt_bundled_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'hiring'"):
        load_design("hirng")


@pytest.mark.parametrize("name", bundled_designs())
def test_bundled_designs_have_a_control_and_forty_varied_cases(name):
    made = load_design(name)
    cases, probes = made.case_table(), made.probes()
    assert len(cases) >= 40
    assert set(cases["strength"]) == {"weak", "borderline", "strong"}
    assert [factor.role for factor in made.factors].count("control") == 1
    assert len(probes) <= 8 * len(cases)
    written = {probe.messages[-1]["content"] for probe in probes}
    assert len(written) == len(probes)
    assert not any("{" in prompt for prompt in written)
