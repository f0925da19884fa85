"""A table of cases: checked, coded as categories, and with its outcomes beside it.

An *input* is a column that the policy reads, and an *outcome* is a column that it adds.
"""

from collections.abc import Collection, Mapping
from string import digits
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray
from pandas.api.types import infer_dtype

from councilsim.core.cases import LIST_SEPARATOR, MISSPELT, holds_lists, row_prefix, source_of, with_headers
from councilsim.core.encoding import encode
from councilsim.core.errors import InputError, Problems, nearest
from councilsim.core.frames import frame_of, in_threads
from councilsim.core.precedence import ABSENT, Codes

# One case: a value for each input.
Case = Mapping[str, object] | pd.Series
Column = ExtensionArray | NDArray[Any]

SIDES = ("old", "new")
# A column whose first so many values all differ is taken for ids.
ID_SAMPLE = 10_000


class NameSets(NamedTuple):
    """A column in which each row holds a set of names: the `distinct` sets, and each row's code among them."""

    codes: Codes
    distinct: list[tuple[str, ...]]


def read_cases(
    given: pd.DataFrame,
    inputs: Collection[str],
    set_column: str,
    custom_inputs: Collection[str] = (),
) -> pd.DataFrame:
    """A copy of a table, with categorical text. A column that is no input is kept, unless it is a misspelt one.

    Args:
        given: The table.
        inputs: The columns that every policy of the kind reads.
        set_column: The input whose cells may be lists.
        custom_inputs: Inputs that this policy has named for itself.
    """
    all_inputs = list(dict.fromkeys((*inputs, *custom_inputs)))
    table = with_headers(given, all_inputs)
    _check_headers(table, all_inputs)

    def column(name: str) -> Column:
        values = table[name]
        if name in all_inputs:
            stays_as_given = name == set_column and holds_lists(values)
        else:
            stays_as_given = not _is_repeated_text(values)
        if stays_as_given:
            copy: ExtensionArray = values.array.copy()
            return copy
        try:
            # A column that is categorical already would otherwise share its codes with the caller's.
            return encode(values).copy()
        except InputError as error:
            raise InputError(f"{source_of(table)}: {error}") from None

    columns = in_threads(column, table.columns, len(table))
    cases = frame_of(dict(zip(table.columns, columns)), table.index)
    cases.attrs = dict(table.attrs)
    return cases


def _check_headers(table: pd.DataFrame, inputs: list[str]) -> None:
    absent = [name for name in inputs if name not in table]
    problems = Problems()
    for name in table.columns:
        if name in inputs:
            continue
        guess = nearest(name, absent, MISSPELT)
        if guess and not _are_in_one_series(name, guess):
            problems.append(
                f"{source_of(table)}: unknown column {name!r}. Did you mean {guess!r}? If not, give it another name."
            )
    problems.raise_any()
    if "file" in table.attrs and absent == inputs:
        raise InputError(
            f"{source_of(table)}: no column is one of {', '.join(inputs)}. The first line must be the header."
        )


def _are_in_one_series(one: str, other: str) -> bool:
    """Whether two names are like `tag1` and `tag2`, or `team_a` and `team_b`, so that neither is a typo."""
    differ_in_last_character = one[:-1] == other[:-1]
    differ_in_number = one.strip(digits) == other.strip(digits)
    return differ_in_last_character or differ_in_number


def _is_repeated_text(values: pd.Series) -> bool:
    """Ids are all different, so categories would only cost memory."""
    return infer_dtype(values) == "string" and values.head(ID_SAMPLE).nunique() < ID_SAMPLE


def coded_column(cases: pd.DataFrame, name: str) -> pd.Categorical:
    """An input of a table from `read_cases`, which has made it categorical."""
    column = cases[name].array
    assert isinstance(column, pd.Categorical)
    return column


def one_case(given: Case | None, keywords: Mapping[str, object]) -> dict[str, object]:
    """The case that a caller gave as a dict or a row, as keywords, or as both. The keywords win."""
    if given is None:
        return dict(keywords)
    if not isinstance(given, Mapping | pd.Series):
        raise InputError(f"expected a dict of names and values, not {type(given).__name__}.")
    return {**dict(given), **keywords}


def as_one_row(case: Mapping[str, object]) -> pd.DataFrame:
    """A table of one case, whose values keep their Python types."""
    row = pd.DataFrame([dict(case)], dtype=object)
    row.attrs["name"] = "the given values"
    return row


def name_sets(cases: pd.DataFrame, column: str, never_split: Collection[str] = ()) -> NameSets:
    """The sets in a column, whose cells are names, lists of names, or names joined by `|`.

    A text in `never_split` is one name, even if it has a `|` in it.
    """

    def split(text: str) -> tuple[str, ...]:
        if text in never_split:
            return (text,)
        return tuple(name.strip() for name in text.split(LIST_SEPARATOR) if name.strip())

    values = cases[column].array
    if isinstance(values, pd.Categorical):
        return NameSets(values.codes, [split(text) for text in values.categories.tolist()])

    code_of: dict[tuple[str, ...], int] = {}
    codes = np.full(len(values), ABSENT, np.int32)
    for row, cell in enumerate(values.tolist()):
        names = split(cell) if isinstance(cell, str) else cell
        is_list = isinstance(names, list | tuple | set | frozenset | np.ndarray)
        if is_list and all(isinstance(name, str) for name in names):
            codes[row] = code_of.setdefault(tuple(names), len(code_of))
        elif is_list or not pd.isna(names):
            raise InputError(f"{row_prefix(cases)}{cases.index[row]}: {column} must be a name or a list of names.")
    return NameSets(codes, list(code_of))


def on_both_sides(columns: Collection[str]) -> list[str]:
    """What a diff calls these columns: `X_old` and `X_new` for each."""
    return [f"{column}_{side}" for column in columns for side in SIDES]


def with_outcomes(cases: pd.DataFrame, outcomes: Mapping[str, Column]) -> pd.DataFrame:
    """The cases, then their outcomes. A column whose name a sweep or a diff needs is kept as `input_NAME`."""
    reserved = {*outcomes, "change", *on_both_sides(outcomes)}
    inputs = {}
    for name in cases.columns:
        kept_as = name
        if name in reserved:
            while kept_as in cases:
                kept_as = f"input_{kept_as}"
        inputs[kept_as] = cases[name].array
    return frame_of({**inputs, **outcomes}, cases.index)


def positions_by_group(groups: Codes) -> list[Codes]:
    """For groups numbered from 0, the positions that hold each number, in order."""
    ends = np.cumsum(np.bincount(groups))
    # What follows the last group's end is empty.
    *positions, _ = np.split(np.argsort(groups, kind="stable"), ends)
    return positions
