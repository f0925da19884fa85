import math

import pytest

from councilsim.core import words


@pytest.mark.parametrize(
    ("cost", "text"),
    [
        (None, "unknown"),
        (math.nan, "unknown"),
        (0, "$0.00"),
        (1e-17, "$0.00"),
        (-1e-17, "$0.00"),
        (0.00000012345, "$0.000000123"),
        (0.004, "$0.004"),
        (0.0041249, "$0.00412"),
        (0.0099999, "$0.01"),
        (0.0149, "$0.01"),
        (19_760, "$19,760.00"),
        (2.5e9, "$2,500,000,000.00"),
        (-1.5, "-$1.50"),
    ],
)
def test_dollars(cost, text):
    assert words.dollars(cost) == text


@pytest.mark.parametrize(
    ("chance", "text"),
    [(0, "0%"), (1e-15, "0%"), (1e-4, "<0.1%"), (0.125, "12.5%"), (0.5, "50%"), (0.9999, ">99.9%"), (1, "100%")],
)
def test_percent(chance, text):
    assert words.percent(chance) == text


def test_control_characters_are_spelt_out():
    assert words.printable("é'\x1b[0m\n") == "é'\\x1b[0m\\n"


def test_long_text_and_lists_are_cut():
    assert [words.clipped(text, 3) for text in ("abc", "abcd")] == ["abc", "ab…"]
    assert [words.first_few(names, 2) for names in ("ab", "abcd")] == ["a, b", "a, b and 2 more"]
    assert words.left_out(2, 2) == ""
    assert words.left_out(3, 2, "item").startswith("1 more item left out.")


def test_counts():
    assert [words.counted(count, "row") for count in (0, 1, 2000)] == ["0 rows", "1 row", "2,000 rows"]


def test_a_context_in_words():
    assert words.in_words({"phase": "draft", "skill": ["a", "b"]}) == "phase=draft, skill=a|b"
    assert words.in_words({}) == "an empty context"
