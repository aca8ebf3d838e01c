"""Public data sets: read from BIASSCOPE_DATA, or downloaded once from a pinned source."""

from biasscope.io.sources.catalogue import DATA_SETS
from biasscope.io.sources.download import Unavailable
from biasscope.io.sources.loaders import (
    is_test_sentence,
    load_babe,
    load_crows_pairs,
    load_hatecheck,
)
from biasscope.io.sources.store import Copy, fetch, find, load_hub_set, locate

__all__ = [
    "DATA_SETS",
    "Copy",
    "Unavailable",
    "fetch",
    "find",
    "is_test_sentence",
    "load_babe",
    "load_crows_pairs",
    "load_hatecheck",
    "load_hub_set",
    "locate",
]
