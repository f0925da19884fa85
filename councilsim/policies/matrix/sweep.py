"""The rule and the model that each context gets."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from councilsim.core import limits
from councilsim.core.blocks import Format
from councilsim.core.frames import (
    categorical,
    code_type,
    codes_in,
    in_threads,
    look_up,
    positions,
    text_column,
    text_type,
)
from councilsim.core.precedence import ABSENT, Codes, first_present, only_where
from councilsim.policies.cases.table import Column, coded_column, name_sets, with_outcomes
from councilsim.policies.matrix.lookup import best_ranks
from councilsim.policies.matrix.rules import OVERRIDE, SKILL, UNNAMED, Rules

SOURCES = ("rule", "default", "override")
FORMATS: Mapping[str, Format] = {"model": "model", OVERRIDE: "model", "source": "layer"}


def outcomes(tuning: tuple[str, ...]) -> tuple[str, ...]:
    """The columns that a sweep adds to its contexts."""
    return "rule", "dimensions", "model", *tuning, "source"


def sweep(matrix: Rules, contexts: pd.DataFrame, tuning: tuple[str, ...]) -> pd.DataFrame:
    """Contexts from `read_contexts`, then their `outcomes`, with a column for each name in `tuning`."""
    # Arrays are by rank where their names say so, and otherwise by context.
    rank = winning_ranks(matrix, contexts)
    models, override = _models_and_overrides(matrix, contexts)
    model_by_rank = positions((rule.target for rule in matrix.ranked), models)
    dimensions_by_rank = (matrix.coded != UNNAMED).sum(axis=0, dtype=np.int8)
    source_by_rank = np.full(len(matrix.rules), SOURCES.index("rule"), np.int8)
    source_by_rank[matrix.default_rank] = SOURCES.index("default")

    # NumPy indexes with this type, and would convert the ranks again for each look-up.
    index = rank.astype(np.intp)
    model, source = first_present(
        (override, SOURCES.index("override")),
        (model_by_rank.take(index), source_by_rank.take(index)),
    )
    columns: dict[str, Column] = {
        "rule": categorical(rank, text_type([rule.id for rule in matrix.ranked])),
        "dimensions": dimensions_by_rank.take(index),
        "model": categorical(model, text_type(models)),
    }
    if tuning:
        # An override beats the rule's effort and temperature too.
        columns |= _tuning_columns(matrix, only_where(override == ABSENT, rank), tuning)
    columns["source"] = categorical(source, SOURCES)
    return with_outcomes(contexts, columns)


def _models_and_overrides(matrix: Rules, contexts: pd.DataFrame) -> tuple[list[str], Codes]:
    """Every model that a context may get, and each context's override as a code among them."""
    targets = list(dict.fromkeys(rule.target for rule in matrix.rules))
    if OVERRIDE not in contexts:
        # One code broadcasts to every context.
        return targets, np.array([ABSENT], np.int8)
    overrides = coded_column(contexts, OVERRIDE)
    models = list(dict.fromkeys([*targets, *overrides.categories.tolist()]))
    return models, codes_in(overrides, models)


def _tuning_columns(matrix: Rules, rank: Codes, tuning: tuple[str, ...]) -> dict[str, Column]:
    """Each context's effort and temperature, which are missing where its `rank` is absent."""
    columns: dict[str, Column] = {}
    if "effort" in tuning:
        effort_by_rank = text_column([rule.effort for rule in matrix.ranked])
        columns["effort"] = categorical(look_up(effort_by_rank.codes, rank), effort_by_rank.dtype)
    if "temperature" in tuning:
        temperature_by_rank = np.array([rule.temperature for rule in matrix.ranked], float)
        columns["temperature"] = look_up(temperature_by_rank, rank, np.nan)
    return columns


def winning_ranks(matrix: Rules, contexts: pd.DataFrame) -> Codes:
    """The rank of each context's best rule."""
    count = len(contexts)

    def codes_of(dimension: str) -> Codes:
        if dimension not in contexts or dimension == SKILL:
            return np.full(count, UNNAMED, np.int8)
        code_of = matrix.values[dimension]
        column = coded_column(contexts, dimension)
        code_by_category = [code_of.get(value, UNNAMED) for value in column.categories.tolist()]
        return look_up(np.array(code_by_category, code_type(len(code_of) + 1)), column.codes, UNNAMED)

    codes = dict(zip(matrix.values, in_threads(codes_of, matrix.values, count)))
    if SKILL in matrix.values and SKILL in contexts:
        return _best_over_skills(matrix, contexts, codes)
    return best_ranks(matrix.coded, list(codes.values()), count)


def _best_over_skills(matrix: Rules, contexts: pd.DataFrame, codes: dict[str, Codes]) -> Codes:
    """Try each context once for each of its skills. `codes` hold its other dimensions."""
    code_of = matrix.values[SKILL]
    skill_sets = name_sets(contexts, SKILL, never_split=code_of)
    # For each distinct set, the codes of the skills that some rule names.
    named = [[code_of[skill] for skill in skills if skill in code_of] for skills in skill_sets.distinct]

    first_by_set = np.array([skills[0] if skills else UNNAMED for skills in named], code_type(len(code_of) + 1))
    with_first_skill = {**codes, SKILL: look_up(first_by_set, skill_sets.codes, UNNAMED)}
    best = best_ranks(matrix.coded, list(with_first_skill.values()), len(contexts))

    further_by_set = [skills[1:] for skills in named]
    if any(further_by_set):
        rows, skill = _a_row_for_each_skill(further_by_set, skill_sets.codes)
        repeated = {dimension: column.take(rows) for dimension, column in codes.items()}
        repeated[SKILL] = skill
        np.minimum.at(best, rows, best_ranks(matrix.coded, list(repeated.values()), len(rows)))
    return best


def _a_row_for_each_skill(skills_by_set: list[list[int]], set_of_context: Codes) -> tuple[Codes, Codes]:
    """For each skill in each context's set: the position of the context, and the skill."""
    all_skills = np.array([*skills for skills in skills_by_set], np.int32)
    size_by_set = np.array([len(skills) for skills in skills_by_set], np.intp)
    start_by_set = np.cumsum(size_by_set) - size_by_set

    size_by_context = look_up(size_by_set, set_of_context, 0)
    limits.within(int(size_by_context.sum()), limits.SWEEP_ROWS, "skills in all contexts", "Split the table.")
    start_by_context = np.cumsum(size_by_context) - size_by_context

    rows = np.arange(len(set_of_context)).repeat(size_by_context)
    place_in_set = np.arange(len(rows)) - start_by_context.take(rows)
    return rows, all_skills.take(start_by_set.take(set_of_context.take(rows)) + place_in_set)
