"""JavaScript's operators and number literals. Operands that JavaScript would first convert are mostly refused."""

import math
import operator
import re
from collections.abc import Callable
from typing import Any

from councilsim.io.typescript.syntax import Refusal
from councilsim.io.typescript.values import (
    Closure,
    Record,
    Value,
    as_text,
    expect,
    identity,
    is_nullish,
    is_truthy,
    visible,
)

LOGICAL = ("&&", "||", "??")
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": math.fmod,
}
TYPE_NAMES = {str: "string", float: "number", bool: "boolean", type(None): "undefined", Closure: "function"}


def number_value(written: str) -> float:
    """The value of a number as it is written, such as `1_000` or `0x1f`."""
    # A module cannot have `010`, which once meant 8.
    if re.match(r"0[\d_]", written):
        raise Refusal
    try:
        return float(int(written, 0) if written[:2].lower() in ("0x", "0o", "0b") else written)
    except ValueError, OverflowError:
        raise Refusal from None


def settles(symbol: str, left: Value) -> bool:
    """Whether the left side of `&&`, `||` or `??` is the answer, so that the right is never evaluated."""
    if symbol == "??":
        return not is_nullish(left)
    return is_truthy(left) if symbol == "||" else not is_truthy(left)


def unary(symbol: str, operand: Value) -> Value:
    """The result of an operator such as `!`."""
    match symbol:
        case "!":
            return not is_truthy(operand)
        case "-":
            return -expect(operand, float)
        case "+":
            return expect(operand, float)
        case "void":
            return None
        case "typeof":
            return TYPE_NAMES.get(type(visible(operand)), "object")
    raise Refusal


def binary(symbol: str, left: Value, right: Value) -> Value:
    """The result of an operator that evaluates both of its sides."""
    if symbol in ("===", "=="):
        return _equal(left, right, is_loose=symbol == "==")
    if symbol in ("!==", "!="):
        return not _equal(left, right, is_loose=symbol == "!=")
    if symbol == "in":
        return expect(right, Record).has(as_text(left))
    if symbol == "+" and (isinstance(left, str) or isinstance(right, str)):
        return as_text(left) + as_text(right)
    if symbol in COMPARISONS and isinstance(left, str):
        return COMPARISONS[symbol](left, expect(right, str))
    return _of_numbers(symbol, expect(left, float), expect(right, float))


def _equal(left: Value, right: Value, is_loose: bool) -> bool:
    if is_loose and (is_nullish(left) or is_nullish(right)):
        return is_nullish(left) and is_nullish(right)
    if is_loose and type(left) is not type(right):
        raise Refusal
    return identity(left) == identity(right)


def _of_numbers(symbol: str, left: float, right: float) -> float | bool:
    if symbol in COMPARISONS:
        return COMPARISONS[symbol](left, right)
    if symbol == "**":
        return _power(left, right)
    # Refusing these means that no value is ever NaN.
    if symbol not in ARITHMETIC or math.isinf(left) or math.isinf(right) or (symbol in ("/", "%") and right == 0):
        raise Refusal
    return ARITHMETIC[symbol](left, right)


def _power(base: float, exponent: float) -> float:
    """Engines round powers differently, so only those with an exact answer are taken."""
    if base.is_integer() and exponent.is_integer() and 0 <= exponent <= 53:
        power: int = int(base) ** int(exponent)
        if abs(power) <= 2**53:
            return float(power)
    raise Refusal
