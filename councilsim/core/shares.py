"""Shares as people type them: `0.1` or `10%`."""

from decimal import Decimal
from math import isfinite, nan

from councilsim.core.errors import InputError
from councilsim.core.words import clipped


def as_share(value: float | str, name: str) -> float:
    """A share from 0 as a fraction, so that `0.1` and `"10%"` both give 0.1. Errors call the value `name`.

    A percentage may pass 100%. A bare number may not pass 1, since `10` could mean 10% or ten times.
    """
    # A number goes the way of text, which also turns away True and None.
    text = str(value).strip()
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = nan
    if not isfinite(number) or number < 0:
        raise InputError(f"{name} must be a share from 0, such as 0.1 or 10%, not {clipped(repr(value))}.")
    if text.endswith("%"):
        # In floats, 0.7 / 100 is not 0.007.
        return float(Decimal(repr(number)) / 100)
    if number > 1:
        raise InputError(f"{name} is {number:g}. Did you mean {number:g}% or {number * 100:g}%? Write it with the %.")
    return number
