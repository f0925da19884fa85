import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from councilsim.core.precedence import ABSENT, Rung, coalesce, first_present, only_where

OFFERS = st.lists(st.lists(st.integers(ABSENT, 3), min_size=4, max_size=4), min_size=1, max_size=4)


def winner(offers):
    for layer, offered in enumerate(offers):
        if offered != ABSENT:
            return offered, layer
    return ABSENT, ABSENT


@given(OFFERS, st.sampled_from([np.int8, np.int16, np.int64]))
def test_the_first_offer_that_is_present_wins(offers, dtype):
    arrays = [np.array(offered, dtype) for offered in offers]
    values, layers = first_present(*((offered, layer) for layer, offered in enumerate(arrays)))
    assert list(zip(values, layers)) == [winner(cell) for cell in zip(*offers)]
    assert coalesce(*arrays).tolist() == values.tolist()
    assert values.dtype == dtype


def test_offers_of_other_shapes_and_widths_broadcast():
    by_row = np.array([[ABSENT], [5]], np.int8)
    by_column = np.array([300, ABSENT], np.int16)
    values, layers = first_present((by_row, 0), (by_column, np.array([1, 2], np.int8)))
    assert values.tolist() == [[300, ABSENT], [5, 5]]
    assert layers.tolist() == [[1, ABSENT], [0, 0]]


def test_an_offer_can_be_withdrawn():
    offered = np.array([0, 300, ABSENT, 300], np.int16)
    assert only_where(np.array([True, False, True, True]), offered).tolist() == [0, ABSENT, ABSENT, 300]


@pytest.mark.parametrize(
    ("offered", "won", "outcome", "where"),
    [("haiku", True, "won", "here"), ("haiku", False, "hidden", "here"), (None, False, "no offer", None)],
)
def test_a_rung_knows_its_outcome(offered, won, outcome, where):
    assert Rung.of("model", "rule", offered, won, "here") == ("model", "rule", offered, outcome, where)
