"""Edits to override sets. Each returns new ones, in which the entries that were there keep their places."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from councilsim.core.findings import WHAT_IF
from councilsim.core.frames import records
from councilsim.policies.council.rules.overrides import Overrides, as_overrides, from_entries
from councilsim.policies.council.rules.spec import FIELDS, Spec


class Override(NamedTuple):
    """One entry, as it is written. It has a `tier` or a `job`. With no `scenario` it holds in all of them."""

    override_set: str
    tier: str | None
    job: str | None
    scenario: str | None
    model: str | None
    effort: str | None


def entries_of(overrides: Overrides, rows: np.ndarray | slice = slice(None)) -> list[Override]:
    """Some of the entries, as plain values."""
    return [Override(**row) for row in records(overrides.frame().iloc[rows])]


def what_is_said(overrides: Overrides | None) -> pd.DataFrame:
    """The entries as text, to be compared."""
    return as_overrides(overrides).frame().astype(object)


def with_override(overrides: Overrides, council: Spec, wanted: Override) -> Overrides:
    """The sets with one override given some fields. If its set has no entry for that place yet, one is added."""
    owner = overrides.sets.tolist().index(wanted.override_set)
    own_rows = np.flatnonzero(overrides.owner == owner)
    rows = own_rows[[_is_same_place(entry, wanted, council) for entry in entries_of(overrides, own_rows)]]
    if not len(rows):
        added = from_entries([wanted.override_set], [(*wanted, WHAT_IF, "")]).entries.assign(owner=owner)
        return replace(overrides, entries=_joined(overrides.entries, added))

    entries = overrides.entries.copy()
    for field in FIELDS:
        if (value := getattr(wanted, field)) is not None:
            entries[field] = _with_value(overrides.column(field), rows, value)
    return replace(overrides, entries=entries)


def with_successor(overrides: Overrides, model: str, successor: str) -> Overrides:
    """The sets with one model in place of another. A what-if may spell it in any letter case, and a host may not."""
    models = overrides.column("model")
    spellings = [name for name in models.categories if name.casefold() == model.casefold()]
    rows = np.flatnonzero(models.isin([model]) | (models.isin(spellings) & ~overrides.from_host))
    if not len(rows):
        return overrides
    return replace(overrides, entries=overrides.entries.assign(model=_with_value(models, rows, successor)))


def _is_same_place(entry: Override, wanted: Override, council: Spec) -> bool:
    """What-if sets may call a job by its role, and a scenario by its settings column, in any letter case."""
    jobs = {name.casefold(): role.job.casefold() for name, role in council.declared_roles.items()}
    scenarios = {each.column.casefold(): name.casefold() for name, each in council.scenarios.items()}

    def place(override: Override) -> tuple[str, str, str]:
        tier, job, scenario = ((name or "").casefold() for name in override[1:4])
        return (
            tier,
            job if job in map(str.casefold, council.jobs) else jobs.get(job, job),
            scenarios.get(scenario, scenario),
        )

    return place(entry) == place(wanted)


def _with_value(column: pd.Categorical, rows: np.ndarray, value: str) -> pd.Categorical:
    edited = column.copy() if value in column.categories else column.add_categories([value])
    edited[rows] = value
    return edited.remove_unused_categories()


def _joined(entries: pd.DataFrame, more: pd.DataFrame) -> pd.DataFrame:
    columns: dict[str, object] = {}
    for name in entries.columns:
        if entries[name].dtype == "category":
            columns[name] = pd.api.types.union_categoricals([entries[name], more[name]])
        else:
            values = np.concatenate([entries[name].to_numpy(), more[name].to_numpy()])
            columns[name] = pd.Series(values, dtype=values.dtype)
    return pd.DataFrame(columns)
