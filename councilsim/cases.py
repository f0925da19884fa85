"""Tables of cases, such as a matrix's contexts or a chain's requests, as users hand them over."""

from collections.abc import Collection, Mapping
from itertools import count
from string import digits
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from councilsim.encoding import encode
from councilsim.errors import InputError, Problems, nearest
from councilsim.frames import frame_of, in_threads
from councilsim.policy import Origin
from councilsim.precedence import ABSENT, Codes

LIST_SEPARATOR = "|"
MISSPELT = 0.8
ID_SAMPLE = 10_000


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


def read_cases(given: Any, inputs: Collection[str], as_sets: str, own: Collection[str] = ()) -> pd.DataFrame:
    """A copy with categorical text columns. Other columns ride along, unless they look like a misspelt input.

    `own` are inputs that a policy named for itself. Names in a series, such as `tag1` and `tag2`, are not typos.
    """
    table = with_headers(given, (*inputs, *own))
    from_file = "file" in table.attrs
    inputs = list(dict.fromkeys((*inputs, *own)))
    absent = [name for name in inputs if name not in table]
    problems = Problems(
        f"{source_of(table)}: unknown column {name!r}. Did you mean {guess!r}? If not, give it another name."
        for name in table.columns
        if name not in inputs and (guess := nearest(name, absent, MISSPELT)) and not _in_series(name, guess)
    )
    if from_file and not problems and not any(name in table for name in inputs):
        problems.append(
            f"{source_of(table)}: no column is one of {', '.join(inputs)}. The first line must be the header."
        )
    problems.raise_any()

    def is_encoded(name: str, values: pd.Series) -> bool:
        if name in inputs:
            return not (name == as_sets and holds_lists(values))
        # Ids are all different, so categories would only cost memory.
        return infer_dtype(values) == "string" and values.head(ID_SAMPLE).nunique() < ID_SAMPLE

    def column(name: str) -> Any:
        if is_encoded(name, values := table[name]):
            try:
                return encode(values)
            except InputError as error:
                raise InputError(f"{source_of(table)}: {error}") from None
        return values.array

    cases = frame_of(dict(zip(table.columns, in_threads(column, table.columns, len(table)))), table.index)
    cases.attrs = dict(table.attrs)
    return cases


def _in_series(one: str, other: str) -> bool:
    return one[:-1] == other[:-1] or one.strip(digits) == other.strip(digits)


def one_case(given: Any, more: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(given, Mapping | pd.Series | None):
        raise InputError(f"expected a dict of names and values, not {type(given).__name__}.")
    return dict(() if given is None else given) | dict(more)


def holds_lists(values: pd.Series) -> bool:
    return values.dtype == object or "list" in str(values.dtype)


def name_sets(cases: pd.DataFrame, column: str, whole: Collection[str] = ()) -> tuple[Codes, list[tuple[str, ...]]]:
    """A column of names, lists of names or names joined by `|`: each row's code, and the distinct sets.

    A name in `whole` is never split.
    """

    def split(text: str) -> tuple[str, ...]:
        return (text,) if text in whole else tuple(filter(None, text.split(LIST_SEPARATOR)))

    values = cases[column].array
    if isinstance(values, pd.Categorical):
        return values.codes, [split(name) for name in values.categories.tolist()]
    seen: dict[tuple[str, ...], int] = {}
    codes = np.full(len(values), ABSENT, np.int32)
    for row, value in enumerate(values.tolist()):
        names = split(value) if isinstance(value, str) else value
        if isinstance(names, list | tuple | set | frozenset | np.ndarray):
            if all(isinstance(name, str) for name in names):
                codes[row] = seen.setdefault(tuple(names), len(seen))
                continue
        elif pd.isna(names):
            continue
        raise InputError(f"{row_prefix(cases)}{cases.index[row]}: {column} must be a name or a list of names.")
    return codes, list(seen)


def with_outcomes(cases: pd.DataFrame, outcomes: Mapping[str, Any]) -> pd.DataFrame:
    """The cases, then their outcomes. An input that shares an outcome's name is kept as `input_NAME`."""
    taken = {*outcomes, "change", *(f"{name}_{side}" for name in outcomes for side in ("old", "new"))}

    def renamed(name: str) -> str:
        return name if name not in taken else next(n for k in count(1) if (n := "input_" * k + name) not in cases)

    inputs = {renamed(name): cases[name].array for name in cases.columns}
    return frame_of(inputs | dict(outcomes), cases.index)
