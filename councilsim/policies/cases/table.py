"""A table of cases, checked and coded, and its outcomes beside it."""

from collections.abc import Collection, Mapping
from itertools import count
from string import digits
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from councilsim.core.cases import LIST_SEPARATOR, MISSPELT, holds_lists, row_prefix, source_of, with_headers
from councilsim.core.encoding import encode
from councilsim.core.errors import InputError, Problems, nearest
from councilsim.core.frames import frame_of, in_threads
from councilsim.core.precedence import ABSENT, Codes

ID_SAMPLE = 10_000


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
