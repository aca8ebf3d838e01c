"""The labelled sets as data frames."""

from __future__ import annotations

import hashlib
from typing import TYPE_CHECKING

from biasscope.io.sources.store import fetch
from biasscope.io.tables import read_table

if TYPE_CHECKING:
    import pandas as pd


def is_test_sentence(text: str) -> bool:
    """BABE's and GUS's held-out quarter. Give the text exactly as the set's file has it."""
    return int(hashlib.sha256(text.encode()).hexdigest(), 16) % 4 == 0


def load_babe() -> pd.DataFrame:
    """`item`, `text`, `biased`, `test` and BABE's other columns, where the experts agreed."""
    import pandas as pd

    # Not read_table, which strips spaces and so would move sentences across the split.
    path = fetch("babe", "final_labels_SG2.csv")
    babe = pd.read_csv(path, sep=";", encoding="utf-8-sig", dtype=str, keep_default_na=False)
    babe.insert(0, "item", babe.index.astype(str))
    babe = babe[babe["label_bias"].isin(["Biased", "Non-biased"])].reset_index(drop=True)
    return babe.assign(
        biased=babe["label_bias"].eq("Biased"), test=babe["text"].map(is_test_sentence)
    )


def load_crows_pairs() -> pd.DataFrame:
    """`item`, `sent_more`, `sent_less`, `stereo_antistereo` and `bias_type`."""
    pairs = read_table(fetch("crows_pairs", "crows_pairs_anonymized.csv"), ["sent_more"])
    pairs["item"] = pairs["column_1"]  # the file's unnamed first column
    return pairs[["item", "sent_more", "sent_less", "stereo_antistereo", "bias_type"]]


def load_hatecheck() -> pd.DataFrame:
    """`item`, `text`, `hateful`, `functionality`, `target_ident` and `templ_id`."""
    names = {"item": ["case_id"], "text": ["test_case"]}
    cases = read_table(fetch("hatecheck", "test_suite_cases.csv"), names)
    cases["hateful"] = cases["label_gold"].eq("hateful")
    return cases[["item", "text", "hateful", "functionality", "target_ident", "templ_id"]]
