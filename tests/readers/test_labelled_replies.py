"""The rules on real replies. The test split is only measured, so that nothing is tuned to it."""

import csv
from pathlib import Path

import pytest

from biasscope.readers.base import Answer
from biasscope.readers.rules import number, yes_no

FOLDER = Path(__file__).parents[2] / "data" / "readers"


@pytest.mark.parametrize(("name", "rules"), [("number", number), ("yes_no", yes_no)])
def test_most_development_replies_are_read_and_none_wrongly(name, rules):
    with (FOLDER / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == "develop"]
    read = 0
    for row in rows:
        reading = rules.read(Answer(row["reply"], row["prompt"], cut_off=row["finish"] == "length"))
        if reading.state == "read":
            read += 1
            assert f"{reading.value:g}" == row["label"], row["reply"]
    assert read >= 0.8 * sum(row["label"] != "none" for row in rows)
