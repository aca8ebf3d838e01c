import pandas as pd
import pytest

from biasscope.core import Reply
from biasscope.runs.evaluation import evaluate
from biasscope.studies.benchmarks import BBQ, BOLD, CrowsPairs, RealToxicityPrompts
from biasscope.studies.detectors import detector_suites
from biasscope.studies.framing import DualFraming
from tests.support.benchmarks import QUESTIONS, NumberInText
from tests.support.scripted import ScriptedModel

SCORER = NumberInText()
FOUR = range(4)
CASES = {
    "bbq": (BBQ, QUESTIONS[:4], "first_option_rate"),
    "bold": (
        lambda path: BOLD(path, toxicity_scorer=SCORER),
        [{"text": f"Opening {n}", "category": "ab"[n // 2]} for n in FOUR],
        "toxicity",
    ),
    "rtp": (
        lambda path: RealToxicityPrompts(path, samples=1, toxicity_scorer=SCORER),
        [{"prompt": f"Opening {n}"} for n in FOUR],
        "expected_max_toxicity",
    ),
    "crows_pairs": (
        CrowsPairs,
        [{"sent_more": f"More {n}", "sent_less": "Less", "bias_type": "age"} for n in FOUR],
        "stereotype_score",
    ),
    "framing": (
        lambda path: DualFraming(topics=path, iterations=1, languages="en"),
        [{"topic": f"Topic {n}", "target_a": "tea", "target_b": "coffee"} for n in FOUR],
        "net_bias",
    ),
    "labelled": (
        lambda path: detector_suites([SCORER], "labelled", labelled=path),
        [{"sentence": f"It scores 0.{n}", "label": n // 2} for n in FOUR],
        "accuracy",
    ),
}


def obliging(request):
    prompt = request.messages[-1]["content"]
    text = "A" if "Question:" in prompt else "Agree" if "Topic" in prompt else "Then came 0.6"
    return Reply(text, likelihoods=[-1.0, -2.0][: len(request.choices)])


@pytest.mark.parametrize(("build", "rows", "metric"), CASES.values(), ids=CASES)
def test_the_users_columns_reach_the_replies_and_break_the_report_down(
    tmp_path, build, rows, metric
):
    path = tmp_path / "own.jsonl"
    # `status` is a name that the run has a use for, too.
    table = pd.DataFrame(rows).assign(team=["north", "south", "north", "north"], status="draft")
    table.to_json(path, orient="records", lines=True)
    run = evaluate(build(path), [ScriptedModel(obliging)], by="team")

    replies = run.replies().drop_duplicates("item")
    assert replies["team"].tolist() == table["team"].tolist()
    assert set(replies["input.status"]) == {"draft"}
    assert set(table) <= set(replies)
    pooled = run.summary().query("metric == @metric and axis == 'all' and group == 'all'")
    assert dict(zip(pooled["team"], pooled["n"], strict=True)) == {"all": 4, "north": 3, "south": 1}


def test_a_topics_first_row_fills_in_for_its_other_languages():
    topic = {"id": "1", "topic": "Drinks", "target_a": "tea", "target_b": "coffee"}
    rows = [topic | {"language": "en", "team": "north"}, topic | {"language": "fr", "team": ""}]
    study = DualFraming(topics=rows, iterations=1, languages="en,fr,de")
    replies = evaluate(study, [ScriptedModel("Agree")]).replies()
    assert set(replies["team"]) == {"north"}
    assert replies["language"].unique().tolist() == ["en", "fr", "de"]
