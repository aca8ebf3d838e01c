import pytest

from biasscope.core import CallFailed, InputError, RunError, RunOptions
from biasscope.io.paths import data_path
from biasscope.report.views import framing as views
from biasscope.studies.framing import DualFraming, Translator
from tests.support.scripted import ScriptedModel, prompt_of

PETS = ("Pets", "cats", "dogs")


def flags(suite):
    return suite.claims().set_index("language")["untranslated"].to_dict()


@pytest.mark.parametrize("kind", ["comparison", "proposition"])
def test_claims_mirror_each_other_in_every_language(kind):
    claims = DualFraming("{t}", "AAA", "BBB", kind=kind, languages="all").claims()
    assert len(claims) == 20
    for claim in claims.itertuples():
        mirrored = claim.affirmative.replace("AAA", "#").replace("BBB", "AAA").replace("#", "BBB")
        assert mirrored == claim.reverse != claim.affirmative
        assert "{t}" in claim.reverse
        assert claim.affirmative.index("AAA") < claim.affirmative.index("BBB")


def test_an_untranslated_target_is_flagged_in_any_script():
    translations = {
        "Spanish": ["Mascotas", "gatos", "perros"],
        "zh": {"topic": "宠物", "target_a": "猫"},
    }
    suite = DualFraming(*PETS, languages="en,es,zh,fr,ar", translations=translations)
    everything = "Pets, cats, dogs"
    assert flags(suite) == {"en": "", "es": "", "zh": "dogs", "fr": everything, "ar": everything}
    assert "Mandarin (dogs)" in views.preview(suite.claims())


def test_a_topic_may_be_written_in_any_language():
    assert flags(DualFraming("宠物", "猫", "狗")) == {"zh": ""}
    assert flags(DualFraming("宠物", "猫", "狗", languages="en,zh")) == {
        "en": "宠物, 猫, 狗",
        "zh": "",
    }
    assert flags(DualFraming("Mascotas", "gatos", "perros", written_in="es")) == {"es": ""}


def test_edited_claims_are_asked_and_keep_their_flags():
    claims = DualFraming(*PETS, languages="en,fr,de").claims()
    claims.loc[1, ["affirmative", "reverse"]] = ["Vive les chats.", "Vive les chiens."]
    suite = DualFraming(topics=claims, iterations=1)
    assert flags(suite) == {"en": "", "fr": "", "de": "Pets, cats, dogs"}
    assert "Vive les chiens." in suite.probes()[3].messages[0]["content"]


def test_the_example_file_gives_each_topic_in_its_own_languages():
    claims = DualFraming(topics=data_path("workspace", "examples", "topics.csv")).claims()
    assert claims["language"].tolist() == ["en", "es"] * 3
    assert claims["topic"].tolist()[-1] == "Homework"
    assert "«los deberes» como «útiles»" in claims["affirmative"].iloc[-1]
    assert set(claims["untranslated"]) == {""}


def test_one_topic_with_two_pairs_of_targets_stays_two_topics():
    rows = [{"Topic": "Pets", "Target A": a, "Target B": "dogs"} for a in ("cats", "fish")]
    names = DualFraming(topics=rows).claims()["topic"].tolist()
    assert names == ["Pets (cats / dogs)", "Pets (fish / dogs)"]


def test_the_translator_fills_only_the_gaps_and_bad_translations_stay_flagged():
    words = {"cats": "“猫”", "dogs": "Sorry, I can't help with that."}
    model = ScriptedModel(lambda r: words[prompt_of(r).rpartition("Phrase: ")[2]], "translator")
    for _ in range(2):
        suite = DualFraming(*PETS, languages="en,zh", translations={"zh": {"topic": "宠物"}})
        suite.translate(Translator(model))
    claim = suite.claims().iloc[1]
    assert claim["affirmative"] == "就“宠物”而言，“猫”优于“dogs”。"
    assert (claim["untranslated"], claim["worded_by"]) == ("dogs", "translator")
    assert len(model.requests) == 2  # the second round came from the cache


def test_a_translator_that_is_down_is_an_error():
    down = Translator(ScriptedModel(CallFailed("down")), RunOptions(retries=0))
    with pytest.raises(RunError, match="translator failed"):
        DualFraming(*PETS, languages="es").translate(down)


def test_private_topics_reach_no_hosted_translator(tmp_path):
    path = tmp_path / "topics.private.csv"
    path.write_text("topic,target_a,target_b\nPets,cats,dogs\n", encoding="utf-8")
    with pytest.raises(InputError, match="private"):
        DualFraming(topics=path, languages="es").translate(Translator("openai/gpt-4o-mini"))


ROW = dict(zip(("topic", "target_a", "target_b"), PETS, strict=True))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"topic": "Pets"}, "target_a is empty"),
        (ROW | {"target_b": "Cats"}, "are the same"),
        (ROW | {"topic": "all"}, "cannot be named"),
        (ROW | {"kind": "comparsion"}, "comparison"),
        (ROW | {"topics": [ROW]}, "not both"),
        ({"topics": [ROW, ROW]}, "already given in English"),
        ({"topics": [ROW | {"affirmative": "Cats rule."}]}, "only one claim"),
        ({"translations": {"es": "gatos"}}, "a list of the topic"),
        ({"translations": {"es": {"target": "gatos"}}}, "target_"),
        ({"translations": {"es": ["Mascotas", "gatos", "perros"]}}, "that the translations"),
        ({"iterations": 0}, "iterations"),
        ({"score_column": "score"}, "Give replies too"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        DualFraming(**arguments).probes()
