"""Stacking frames whose text columns have different categories."""

import pandas as pd
import pytest

from councilsim.io.ledger.tally import stacked


def efforts(*names, ordered=True):
    return pd.DataFrame({"effort": pd.Categorical(names, categories=names, ordered=ordered)})


@pytest.mark.parametrize(
    ("second", "is_ordered"),
    [
        (efforts("low", "high"), True),
        (efforts("high", "low"), False),
        (efforts("quick", "careful"), False),
        (efforts("low", "high", ordered=False), False),
    ],
)
def test_an_order_is_kept_only_if_every_part_has_it(second, is_ordered):
    column = stacked([efforts("low", "high"), second])["effort"]
    assert column.tolist() == ["low", "high", *second["effort"]]
    assert column.cat.ordered == is_ordered
