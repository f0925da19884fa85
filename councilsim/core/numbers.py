"""Checks of the numbers that users give: counts, probabilities, and shares such as `0.1` or `10%`."""

import math
import re
from decimal import Decimal
from numbers import Real
from typing import TypeGuard, cast

from councilsim.core.errors import InputError
from councilsim.core.words import clipped


def is_number(value: object, low: float = -math.inf, high: float = math.inf) -> TypeGuard[float]:
    """Whether a value is a finite number from `low` to `high`. NumPy's numbers count, and True and False do not."""
    if isinstance(value, bool) or not isinstance(value, Real):
        return False
    number = cast("float", value)
    # Not `math.isfinite`, which overflows on a huge integer.
    is_finite = -math.inf < number < math.inf
    return is_finite and low <= number <= high


def is_whole_number(value: object, low: float = -math.inf, high: float = math.inf) -> TypeGuard[float]:
    """Whether a value is a number from `low` to `high` with no fraction, as 3 and 3.0 are."""
    return is_number(value, low, high) and value == int(value)


def as_probability(value: object, name: str) -> float:
    """A number from 0 to 1. Errors call the value `name`."""
    if not is_number(value, 0, 1):
        raise InputError(f"{name} is {value!r}, which is not a probability. Give a number from 0 to 1.")
    return float(value)


def as_share(value: float | str, name: str) -> float:
    """A share from 0 as a fraction, so that `0.1` and `"10%"` both give 0.1. Errors call the value `name`.

    A percentage may pass 100%. A bare number may not pass 1, since `10` could mean 10% or ten times.
    """
    # A number goes the way of text, which also turns away True and None.
    text = str(value).strip()
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = math.nan
    if not is_number(number, low=0):
        raise InputError(f"{name} must be a share from 0, such as 0.1 or 10%, not {clipped(repr(value))}.")
    if text.endswith("%"):
        # In floats, 0.7 / 100 is not 0.007.
        return float(Decimal(repr(number)) / 100)
    if number > 1:
        raise InputError(f"{name} is {number:g}. Did you mean {number:g}% or {number * 100:g}%? Write it with the %.")
    return number


def as_dollars(value: object, name: str) -> float:
    """A sum from 0, such as `5000` or `"$5,000"`. Errors call the value `name`."""
    text = str(value).strip().removeprefix("$")
    if re.fullmatch(r"\d{1,3}(,\d{3})+(\.\d+)?|\d{1,15}(\.\d+)?", text, re.ASCII):
        return float(text.replace(",", ""))
    if is_number(value, low=0):
        return float(value)
    raise InputError(f"{name} must be a sum in dollars, such as 5000, not {clipped(repr(value))}.")
