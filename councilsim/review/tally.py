"""Ledger records, and their reduction to a count of each distinct kind of call."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from councilsim.budgeting.workload import TOKEN_KINDS
from councilsim.cases import MISSPELT, row_prefix, source_of
from councilsim.encoding import encode
from councilsim.errors import InputError, nearest
from councilsim.frames import frame_of, grouped, missing

# `other_stage` marks a record of Rennet's benchmarks.jsonl that is no seat's.
KEYS = ("override_set", "scenario", "trace_scenario", "job", "seat", "other_stage", "model", "effort", "harness")
TEXT = (*KEYS, "run", "step")
ALIASES = {
    "overrideset": "override_set",
    "jobid": "job",
    "resolutiontrace.jobid": "job",
    "resolutiontrace.scenario": "trace_scenario",
    "otherstage": "other_stage",
    "tracescenario": "trace_scenario",
    "cacheread": "cache_read",
    "cachewrite": "cache_write",
}
MERGE_EVERY = 32


def column_meant(header: object) -> str:
    """A ledger column's own name, from a flat or a Rennet-style header."""
    folded = str(header).strip().lower().replace("_", "").replace(" ", "").removeprefix("tokens.")
    return ALIASES.get(folded, folded)


def columns_of(headers: Iterable[Any], wanted: Sequence[str], source: str) -> dict[str, Any]:
    """The header of each wanted column that is there."""
    found: dict[str, Any] = {}
    for header in headers:
        if (name := column_meant(header)) in (*TEXT, *TOKEN_KINDS) and name in found:
            raise InputError(f"{source}: the columns {found[name]!r} and {header!r} mean the same. Keep one.")
        found[name] = header
    if "model" not in found or not found.keys() & {"job", "seat"}:
        raise InputError(f"{source}: this is not a ledger's header, with model, and job or seat. Is a title above it?")
    absent = [name for name in ("effort", "harness", "scenario", "override_set") if name not in found]
    for name in found.keys() - {*TEXT, *TOKEN_KINDS}:
        if guess := nearest(name, absent, MISSPELT):
            raise InputError(f"{source}: unknown column {found[name]!r}. Did you mean {guess!r}? If not, rename it.")
    return {name: found[name] for name in wanted if name in found}


def as_records(table: pd.DataFrame, wanted: Sequence[str]) -> pd.DataFrame:
    """The wanted columns of a flat ledger, each present and of its type."""
    headers = columns_of(table.columns, wanted, source_of(table))

    def column(name: str) -> Any:
        if name in TEXT:
            try:
                return encode(table[headers[name]], trim=True) if name in headers else missing(len(table))
            except InputError as error:
                raise InputError(f"{source_of(table)}: {error}") from None
        values = table[headers[name]] if name in headers else pd.Series(np.nan, table.index)
        if values.dtype.kind not in "biuf":
            values = values.astype("str").str.strip().str.lower().replace({"true": "1", "false": "0"})
            values = values.mask(values == "")
        numbers = pd.to_numeric(values, errors="coerce").to_numpy(float, na_value=np.nan)
        if (bad := ~(np.isfinite(numbers) & (numbers >= 0)) & values.notna().to_numpy()).any():
            expected = "true or false" if name == "failed" else "a count from 0"
            raise InputError(f"{row_prefix(table)}{table.index[bad][0]}: {name} must be {expected}.")
        return pd.arrays.BooleanArray(numbers > 0, np.isnan(numbers)) if name == "failed" else numbers

    return frame_of({name: column(name) for name in wanted}, table.index)


def tally(records: pd.DataFrame) -> pd.DataFrame:
    """A row for each distinct call, with its `count`, its `first` record's label, and any tokens summed."""
    group, first = grouped(records, KEYS)
    sums = {"count": np.bincount(group, minlength=len(first))}
    if TOKEN_KINDS[0] in records:
        tokens = {kind: records[kind].to_numpy() for kind in TOKEN_KINDS}
        sums |= {kind: np.bincount(group, np.nan_to_num(values), len(first)) for kind, values in tokens.items()}
        sums["with_tokens"] = np.bincount(group[~np.isnan(list(tokens.values())).all(axis=0)], minlength=len(first))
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
        waiting = [*waiting, part] if len(waiting) < MERGE_EVERY else [summed(stacked([*waiting, part]))]
    return summed(stacked(waiting))


def summed(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows that agree in every text column as one, with the earliest row's `first`."""
    group, first = grouped(rows, keys := list(rows.select_dtypes("category").columns))
    totals = rows.drop(columns=[*keys, "first"]).groupby(group, sort=True).sum()
    return rows.take(first).reset_index(drop=True).assign(**{str(n): totals[n].to_numpy() for n in totals})
