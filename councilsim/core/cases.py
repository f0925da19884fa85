"""Tables of cases, such as a matrix's contexts or a chain's requests, as users hand them over."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from councilsim.core.errors import InputError
from councilsim.core.file import Origin

LIST_SEPARATOR = "|"
MISSPELT = 0.8


def source_of(table: pd.DataFrame) -> str:
    return table.attrs.get("file", "the DataFrame")


def origins_of(table: pd.DataFrame | None) -> tuple[Origin, ...]:
    return () if table is None or "sha256" not in table.attrs else (Origin(source_of(table), table.attrs["sha256"]),)


def row_prefix(table: pd.DataFrame) -> str:
    """What goes before an index label to say where a row is. A table read from text is indexed by line."""
    return f"{source_of(table)}, {'line' if table.index.name == 'line' else 'row'} "


def with_headers(table: Any, expected: Collection[str]) -> pd.DataFrame:
    """The table, with headers that differ from an expected one in case or spacing put right."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            f"expected a DataFrame, not {type(table).__name__}. Read a file with cs.load_cases(path) first."
        )
    folded = {_folded(name): name for name in reversed(list(expected))}
    given = [str(name) for name in table.columns]
    headers = [name if name in expected else folded.get(_folded(name), name) for name in given]
    if repeated := [name for name in headers if name and headers.count(name) > 1]:
        raise InputError(f"{source_of(table)}: the column {repeated[0]!r} is repeated. Keep one.")
    if headers.count("") > 1:
        raise InputError(f"{source_of(table)}: the first line must be a header that names every column. Is it a title?")
    return table if headers == list(table.columns) else table.set_axis(headers, axis=1)


def _folded(header: str) -> str:
    return header.strip().casefold().replace(" ", "_")


def holds_lists(values: pd.Series) -> bool:
    return values.dtype == object or "list" in str(values.dtype)
