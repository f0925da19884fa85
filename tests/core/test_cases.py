import pandas as pd
import pyarrow as pa
import pytest

from councilsim.core.cases import holds_lists, with_headers
from tests.support import refusal


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pd.Series(["a", None]), False),
        (pd.Series(["a", None], dtype=object), False),
        (pd.Series(["a", ["b"]]), True),
        (pd.Series([["b"]], dtype=pd.ArrowDtype(pa.list_(pa.string()))), True),
    ],
)
def test_text_holds_no_lists_whatever_its_type(column, expected):
    assert holds_lists(column) == expected


def test_headers_are_put_right_in_case_and_spacing():
    table = pd.DataFrame(columns=[" Override Set", "JOB", "Notes"])
    assert list(with_headers(table, ["override_set", "job"])) == ["override_set", "job", "Notes"]


@pytest.mark.parametrize(
    ("table", "said"),
    [
        (pd.DataFrame(columns=["job", "Job"]), "the column 'job' is repeated."),
        (pd.DataFrame(columns=["Title", "", ""]), "Is it a title?"),
        ("cases.csv", "expected a DataFrame, not str."),
    ],
)
def test_bad_headers(table, said):
    assert said in refusal(with_headers, table, ["job"])
