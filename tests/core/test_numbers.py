"""Counts, probabilities and shares, as users give them."""

import re

import numpy as np
import pytest

from councilsim.core.errors import InputError
from councilsim.core.numbers import as_probability, as_share, is_number, is_whole_number


@pytest.mark.parametrize(
    ("typed", "share"),
    [(0, 0), (1, 1), (0.5, 0.5), ("0.5", 0.5), ("10%", 0.1), (" 10 % ", 0.1), ("0.7%", 0.007), ("250%", 2.5)],
)
def test_a_share_is_a_fraction_or_a_percentage(typed, share):
    assert as_share(typed, "--rise") == share


@pytest.mark.parametrize("typed", [10, 10.0, "10"])
def test_a_bare_number_above_one_asks_which_was_meant(typed):
    with pytest.raises(InputError, match=re.escape("--rise is 10. Did you mean 10% or 1000%?")):
        as_share(typed, "--rise")


@pytest.mark.parametrize("typed", [-0.1, "-1%", "nan", "inf%", float("inf"), "", "%", "1%%", "half", "0,5", True, None])
def test_anything_else_is_no_share(typed):
    with pytest.raises(
        InputError, match=re.escape(f"--rise must be a share from 0, such as 0.1 or 10%, not {typed!r}")
    ):
        as_share(typed, "--rise")


@pytest.mark.parametrize("value", [True, None, "1", float("nan"), float("inf"), 1j])
def test_what_is_no_number(value):
    assert not is_number(value)
    assert not is_whole_number(value)


@pytest.mark.parametrize("value", [3, 3.0, np.int8(3), np.float32(3), 10**400])
def test_whole_numbers_of_any_type_and_size(value):
    assert is_whole_number(value, low=3)
    assert not is_whole_number(value, high=2)


def test_a_probability_is_from_0_to_1():
    assert [as_probability(value, "failure") for value in (0, 0.5, 1)] == [0, 0.5, 1]
    with pytest.raises(InputError, match=re.escape("failure is 1.5, which is not a probability")):
        as_probability(1.5, "failure")
