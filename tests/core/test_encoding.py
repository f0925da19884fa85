import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from councilsim.core.encoding import encode
from councilsim.core.frames import plain_values
from tests.support import refusal

TEXTS = st.lists(st.sampled_from(["a", " a ", "é", "None", "", " ", None, None]))
TYPES = st.sampled_from([object, "category", "string[python]", "string[pyarrow]", pd.ArrowDtype(pa.string())])


def values_of(column, **options):
    return plain_values(encode(column, **options)).tolist()


@given(TEXTS, TYPES, st.integers(0, 2))
def test_text_of_any_type_is_kept_and_empty_text_is_missing(texts, dtype, skipped):
    column = pd.Series(texts, dtype=dtype).iloc[skipped:]
    kept = texts[skipped:]
    assert values_of(column) == [text or None for text in kept]
    assert values_of(column, trim=True) == [(text or "").strip() or None for text in kept]


def test_a_null_may_lie_over_characters():
    _, offsets, characters = pa.array(["a", "hidden", "b"], pa.large_string()).buffers()
    texts = pa.Array.from_buffers(pa.large_string(), 3, [pa.py_buffer(bytes([0b101])), offsets, characters])
    assert values_of(pd.Series(pd.arrays.ArrowExtensionArray(texts))) == ["a", None, "b"]


def test_whole_numbers_become_text_and_an_empty_column_may_be_of_floats():
    assert values_of(pd.Series([7, 12])) == ["7", "12"]
    assert values_of(pd.Series([np.nan, np.nan])) == [None, None]


@pytest.mark.parametrize("values", [[5.5], [True], ["a", 1], [["a"]], [b"a"], ["\ud800"], [10**30]])
def test_anything_else_is_refused(values):
    message = refusal(encode, pd.Series(values, name="model", dtype=object))
    assert message == "column 'model' must hold text. Quote its values, or read the file with dtype=str."


def test_a_later_edit_of_the_column_does_not_reach_its_codes():
    column = pd.Series(["a", "b"], dtype="category")
    encoded = encode(column)
    column.iloc[0] = "b"
    assert encoded.tolist() == ["a", "b"]


def test_arrows_own_categories_are_text():
    column = pd.Series(pd.arrays.ArrowExtensionArray(pa.array(["b", None, "a"]).dictionary_encode()))
    assert plain_values(encode(column)).tolist() == ["b", None, "a"]
