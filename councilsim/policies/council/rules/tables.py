"""A council as arrays of codes, and the one resolver that every answer goes through.

A *cell* is one job in one scenario. Its two *fields* are its model and its effort, and each is resolved on its own:
a task override beats a tier override, which beats the council's table, which beats the harness default.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from councilsim.core import limits
from councilsim.core.frames import Names, categorical, code_type, look_up, pooled, positions, text_index
from councilsim.core.precedence import ABSENT, Codes, Flags, coalesce, first_present, only_where
from councilsim.policies.council.rules.spec import DEGRADED, DETERMINISTIC, FIELDS, LIGHT, SOURCES, TIERS, Pick, Spec

# The two places on a field axis.
MODEL = FIELDS.index("model")
EFFORT = FIELDS.index("effort")

# The codes of the layers. A lower code beats a higher one.
TASK = SOURCES.index("task-override")
TIER = SOURCES.index("tier-override")
TABLE = SOURCES.index("council-table")
HARNESS_DEFAULT = SOURCES.index("harness-default")
NO_HARNESS = SOURCES.index("degraded")

# What `Tables.resolve` says of each cell.
OUTCOMES = (
    "tier",
    "model",
    "effort",
    "harness",
    "source",
    "model_source",
    "effort_source",
    "cross_harness",
    "runnable",
)

# Slices a scenario axis to the scenarios that have a table of picks: all but `degraded`, which is always last.
TABLE_SCENARIOS = slice(None, -1)

# Outcomes by name. Each is an array of codes or flags, and all have one shape.
Cells = dict[str, Codes]


@dataclass(frozen=True)
class Vocabulary:
    """The names behind the codes. The two sides of a diff share one, so that their cells line up.

    Attributes:
        scenarios: Every scenario, with `degraded` last.
        jobs: Every job.
        models: Every model.
        efforts: Every effort, from the lowest up.
        harnesses: Every harness that a provider runs on.
        columns: The scenario that each column of a settings file stands for.
        stale: Those of the names that overrides still use and no council has, such as a model that was retired.
    """

    scenarios: tuple[str, ...]
    jobs: tuple[str, ...]
    models: tuple[str, ...]
    efforts: tuple[str, ...]
    harnesses: tuple[str, ...]
    columns: dict[str, str]
    stale: frozenset[str] = frozenset()

    @classmethod
    def of(cls, *specs: Spec) -> Vocabulary:
        """The names of some councils together. Where they disagree on an order, the first has its way."""
        return cls(
            scenarios=(*_union(spec.scenarios for spec in specs), DEGRADED),
            jobs=_union(spec.jobs for spec in specs),
            models=_union(spec.models for spec in specs),
            efforts=_merged_scale(spec.efforts for spec in specs),
            harnesses=_union(spec.providers.values() for spec in specs),
            columns={scenario.column: name for spec in specs for name, scenario in spec.scenarios.items()},
        )

    @property
    def table_scenarios(self) -> tuple[str, ...]:
        """The scenarios that have a table of picks, which is all but `degraded`."""
        return self.scenarios[TABLE_SCENARIOS]

    @cached_property
    def effort_type(self) -> pd.CategoricalDtype:
        """The type of a column of efforts. It is ordered, so that `frame.effort >= "high"` works."""
        return pd.CategoricalDtype(text_index(self.efforts), ordered=True)

    def decode(self, cells: Cells) -> dict[str, Any]:
        """Cells as the flat columns of a frame: categoricals for codes, and flags as they are."""
        names: dict[str, Names] = {
            "tier": TIERS,
            "model": self.models,
            "effort": self.effort_type,
            "harness": self.harnesses,
            "source": SOURCES,
            "model_source": SOURCES,
            "effort_source": SOURCES,
        }
        return {
            column: values.ravel() if values.dtype == bool else categorical(values, names[column])
            for column, values in cells.items()
        }


def _union(groups: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(*group for group in groups))


def _merged_scale(scales: Iterable[Sequence[str]]) -> tuple[str, ...]:
    """Ordered names as one order. A name that the earlier scales lack goes just below the next one up in its own."""
    merged: list[str] = []
    for scale in scales:
        place = len(merged)
        for name in reversed(scale):
            if name in merged:
                place = merged.index(name)
            else:
                merged.insert(place, name)
    return tuple(merged)


def flat_index(row: Codes, column: Codes, width: int, dtype: type[np.signedinteger] = np.intp) -> Codes:
    """Where `[row, column]` lies in a flattened array of that `width`. Codes are narrow, so they are widened first."""
    index = pooled(np.broadcast_shapes(row.shape, column.shape), dtype)
    np.multiply(row, width, dtype=dtype, out=index)
    index += column
    return index


class Tables:
    """One council as arrays of codes.

    In a diff, `names` also has the other side's jobs, scenarios and models, which this council may lack.

    Attributes:
        spec: The council.
        names: The names behind the codes.
        tier: By job, its tier, or `ABSENT` if the council lacks the job.
        takes_model: By job, whether the council has it and it is not deterministic.
        has_scenario: By scenario, whether the council has it.
        degraded: By scenario, whether it is `degraded`.
        harness: By model, its harness, or `ABSENT` if the council lacks the model.
        installed: By scenario and harness, whether such a host has it.
        base: By field, scenario and job, what the cell gets with no override, or `ABSENT` if it takes no model.
        base_layer: By scenario and job, the layer of that: `TABLE`, `HARNESS_DEFAULT` or `NO_HARNESS`.
        anchor_harness: By scenario, the harness that the anchor is on with no override.
    """

    def __init__(self, spec: Spec, names: Vocabulary | None = None) -> None:
        names = names or Vocabulary.of(spec)
        self.spec = spec
        self.names = names
        cell_count = len(names.scenarios) * len(names.jobs)
        limits.within(cell_count, limits.TABLE_CELLS, f"{spec.name}: jobs times scenarios", "Split the council.")

        tiers = [spec.jobs[job].tier if job in spec.jobs else None for job in names.jobs]
        self.tier: Codes = positions(tiers, TIERS)
        self.takes_model: Flags = (self.tier != ABSENT) & (self.tier != TIERS.index(DETERMINISTIC))
        self.has_scenario: Flags = np.array([name in spec.scenarios or name == DEGRADED for name in names.scenarios])
        self.degraded: Flags = np.array([name == DEGRADED for name in names.scenarios])

        harnesses = [spec.harness_of(model) if model in spec.models else None for model in names.models]
        self.harness: Codes = positions(harnesses, names.harnesses)
        self.installed: Flags = np.array([self._installed_in(scenario) for scenario in names.scenarios], bool)

        base, layer = self._table_over_default()
        self.base: Codes = only_where(self.takes_model, base)
        # A pick has both fields, so they come from one layer.
        self.base_layer: Codes = layer[MODEL]

        anchor_picks = [spec.picks.get((scenario, spec.anchor or ""), spec.default) for scenario in names.scenarios]
        self.anchor_harness: Codes = self.harness[self._codes(anchor_picks)[MODEL]]

    def _installed_in(self, scenario: str) -> list[bool]:
        entry = self.spec.scenarios.get(scenario)
        return [entry is not None and harness in entry.harnesses for harness in self.names.harnesses]

    def _table_over_default(self) -> tuple[Codes, Codes]:
        """Each cell's pick or else the default, and which of them it is. Both are by field, scenario and job."""
        names = self.names
        picks = [self.spec.picks.get((scenario, job)) for scenario in names.scenarios for job in names.jobs]
        table = self._codes(picks).reshape(len(FIELDS), len(names.scenarios), len(names.jobs))
        default = self._codes([self.spec.default]).reshape(len(FIELDS), 1, 1)
        default_layer = np.where(self.degraded, NO_HARNESS, HARNESS_DEFAULT).astype(np.int8)
        return first_present((table, TABLE), (default, default_layer[:, None]))

    def _codes(self, picks: Sequence[Pick | None]) -> Codes:
        """Picks as codes, by field and pick."""
        models = positions((pick.model if pick else None for pick in picks), self.names.models)
        efforts = positions((pick.effort if pick else None for pick in picks), self.names.efforts)
        return np.stack([models, efforts])

    def resolve(self, scenario: Codes, job: Codes, tier_offer: Codes, task_offer: Codes) -> Cells:
        """The `OUTCOMES` of some cells.

        The cells may be laid out in any shape. The arguments broadcast together, once the offers have lost their
        first axis, which is by field.

        Args:
            scenario: Each cell's scenario.
            job: Each cell's job.
            tier_offer: What overrides of the job's tier offer each cell, or `ABSENT`.
            task_offer: What overrides of the job itself offer each cell, or `ABSENT`.
        """
        cell = flat_index(scenario, job, len(self.names.jobs))
        takes_model = look_up(self.takes_model, job)
        base_layer = self.base_layer.take(cell)

        def value_and_layer(field: int) -> tuple[Codes, Codes]:
            return first_present(
                (only_where(takes_model, task_offer[field]), TASK),
                (only_where(takes_model, tier_offer[field]), TIER),
                (self.base[field].take(cell), base_layer),
            )

        model, model_source = value_and_layer(MODEL)
        effort, effort_source = value_and_layer(EFFORT)
        stronger_source = np.minimum(model_source, effort_source)
        tier = look_up(self.tier, job)
        harness = look_up(self.harness, model)
        return {
            "tier": np.broadcast_to(tier, model.shape),
            "model": model,
            "effort": effort,
            "harness": harness,
            # Neither field of a deterministic job has a source. It is the table that gives it no model.
            "source": coalesce(stronger_source, np.array(TABLE, np.int8)),
            "model_source": model_source,
            "effort_source": effort_source,
            "cross_harness": self._crosses(scenario, tier, harness),
            "runnable": self._is_installed(scenario, harness) | ~takes_model,
        }

    def _crosses(self, scenario: Codes, tier: Codes, harness: Codes) -> Flags:
        """Whether each cell is a light job on another harness than the anchor's."""
        can_cross: Flags = (tier == TIERS.index(LIGHT)) & ~look_up(self.degraded, scenario)
        leaves_anchor: Flags = harness != look_up(self.anchor_harness, scenario)
        return can_cross & leaves_anchor

    def _is_installed(self, scenario: Codes, harness: Codes) -> Flags:
        """Whether each cell's host has its harness. The answer means nothing where the harness is `ABSENT`."""
        index = flat_index(scenario, harness, len(self.names.harnesses), code_type(self.installed.size))
        return look_up(self.installed.ravel(), index)
