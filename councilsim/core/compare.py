"""The difference of two sweeps whose rows line up."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

from councilsim.core.frames import categorical, codes_in, frame_of, in_threads
from councilsim.core.precedence import ABSENT, Codes, Flags

CHANGES = ("changed", "added", "removed", "masked", "flag")
CHANGED = CHANGES.index("changed")
ADDED = CHANGES.index("added")
REMOVED = CHANGES.index("removed")
MASKED = CHANGES.index("masked")
FLAG = CHANGES.index("flag")

Column = ExtensionArray | NDArray[Any]


def differing(old: pd.DataFrame, new: pd.DataFrame, columns: Sequence[str]) -> Flags:
    """The rows in which any of the columns differs. Missing text equals missing text, and so do missing flags."""
    differs = np.zeros(len(new), bool)
    for column in columns:
        differs |= _differs(old[column].array, new[column].array)
    return differs


def differing_sides(changes: pd.DataFrame, columns: Sequence[str]) -> Flags:
    """The rows of a changes frame in which `X_old` and `X_new` differ, for any of the columns."""
    differs = np.zeros(len(changes), bool)
    for column in columns:
        differs |= _differs(changes[f"{column}_old"].array, changes[f"{column}_new"].array)
    return differs


def _differs(old: ExtensionArray, new: ExtensionArray) -> Flags:
    if isinstance(old, pd.Categorical) and isinstance(new, pd.Categorical):
        old_values = _codes_to_compare(old, new)
        new_values = new.codes
    elif isinstance(old, pd.arrays.BooleanArray):
        old_values = old.to_numpy(np.int8, na_value=ABSENT)
        new_values = new.to_numpy(np.int8, na_value=ABSENT)
    else:
        old_values = np.asarray(old)
        new_values = np.asarray(new)
    differs: Flags = np.not_equal(old_values, new_values)
    return differs


def _codes_to_compare(old: pd.Categorical, new: pd.Categorical) -> Codes:
    """The old column in the new one's codes. A name that only the old one has gets a code past those."""
    if old.categories.equals(new.categories):
        return old.codes
    return codes_in(old, new.categories.union(old.categories, sort=False).tolist())


def changes_frame(
    old: pd.DataFrame,
    new: pd.DataFrame,
    outcomes: Sequence[str],
    rows: Codes,
    change: Codes,
) -> pd.DataFrame:
    """The keys of some rows, their `change`, and `X_old` and `X_new` for each outcome column.

    Args:
        old: The sweep before the change.
        new: The sweep after it. Every column that is not an outcome is a key.
        outcomes: The columns that can differ.
        rows: The positions of the rows to take.
        change: For each of those rows, a code into `CHANGES`.
    """
    is_added = change == ADDED
    is_removed = change == REMOVED
    sources = {}
    for name in outcomes:
        sources[f"{name}_old"] = (old[name], is_added)
        sources[f"{name}_new"] = (new[name], is_removed)

    def outcome(header: str) -> Column:
        column, is_lacking = sources[header]
        return _blanked(_taken(column, rows), is_lacking)

    columns = {str(name): _taken(new[name], rows) for name in new.columns if name not in outcomes}
    columns["change"] = categorical(change, CHANGES)
    columns.update(zip(sources, in_threads(outcome, sources, len(rows))))
    return frame_of(columns)


def _taken(column: pd.Series[Any], rows: Codes) -> Column:
    """A copy of some rows of a column."""
    values = column.array
    if isinstance(values, pd.Categorical):
        return categorical(values.codes.take(rows), values.dtype)
    if column.dtype.kind in "bO":
        return column.to_numpy().take(rows)
    taken: Column = values.take(rows)
    return taken


def _blanked(values: Column, is_lacking: Flags) -> Column:
    """The values, missing in the rows that their side lacks. They may be changed in place."""
    if values.dtype == bool:
        return pd.arrays.BooleanArray(np.asarray(values), is_lacking.copy())
    if is_lacking.any():
        values[is_lacking] = None
    return values
