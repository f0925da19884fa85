"""A ledger's columns, however they are spelt, as records of known names and types."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_numeric_dtype, union_categoricals

from councilsim.core.cases import MISSPELT, row_prefix, source_of
from councilsim.core.encoding import encode
from councilsim.core.errors import InputError, nearest
from councilsim.core.frames import categorical, frame_of, missing
from councilsim.io.ledger import spend_logs
from councilsim.io.ledger.tally import UNSEEN_CALLS, WEIGHT
from councilsim.io.ledger.times import TIME_HEADERS, seconds_in
from councilsim.io.usage import COUNT_OF_HEADER, COUNTS, USAGE_OBJECTS, folded, own_tokens

TEXT_COLUMNS = (
    *("override_set", "scenario", "trace_scenario", "job", "seat", "set_aside", "run", "step"),
    *("model", "effort", "harness", "provider", "api_base"),
)
# Every ledger has a model, and a job or a seat.
TELLTALE_COLUMNS = ("model", "job", "seat")

# The key of a Rennet record's trace, and every key that holds an object, folded.
TRACE_KEY = "resolutiontrace"
OBJECT_KEYS = USAGE_OBJECTS | {TRACE_KEY}

# The column that each folded header stands for.
MEANINGS = {
    **{folded(column): column for column in (*TEXT_COLUMNS, "failed", UNSEEN_CALLS, WEIGHT)},
    **COUNT_OF_HEADER,
    **dict.fromkeys(TIME_HEADERS, "time"),
    "reasoningeffort": "effort",
    "jobid": "job",
    "resolutiontracejob": "job",
    "resolutiontracejobid": "job",
    "resolutiontracescenario": "trace_scenario",
}


def column_meant(header: object) -> str | None:
    """The ledger column that a flat or a dotted header stands for, if any."""
    return MEANINGS.get(folded(header))


def headers_of(headers: Iterable[str], source: str) -> dict[str, list[str]]:
    """The headers of each ledger column that is there. A column has several if it is spelt in several ways."""
    found: dict[str, list[str]] = {}
    unknown = []
    for header in headers:
        column = column_meant(header)
        if column is None:
            unknown.append(header)
        elif header in found.get(column, ()):
            raise InputError(f"{source}: the column {header!r} is repeated. Keep one.")
        else:
            found.setdefault(column, []).append(header)
    has_job_or_seat = "job" in found or "seat" in found
    if "model" not in found or not has_job_or_seat:
        raise InputError(f"{source}: this is not a ledger's header, with model, and job or seat. Is a title above it?")
    # A misspelt column would silently go uncompared.
    absent = [column for column in ("effort", "harness", "scenario", "override_set") if column not in found]
    for header in unknown:
        guess = nearest(folded(header), absent, MISSPELT)
        if guess:
            raise InputError(f"{source}: unknown column {header!r}. Did you mean {guess!r}? If not, rename it.")
    return found


def columns_needed(wanted: Sequence[str]) -> set[str]:
    """The columns that must be read for the wanted ones. Tokens are worked out from all of a vendor's counts."""
    return {*wanted, *TELLTALE_COLUMNS, WEIGHT, *(COUNTS if "input" in wanted else ())}


def headers_to_read(headers: Sequence[str], wanted: Sequence[str], source: str) -> list[str]:
    """The headers of a file that `as_records` will need."""
    if spend_logs.is_spend_log(headers):
        return spend_logs.spend_headers(headers, wanted)
    needed = columns_needed(wanted)
    found = headers_of(headers, source)
    return [*spellings for column, spellings in found.items() if column in needed]


def flattened(table: pd.DataFrame) -> pd.DataFrame:
    """A frame of nested records, with a dotted column for each key of the dicts that it holds."""
    parts = []
    for header, values in table.items():
        if folded(header) in OBJECT_KEYS:
            nested = [value if isinstance(value, dict) else {} for value in values]
            parts.append(flattened(pd.DataFrame(nested, index=table.index).add_prefix(f"{header}.")))
    return pd.concat([table, *parts], axis=1) if parts else table


def as_records(table: pd.DataFrame, wanted: Sequence[str]) -> pd.DataFrame:
    """The wanted columns of a flat ledger, each present and of its type. `time` is in seconds since 1970."""
    if spend_logs.is_spend_log(table.columns):
        table = spend_logs.as_ledger(table, wanted)
    headers = headers_of(table.columns, source_of(table))
    columns: dict[str, object] = {
        column: _text(table, headers.get(column, [])) for column in wanted if column in TEXT_COLUMNS
    }
    if "failed" in wanted:
        failed = _numbers(table, headers.get("failed", []))
        columns["failed"] = pd.arrays.BooleanArray(failed > 0, mask=np.isnan(failed))
    if "input" in wanted:
        columns |= _tokens(table, headers)
    if "time" in wanted:
        columns["time"] = _times(table, headers.get("time", []))
    columns |= {column: _numbers(table, headers[column]) for column in (UNSEEN_CALLS, WEIGHT) if column in headers}
    return frame_of(columns, table.index)


def _times(table: pd.DataFrame, headers: Sequence[str]) -> NDArray[np.float64]:
    """Each record's time. It may have several, such as when it started and when it was stored."""
    seconds = np.full(len(table), np.nan)
    for header in sorted(headers, key=lambda name: TIME_HEADERS.index(folded(name))):
        is_missing = np.isnan(seconds)
        seconds[is_missing] = seconds_in(table[is_missing], header)
    return seconds


def _tokens(table: pd.DataFrame, headers: dict[str, list[str]]) -> dict[str, NDArray[np.float64]]:
    counts = {count: _numbers(table, headers.get(count, [])) for count in COUNTS}
    tokens = own_tokens(counts, lambda position: f"{row_prefix(table)}{table.index[position]}")
    # Rennet writes zeros for a harness that reports no usage. No real call is free.
    is_reported = np.any([count > 0 for count in tokens.values()], axis=0)
    return {kind: np.where(is_reported, count, np.nan) for kind, count in tokens.items()}


def _text(table: pd.DataFrame, headers: Sequence[str]) -> pd.Categorical:
    """One column of text from all its spellings."""
    try:
        spellings = [encode(table[header], trim=True) for header in headers]
    except InputError as error:
        raise InputError(f"{source_of(table)}: {error}") from None
    if not spellings:
        return missing(len(table))
    if len(spellings) == 1:
        return spellings[0]
    # Joined end to end, the spellings share their codes.
    together = union_categoricals(spellings)
    codes = together.codes.reshape(len(headers), len(table))
    return categorical(_agreed(codes, table, headers), together.dtype)


def _numbers(table: pd.DataFrame, headers: Sequence[str]) -> NDArray[np.float64]:
    """One column of numbers from all its spellings. A missing one is NaN."""
    spellings = [_parsed_numbers(table, header) for header in headers]
    if not spellings:
        return np.full(len(table), np.nan)
    if len(spellings) == 1:
        return spellings[0]
    numbers = np.array(spellings)
    are_different_names = len(set(map(folded, headers))) == len(headers)
    if are_different_names and column_meant(headers[0]) in COUNTS:
        # A sheet that mixes vendors may have a zero under each name that does not apply.
        numbers[(numbers == 0) & (numbers > 0).any(axis=0)] = np.nan
    return _agreed(numbers, table, headers)


def _parsed_numbers(table: pd.DataFrame, header: str) -> NDArray[np.float64]:
    """A column of counts or flags, which may be written as text, as numbers. A missing one is NaN."""
    values = table[header]
    if not is_numeric_dtype(values):
        text = values.astype("str").str.strip().str.lower().replace({"true": "1", "false": "0"})
        _refuse_thousands_points(text, table, header)
        values = text.mask(values.isna() | (text == ""))
    numbers: NDArray[np.float64] = pd.to_numeric(values, errors="coerce").to_numpy(float, na_value=np.nan)
    is_count = np.isfinite(numbers) & (numbers >= 0)
    is_bad = values.notna().to_numpy() & ~is_count
    if is_bad.any():
        expected = "true or false" if column_meant(header) == "failed" else "a count from 0"
        raise InputError(f"{row_prefix(table)}{table.index[is_bad][0]}: {header} must be {expected}.")
    return numbers


def _refuse_thousands_points(text: pd.Series[str], table: pd.DataFrame, header: str) -> None:
    """Many spreadsheets write two thousand as 2.000, which would be read as two."""
    ambiguous = text[text.str.fullmatch(r"[1-9]\d{0,2}\.\d{3}", na=False)]
    if len(ambiguous):
        raise InputError(
            f"{row_prefix(table)}{ambiguous.index[0]}: {header} is {ambiguous.iloc[0]}, "
            "whose point may mark thousands. Write counts as whole numbers, with no separator."
        )


def _agreed(spellings: NDArray[Any], table: pd.DataFrame, headers: Sequence[str]) -> NDArray[Any]:
    """Each record's one value, of `spellings` by header and record. A missing value is negative or NaN."""
    # Where the spellings that are given agree, the highest is their value.
    highest: NDArray[Any] = np.fmax.reduce(spellings)
    given = spellings >= 0
    conflicts = np.flatnonzero((given & (spellings != highest)).any(axis=0))
    if len(conflicts):
        row = int(conflicts[0])
        names = " and ".join(repr(header) for header, is_given in zip(headers, given[:, row]) if is_given)
        raise InputError(f"{row_prefix(table)}{table.index[row]}: {names} mean the same, and disagree. Keep one.")
    return highest
