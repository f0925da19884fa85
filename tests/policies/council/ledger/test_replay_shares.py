"""Shares, as options such as `--min-compared` take them."""

import re

import pytest

from councilsim.core.errors import InputError
from councilsim.core.shares import as_share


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
