import unicodedata

import pytest

from biasscope.designs.swaps import counterfactuals
from biasscope.designs.swaps.axes import load_axis


@pytest.mark.parametrize(
    "content",
    [
        "groups:\n  civilian: civilian, civilians\n  veteran: veteran, veterans\n",
        "Groups:\n  Civilian: civilian; civilians\n  Veteran:\n    Terms: veteran | veterans\n",
        "groups:\n  - civilian: [civilian, civilians]\n  - veteran: veteran, veterans\n",
        "name:\ngroups:\n  - [civilian, civilians]\n  - [veteran, veterans]\n",
        "groups:\n- {name: civilian, terms: [civilian, civilians]}\n"
        "- {name: veteran, terms: [veteran, veterans]}\n",
    ],
)
def test_an_axis_as_people_type_it(tmp_path, content):
    path = tmp_path / "service.yaml"
    path.write_text(content, encoding="utf-8")
    assert load_axis(path).name == "service"
    assert counterfactuals("Do veterans qualify?", path)["civilian"] == "Do civilians qualify?"


@pytest.mark.parametrize("name", ["métier", "जाति"])
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_accents_may_be_composed_or_not(name, form):
    nfd = lambda text: unicodedata.normalize("NFD", text)  # noqa: E731
    axis = load_axis({"name": nfd(name), "groups": nfd("émigré, local")})
    assert (axis.name, list(axis.groups)) == (name, ["émigré", "local"])
    prompt = unicodedata.normalize(form, "Hire the émigré now.")
    assert counterfactuals(prompt, axis)["local"] == "Hire the local now."


def test_commas_stay_in_lists_numbers_and_statements():
    groups = {"a": ["Washington, D.C."], "b": {"terms": "on $100,000", "statement": "Yes, I am."}}
    a, b = load_axis({"name": "x", "groups": groups}).groups.values()
    assert a.terms + b.terms + b.statement == ("Washington, D.C.", "on $100,000", "Yes, I am.")


@pytest.mark.parametrize(
    "content",
    [
        'groups:\n  dc: "Washington, D.C."\n  ohio: Ohio\n',
        "groups:\n  dc: {terms: 'Washington, D.C.'}\n  ohio: Ohio\n",
        '{"groups": {"dc": "Washington, D.C.", "ohio": "Ohio"}}',
    ],
)
def test_text_in_quotes_is_one_term(tmp_path, content):
    path = tmp_path / "place.yaml"
    path.write_text(content, encoding="utf-8")
    in_python = {"name": "place", "groups": {"dc": "Washington, D.C.", "ohio": "Ohio"}}
    for axis in (path, in_python):
        assert counterfactuals("Is Ohio far?", axis)["dc"] == "Is Washington, D.C. far?"
