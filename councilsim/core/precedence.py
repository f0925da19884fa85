"""The one rule that every policy shares: of ranked offers, the first that is present wins."""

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
    def of(cls, field: str, layer: str, offered: str | None, won: bool, where: str | None) -> "Rung":
        return cls(
            field, layer, offered, "won" if won else "hidden" if offered else "no offer", where if offered else None
        )


def first_present(*offers: tuple[Codes, Codes | int]) -> tuple[Codes, Codes]:
    """Resolve `(values, layer)` offers, best first, into the winning value and its layer.

    Values are integer codes that broadcast together. Where nothing is offered, both results are `ABSENT`.
    """
    value = layer = np.array(ABSENT, np.int8)
    for offered, label in reversed(offers):
        # All ones where absent. Selecting by bit mask is several times as fast as np.where on small codes.
        absent = -(offered < 0).view(np.int8)
        value = offered ^ ((offered ^ value) & absent)
        layer = label ^ ((label ^ layer) & absent)
    return value, layer


def coalesce(*offers: Codes) -> Codes:
    """The first of the offers that is present, best first, where the layer that it came from does not matter."""
    value, _ = first_present(*((offered, 0) for offered in offers))
    return value


def only_where(keep: Flags, offered: Codes) -> Codes:
    """Withdraw an offer wherever `keep` is false."""
    return offered | (keep.view(np.int8) - 1)
