"""The difference of two sweeps whose rows line up."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from councilsim.core.frames import categorical, codes_in, frame_of, in_threads
from councilsim.core.precedence import ABSENT, Codes, Flags

CHANGES = ("changed", "added", "removed", "masked", "flag")
CHANGED, ADDED, REMOVED, MASKED, FLAG = range(len(CHANGES))


def differing(old: pd.DataFrame, new: pd.DataFrame, columns: Sequence[str]) -> Flags:
    """The rows in which any of the columns differs. Missing equals missing."""
    differs = np.zeros(len(new), bool)
    for column in columns:
        differs |= np.not_equal(*_comparable(old[column].array, new[column].array))
    return differs


def _comparable(old: Any, new: Any) -> tuple[Any, Any]:
    if isinstance(old, pd.arrays.BooleanArray):
        return old.to_numpy(np.int8, na_value=ABSENT), new.to_numpy(np.int8, na_value=ABSENT)
    if not isinstance(old, pd.Categorical):
        return np.asarray(old), np.asarray(new)
    if old.categories.equals(new.categories):
        return old.codes, new.codes
    return codes_in(old, new.categories.union(old.categories, sort=False).tolist()), new.codes


def changes_frame(
    old: pd.DataFrame, new: pd.DataFrame, outcomes: Sequence[str], rows: Codes, change: Codes
) -> pd.DataFrame:
    """The keys of the given rows, their `change`, and `X_old` and `X_new` for each outcome column."""
    sides = {"old": (old, change == ADDED), "new": (new, change == REMOVED)}

    def outcome(name: str) -> Any:
        column, side = name.rsplit("_", 1)
        frame, lacking = sides[side]
        values = _taken(frame[column], rows)
        if values.dtype == bool:
            return pd.arrays.BooleanArray(np.asarray(values), lacking.copy())
        if lacking.any():
            values[lacking] = None
        return values

    keys = {str(key): _taken(new[key], rows) for key in new if key not in outcomes}
    names = [f"{column}_{side}" for column in outcomes for side in sides]
    values = dict(zip(names, in_threads(outcome, names, len(rows))))
    return frame_of(keys | {"change": categorical(change, CHANGES)} | values)


def _taken(column: pd.Series, rows: Codes) -> Any:
    values = column.array
    if isinstance(values, pd.Categorical):
        return categorical(values.codes.take(rows), values.dtype)
    return column.to_numpy().take(rows) if column.dtype.kind in "bO" else values.take(rows)


def differing_sides(changes: pd.DataFrame, columns: Sequence[str]) -> Flags:
    """The rows of a changes frame in which `X_old` and `X_new` differ, for any of the columns."""
    old, new = (frame_of({column: changes[f"{column}_{side}"] for column in columns}) for side in ("old", "new"))
    return differing(old, new, columns)
