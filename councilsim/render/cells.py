"""A table's values as text."""

from typing import Any

import pandas as pd

from councilsim.core.blocks import Format, Table
from councilsim.core.frames import records
from councilsim.core.words import clipped, dollars, in_words, percent, printable

CELL_WIDTH = 200


def cell_text(value: Any, format: Format | None = None) -> str:
    """One value, as a person reads it."""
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
    if isinstance(value, float):
        return f"{value:,.2f}".removesuffix(".00")
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, dict):
        return cell_text(in_words(value))
    return cell_text("|".join(map(str, value)) if pd.api.types.is_list_like(value) else str(value))


def cells_of(table: Table, most: int) -> list[list[str]]:
    """The text of a table's first rows."""
    formats = [table.format_of(str(column)) for column in table.frame.columns]
    return [list(map(cell_text, row.values(), formats)) for row in records(table.frame.head(most))]
