"""Tables of contexts: those that a user gives, and those that are made up."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, product
from math import prod

import numpy as np
import pandas as pd

from councilsim.core import limits
from councilsim.core.frames import from_rows
from councilsim.core.policy import Selection
from councilsim.core.words import in_words
from councilsim.policies.cases.table import read_cases
from councilsim.policies.matrix.analysis import joint_context
from councilsim.policies.matrix.rules import EXTRA, KNOWN_DIMENSIONS, OVERRIDE, SKILL, STANDARD_DIMENSIONS, Rules

MOST_PAIRED_SELECTORS = 500

Selector = Mapping[str, str]


def read_contexts(given: pd.DataFrame | None, *matrices: Rules) -> pd.DataFrame:
    """The given contexts, checked and coded, or else one for each rule of the matrices."""
    if given is None:
        given = _as_table([rule.selector for matrix in matrices for rule in matrix.rules], matrices)
    table = _flattened(given)
    # A column such as `state` is no typo for `stage` unless some rule selects on that.
    inputs = [name for name in KNOWN_DIMENSIONS if name in STANDARD_DIMENSIONS or name in table.columns]
    return read_cases(table, (*inputs, OVERRIDE), SKILL, custom_inputs=_dimensions_of(matrices))


def _dimensions_of(matrices: Sequence[Rules]) -> list[str]:
    return list(dict.fromkeys(*matrix.values for matrix in matrices))


def _as_table(contexts: Iterable[Mapping[str, object]], matrices: Sequence[Rules]) -> pd.DataFrame:
    # A table with no column would have no rows either.
    columns = _dimensions_of(matrices) or [STANDARD_DIMENSIONS[0]]
    return from_rows(([context.get(dimension) for dimension in columns] for context in contexts), columns)


def _flattened(given: pd.DataFrame) -> pd.DataFrame:
    """A column for each dimension, though contexts may nest some under `extra` as selectors do."""
    table = given.rename(columns=lambda name: str(name).removeprefix(f"{EXTRA}."))
    if list(table.columns).count(EXTRA) != 1:
        return table
    cells = table[EXTRA].tolist()
    if not any(isinstance(cell, dict) for cell in cells):
        return table
    nested = [cell if isinstance(cell, dict) else {} for cell in cells]
    extras = pd.DataFrame(nested, index=given.index, dtype=object)
    flat = pd.concat([table.drop(columns=EXTRA), extras], axis=1)
    flat.attrs = given.attrs
    return flat


def every_combination(values: Mapping[str, object]) -> pd.DataFrame:
    """A context for each combination of the dimensions' values. The last dimension varies fastest."""
    choices = {dimension: _as_list(given) for dimension, given in values.items()}
    sizes = [len(options) for options in choices.values()]
    limits.within(prod(sizes), limits.TABLE_ROWS, "contexts", "Give fewer values.")
    # By dimension and context: the position of the value among that dimension's choices.
    chosen = np.indices(sizes, np.int32).reshape(len(sizes), prod(sizes))
    columns = {}
    for (dimension, options), positions in zip(choices.items(), chosen):
        column = from_rows([[option] for option in options], ["value"])["value"]
        columns[dimension] = column.array.take(positions)
    return pd.DataFrame(columns)


def _as_list(given: object) -> list[object]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [given]


def contexts_for_expectations(matrices: Sequence[Rules], selections: Sequence[Selection]) -> pd.DataFrame:
    """Contexts to hold expectations against, where none are given.

    If a rule wins any context that an expectation selects, it wins the smallest: its own selector with the selected
    values. Pairs of rules are tried too, unless there are very many, to see an old breach spread.
    """
    by_content = {frozenset(rule.selector.items()): rule.selector for matrix in matrices for rule in matrix.rules}
    selectors = list(by_content.values())
    named_values = {*selector.items() for selector in selectors}
    selected = [*_selectors_of(selection, named_values) for selection in selections]
    limits.within(len(selected) * len(selectors), limits.TABLE_ROWS, "contexts for the expectations", "Give --cases.")

    distinct: dict[str, Mapping[str, object]] = {}

    def add(context: Mapping[str, str | list[str]]) -> None:
        distinct[in_words(dict(sorted(context.items())))] = context

    def add_joint(pairs: Iterable[tuple[Selector, Selector]]) -> None:
        for one, other in pairs:
            if _can_both_match(one, other):
                add(joint_context(one, other))

    for selector in selectors:
        add(selector)
    if len(selectors) <= MOST_PAIRED_SELECTORS:
        add_joint(combinations(selectors, 2))
    add_joint(product(selected, selectors))
    return read_contexts(_as_table(distinct.values(), matrices), *matrices)


def _selectors_of(selection: Selection, named_values: set[tuple[str, str]]) -> list[Selector]:
    """Each combination of the selected values that rules name. Any other is left to select no row, as a typo does."""
    choices = []
    for dimension, values in selection.items():
        pairs = [(dimension, value) for value in values if value and (dimension, value) in named_values]
        if pairs:
            choices.append(pairs)
    limits.within(prod(map(len, choices)), limits.TABLE_ROWS, "contexts for an expectation", "Give --cases.")
    return [dict(pairs) for pairs in product(*choices)]


def _can_both_match(one: Selector, other: Selector) -> bool:
    return all(one[dimension] == other[dimension] for dimension in one if dimension in other and dimension != SKILL)
