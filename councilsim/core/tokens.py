"""A call's tokens, and what they cost."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from councilsim.core.nodes import Node

TOKEN_KINDS = ("input", "output", "cache_read", "cache_write")
MILLION = 1e6
# For a price, and for what a price is multiplied by.
HIGHEST_RATE = 10**9

# Dollars for a million tokens of each of the `TOKEN_KINDS`.
Rates = tuple[float, ...]


class Tokens(NamedTuple):
    """One call's tokens, spread evenly over its `requests`. `input` leaves out the cached ones."""

    input: float = 0
    output: float = 0
    cache_read: float = 0
    cache_write: float = 0
    requests: int = 1

    @classmethod
    def of(cls, counts: Mapping[str, float], requests: int) -> Tokens:
        """Tokens from a count for each of the `TOKEN_KINDS`."""
        return cls(counts["input"], counts["output"], counts["cache_read"], counts["cache_write"], requests)

    @property
    def counts(self) -> tuple[float, ...]:
        """A count for each of the `TOKEN_KINDS`, in that order."""
        return (self.input, self.output, self.cache_read, self.cache_write)


def cost_at(rates: Rates, tokens: Tokens | None) -> float:
    """One call's dollars. If its tokens are not known, that is NaN, unless the model is free."""
    if tokens is None:
        return math.nan if any(rates) else 0.0
    return sum(rate * count for rate, count in zip(rates, tokens.counts)) / MILLION


def read_rate(node: Node) -> float:
    """A price or a multiplier, which must be given."""
    if not node.given:
        node.fail("this is empty. Give a number.")
    return node.number(0.0, low=0, high=HIGHEST_RATE)


def read_rates(node: Node) -> Rates:
    """One number is the rate for every kind of token. Cached tokens cost what input does, unless they have a rate."""
    if not isinstance(node.value, dict):
        rate = read_rate(node)
        return tuple(rate for _ in TOKEN_KINDS)
    fields = node.fields(["input", "output"], ["cache_read", "cache_write"])
    input_rate = fields["input"].number(0.0, low=0, high=HIGHEST_RATE)
    return tuple(fields[kind].number(input_rate, low=0, high=HIGHEST_RATE) for kind in TOKEN_KINDS)
