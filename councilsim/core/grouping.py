"""Shortening a frame over many sets to its distinct rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from councilsim.core.frames import grouped, records
from councilsim.core.words import first_few

# One row of a table, by column.
Row = dict[str, Any]
NAMED_SETS = 3


def across_sets(frame: pd.DataFrame, by: Sequence[str], total: int) -> list[Row]:
    """The distinct rows of the columns `by`, out of a frame that covers `total` sets.

    Each row also has the `sets` that have it, in words, their `count`, and the code of the `first` of them.
    """
    if frame.empty:
        return []
    groups, first_rows = grouped(frame, by)
    set_names = frame["override_set"].cat.categories.to_numpy(object)
    set_codes = frame["override_set"].cat.codes.to_numpy()
    # One number for each pair of a group and a set. Once sorted, each group's sets stand together and in order.
    pairs = np.sort(groups.astype(np.int64) * len(set_names) + set_codes)
    # `np.unique` hashes them, which takes ten times as long.
    pairs = pairs[np.append(True, pairs[1:] != pairs[:-1])]
    pair_groups, pair_sets = np.divmod(pairs, len(set_names))
    bounds = np.searchsorted(pair_groups, np.arange(len(first_rows) + 1)).tolist()

    rows = records(frame[list(by)].take(first_rows))
    for row, start, end in zip(rows, bounds, bounds[1:]):
        members = pair_sets[start:end]
        row["sets"] = _sets_in_words(set_names[members[:NAMED_SETS]].tolist(), len(members), total)
        row["count"] = len(members)
        row["first"] = int(members[0])
    return rows


def _sets_in_words(first_names: list[str], count: int, total: int) -> str:
    if count <= NAMED_SETS:
        return ", ".join(first_names)
    if count == total:
        # `defaults` is among them, and is no host, so a number would mislead.
        return "all"
    return f"{', '.join(first_names)} and {count - NAMED_SETS:,} more"


def joined(rows: Sequence[Row], column: str, most: int = 4) -> list[Row]:
    """Join rows that differ in one column alone into one row, which lists up to `most` of their values there."""
    values_by_rest: dict[tuple[tuple[str, object], ...], list[str]] = {}
    for row in rows:
        rest = tuple((name, value) for name, value in row.items() if name != column)
        values_by_rest.setdefault(rest, []).append(row[column])
    return [dict(rest) | {column: first_few(values, most)} for rest, values in values_by_rest.items()]


def table_of(rows: Sequence[Row], *columns: str, one_set: bool = False) -> pd.DataFrame:
    """These columns of the rows, as a frame. With `one_set`, the column `sets` says nothing and is left out."""
    if one_set:
        columns = tuple(column for column in columns if column != "sets")
    return pd.DataFrame(rows, columns=list(columns))
