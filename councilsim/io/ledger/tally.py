"""Ledger records, reduced to a count of each distinct kind of call."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray
from pandas.api.types import union_categoricals

from councilsim.core.frames import frame_of, grouped
from councilsim.core.tokens import TOKEN_KINDS

# The values of `set_aside`: why a ledger's reader knows that a record cannot be compared.
NO_MODEL_RAN = "no model ran, so it is no call"
FAILED_CALL = "the request failed, so nothing served it"
CACHE_HIT = "the gateway answered from its cache"
NOT_CALLS = (NO_MODEL_RAN, FAILED_CALL, CACHE_HIT)
OTHER_STAGE = "the stage is not one that takes a seat"
DAMAGED_LINE = "the line is damaged"
UNKNOWN_VERSION = "the line has an unknown version"
SKIPPED_LINES = (DAMAGED_LINE, UNKNOWN_VERSION)
# A column of Rennet's benchmarks.jsonl alone: how many calls a skipped line is taken to hide.
UNSEEN_CALLS = "unseen_calls"

# In OpenAI's usage exports, a record stands for this many calls, and has all their tokens.
WEIGHT = "num_model_requests"

MERGE_EVERY = 32


def tally(records: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """A row for each kind of call, with its `keys`, its `count`, and the label of its `first` record.

    If the records have tokens, so has the tally: their sums, and how many records came `with_tokens`.
    """
    kind_of_record, first_records = grouped(records, keys)
    kinds = len(first_records)
    columns: dict[str, object] = {key: records[key].array.take(first_records) for key in keys}
    weights = records[WEIGHT].fillna(1).to_numpy() if WEIGHT in records else None
    columns["count"] = np.bincount(kind_of_record, weights, kinds).astype(np.int64)
    if set(TOKEN_KINDS) <= set(records.columns):
        has_tokens = np.zeros(len(records), bool)
        for column in TOKEN_KINDS:
            tokens = records[column].to_numpy()
            has_tokens |= ~np.isnan(tokens)
            columns[column] = np.bincount(kind_of_record, weights=np.nan_to_num(tokens), minlength=kinds)
        columns["with_tokens"] = np.bincount(
            kind_of_record, has_tokens if weights is None else has_tokens * weights, kinds
        ).astype(np.int64)
    if UNSEEN_CALLS in records:
        columns[UNSEEN_CALLS] = np.bincount(kind_of_record, weights=records[UNSEEN_CALLS].fillna(0), minlength=kinds)
    columns["first"] = records.index.take(first_records).to_numpy()
    return frame_of(columns)


def merged(tallies: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Tallies added up, a few at a time, so that memory follows the kinds of call and not their number."""
    waiting: list[pd.DataFrame] = []
    for part in tallies:
        waiting.append(part)
        if len(waiting) > MERGE_EVERY:
            waiting = [summed(stacked(waiting))]
    return summed(stacked(waiting))


def stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Like `pd.concat`, but columns stay categorical even if their categories differ."""
    return frame_of({name: _joined([frame[name] for frame in frames]) for name in frames[0].columns})


def _joined(parts: Sequence[pd.Series]) -> ExtensionArray:
    first_type = parts[0].dtype
    if not isinstance(first_type, pd.CategoricalDtype):
        joined: ExtensionArray = pd.concat(parts).array
        return joined
    # Two councils may rank different efforts. No one order is then right, so the result has none.
    keeps_order = first_type.ordered and all(part.dtype == first_type for part in parts)
    return union_categoricals(list(parts), ignore_order=not keeps_order)


def summed(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows that agree in every text column as one, with their numbers added up and the earliest row's `first`."""
    keys = list(rows.select_dtypes("category").columns)
    group_of_row, first_rows = grouped(rows, keys)
    totals = rows.drop(columns=[*keys, "first"]).groupby(group_of_row, sort=True).sum(min_count=1)
    result = rows.take(first_rows).reset_index(drop=True)
    for column in totals.columns:
        result[column] = totals[column].to_numpy()
    return result
