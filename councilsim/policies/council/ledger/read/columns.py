"""A ledger's columns, however they are spelt, as records of known names and types."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import union_categoricals

from councilsim.core.cases import MISSPELT, row_prefix, source_of
from councilsim.core.encoding import encode
from councilsim.core.errors import InputError, nearest
from councilsim.core.frames import categorical, frame_of, missing
from councilsim.policies.council.budget.workload import TOKEN_KINDS
from councilsim.policies.council.ledger.tally import KEYS, UNSEEN_CALLS

TEXT_COLUMNS = (*KEYS, "run", "step")
COLUMNS = (*TEXT_COLUMNS, "failed", *TOKEN_KINDS, UNSEEN_CALLS)
# Every ledger has a model, and a job or a seat.
TELLTALE_COLUMNS = ("model", "job", "seat")
SEPARATORS = re.compile(r"[\s_.-]")


def folded(header: object) -> str:
    """A header without what its spellings differ in: letter case and separators."""
    return SEPARATORS.sub("", str(header)).lower()


# The keys of a Rennet record that hold an object, folded.
NESTS = ("tokens", "resolutiontrace")
MEANINGS = {
    **{folded(column): column for column in COLUMNS},
    **{folded(f"tokens.{kind}"): kind for kind in TOKEN_KINDS},
    "reasoningeffort": "effort",
    "jobid": "job",
    "resolutiontracejob": "job",
    "resolutiontracejobid": "job",
    "resolutiontracescenario": "trace_scenario",
}


def column_meant(header: object) -> str | None:
    """The ledger column that a flat or a dotted header stands for, if any."""
    return MEANINGS.get(folded(header))


def headers_of(headers: Iterable[Any], source: str) -> dict[str, list[Any]]:
    """The headers of each ledger column that is there. A column has several if it is spelt in several ways."""
    found: dict[str, list[Any]] = {}
    others = []
    for header in headers:
        column = column_meant(header)
        if column is None:
            others.append(header)
        elif header in found.get(column, ()):
            raise InputError(f"{source}: the column {header!r} is repeated. Keep one.")
        else:
            found.setdefault(column, []).append(header)
    if "model" not in found or not found.keys() & {"job", "seat"}:
        raise InputError(f"{source}: this is not a ledger's header, with model, and job or seat. Is a title above it?")
    absent = [column for column in ("effort", "harness", "scenario", "override_set") if column not in found]
    for header in others:
        if guess := nearest(folded(header), absent, MISSPELT):
            raise InputError(f"{source}: unknown column {header!r}. Did you mean {guess!r}? If not, rename it.")
    return found


def headers_to_read(headers: Iterable[Any], wanted: Sequence[str], source: str) -> list[Any]:
    """The headers of a file that `as_records` will need."""
    needed = {*wanted, *TELLTALE_COLUMNS}
    found = headers_of(headers, source)
    return [header for column, spellings in found.items() if column in needed for header in spellings]


def flattened(table: pd.DataFrame) -> pd.DataFrame:
    """A frame of Rennet's records, with a dotted column for each key of the dicts that it holds."""
    parts = []
    for header, values in table.items():
        if folded(header) in NESTS:
            nested = [value if isinstance(value, dict) else {} for value in values]
            parts.append(pd.DataFrame(nested, index=table.index).add_prefix(f"{header}."))
    return pd.concat([table, *parts], axis=1) if parts else table


def as_records(table: pd.DataFrame, wanted: Sequence[str]) -> pd.DataFrame:
    """The wanted columns of a flat ledger, each present and of its type. Tokens that are all zero become missing."""
    headers = headers_of(table.columns, source_of(table))
    columns: dict[str, Any] = {}
    for column in wanted:
        read = _text if column in TEXT_COLUMNS else _numbers
        columns[column] = read(table, headers.get(column, []))
    if UNSEEN_CALLS in headers:
        columns[UNSEEN_CALLS] = _numbers(table, headers[UNSEEN_CALLS])
    if "failed" in columns:
        columns["failed"] = pd.arrays.BooleanArray(columns["failed"] > 0, np.isnan(columns["failed"]))
    if columns.keys() >= set(TOKEN_KINDS):
        # Rennet writes zeros for a harness that reports no usage. No real call is free.
        reported = np.any([columns[kind] > 0 for kind in TOKEN_KINDS], axis=0)
        columns |= {kind: np.where(reported, columns[kind], np.nan) for kind in TOKEN_KINDS}
    return frame_of(columns, table.index)


def _text(table: pd.DataFrame, headers: Sequence[Any]) -> "pd.Categorical[Any]":
    """One column of text from all its spellings."""
    try:
        spellings = [encode(table[header], trim=True) for header in headers]
    except InputError as error:
        raise InputError(f"{source_of(table)}: {error}") from None
    if len(spellings) <= 1:
        return spellings[0] if spellings else missing(len(table))
    together = union_categoricals(spellings)
    codes = together.codes.reshape(len(headers), len(table))
    return categorical(_agreed(codes, table, headers), together.dtype)


def _numbers(table: pd.DataFrame, headers: Sequence[Any]) -> NDArray[np.float64]:
    """One column of numbers from all its spellings. A missing one is NaN."""
    spellings = [_parsed_numbers(table, header) for header in headers]
    if len(spellings) <= 1:
        return spellings[0] if spellings else np.full(len(table), np.nan)
    return _agreed(np.array(spellings), table, headers)


def _parsed_numbers(table: pd.DataFrame, header: Any) -> NDArray[np.float64]:
    values = table[header]
    if values.dtype.kind not in "biuf":
        text = values.astype("str").str.strip().str.lower().replace({"true": "1", "false": "0"})
        _refuse_thousands_points(text, table, header)
        values = text.mask(values.isna() | (text == ""))
    numbers: NDArray[np.float64] = pd.to_numeric(values, errors="coerce").to_numpy(float, na_value=np.nan)
    is_count = np.isfinite(numbers) & (numbers >= 0)
    bad = values.notna().to_numpy() & ~is_count
    if bad.any():
        column = column_meant(header)
        expected = "true or false" if column == "failed" else "a count from 0"
        raise InputError(f"{row_prefix(table)}{table.index[bad][0]}: {column} must be {expected}.")
    return numbers


def _refuse_thousands_points(text: "pd.Series[str]", table: pd.DataFrame, header: Any) -> None:
    """Many spreadsheets write two thousand as 2.000, which would be read as two."""
    ambiguous = text[text.str.fullmatch(r"[1-9]\d{0,2}\.\d{3}", na=False)]
    if len(ambiguous):
        raise InputError(
            f"{row_prefix(table)}{ambiguous.index[0]}: {header} is {ambiguous.iloc[0]}, "
            "whose point may mark thousands. Write counts as whole numbers, with no separator."
        )


def _agreed(spellings: NDArray[Any], table: pd.DataFrame, headers: Sequence[Any]) -> NDArray[Any]:
    """Each record's one value, of `spellings` by header and record. A missing value is negative or NaN."""
    highest: NDArray[Any] = np.fmax.reduce(spellings)
    given = spellings >= 0
    conflicts = np.flatnonzero((given & (spellings != highest)).any(axis=0))
    if len(conflicts):
        row = conflicts[0]
        names = " and ".join(repr(header) for header, is_given in zip(headers, given[:, row]) if is_given)
        raise InputError(f"{row_prefix(table)}{table.index[row]}: {names} mean the same, and disagree. Keep one.")
    return highest
