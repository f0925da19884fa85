"""The one rule that every policy shares: of ranked offers, the first that is present wins.

A *layer* is one place that a value can come from, such as an override or a default. Its *offer* is an array of integer
codes, with `ABSENT` wherever it has nothing to say.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# Signed integers of whichever width is enough.
Codes = NDArray[Any]
Flags = NDArray[np.bool_]

ABSENT = -1


class Rung(NamedTuple):
    """What one layer offered one field. `outcome` is `won`, `hidden` or `no offer`."""

    field: str
    layer: str
    offered: str | None
    outcome: str
    where: str | None

    @classmethod
    def of(cls, field: str, layer: str, offered: str | None, won: bool, where: str | None) -> Rung:
        """A rung with its outcome worked out. One that offers nothing has no place."""
        if won:
            outcome = "won"
        elif offered:
            outcome = "hidden"
        else:
            outcome = "no offer"
        return cls(field, layer, offered, outcome, where if offered else None)


def first_present(*offers: tuple[Codes, Codes | int]) -> tuple[Codes, Codes]:
    """Resolve `(values, layer)` offers, best first, into the winning value and its layer.

    Values are integer codes that broadcast together. Where nothing is offered, both results are `ABSENT`.
    """
    value: Codes = np.array(ABSENT, np.int8)
    layer: Codes = np.array(ABSENT, np.int8)
    for offered, offering_layer in reversed(offers):
        absent = _bit_mask(offered < 0)
        value = _select(absent, value, offered)
        layer = _select(absent, layer, offering_layer)
    return value, layer


def coalesce(*offers: Codes) -> Codes:
    """The first of the offers that is present, best first, where the layer that it came from does not matter."""
    value: Codes = np.array(ABSENT, np.int8)
    for offered in reversed(offers):
        value = _select(_bit_mask(offered < 0), value, offered)
    return value


def only_where(keep: Flags, offered: Codes) -> Codes:
    """Withdraw an offer wherever `keep` is false."""
    # This is -1 where `keep` is false, and so is `ABSENT`: every bit set. With np.where, a sweep takes a tenth longer.
    withdrawn = keep.view(np.int8) - np.int8(1)
    kept: Codes = offered | withdrawn
    return kept


def _bit_mask(flags: Flags) -> Codes:
    """Every bit set where a flag is true, and none where it is false."""
    return -flags.view(np.int8)


def _select(mask: Codes, where_set: Codes, elsewhere: Codes | int) -> Codes:
    """`np.where` for a bit mask. With `np.where` itself, a large sweep takes a third longer."""
    selected: Codes = elsewhere ^ ((elsewhere ^ where_set) & mask)
    return selected
