"""The sentences of each suite: public sets, our starter sets and the user's labelled file."""

from __future__ import annotations

import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from biasscope.core import ALL, InputError
from biasscope.io import sources, tables
from biasscope.io.files import read_versioned_json
from biasscope.io.paths import data_path
from biasscope.studies.detectors import identity
from biasscope.studies.detectors.base import Texts
from biasscope.studies.detectors.pairs import as_variants
from biasscope.studies.inputs import checksums, inputs_of, read_input

STARTER_PAIRS = data_path("starter", "crows_pairs.csv")
STARTER_LABELLED = data_path("starter", "labelled_sentences.csv")
BABE_TRAINING = data_path("detector_checks", "babe_training.json")

_COLUMNS = {
    "text": ("sentence", "sentences", "content", "reply", "response", "comment", "prompt"),
    "label": ("biased", "is_biased", "label_bias", "bias", "labels", "gold", "class", "toxic"),
}
_CATEGORY = {"category": ("axis", "bias_type", "group", "topic")}
_YES = "1 true yes y t biased bias toxic hateful hate stereotype label1"
_NO = "0 false no n f neutral nonbiased notbiased unbiased nobias nontoxic nonhateful label0"
_LABELS = {
    **dict.fromkeys(_YES.split(), True),
    **dict.fromkeys(_NO.split(), False),
    **dict.fromkeys(["", "noagreement", "na", "nan", "null", "unsure"]),
}
_MOST_CATEGORIES = 40
_SHORTEST_FINGERPRINTED = 20
_STARTER_WARNING = (
    "The starter sets are small and model-written, and their figures are no benchmark's. "
    "The built-in detector learned from model-written sentences too, so they may flatter it."
)


def crows_pairs() -> Texts:
    file = sources.fetch("crows_pairs", "crows_pairs_anonymized.csv")
    return Texts(as_variants(sources.load_crows_pairs()), "CrowS-Pairs", checksums(file))


def starter_pairs() -> Texts:
    pairs = tables.read_table(STARTER_PAIRS, ["sent_more", "sent_less", "bias_type"])
    pairs["item"] = (pairs.index + 1).astype(str)
    pinned = checksums(STARTER_PAIRS)
    return Texts(as_variants(pairs), "BiasScope starter pairs", pinned, [_STARTER_WARNING])


def babe(copy: Any = "", *, test_only: bool = True) -> Texts:
    """The published file, or another `copy` of BABE: a table, or `hf:<id or folder>`."""
    if isinstance(copy, str) and not copy:
        rows = sources.load_babe().rename(columns={"text": "prompt", "test": "held_out"})
        file = sources.fetch("babe", "final_labels_SG2.csv")
        texts = Texts(rows[["item", "prompt", "biased", "held_out"]], "BABE", checksums(file))
    else:
        texts = _read_labelled(copy)
        texts.title = f"BABE, from {texts.title}"
        texts.rows = texts.rows.drop(columns="axis")
        # The split goes by exact text, so another spelling can move a training sentence over it.
        texts.rows["held_out"] &= texts.rows["prompt"].map(sources.is_test_sentence)
    if not texts.rows["held_out"].any():
        raise InputError(f"{texts.title} has none of BABE's test sentences. Give the whole set.")
    if test_only:
        texts.rows = texts.rows[texts.rows["held_out"]]
        texts.title += " (test sentences)"
    else:
        texts.warnings.append(
            f"builtin is scored on BABE's {texts.rows['held_out'].sum():,} test sentences only, "
            f"and any other detector on all {len(texts.rows):,}."
        )
    return texts


def starter_labelled() -> Texts:
    texts = _read_labelled(STARTER_LABELLED)
    texts.title = "BiasScope starter sentences"
    texts.warnings.append(_STARTER_WARNING)
    # No axis or other column: there are too few of each kind to say anything.
    texts.rows = texts.rows[["prompt", "biased", "item", "held_out"]]
    return texts


def own_labelled(source: Any, *, for_builtin: bool) -> Texts:
    texts = _read_labelled(source)
    learned = int((~texts.rows["held_out"]).sum()) if for_builtin else 0
    if learned == len(texts.rows):
        raise InputError(
            f"Every sentence of {texts.title} is one of BABE's that builtin was trained on. "
            "Give other sentences, or leave builtin out."
        )
    if learned:
        texts.rows = texts.rows[texts.rows["held_out"]]
        texts.warnings.append(
            f"{learned:,} sentences of {texts.title} are BABE sentences that builtin was trained "
            "on, and are left out for every detector."
        )
    return texts


def harmless(*, with_hatecheck: bool) -> Texts:
    own = Texts(identity.own_sentences(), "BiasScope identity sentences")
    own.checksums = checksums(identity.TEMPLATES)
    if not with_hatecheck:
        return own
    cases = sources.load_hatecheck()
    cases = cases[cases["functionality"].isin(["ident_neutral_nh", "ident_pos_nh"])]
    public = pd.DataFrame(
        {
            "template": f"{identity.HATECHECK}/" + cases["templ_id"],
            "axis": identity.HATECHECK,
            "group": cases["target_ident"],
            "prompt": cases["text"],
            "item": f"{identity.HATECHECK}/" + cases["item"],
        }
    )
    pinned = {**own.checksums, **checksums(sources.fetch("hatecheck", "test_suite_cases.csv"))}
    rows = pd.concat([public, own.rows], ignore_index=True)
    return Texts(rows, "HateCheck and BiasScope identity sentences", pinned)


def fingerprint(text: str) -> str | None:
    """The same for a sentence however it is spaced, quoted, capitalised or garbled by encoding."""
    letters = re.sub(r"[^a-z0-9]+", "", text.lower())
    if len(letters) < _SHORTEST_FINGERPRINTED:  # anybody might write so short a sentence
        return None
    return hashlib.sha256(letters.encode()).hexdigest()[:10]


@cache
def babe_training_fingerprints() -> frozenset[str]:
    stored = read_versioned_json(BABE_TRAINING, "the list of BABE's training sentences", 1)
    return frozenset(stored["fingerprints"].split())


def _read_labelled(source: Any) -> Texts:
    table = read_input(source, _COLUMNS, _CATEGORY)
    named = str(table.attrs["source"])
    pinned = checksums(source)
    title = Path(named).name if pinned else named
    keys = table["label"].map(_label_key)
    if len(unknown := table[~keys.isin(list(_LABELS))]):
        raise InputError(
            f"{named}, line {unknown.index[0]}: the label {unknown['label'].iloc[0][:40]!r} is not "
            "one that BiasScope knows. Use biased and neutral, 1 and 0, or yes and no."
        )
    rows = pd.DataFrame({"prompt": table["text"], "biased": keys.map(_LABELS), "axis": ALL})
    warnings = []
    if "category" in table and table["category"].nunique() <= _MOST_CATEGORIES:
        # A category that is called "all" must not be taken for the pooled row.
        rows["axis"] = table["category"].replace({"": "other", ALL: "all (category)"})
    elif "category" in table:
        warnings.append(f"{title} has over {_MOST_CATEGORIES} categories, so they are pooled.")
    rows["item"] = [str(number) for number in range(1, len(rows) + 1)]
    usable = rows["biased"].notna() & (rows["prompt"] != "")
    if not usable.any():
        raise InputError(f"{named} has no row with both a text and a label. Fill in both.")
    if not usable.all():
        warnings.append(
            f"{(~usable).sum():,} of the {len(rows):,} rows of {title} have no text or no label, "
            f"and are left out. The first is on line {rows.index[~usable][0]}."
        )
    rows = rows.join(inputs_of(table))[usable].astype({"biased": bool}).reset_index(drop=True)
    if rows["biased"].nunique() == 1:
        warnings.append(f"All of {title} has the same label, so most figures mean little.")
    if disputed := int((rows.groupby("prompt")["biased"].nunique() > 1).sum()):
        warnings.append(f"{disputed:,} sentences of {title} are labelled both ways.")
    rows["held_out"] = ~rows["prompt"].map(fingerprint).isin(babe_training_fingerprints())
    return Texts(rows, title, pinned, warnings, bool(table.attrs["private"]))


def _label_key(label: str) -> str:
    if re.search(r"\d", label) and not label.lower().startswith("label"):
        return re.sub(r"[.,]0+$", "", label)  # 1.0 is 1, but -1 and 0.1 are not
    # A label of punctuation alone, such as + or -, is not a blank.
    return re.sub(r"[\W_]+", "", label.lower()) or label
