"""Sums of money and counts of calls, as the views of a month's cost write them."""

import math

from councilsim.core.words import percent, rough_count, round_dollars

# Sums that differ by less than this share differ only through rounding.
TOLERANCE = 1e-9


def calls_in_words(calls: float) -> str:
    """Such as `12,000 calls`."""
    return f"{rough_count(calls)} calls"


def cost_in_words(priced: float, unpriced_calls: float) -> str:
    """A cost, which is only a floor if some calls have no price."""
    if not unpriced_calls:
        return round_dollars(priced)
    return f"at least {round_dollars(priced)}" if priced else "an unknown amount"


def difference_in_words(old: float, new: float, period: str = "") -> str:
    """Such as `$870 more (+12%)`. A `period`, such as ` a month`, follows the sum."""
    if math.isclose(old, new, rel_tol=TOLERANCE):
        return "the same"
    word, sign = ("more", "+") if new > old else ("less", "-")
    words = f"{round_dollars(abs(new - old))}{period} {word}"
    if not old:
        return words
    share = percent_of(abs(new - old) / old)
    return f"{words} (under {share.removeprefix('<')})" if share.startswith("<") else f"{words} ({sign}{share})"


def percent_of(share: float) -> str:
    """A share that may be above 1, to the nearest whole percent unless it is small or all but the whole."""
    return percent(share) if share < 0.1 or 0.995 < share < 1 else f"{share:,.0%}"
