"""Contexts, and the rule and model that each one gets."""

from collections.abc import Iterable, Mapping
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from councilsim import limits
from councilsim.cases import name_sets, read_cases, with_outcomes
from councilsim.frames import (
    categorical,
    code_type,
    codes_in,
    from_rows,
    in_threads,
    look_up,
    positions,
    text_type,
)
from councilsim.matrix.lookup import best_ranks
from councilsim.matrix.rules import OVERRIDE, SKILL, STANDARD, Rules
from councilsim.precedence import ABSENT, Codes, first_present

SOURCES = ("rule", "default", "override")
OUTCOMES = ("rule", "dimensions", "model", "source")


def read_contexts(given: Any, *matrices: Rules) -> pd.DataFrame:
    """The given contexts, checked, or else one for each rule."""
    dimensions = list(dict.fromkeys(dimension for matrix in matrices for dimension in matrix.values))
    if given is None:
        rules = [rule for matrix in matrices for rule in matrix.rules]
        given = from_rows(([rule.selector.get(d) for d in dimensions] for rule in rules), dimensions or ["agent"])
        given = given if dimensions else given.reindex(range(len(rules)))
    return read_cases(given, (*STANDARD, OVERRIDE), SKILL, own=dimensions)


def product_of(values: Mapping[str, Any]) -> pd.DataFrame:
    choices = {d: list(v) if isinstance(v, Iterable) and not isinstance(v, str) else [v] for d, v in values.items()}
    sizes = [len(options) for options in choices.values()]
    limits.within(prod(sizes), limits.TABLE_ROWS, "contexts", "Give fewer values.")
    picked = np.indices(sizes, np.int32).reshape(len(sizes), prod(sizes))
    columns = (from_rows(([option] for option in options), ["value"])["value"] for options in choices.values())
    return pd.DataFrame({d: column.array.take(rows) for d, column, rows in zip(choices, columns, picked)})


def sweep(matrix: Rules, contexts: pd.DataFrame) -> pd.DataFrame:
    ranked, rank = matrix.ranked, winners(matrix, contexts)
    overrides = contexts[OVERRIDE].cat.categories.tolist() if OVERRIDE in contexts else []
    models = list(dict.fromkeys([*(rule.target for rule in matrix.rules), *overrides]))
    override = codes_in(pd.Categorical(contexts[OVERRIDE]), models) if overrides else np.array([ABSENT], np.int8)
    index = rank.astype(np.intp)
    model, source = first_present(
        (override, SOURCES.index("override")),
        (
            positions((rule.target for rule in ranked), models).take(index),
            (rank == len(ranked) - 1).view(np.int8),
        ),
    )
    values = (
        categorical(rank, text_type([rule.id for rule in ranked])),
        (matrix.coded > 0).sum(axis=0, dtype=np.int8).take(index),
        categorical(model, text_type(models)),
        categorical(source, SOURCES),
    )
    return with_outcomes(contexts, dict(zip(OUTCOMES, values)))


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
        return look_up(np.array(table, code_type(len(named) + 1)), column.codes, 0)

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
