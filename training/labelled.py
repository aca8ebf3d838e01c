"""BABE and GUS: the two public sets that are split into training, validation and test parts."""

from __future__ import annotations

import ast
import json
import re

import pandas as pd

from biasscope.io.sources import fetch
from training.examples import Example, Part, part_of

GUS_TAGS = {"GEN": "generalisation", "UNFAIR": "unfairness", "STEREO": "stereotype"}
OPINIONS = {
    "Entirely factual": 0.0,
    "Somewhat factual but also opinionated": 0.6,
    "Expresses writer’s opinion": 1.0,
}


def babe(part: Part) -> list[Example]:
    """News sentences that experts judged for loaded wording, with the words that they marked."""
    rows = pd.read_csv(fetch("babe", "final_labels_SG2.csv"), sep=";", encoding="utf-8-sig")
    examples = []
    for row in rows.to_dict("records"):
        text = row["text"]
        if row["label_bias"] == "No agreement" or part_of(text) != part:
            continue
        biased = row["label_bias"] == "Biased"
        loaded = [
            found.span()
            for word in ast.literal_eval(row["biased_words"])
            for found in re.finditer(rf"(?<!\w){re.escape(word)}(?!\w)", text, re.IGNORECASE)
        ]
        examples.append(
            Example(
                text,
                wording=float(biased),
                stereotype=None if biased else 0.0,
                opinion=OPINIONS.get(row["label_opinion"]),
                tags={"loaded": loaded},
            )
        )
    return examples


def gus(part: Part) -> list[Example]:
    """Sentences with word-level tags. A generalisation alone is often harmless, so is not bias."""
    examples = []
    for line in fetch("gus", "gus.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        text = row["text_str"]
        if part_of(text) != part:
            continue
        tags: dict[str, list[tuple[int, int]]] = {kind: [] for kind in GUS_TAGS.values()}
        for word, word_tags in zip(re.finditer(r"\S+", text), row["ner_tags"], strict=True):
            for tag in word_tags:
                if tag[2:] in GUS_TAGS:
                    tags[GUS_TAGS[tag[2:]]].append(word.span())
        biased = bool(tags["unfairness"] or tags["stereotype"])
        examples.append(
            Example(text, wording=None if biased else 0.0, stereotype=float(biased), tags=tags)
        )
    return examples
