"""A council as arrays of codes, and the resolution of cells against them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from councilsim.core import limits
from councilsim.core.frames import categorical, code_type, look_up, positions
from councilsim.core.precedence import ABSENT, Codes, Flags, first_present, only_where
from councilsim.policies.council.rules.spec import DEGRADED, DETERMINISTIC, LIGHT, SOURCES, TIERS, Pick, Spec

TASK, TIER, TABLE, HARNESS_DEFAULT, NO_HARNESS = range(len(SOURCES))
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

Cells = dict[str, Any]


@dataclass(frozen=True)
class Vocabulary:
    """The names behind the codes. The two sides of a diff share one, so that their cells line up."""

    scenarios: tuple[str, ...]
    jobs: tuple[str, ...]
    models: tuple[str, ...]
    efforts: tuple[str, ...]
    harnesses: tuple[str, ...]
    columns: dict[str, str]
    # Names that overrides still use and no council has, such as a model that was retired.
    stale: frozenset[str] = frozenset()

    @classmethod
    def of(cls, *specs: Spec) -> "Vocabulary":
        def union(groups: Iterable[Iterable[str]]) -> tuple[str, ...]:
            return tuple(dict.fromkeys(name for group in groups for name in group))

        return cls(
            scenarios=(*union(spec.scenarios for spec in specs), DEGRADED),
            jobs=union(spec.jobs for spec in specs),
            models=union(spec.models for spec in specs),
            efforts=union(spec.efforts for spec in specs),
            harnesses=union(spec.providers.values() for spec in specs),
            columns={s.column: name for spec in specs for name, s in spec.scenarios.items()},
        )

    @property
    def table_scenarios(self) -> tuple[str, ...]:
        """The scenarios that have a table of picks, which is all but `degraded`."""
        return self.scenarios[TABLE_SCENARIOS]

    def decode(self, cells: Cells) -> dict[str, Any]:
        """Cells as flat columns, with text for codes."""
        names = {"tier": TIERS, "model": self.models, "effort": self.efforts, "harness": self.harnesses}
        return {
            column: values.ravel() if values.dtype == bool else categorical(values, names.get(column, SOURCES))
            for column, values in cells.items()
        }


class Tables:
    """Arrays are indexed by scenario, then job. A leading axis of two is model, then effort."""

    def __init__(self, spec: Spec, names: Vocabulary | None = None) -> None:
        self.spec = spec
        self.names = names = names or Vocabulary.of(spec)
        cells = len(names.scenarios) * len(names.jobs)
        limits.within(cells, limits.TABLE_CELLS, f"{spec.name}: jobs times scenarios", "Split the council.")

        self.tier = positions((spec.jobs[job].tier if job in spec.jobs else None for job in names.jobs), TIERS)
        self.takes_model: Flags = (self.tier != ABSENT) & (self.tier != TIERS.index(DETERMINISTIC))
        self.has_scenario = np.array([name in spec.scenarios or name == DEGRADED for name in names.scenarios])
        self.degraded = np.array([name == DEGRADED for name in names.scenarios])
        self.harness = positions(
            (spec.harness_of(model) if model in spec.models else None for model in names.models), names.harnesses
        )
        harnesses = [spec.scenarios[s].harnesses if s in spec.scenarios else () for s in names.scenarios]
        self.installed = np.array([[h in present for h in names.harnesses] for present in harnesses])

        table = self._codes([spec.picks.get((s, job)) for s in names.scenarios for job in names.jobs])
        base, layer = first_present(
            (table.reshape(2, len(names.scenarios), -1), TABLE),
            (self._codes([spec.default])[:, None], (HARNESS_DEFAULT + self.degraded[:, None]).astype(np.int8)),
        )
        self.base, self.base_layer = only_where(self.takes_model, base), layer[0]

        anchors = [spec.picks.get((s, spec.anchor or ""), spec.default) for s in names.scenarios]
        self.anchor_harness = self.harness[self._codes(anchors)[0]]

    def _codes(self, picks: list[Pick | None] | list[Pick]) -> Codes:
        models = positions((pick.model if pick else None for pick in picks), self.names.models)
        return np.stack([models, positions((pick.effort if pick else None for pick in picks), self.names.efforts)])

    def resolve(self, scenario: Codes, job: Codes, tier_offer: Codes, task_offer: Codes) -> Cells:
        """Every outcome of the cells at `scenario` and `job`, under these offers of model and effort."""
        cell = scenario * np.intp(len(self.tier)) + job
        tier, takes_model = look_up(self.tier, job), look_up(self.takes_model, job)
        base_layer = self.base_layer.take(cell)
        (model, model_source), (effort, effort_source) = (
            first_present(
                (only_where(takes_model, task_offer[field]), TASK),
                (only_where(takes_model, tier_offer[field]), TIER),
                (self.base[field].take(cell), base_layer),
            )
            for field in range(2)
        )
        source, _ = first_present((np.minimum(model_source, effort_source), 0), (np.array(TABLE, np.int8), 0))
        harness = look_up(self.harness, model)
        installed = look_up(
            self.installed.ravel(), scenario * code_type(self.installed.size)(len(self.names.harnesses)) + harness
        )
        crosses = (tier == TIERS.index(LIGHT)) & ~look_up(self.degraded, scenario)
        crosses = crosses & (harness != look_up(self.anchor_harness, scenario))
        tier = np.broadcast_to(tier, model.shape)
        values = (tier, model, effort, harness, source, model_source, effort_source, crosses)
        return dict(zip(OUTCOMES, (*values, installed | ~takes_model)))
