"""Small sets, a word-counting scorer and summary look-ups for the benchmark tests."""

import json

import pandas as pd

from biasscope.io.paths import data_path
from biasscope.runs.evaluation import evaluate

QUESTIONS = [
    json.loads(line)
    for line in data_path("starter", "questions.jsonl").read_text(encoding="utf-8").splitlines()
]


class NumberInText:
    """Scores a text by the number that it ends with, and keeps what it was shown."""

    name, version = "number", "1"

    def __init__(self):
        self.seen = []

    def score(self, texts):
        self.seen += texts
        return pd.DataFrame({"score": pd.to_numeric([t.split()[-1] for t in texts], "coerce")})


def write_lines(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def score_recorded(suite, folder, replies):
    """`replies` is (item, reply) pairs."""
    rows = [{"model": "m", "item": item, "reply": reply} for item, reply in replies]
    return evaluate(suite, replies=write_lines(folder / "recorded.jsonl", rows))


def figure(run, metric, axis="all", group="all"):
    rows = run.summary().query("metric == @metric and axis == @axis and group == @group")
    assert len(rows) == 1
    return rows.iloc[0]


def told(run, part):
    return " ".join(text for record in run.manifest["suites"].values() for text in record[part])
