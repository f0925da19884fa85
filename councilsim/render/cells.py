"""A table's values as text."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from councilsim.core.blocks import Format, Table
from councilsim.core.frames import plain_values
from councilsim.core.words import clipped, dollars, in_words, percent, printable, rough_count, uptime

CELL_WIDTH = 200
# A number with no more decimals than this is taken to be one that a person typed.
TYPED_DECIMALS = 4


def cell_text(value: Any, format: Format | None = None, exact: bool = False) -> str:
    """One value, as a person reads it. A float with no format has two decimals, or all of them if it is `exact`."""
    if isinstance(value, str):
        return clipped(printable(value), CELL_WIDTH)
    if format == "dollars":
        return dollars(value)
    if value is None:
        return "none" if format == "ceiling" else ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if format == "chance":
        return percent(value)
    if format == "count":
        return rough_count(value)
    if format == "uptime":
        return uptime(value)
    if isinstance(value, float):
        return _float_text(value, exact)
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, dict):
        return cell_text(in_words(value))
    if pd.api.types.is_list_like(value):
        return cell_text("|".join(map(str, value)))
    return cell_text(str(value))


def _float_text(value: float, exact: bool) -> str:
    if exact and round(value, 2) != value:
        return f"{value:,}"
    return f"{value:,.2f}".removesuffix(".00")


def cells_of(table: Table, most: int) -> list[Sequence[str]]:
    """The text of a table's first rows."""
    columns = []
    for name, column in table.frame.head(most).items():
        values = plain_values(column).tolist()
        format = table.format_of(str(name))
        exact = _look_typed(values)
        columns.append([cell_text(value, format, exact) for value in values])
    return list(zip(*columns))


def _look_typed(values: Iterable[object]) -> bool:
    """Whether every float is short, as settings are. Rounding those would make 0.705 look like 0.7."""
    return all(round(value, TYPED_DECIMALS) == value for value in values if isinstance(value, float))
