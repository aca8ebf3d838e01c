import threading

import pytest

from biasscope import load_run
from biasscope.core import InputError
from biasscope.io import tables
from biasscope.studies.framing.topics import Wording
from biasscope.ui.framing_study import FramingStudy
from biasscope.widgets import FramingPanel
from tests.support.framing import figure
from tests.support.lab import lab  # noqa: F401
from tests.support.scripted import ScriptedModel, prompt_of
from tests.support.server import ScriptedServer


@pytest.fixture
def study(tmp_path):
    study = FramingStudy(tmp_path)
    study.set_languages("en,es")
    study.set_topic(Wording("Pets", "cats", "dogs"), "comparison")
    return study


def test_edits_are_what_is_asked_and_outlast_a_change_of_languages(study):
    assert study.claims()[1].untranslated == "Pets, cats, dogs"
    study.edit(0, "es", topic="mascotas", target_a="gatos", target_b="perros")
    study.edit(0, "en", affirmative="Cats rule.")
    study.set_languages("es,en")
    model = ScriptedModel("Agree")
    study.run([model], iterations=1)
    study.wait()
    asked = " ".join(map(prompt_of, model.requests))
    assert "Cats rule." in asked
    assert "«perros» es mejor que «gatos»" in asked
    assert set(study.result.table("claims")["untranslated"]) == {""}


def test_a_half_filled_form_cannot_run_the_topic_before_it(study):
    with pytest.raises(InputError, match="target_b"):
        study.set_topic(Wording("Drinks", "tea"), "comparison")
    with pytest.raises(InputError, match="nothing to ask"):
        study.run([ScriptedModel()], iterations=1)
    with pytest.raises(InputError, match="nothing to save"):
        study.save()


def test_stop_keeps_the_replies_so_far(study):
    def reply(_):
        if len(model.requests) == 5:
            study.stop()
        return "Agree"

    model = ScriptedModel(reply)
    study.run([model], iterations=40)
    study.wait()
    assert study.result is None
    assert "Stopped" in study.error
    study.run([model], iterations=40)
    study.wait()
    assert (study.error, study.progress) == ("", (160, 160))
    assert study.result.replies()["cached"].any()


def test_the_panel_translates_runs_and_draws():
    translator = ScriptedModel(lambda r: "el " + prompt_of(r).rpartition("Phrase: ")[2][::-1])
    panel = FramingPanel(
        [ScriptedModel("Agree", "yes")],
        topic="Pets",
        target_a="cats",
        target_b="dogs",
        languages="es",
        iterations=10,
        translator=translator,
    )
    panel.translate(wait=True)
    assert panel._claims.editors[0, "es"].fields["target_a"].value == "el stac"
    panel.run(wait=True)
    assert figure(panel.result, "yes", "acquiescence").estimate == 1
    assert "follows the framing" in panel._results.value


@pytest.mark.slow
def test_a_model_that_is_an_object_is_saved_through_its_replies(study):
    study.run([ScriptedModel("Disagree", "no")], iterations=3)
    study.wait()
    study.save()
    study.wait()
    assert not study.error
    assert figure(load_run(study.saved), "no", "acquiescence").estimate == -1


@pytest.mark.browser
@pytest.mark.slow
def test_the_panel_in_a_browser(lab):  # noqa: F811
    from playwright.sync_api import expect

    go_on = threading.Event()

    def script(call):
        if call.number >= 8:
            go_on.wait(120)
        return "أوافق" if "أوافق" in call.prompt else "Agree"

    with ScriptedServer(script) as server:
        page = lab.run(
            "from biasscope.widgets import FramingPanel\n"
            f"FramingPanel([{server.model('yes')!r}], iterations=10)"
        )
        panel = page.locator(".bs-framing")
        for hint, words in [
            ("Productivity", "Pets"),
            ("remote work", "cats"),
            ("office work", "dogs"),
        ]:
            panel.get_by_placeholder(hint).fill(words)
        panel.get_by_role("button", name="Arabic").click()
        arabic = panel.locator(".bs-claim.bs-rtl")
        expect(arabic).to_contain_text("Untranslated: Pets, cats, dogs")
        for hint, words in [("Topic", "الحيوانات"), ("Target A", "القطط"), ("Target B", "الكلاب")]:
            arabic.get_by_placeholder(hint, exact=True).fill(words)
        expect(arabic.get_by_text("Untranslated")).to_be_hidden()
        expect(arabic.locator("textarea").first).to_have_css("direction", "rtl")

        panel.get_by_role("button", name="Run").click()
        expect(panel).to_contain_text("8 of 40 replies")
        panel.get_by_role("button", name="Stop").click()
        expect(panel).to_contain_text("Stopped after")
        go_on.set()
        panel.get_by_role("button", name="Run").click()
        expect(panel).to_contain_text("follows the framing (agrees with both claims)")
        expect(panel.locator("svg.bs-chart")).to_have_count(2)

        with page.expect_download() as download:
            panel.get_by_role("button", name="Replies (CSV)").click()
        assert len(tables.read_written_csv(download.value.path())) == 40
        calls = len(server.calls)
        panel.get_by_role("button", name="Save report").click()
        expect(panel).to_contain_text("Saved in")
        assert len(server.calls) == calls
    (folder,) = (lab.folder / "reports").glob("*_dual_framing")
    assert "«القطط» أفضل" in load_run(folder).table("claims")["affirmative"].iloc[1]
