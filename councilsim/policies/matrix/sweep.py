"""Contexts, and the rule and model that each one gets."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, combinations, product
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from councilsim.core import limits
from councilsim.core.frames import (
    categorical,
    code_type,
    codes_in,
    from_rows,
    in_threads,
    look_up,
    positions,
    text_column,
    text_type,
)
from councilsim.core.policy import Selection
from councilsim.core.precedence import ABSENT, Codes, first_present, only_where
from councilsim.core.words import in_words
from councilsim.policies.cases.table import name_sets, read_cases, with_outcomes
from councilsim.policies.matrix.analysis import joint_context
from councilsim.policies.matrix.lookup import best_ranks
from councilsim.policies.matrix.rules import KNOWN, OVERRIDE, SKILL, STANDARD, Rule, Rules

SOURCES = ("rule", "default", "override")
MOST_PAIRED_RULES = 500


def outcomes(tuning: tuple[str, ...]) -> tuple[str, ...]:
    """The columns that a sweep adds to its contexts."""
    return "rule", "dimensions", "model", *tuning, "source"


def read_contexts(given: Any, *matrices: Rules) -> pd.DataFrame:
    """The given contexts, checked, or else one for each rule."""
    dimensions = list(dict.fromkeys(dimension for matrix in matrices for dimension in matrix.values))
    if given is None:
        given = _table([rule.selector for matrix in matrices for rule in matrix.rules], dimensions)
    table = _flattened(given)
    # A column such as `state` is no typo for `stage` unless some rule selects on that.
    inputs = [name for name in KNOWN if name in STANDARD or name in getattr(table, "columns", ())]
    return read_cases(table, (*inputs, OVERRIDE), SKILL, own=dimensions)


def witnesses(matrices: Sequence[Rules], selections: Sequence[Selection]) -> pd.DataFrame:
    """Contexts to hold expectations against, where none are given.

    If a rule wins any context that an expectation selects, it wins the smallest: its own selector with the selected
    values. Pairs of rules are tried too, unless there are very many, to see an old breach spread.
    """
    by_selector = {tuple(sorted(rule.selector.items())): rule for matrix in matrices for rule in matrix.rules}
    rules = list(by_selector.values())
    selected = [Rule("", selector, "") for selection in selections for selector in _selectors(selection, rules)]
    limits.within(len(selected) * len(rules), limits.TABLE_ROWS, "contexts for the expectations", "Give --cases.")
    pairs = chain(combinations(rules, 2) if len(rules) <= MOST_PAIRED_RULES else (), product(selected, rules))
    joint = (joint_context(one, other) for one, other in pairs if _can_both_match(one, other))
    contexts = chain((rule.selector for rule in rules), joint)
    distinct = {in_words(dict(sorted(context.items()))): context for context in contexts}
    dimensions = [dimension for matrix in matrices for dimension in matrix.values]
    return read_contexts(_table(list(distinct.values()), dimensions), *matrices)


def _selectors(selection: Selection, rules: Sequence[Rule]) -> list[dict[str, str]]:
    """Each combination of the selected values that rules name. Any other is left to select no row, as a typo does."""
    named = {pair for rule in rules for pair in rule.selector.items()}
    choices = [
        [(key, value) for value in values if value and (key, value) in named] for key, values in selection.items()
    ]
    choices = [pairs for pairs in choices if pairs]
    limits.within(prod(map(len, choices)), limits.TABLE_ROWS, "contexts for an expectation", "Give --cases.")
    return [dict(pairs) for pairs in product(*choices)]


def _can_both_match(one: Rule, other: Rule) -> bool:
    return all(key == SKILL or other.selector.get(key, value) == value for key, value in one.selector.items())


def _table(contexts: Sequence[Mapping[str, Any]], dimensions: Sequence[str]) -> pd.DataFrame:
    columns = list(dict.fromkeys(dimensions)) or STANDARD[:1]
    return from_rows(([context.get(dimension) for dimension in columns] for context in contexts), columns)


def _flattened(given: Any) -> Any:
    """Contexts may nest dimensions under `extra`, as selectors do."""
    if not isinstance(given, pd.DataFrame):
        return given
    flat = given.rename(columns=lambda name: str(name).removeprefix("extra."))
    cells = flat["extra"].tolist() if list(flat.columns).count("extra") == 1 else []
    if not any(isinstance(cell, dict) for cell in cells):
        return flat
    extras = pd.DataFrame([cell if isinstance(cell, dict) else {} for cell in cells], given.index, dtype=object)
    flat = pd.concat([flat.drop(columns="extra"), extras], axis=1)
    flat.attrs = given.attrs
    return flat


def product_of(values: Mapping[str, Any]) -> pd.DataFrame:
    choices = {d: list(v) if isinstance(v, Iterable) and not isinstance(v, str) else [v] for d, v in values.items()}
    sizes = [len(options) for options in choices.values()]
    limits.within(prod(sizes), limits.TABLE_ROWS, "contexts", "Give fewer values.")
    picked = np.indices(sizes, np.int32).reshape(len(sizes), prod(sizes))
    columns = (from_rows(([option] for option in options), ["value"])["value"] for options in choices.values())
    return pd.DataFrame({d: column.array.take(rows) for d, column, rows in zip(choices, columns, picked)})


def sweep(matrix: Rules, contexts: pd.DataFrame, tuning: tuple[str, ...]) -> pd.DataFrame:
    """Each context's rule and model, with a column for each name in `tuning`."""
    ranked, rank = matrix.ranked, winners(matrix, contexts)
    overrides = contexts[OVERRIDE].cat.categories.tolist() if OVERRIDE in contexts else []
    models = list(dict.fromkeys([*(rule.target for rule in matrix.rules), *overrides]))
    override = codes_in(pd.Categorical(contexts[OVERRIDE]), models) if overrides else np.array([ABSENT], np.int8)
    index = rank.astype(np.intp)
    model, source = first_present(
        (override, SOURCES.index("override")),
        (positions((rule.target for rule in ranked), models).take(index), (rank == len(ranked) - 1).view(np.int8)),
    )
    values = (
        categorical(rank, text_type([rule.id for rule in ranked])),
        (matrix.coded > 0).sum(axis=0, dtype=np.int8).take(index),
        categorical(model, text_type(models)),
        *(_tuning_column(name, ranked, only_where(override < 0, rank)) for name in tuning),
        categorical(source, SOURCES),
    )
    return with_outcomes(contexts, dict(zip(outcomes(tuning), values)))


def _tuning_column(name: str, ranked: list[Rule], rank: Codes) -> Any:
    """Each context's effort or temperature. `rank` is absent where an override beats the rule, and its tuning too."""
    if name == "temperature":
        return look_up(np.array([rule.temperature for rule in ranked], float), rank, np.nan)
    efforts = text_column([rule.effort for rule in ranked])
    return categorical(look_up(efforts.codes, rank), efforts.dtype)


def winners(matrix: Rules, contexts: pd.DataFrame) -> Codes:
    """The rank of each context's best rule. A context with several skills is tried once for each."""
    count = len(contexts)

    def coded(dimension: str) -> Codes:
        named = matrix.values[dimension]
        if dimension not in contexts or dimension == SKILL:
            return np.zeros(count, np.int8)
        column = contexts[dimension].array
        assert isinstance(column, pd.Categorical)
        table = [named.get(value, 0) for value in column.categories.tolist()]
        recoded: Codes = look_up(np.array(table, code_type(len(named) + 1)), column.codes, 0)
        return recoded

    codes = in_threads(coded, matrix.values, count)
    if SKILL not in matrix.values or SKILL not in contexts:
        return best_ranks(matrix.coded, codes, count)

    named, axis = matrix.values[SKILL], list(matrix.values).index(SKILL)
    set_of, sets = name_sets(contexts, SKILL, named)
    skills = [[named[skill] for skill in names if skill in named] or [0] for names in sets]
    codes[axis] = look_up(np.array([held[0] for held in skills], code_type(len(named) + 1)), set_of, 0)
    best = best_ranks(matrix.coded, codes, count)
    others = np.array([len(held) - 1 for held in skills], np.intp)
    if others.any():
        repeats = look_up(others, set_of, 0)
        limits.within(int(repeats.sum()), limits.SWEEP_ROWS, "skills in all contexts", "Split the table.")
        rows = np.arange(count).repeat(repeats)
        nth = np.arange(len(rows)) - (np.cumsum(repeats) - repeats).take(rows)
        flat = np.array([skill for held in skills for skill in held[1:]], np.int32)
        codes = [column.take(rows) for column in codes]
        codes[axis] = flat.take((np.cumsum(others) - others).take(set_of.take(rows)) + nth)
        np.minimum.at(best, rows, best_ranks(matrix.coded, codes, len(rows)))
    return best
