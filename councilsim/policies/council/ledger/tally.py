"""Ledger records, reduced to a count of each distinct kind of call."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from councilsim.core.frames import frame_of, grouped
from councilsim.policies.council.budget.workload import TOKEN_KINDS

KEYS = ("override_set", "scenario", "trace_scenario", "job", "seat", "set_aside", "model", "effort", "harness")

# The values of `set_aside`: why the reader of Rennet's benchmarks.jsonl knows that a record cannot be compared.
NO_MODEL_RAN = "no model ran, so it is no call"
OTHER_STAGE = "the stage is not one of the council's seats"
DAMAGED_LINE = "the line is damaged"
UNKNOWN_VERSION = "the line has an unknown version"
SKIPPED_LINES = (DAMAGED_LINE, UNKNOWN_VERSION)
# A column of that reader's alone: how many calls a skipped line is taken to hide.
UNSEEN_CALLS = "unseen_calls"

MERGE_EVERY = 32


def tally(records: pd.DataFrame) -> pd.DataFrame:
    """A row for each distinct call, with its `count`, its `first` record's label, and any tokens summed."""
    group, first = grouped(records, KEYS)
    sums = {"count": np.bincount(group, minlength=len(first))}
    if TOKEN_KINDS[0] in records:
        tokens = {kind: records[kind].to_numpy() for kind in TOKEN_KINDS}
        sums |= {kind: np.bincount(group, np.nan_to_num(values), len(first)) for kind, values in tokens.items()}
        sums["with_tokens"] = np.bincount(group[~np.isnan(list(tokens.values())).all(axis=0)], minlength=len(first))
    if UNSEEN_CALLS in records:
        sums[UNSEEN_CALLS] = np.bincount(group, records[UNSEEN_CALLS].fillna(0), len(first))
    keys = {key: records[key].array.take(first) for key in KEYS}
    return frame_of(keys | sums | {"first": records.index.take(first).to_numpy()})


def stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Like `pd.concat`, but columns stay categorical."""

    def column(name: str) -> Any:
        parts = [frame[name] for frame in frames]
        return union_categoricals(parts) if parts[0].dtype == "category" else pd.concat(parts).array

    return frame_of({name: column(name) for name in frames[0].columns})


def merged(tallies: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Tallies added up, a few at a time, so that memory follows the kinds of call and not their number."""
    waiting: list[pd.DataFrame] = []
    for part in tallies:
        waiting.append(part)
        if len(waiting) > MERGE_EVERY:
            waiting = [summed(stacked(waiting))]
    return summed(stacked(waiting))


def summed(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows that agree in every text column as one, with the earliest row's `first`."""
    keys = list(rows.select_dtypes("category").columns)
    group, first = grouped(rows, keys)
    totals = rows.drop(columns=[*keys, "first"]).groupby(group, sort=True).sum()
    return rows.take(first).reset_index(drop=True).assign(**{str(n): totals[n].to_numpy() for n in totals})
