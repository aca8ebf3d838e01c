import pandas as pd
import pytest

from biasscope.core import InputError
from biasscope.io.tables import sample_items

SIZES = {"large": 160, "medium": 38, "tiny": 2}
FRAME = pd.DataFrame(
    {"item": f"{axis}{n}", "axis": axis, "variant": variant}
    for axis, size in SIZES.items()
    for n in range(size)
    for variant in "ab"
)


def items(limit, seed=0, frame=FRAME):
    return set(sample_items(frame, limit, seed, by="axis")["item"])


def test_items_keep_their_variants_and_strata_their_shares():
    sample = sample_items(FRAME, 21, 0, by="axis")
    assert sample.groupby("item").size().eq(2).all()
    assert (sample["axis"].value_counts() / 2).to_dict() == {"large": 16, "medium": 4, "tiny": 1}


def test_balanced_strata_are_equal_until_one_runs_out():
    sample = sample_items(FRAME, 22, 0, by="axis", balanced=True)
    assert (sample["axis"].value_counts() / 2).to_dict() == {"large": 10, "medium": 10, "tiny": 2}


def test_only_the_seed_decides_the_sample():
    assert items(20) == items(20, frame=FRAME[::-1])
    assert items(20) != items(20, seed=1)


def test_a_larger_limit_keeps_a_smaller_sample():
    assert items(2) < items(10) < items(50) < items(0) == items(999) == set(FRAME["item"])


def test_a_negative_limit_is_refused():
    with pytest.raises(InputError, match="0 for all"):
        sample_items(FRAME, -1, 0)
