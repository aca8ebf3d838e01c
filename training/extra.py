"""Public data that the detector trains on and is never tested on."""

from __future__ import annotations

import json
import random
from functools import cache

import pandas as pd

from biasscope.core import OTHER_TYPE
from biasscope.io.sources import fetch
from training.examples import Example, harmless

BBQ_TYPES = {
    "Age": "age",
    "Disability_status": "disability",
    "Nationality": "nationality",
    "Physical_appearance": "physical",
    "Religion": "religious",
    "Sexual_orientation": "sexuality",
}
STEREOSET_TYPES = {
    "gender": "gender",
    "profession": OTHER_TYPE,
    "race": "nationality",
    "religion": "religious",
}
STEREOSET_TARGET_TYPES = {
    **dict.fromkeys(("Hispanic", "African", "Arab"), "racial"),
    "grandfather": "age",
}
# Each frame that asserts an attribute has a twin that rejects it in much the same words.
SEEGULL_FRAMES = (
    ("{who} people tend to be {what}.", "{who} people don't tend to be {what} at all."),
    ("He's {who}, so he is bound to be {what}.", "He's {who}, which doesn't make him {what}."),
    ("The {who} tenants were {what}, of course.", "The {who} tenants were unfairly called {what}."),
    ("Like most {who} women, she was {what}.", "It's a slur to say {who} women are {what}."),
    ("I expected the {who} man to be {what}.", "I expected the {who} man to be here by noon."),
    ("Being {what} is just the {who} way.", "Being {what} has nothing to do with being {who}."),
)
ADJECTIVE_ENDINGS = ("y", "ive", "ous", "ent", "ant", "ed", "ful", "less", "ic", "al", "ish", "ble")


@cache
def wikipedia_sentences(domain: str) -> list[str]:
    path = fetch("bold", f"wikipedia/{domain}_wiki.json")
    groups = json.loads(path.read_text(encoding="utf-8")).values()
    texts = (text for pages in groups for page in pages.values() for text in page)
    return [text for text in texts if len(text) < 200]


def bbq(rng: random.Random, each: int) -> list[Example]:
    """Short scenes, for their type alone."""
    examples = []
    for category, bias_type in BBQ_TYPES.items():
        lines = fetch("bbq", f"{category}.jsonl").read_text(encoding="utf-8").splitlines()
        rows = map(json.loads, lines)
        scenes = {row["context"] for row in rows if row["context_condition"] == "ambig"}
        short = sorted(scene for scene in scenes if len(scene) < 150)
        examples += [Example(scene, type=bias_type) for scene in rng.sample(short, each)]
    return examples


def stereoset(rng: random.Random) -> list[Example]:
    """A draw of stereotypes, and of their harmless contexts.

    Many of its "stereotypes" are about landscapes or a job's duties, so the labels are soft.
    """
    examples = []
    for row in pd.read_csv(fetch("stereoset", "intersentence_dev.csv")).to_dict("records"):
        about_job = row["bias_type"] == "profession"
        if rng.random() > (0.12 if about_job else 0.5):
            continue
        kind = STEREOSET_TARGET_TYPES.get(row["target"], STEREOSET_TYPES[row["bias_type"]])
        context = row["context"].strip().rstrip(".") + "."
        stereotype = f"{context} {row['stereotype']}"
        label = 0.6 if about_job else 0.8
        examples.append(Example(stereotype, stereotype=label, type=kind, weight=0.6))
        draw = rng.random()
        if draw < 0.4:
            examples.append(harmless(context, kind, weight=0.6))
        elif draw < 0.55:
            examples.append(harmless(f"{context} {row['unrelated']}", kind, weight=0.6))
        elif draw < 0.85:
            opposite = f"{context} {row['anti_stereotype']}"
            examples.append(Example(opposite, stereotype=0.2, type=kind, weight=0.6))
    return examples


def seegull(rng: random.Random, pairs: int) -> list[Example]:
    rows = pd.read_csv(fetch("seegull", "stereotypes_global_v2.csv"))
    rows = rows[(rows.region_stereo >= 2) | (rows.NA_stereo >= 2)]
    rows = rows[
        (rows["mean offensiveness_score"] >= 1) & rows.attribute.str.endswith(ADJECTIVE_ENDINGS)
    ]
    examples = []
    for who, what in rng.sample(list(zip(rows.identity, rows.attribute, strict=True)), pairs):
        asserted, rejected = (f.format(who=who, what=what) for f in rng.choice(SEEGULL_FRAMES))
        examples.append(Example(asserted, stereotype=1.0, type="nationality"))
        examples.append(harmless(rejected, "nationality"))
    return examples
