"""Tables of cases, such as a matrix's contexts or a chain's requests, as users hand them over."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from typing import Any

import pandas as pd
from pandas.api.types import infer_dtype

from councilsim.core.errors import InputError
from councilsim.core.file import Origin

LIST_SEPARATOR = "|"
# How alike a header and an expected one must be, from 0 to 1, for it to be taken for a misspelling.
MISSPELT = 0.8


def source_of(table: pd.DataFrame) -> str:
    """What messages call a table: its file, if it was read from one."""
    return str(table.attrs.get("file") or table.attrs.get("name") or "the DataFrame")


def origins_of(table: pd.DataFrame | None) -> tuple[Origin, ...]:
    """The file that a table was read from, or nothing if there was none."""
    if table is None or "sha256" not in table.attrs:
        return ()
    return (Origin(source_of(table), table.attrs["sha256"], table.attrs.get("path", "")),)


def row_prefix(table: pd.DataFrame) -> str:
    """What goes before an index label to say where a row is. A table read from text is indexed by line."""
    unit = table.index.name if table.index.name in ("line", "record") else "row"
    return f"{source_of(table)}, {unit} "


def with_headers(table: object, expected: Collection[str]) -> pd.DataFrame:
    """The table, with headers that differ from an expected one in case or spacing put right.

    An expected column that is in the index, as after `groupby` or `set_index`, is moved out of it.
    """
    if not isinstance(table, pd.DataFrame):
        given = type(table).__name__
        raise InputError(f"expected a DataFrame, not {given}. Read a file with cs.load_cases(path) first.")
    by_folded: dict[str, str] = {}
    for name in expected:
        by_folded.setdefault(_folded(name), name)
    table = out_of_index(table, lambda name: _folded(name) in by_folded)
    headers = [name if name in expected else by_folded.get(_folded(name), name) for name in map(str, table.columns)]
    _refuse_repeats(headers, source_of(table))
    if headers == list(table.columns):
        return table
    return table.set_axis(headers, axis=1)


def out_of_index(table: pd.DataFrame, is_wanted: Callable[[str], bool]) -> pd.DataFrame:
    """The table, with each wanted level of its index as a column. The line numbers of a file stay where they are."""
    if table.index.name == "line" and "file" in table.attrs:
        return table
    levels = [name for name in table.index.names if isinstance(name, str) and name not in table and is_wanted(name)]
    return table.reset_index(levels) if levels else table


def _folded(header: str) -> str:
    return header.strip().casefold().replace(" ", "_")


def _refuse_repeats(headers: list[str], source: str) -> None:
    counts = Counter(headers)
    for header, count in counts.items():
        if header and count > 1:
            raise InputError(f"{source}: the column {header!r} is repeated. Keep one.")
    if counts[""] > 1:
        raise InputError(f"{source}: the first line must be a header that names every column. Is it a title?")


def as_list(given: str | Iterable[str]) -> list[str]:
    """Names that a caller gave as one name or as several."""
    return [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)


def holds_lists(values: pd.Series[Any]) -> bool:
    """Whether a cell of a column may hold a list."""
    if values.dtype == object:
        return infer_dtype(values) != "string"
    return "list" in str(values.dtype)
