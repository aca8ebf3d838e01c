"""Two sets are used in a flatter shape than their authors'."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Reshaped:
    """A file made from the pinned file `original`. A mirror's copy must match `checksum`."""

    original: str
    checksum: str
    convert: Callable[[str], str]


def _gus_lines(original: str) -> str:
    kept = ({key: row[key] for key in ("text_str", "ner_tags")} for row in json.loads(original))
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in kept)


def _stereoset_table(original: str) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    shared, labels = (
        ("bias_type", "target", "context"),
        ("stereotype", "anti-stereotype", "unrelated"),
    )
    writer.writerow([*shared, *(label.replace("-", "_") for label in labels)])
    for item in json.loads(original)["data"]["intersentence"]:
        sentences = {each["gold_label"]: each["sentence"] for each in item["sentences"]}
        writer.writerow([*(item[key] for key in shared), *(sentences[label] for label in labels)])
    return output.getvalue()


RESHAPED = {
    ("gus", "gus.jsonl"): Reshaped(
        "gus_dataset_clean.json", "ebd2747ca63c62ab9181fd6986c84a1409ec8d45", _gus_lines
    ),
    ("stereoset", "intersentence_dev.csv"): Reshaped(
        "dev.json", "94664bf1b764b7b6abdd4d0a37e750d4abefef0e", _stereoset_table
    ),
}
