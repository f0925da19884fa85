import pandas as pd
import pytest

from councilsim.core.blocks import Table, with_formats
from councilsim.render.cells import cell_text, cells_of


@pytest.mark.parametrize(
    ("value", "format", "text"),
    [
        ("a\nb", None, "a\\nb"),
        (None, None, ""),
        (None, "ceiling", "none"),
        (None, "dollars", "unknown"),
        (0.00412, "dollars", "$0.00412"),
        (0.25, "chance", "25%"),
        (True, None, "yes"),
        (12_000, "ceiling", "12,000"),
        (1234.567, None, "1,234.57"),
        (2.0, None, "2"),
        (["a", "b"], None, "a|b"),
        ({"phase": "draft"}, None, "phase=draft"),
    ],
)
def test_a_value_in_a_format(value, format, text):
    assert cell_text(value, format) == text


def test_typed_numbers_keep_their_decimals_and_computed_ones_are_rounded():
    frame = pd.DataFrame({"temperature": [0.7, 0.705, 1, None], "calls": [1 / 3, 0.125, 1, None]})
    assert cells_of(Table(frame), 4) == [("0.70", "0.33"), ("0.705", "0.12"), ("1", "1"), ("", "")]


def test_a_format_comes_from_the_table_or_else_the_frame_and_never_from_a_name():
    frame = with_formats(pd.DataFrame({"a": [0.5], "b": [0.5], "cost": [0.5]}), {"a": "chance", "b": "chance"})
    assert cells_of(Table(frame, formats={"b": "dollars"}), 1) == [("50%", "$0.50", "0.50")]


def test_columns_may_share_a_name():
    assert cells_of(Table(pd.DataFrame([["x", "y"]], columns=["a", "a"])), 1) == [("x", "y")]
