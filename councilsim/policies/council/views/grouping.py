"""Shortening a frame over many sets to its distinct rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from councilsim.core.frames import grouped, records
from councilsim.core.words import first_few

NAMED_SETS = 3


def across_sets(frame: pd.DataFrame, by: Sequence[str], total: int) -> list[dict[str, Any]]:
    """The distinct rows of `by`, each with the `sets` that have it in words, their `count`, and the `first`."""
    group, first = grouped(frame, by)
    sets = frame["override_set"].cat
    pairs = np.unique(group * np.int64(len(sets.categories)) + sets.codes.to_numpy())
    starts = np.searchsorted(pairs, np.arange(len(first) + 1) * len(sets.categories)).tolist()
    names, members = sets.categories.tolist(), pairs % max(len(sets.categories), 1)
    rows = records(frame[list(by)].take(first))
    for row, start, end in zip(rows, starts, starts[1:]):
        named, count = [names[code] for code in members[start : min(end, start + NAMED_SETS)]], end - start
        more = f" and {count - NAMED_SETS:,} more" * (count > NAMED_SETS)
        row["sets"] = f"all {total:,}" if count == total > NAMED_SETS else ", ".join(named) + more
        row["count"], row["first"] = count, int(members[start])
    return rows


def joined(rows: Sequence[dict[str, Any]], column: str, most: int = 4) -> list[dict[str, Any]]:
    """Rows that differ in one column alone as one row, which lists its values."""
    values: dict[tuple[Any, ...], list[str]] = {}
    for row in rows:
        values.setdefault(tuple(item for item in row.items() if item[0] != column), []).append(row[column])
    return [dict(rest) | {column: first_few(names, most)} for rest, names in values.items()]


def table_of(rows: Sequence[dict[str, Any]], *columns: str, one_set: bool = False) -> pd.DataFrame:
    """With `one_set`, there is no need to say which sets."""
    return pd.DataFrame(rows, columns=[column for column in columns if not (one_set and column == "sets")])
