"""The council that users hold, and the questions that it answers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import pandas as pd

from councilsim.council import generate
from councilsim.council.change import CouncilChange
from councilsim.council.crossings import crossings
from councilsim.council.edits import Editable
from councilsim.council.explain import Explanation, explain
from councilsim.council.generate import Chosen
from councilsim.council.layers import Cases, Layers
from councilsim.council.overrides import Overrides
from councilsim.council.roles import RoleView, role_frame
from councilsim.council.run import CouncilRun
from councilsim.council.seats import provider_loss, seats_frame
from councilsim.council.spec import DEFAULTS
from councilsim.council.sweep import BATCH_ROWS, sweep, sweep_batches
from councilsim.council.tables import Tables
from councilsim.council.traces import traces
from councilsim.errors import InputError, counted, some
from councilsim.frames import from_rows
from councilsim.policy import Policy


@dataclass(frozen=True, repr=False)
class Council(Editable, Policy):
    """Wherever `overrides` is taken, it may be `Overrides`, a DataFrame of override rows, or None."""

    def __repr__(self) -> str:
        sizes = (counted(len(self.jobs), "job"), counted(len(self.models), "model"))
        return f"<Council from {self.name}: {', '.join(sizes)}, tables for {some(self.scenarios, 5)}>"

    @cached_property
    def tables(self) -> Tables:
        return Tables(self)

    def layers(self, overrides: Cases = None) -> Layers:
        return self._bare if overrides is None else Layers(self.tables, overrides)

    @cached_property
    def _bare(self) -> Layers:
        return Layers(self.tables, None)

    def catalogue(self) -> pd.DataFrame:
        """A row for each job. `live` is missing where it is unknown."""
        rows = (
            (
                name,
                job.label or None,
                job.tier,
                job.batching or None,
                job.rider,
                self.rides.get(name),
                job.row,
                job.live,
            )
            for name, job in self.jobs.items()
        )
        frame = from_rows(rows, ("job", "label", "tier", "batching", "rider", "rides", "row", "live"))
        return frame.astype({"row": object, "live": object}).astype({"row": "Int64", "live": "boolean"})

    def sweep(self, overrides: Cases = None) -> pd.DataFrame:
        """Every job in every scenario under every set, `defaults` first."""
        return sweep(self.layers(overrides))

    def sweep_batches(self, overrides: Cases = None, rows: int = BATCH_ROWS) -> Iterator[pd.DataFrame]:
        """The same rows as `sweep`, about `rows` at a time."""
        return sweep_batches(self.tables, overrides, rows)

    def explain(self, job: str, scenario: str, overrides: Cases = None, override_set: str | None = None) -> Explanation:
        """What every layer offered one cell, and what won. The set need not be named if there is only one."""
        job, scenario = self.job_named(job), self.scenario_named(scenario)
        return explain(self.one_set(overrides, override_set), job, scenario)

    def seats(self, overrides: Cases = None, omp: bool = False) -> pd.DataFrame:
        """What really runs, for every set and scenario. `omp` says that the hosts have OMP."""
        return seats_frame(self.layers(overrides), omp)

    def provider_loss(self, overrides: Cases = None, scenario: str | None = None, omp: bool = False) -> pd.DataFrame:
        """The seats that change when a host loses a harness. It starts in the scenario with the most."""
        return provider_loss(self.layers(overrides), scenario, omp)

    def crossings(self, overrides: Cases = None, beside: str | None = None) -> pd.DataFrame:
        """Each light job's cross-harness flag, and whether it really runs apart from a heavy job (the anchor)."""
        return crossings(self.layers(overrides), beside)

    def roles(self, overrides: Cases = None, override_set: str | None = None, provider: str | None = None) -> RoleView:
        """One host's role view. Name the enabled `provider` for the Dual and Single form."""
        if provider is not None:
            self.scenario_alone(provider)
        layers = self.one_set(overrides, override_set)
        cells = role_frame(layers)
        cells = cells[cells["override_set"] == layers.sets.categories[-1]].reset_index(drop=True)
        return RoleView(self, cells, provider)

    def traces(self, overrides: Cases = None) -> pd.DataFrame:
        """The ledger that hosts would write if every seat and job that can run made one call."""
        return traces(self.layers(overrides))

    def single_edits(self, jobs: Chosen = None, scenarios: Chosen = None) -> Overrides:
        """A set for every way to change the model or the effort of one pick."""
        return generate.single_edits(self, jobs, scenarios)

    def grid(
        self,
        *,
        tiers: Chosen = None,
        jobs: Chosen = None,
        models: Chosen = None,
        efforts: Chosen = None,
        scenario: str | None = None,
    ) -> Overrides:
        """A set for every combination of models and efforts, by default all of them, over the tiers and jobs."""
        return generate.grid(self, tiers, jobs, models, efforts, scenario)

    def run(self, overrides: Cases = None) -> CouncilRun:
        return CouncilRun(self.layers(overrides))

    def change_from(self, old: Self, cases: Cases, old_cases: Cases) -> CouncilChange:
        return CouncilChange(old, self, cases, old_cases)

    def blank(self) -> Self:
        return replace(self, jobs={}, picks={}, declared_seats={}, declared_roles={}, origins=(), typescript=None)

    def one_set(self, overrides: Cases, name: str | None) -> Layers:
        """Layers whose last set is the named one, or else the only one."""
        layers = self.layers(overrides)
        given = layers.overrides
        if name is not None:
            return self.layers(given.only(name))
        if len(given) > 1:
            raise InputError(
                f"there are {len(given):,} override sets. Name one of: {some([DEFAULTS, *given.sets], 8)}."
            )
        return layers
