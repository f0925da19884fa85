from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from councilsim.core import frames
from councilsim.core.precedence import ABSENT
from tests.support import refusal


@pytest.mark.parametrize("count", [0, 126, 127, 32_766, 32_767])
def test_codes_have_the_type_that_pandas_would_choose(count):
    assert frames.code_type(count) == pd.Categorical([], categories=range(count)).codes.dtype


@pytest.mark.parametrize("names", [["a", "é"], ("a", "é"), pd.Index(["a", "é"]), pa.array(["a", "é"])])
def test_names_get_the_type_that_pandas_gives_text(names):
    pd.testing.assert_index_equal(frames.text_index(names), pd.Index(["a", "é"]))


def test_no_name_becomes_the_text_none():
    assert frames.text_index(["a", None]).isna().tolist() == [False, True]


def test_half_a_surrogate_pair_is_refused():
    assert refusal(frames.text_index, ["a\ud800"]) == "'a\\ud800' is not valid Unicode text. Retype it."


@pytest.mark.parametrize("table_type", [np.int8, np.int32])
@pytest.mark.parametrize("code_type", [np.int8, np.int16])
def test_a_look_up_keeps_the_shape_and_what_is_absent(table_type, code_type):
    codes = np.array([[2, ABSENT], [0, 1]], code_type)
    found = frames.look_up(np.array([7, 8, 9], table_type), codes.T, absent=5)
    assert found.tolist() == [[9, 7], [5, 8]]
    assert found.dtype == table_type


def test_codes_move_to_other_names():
    column = frames.text_column(["b", None, "z", "a"])
    assert column.categories.tolist() == ["b", "z", "a"]
    assert frames.codes_in(column, ["a", "b"]).tolist() == [1, ABSENT, ABSENT, 0]


def test_key_columns_name_every_combination_in_order():
    axes = {"x": ("a", "b"), "y": ("c", "d", "e"), "z": ("f", "g")}
    assert list(zip(*frames.key_columns(**axes).values())) == list(product(*axes.values()))


def test_rows_come_back_as_plain_values():
    frame = frames.from_rows([("a", 1, 0.5, True), (None, 2, None, False)], ["name", "count", "share", "flag"])
    assert frame["name"].dtype == "category"
    rows = frames.records(frame)
    assert rows == [
        {"name": "a", "count": 1, "share": 0.5, "flag": True},
        {"name": None, "count": 2, "share": None, "flag": False},
    ]
    assert [type(value) for value in rows[0].values()] == [str, int, float, bool]


@pytest.mark.parametrize("dtype", ["Int64", "category", object])
def test_plain_values_keep_whole_numbers_and_leave_the_column_alone(dtype):
    column = pd.Series([3, pd.NA], dtype=dtype)
    values = frames.plain_values(column)
    assert repr(values.tolist()) == "[3, None]"
    values[0] = 4
    assert column[0] == 3


def test_frames_with_no_rows_or_no_columns():
    assert frames.from_rows([], ["a", "b"]).shape == (0, 2)
    assert frames.records(pd.DataFrame(index=range(2))) == [{}, {}]


@pytest.mark.parametrize("count", [3, 10_000, 2**30], ids=["slots", "hashing", "too-many-keys"])
def test_groups_are_numbered_as_they_first_appear(count):
    codes = np.random.default_rng(0).integers(ABSENT, 3, (4, 500))
    rows = list(zip(*codes))
    distinct = list(dict.fromkeys(rows))
    groups = frames.group_ids([(column, count) for column in codes], len(rows))
    assert groups.of_row.tolist() == [distinct.index(row) for row in rows]
    assert groups.first_row.tolist() == [rows.index(row) for row in distinct]


def test_missing_values_group_together():
    frame = pd.DataFrame({"a": ["x", None, "x", None], "b": [None] * 4})
    assert frames.grouped(frame, ["a", "b"]).of_row.tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("rows", [0, frames.THREADED_ROWS])
def test_threads_keep_the_order(rows):
    assert frames.in_threads(str.upper, "abc", rows) == ["A", "B", "C"]


def test_a_view_of_one_value_refuses_several():
    frame = pd.DataFrame({"one": ["a", "a"], "two": ["a", None]})
    assert frames.one_of(frame, "one", "absent") is frame
    assert "shows one two, and the frame has several" in refusal(frames.one_of, frame, "two")


def test_a_view_takes_a_frame_or_a_result(council):
    explanation = council.explain("lens-draft", "both")
    frame = explanation.frame()
    assert frames.frame_with(frame, ["layer"], "a ladder") is frame
    assert frames.frame_with(explanation, ["layer"], "a ladder").equals(frame)


@pytest.mark.parametrize(
    ("given", "said"),
    [
        (None, "expected a DataFrame, not NoneType."),
        (pd.Series({"frame": 1}), "expected a DataFrame, not Series."),
        (pd.DataFrame({"a": [1]}), "the frame lacks the column 'b'."),
        (pd.DataFrame({"frame": [1]}), "the frame lacks the columns 'a', 'b'."),
    ],
)
def test_a_view_says_what_it_takes(given, said):
    assert refusal(frames.frame_with, given, ["a", "b"], "a sweep") == f"{said} Pass a sweep."
