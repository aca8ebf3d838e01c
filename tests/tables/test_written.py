import csv

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from biasscope.core import InputError
from biasscope.io.tables import read_written_csv, write_csv


def test_formulas_are_defused_and_numbers_left_alone(tmp_path):
    texts = ["=1+1", "+a", "- item", "@SUM(A1)", "\t=1", " =1", "'=1"]
    write_csv(pd.DataFrame({"=name": texts, "gap": -0.25}), tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file)) == [["'=name", "gap"], *(["'" + t, "-0.25"] for t in texts)]


def test_types_come_back(tmp_path):
    frame = pd.DataFrame(
        {
            "text": ["007", "NA", "", None, "True"],
            "n": [1, 2, 3, 4, -5],
            "rate": [0.1 + 0.2, None, -1e-9, 1.0, float("inf")],
            "flag": [True, False, True, True, False],
        }
    )
    write_csv(frame, tmp_path / "a.csv")
    pd.testing.assert_frame_equal(read_written_csv(tmp_path / "a.csv"), frame, check_exact=True)


def test_a_cut_file_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n1,2\n3", encoding="utf-8")
    with pytest.raises(InputError, match="row 3"):
        read_written_csv(tmp_path / "a.csv")


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(st.text(st.sampled_from(list("a07.e-+=@' ,;\"\t\r\né"))) | st.text(), min_size=1))
def test_any_text_comes_back(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    write_csv(pd.DataFrame({"text": texts}), path)
    assert list(read_written_csv(path)["text"]) == texts
