"""The council that users hold, and the questions that it answers."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import pandas as pd

from councilsim.core.errors import InputError, unknown_name
from councilsim.core.file import CaseFiles, PathLike
from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import from_rows
from councilsim.core.options import Options
from councilsim.core.policy import Policy, ReportPart, Run, Stated
from councilsim.core.words import counted, first_few
from councilsim.io.sources import loaded_cases
from councilsim.policies.council.change import CouncilChange
from councilsim.policies.council.choices import OTHER_HARNESSES, Choice
from councilsim.policies.council.read.native_writer import council_document
from councilsim.policies.council.read.overrides import override_files, overrides_before_and_after, overrides_in
from councilsim.policies.council.review.run import CouncilRun
from councilsim.policies.council.rules import generate
from councilsim.policies.council.rules.crossings import crossings
from councilsim.policies.council.rules.edits import Editable
from councilsim.policies.council.rules.explain import Explanation, explain
from councilsim.policies.council.rules.generate import Chosen
from councilsim.policies.council.rules.layers import Cases, Layers
from councilsim.policies.council.rules.overrides import Overrides, as_overrides
from councilsim.policies.council.rules.roles import RoleView, role_frame
from councilsim.policies.council.rules.seats import provider_loss, seats_frame
from councilsim.policies.council.rules.spec import TIERS
from councilsim.policies.council.rules.sweep import BATCH_ROWS, sweep, sweep_batches
from councilsim.policies.council.rules.tables import Tables
from councilsim.policies.council.rules.traces import traces
from councilsim.policies.council.views.report import council_part

OverridesLike = Overrides | pd.DataFrame | PathLike | None


@dataclass(frozen=True, repr=False)
class Council(Editable, Policy):
    """Tables that give each job a model and an effort in each scenario.

    Wherever `overrides` is taken, it may be `Overrides`, a DataFrame of override rows, a path, or None.
    """

    kind = "council"
    cases_name = "overrides"
    manual = (
        *("sweep", "sweep_batches", "explain", "seats", "provider_loss", "crossings", "roles", "traces", "catalogue"),
        *("live_jobs", "scenario_for", "single_edits", "grid"),
        *("with_pick", "with_default", "with_job", "without_job", "with_model", "retire"),
    )

    def __repr__(self) -> str:
        sizes = (counted(len(self.jobs), "job"), counted(len(self.models), "model"))
        return f"<Council from {self.name}: {', '.join(sizes)}, tables for {first_few(self.scenarios, 5)}>"

    @cached_property
    def tables(self) -> Tables:
        return Tables(self)

    def layers(self, overrides: OverridesLike = None) -> Layers:
        return self._bare if overrides is None else Layers(self.tables, loaded_cases(overrides, self))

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

    def sweep(self, overrides: OverridesLike = None) -> pd.DataFrame:
        """Every job in every scenario under every set, `defaults` first."""
        return sweep(self.layers(overrides))

    def sweep_batches(self, overrides: OverridesLike = None, rows: int = BATCH_ROWS) -> Iterator[pd.DataFrame]:
        """The same rows as `sweep`, about `rows` at a time."""
        return sweep_batches(self.tables, loaded_cases(overrides, self), rows)

    def explain(
        self, job: str, scenario: str, overrides: OverridesLike = None, override_set: str | None = None
    ) -> Explanation:
        """What every layer offered one cell, and what won. The set need not be named if there is only one."""
        job, scenario = self.job_named(job), self.scenario_named(scenario)
        return explain(self.one_set(overrides, override_set), job, scenario)

    def seats(self, overrides: OverridesLike = None, omp: bool = False) -> pd.DataFrame:
        """What really runs, for every set and scenario. `omp` says that the hosts have OMP."""
        return seats_frame(self.layers(overrides), omp)

    def provider_loss(
        self, overrides: OverridesLike = None, scenario: str | None = None, omp: bool = False
    ) -> pd.DataFrame:
        """The seats that change when a host loses a harness. It starts in the scenario with the most."""
        return provider_loss(self.layers(overrides), scenario, omp)

    def crossings(self, overrides: OverridesLike = None, beside: str | None = None) -> pd.DataFrame:
        """Each light job's cross-harness flag, and whether it really runs apart from a heavy job (the anchor)."""
        return crossings(self.layers(overrides), beside)

    def roles(
        self, overrides: OverridesLike = None, override_set: str | None = None, provider: str | None = None
    ) -> RoleView:
        """One host's role view. Name the enabled `provider` for the Dual and Single form."""
        if provider is not None:
            self.scenario_alone(provider)
        layers = self.one_set(overrides, override_set)
        cells = role_frame(layers)
        cells = cells[cells["override_set"] == layers.sets.categories[-1]].reset_index(drop=True)
        return RoleView(self, cells, provider)

    def traces(self, overrides: OverridesLike = None) -> pd.DataFrame:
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

    def run(self, overrides: OverridesLike = None) -> CouncilRun:
        return CouncilRun(self.layers(overrides))

    def change_from(self, old: Self, cases: Cases, old_cases: Cases) -> CouncilChange:
        return CouncilChange(old, self, cases, old_cases)

    def blank(self) -> Self:
        return replace(self, jobs={}, picks={}, declared_seats={}, declared_roles={}, origins=(), typescript=None)

    def one_set(self, overrides: OverridesLike, name: str | None) -> Layers:
        """Layers whose last set is the named one, or else the only one."""
        layers = self.layers(overrides)
        given = layers.overrides
        if name is not None:
            return self.layers(given.only(name))
        if len(given) > 1:
            raise InputError(
                f"there are {len(given):,} override sets. Name one of: {first_few([DEFAULTS, *given.sets], 8)}."
            )
        return layers

    def choose_case_files(self, paths: Collection[str]) -> list[str]:
        return override_files(paths)

    def read_cases(self, files: CaseFiles, others: Sequence[Self] = ()) -> Overrides:
        return overrides_in(files, [self, *others])

    def read_changed_cases(self, old: Self, was: CaseFiles, now: CaseFiles) -> tuple[Overrides, Overrides]:
        return overrides_before_and_after(was, now, [self, old])

    def explain_words(self, words: Sequence[str], cases: Overrides | None, options: Options) -> Explanation:
        if len(words) != 2:
            raise InputError(
                "a council explains a job in a scenario, as in: councilsim explain round-report codex-only"
            )
        job, scenario = words
        return self.explain(job, scenario, cases, options.get("override_set"))

    def sweep_frames(self, cases: Overrides | None, options: Options) -> Iterator[pd.DataFrame]:
        overrides = as_overrides(cases)
        if options.get("single_edits"):
            overrides += self.single_edits()
        if targets := options.get("grid"):
            tiers = [target for target in targets if target in TIERS]
            overrides += self.grid(tiers=tiers, jobs=[target for target in targets if target not in TIERS])
        choice = Choice.of(self, options)
        return map(choice.rows_of, self.sweep_batches(choice.sets_among(overrides)))

    def report_part(self, run: Run, options: Options) -> ReportPart:
        assert isinstance(run, CouncilRun)
        return council_part(self.layers(run.layers.without_orphans()), options.get("workload"))

    def with_stated(self, stated: Stated) -> Self:
        council = self.with_live(stated.tables.get("jobs", {}), stated.source)
        hosts = stated.tables.get("hosts")
        return replace(council, host_harnesses=hosts) if hosts else council

    def misnamed(self, stated: Stated, cases: Overrides | None) -> dict[tuple[str, str], str]:
        jobs = stated.tables.get("jobs", {})
        problems = {("jobs", job): unknown_name("job", job, self.jobs) for job in jobs if job not in self.jobs}
        harnesses = [*self.providers.values(), *OTHER_HARNESSES]
        for host, installed in stated.tables.get("hosts", {}).items():
            if cases is not None and host not in cases.sets:
                problems["hosts", host] = unknown_name("host", host, cases.sets.tolist())
            for harness in sorted(installed.difference(harnesses)):
                problems["hosts", host] = unknown_name("harness", harness, harnesses)
        return problems

    def as_document(self) -> dict[str, object]:
        """The council as plain data, in the native format."""
        return council_document(self)
