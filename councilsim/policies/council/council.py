"""The council that users hold. Its edits are in `rules.edits`, and the methods that resolve it in `questions`."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import pandas as pd

from councilsim.core.errors import InputError, unknown_name
from councilsim.core.file import CaseFiles
from councilsim.core.frames import frame_of, text_column
from councilsim.core.options import Options
from councilsim.core.policy import Reassignment, ReportPart, Run
from councilsim.core.stated import Stated
from councilsim.core.words import counted, first_few
from councilsim.policies.council.change import CouncilChange
from councilsim.policies.council.choices import Choice, possible_harnesses
from councilsim.policies.council.questions import OverridesLike, Questions
from councilsim.policies.council.read.native_writer import council_document
from councilsim.policies.council.read.overrides import override_files, overrides_before_and_after, overrides_in
from councilsim.policies.council.review.run import CouncilRun
from councilsim.policies.council.rules import generate
from councilsim.policies.council.rules.explain import Explanation
from councilsim.policies.council.rules.generate import Chosen
from councilsim.policies.council.rules.layers import Cases
from councilsim.policies.council.rules.overrides import Overrides, as_overrides
from councilsim.policies.council.rules.spec import TIERS, Pick
from councilsim.policies.council.views.report import council_part


@dataclass(frozen=True, repr=False)
class Council(Questions):
    """Tables that give each job a model and an effort in each scenario. `cs.load` reads one.

    A *job* is a piece of work, and its *tier* is light, heavy or deterministic. A *scenario* is a kind of host, told
    apart by the *harnesses* that it has: the programs that run models. A *pick* is a model and an effort. An override
    of a job beats an override of its tier, which beats the table's pick, which beats the harness default.

    Wherever `overrides` is taken, it may be `Overrides`, a DataFrame of override rows, a path, or None.

    The attributes are for reading. To change one, use a method such as `with_pick`, which gives a new council.

    Attributes:
        jobs: Each job by its id, with its `tier`, `label`, `batching`, `rider`, `row` and `live`.
        live_jobs: The ids of the jobs that take a model and that a feature really asks for, or may.
        main_job: The heavy job that stands for where the heavy work really runs, or None if there is none.
        models: The provider of each model, by the model's name.
        efforts: The efforts, from the lowest up.
        scenarios: Each scenario that has a table, by name, with its `harnesses` and its `column` in a settings file.
            A host that fits none of them is in one more, `degraded`.
        picks: The tables: a `model` and an `effort`, by `(scenario, job)`.

    Example:
        >>> council = cs.load("data/model-council.ts")
        >>> list(council.scenarios), council.efforts
        (['both', 'claude-only', 'codex-only'], ('low', 'medium', 'high', 'xhigh'))
        >>> council.jobs["lens-draft"].tier, council.picks["both", "lens-draft"].model, council.models["haiku"]
        ('heavy', 'opus-4.8', 'claude')
    """

    kind = "council"
    cases_name = "overrides"
    manual = (
        # What it holds.
        "jobs",
        "live_jobs",
        "main_job",
        "models",
        "efforts",
        "scenarios",
        "picks",
        "default",
        "catalogue",
        "scenario_for",
        # What runs where.
        "sweep",
        "sweep_batches",
        "explain",
        "seats",
        "provider_loss",
        "crossings",
        "roles",
        "traces",
        # What-ifs.
        "single_edits",
        "grid",
        "with_pick",
        "with_default",
        "with_job",
        "without_job",
        "with_model",
        "retire",
    )

    def __repr__(self) -> str:
        jobs = counted(len(self.jobs), "job")
        models = counted(len(self.models), "model")
        return f"<Council from {self.name}: {jobs}, {models}, tables for {first_few(self.scenarios, 5)}>"

    def catalogue(self) -> pd.DataFrame:
        """The council's jobs.

        Returns:
            A row for each `job`, with its `label`, `tier` and `batching`. A `rider` runs in the session of the job
            that it `rides`, which has the same `row`. `live` says whether a feature really asks for the job, and is
            missing where that is unknown.

        Example:
            >>> cs.load().catalogue().query("job == 'lens-draft'").tier.tolist()
            ['heavy']
        """
        jobs = self.jobs.values()
        return frame_of(
            {
                "job": text_column(list(self.jobs)),
                "label": text_column([job.label or None for job in jobs]),
                "tier": text_column([job.tier for job in jobs]),
                "batching": text_column([job.batching or None for job in jobs]),
                "rider": pd.Series([job.rider for job in jobs], dtype=bool),
                "rides": text_column([self.rides.get(name) for name in self.jobs]),
                "row": pd.array([job.row for job in jobs], dtype="Int64"),
                "live": pd.array([job.live for job in jobs], dtype="boolean"),
            }
        )

    def single_edits(self, jobs: Chosen = None, scenarios: Chosen = None) -> Overrides:
        """An override set for every way to change the model or the effort of one pick.

        Args:
            jobs: One job or several. By default, all that take a model.
            scenarios: One scenario or several. By default, all that have a table.

        Returns:
            The sets, each named for its edit.

        Example:
            >>> edits = cs.load().single_edits("lens-draft", "both")
            >>> len(edits), edits.sets[0]
            (9, 'lens-draft in both: haiku')
        """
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
        """An override set for every combination of models and efforts over some tiers and jobs.

        Args:
            tiers: The tiers to override: `light`, `heavy` or both.
            jobs: The jobs to override.
            models: The models to try. By default, all of them. An empty list leaves the model alone.
            efforts: The efforts to try. By default, all of them. An empty list leaves the effort alone.
            scenario: The one scenario that the overrides hold in. By default, they hold in all.

        Returns:
            The sets, each named for its combination.

        Example:
            >>> list(cs.load().grid(tiers="light", models="haiku", efforts=["low", "high"]).sets)
            ['light=haiku low', 'light=haiku high']
        """
        return generate.grid(self, tiers=tiers, jobs=jobs, models=models, efforts=efforts, scenario=scenario)

    def run(self, overrides: OverridesLike = None) -> CouncilRun:
        return CouncilRun(self.layers(overrides))

    def change_from(self, old: Self, cases: Cases, old_cases: Cases) -> CouncilChange:
        return CouncilChange(old, self, cases, old_cases)

    def blank(self) -> Self:
        return replace(self, jobs={}, picks={}, declared_seats={}, declared_roles={}, origins=(), typescript=None)

    def as_cases(self, given: OverridesLike) -> Overrides | None:
        return None if given is None else self.layers(given).overrides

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
        targets = options.get("grid")
        if targets:
            tiers = [target for target in targets if target in TIERS]
            jobs = [target for target in targets if target not in TIERS]
            overrides += self.grid(tiers=tiers, jobs=jobs)
        choice = Choice.of(self, options)
        batches = self.sweep_batches(choice.sets_among(overrides), scenarios=choice.scenario)
        return map(choice.rows_of, batches)

    def report_part(self, run: Run, options: Options) -> ReportPart:
        assert isinstance(run, CouncilRun)
        return council_part(self.layers(run.layers.without_orphans()), options.get("workload"))

    def reassignments(self, old: Self) -> Iterator[Reassignment]:
        was, now = old._table_picks, self._table_picks
        for job, scenario in {**now, **was}:
            before, after = was.get((job, scenario)), now.get((job, scenario))
            if before != after:
                change = "added" if before is None else "removed" if after is None else "changed"
                yield Reassignment(job, scenario, change, *(before or (None, None)), *(after or (None, None)))

    @cached_property
    def _table_picks(self) -> dict[tuple[str, str], Pick]:
        """By job and scenario, with the fullest scenario first."""
        scenarios = dict.fromkeys([self.fullest_scenario, *self.scenarios])
        return {(job, name): self.picks.get((name, job), self.default) for job in self.model_jobs for name in scenarios}

    def with_stated(self, stated: Stated) -> Self:
        council = self.with_live(stated.values("jobs", "live"), stated.source)
        return replace(council, host_harnesses=stated.values("hosts", "installed"), stated=stated)

    def misnamed(self, stated: Stated, cases: Overrides | None) -> dict[tuple[str, str], str]:
        jobs = stated.values("jobs", "live")
        problems = {("jobs", job): unknown_name("job", job, self.jobs) for job in jobs if job not in self.jobs}
        harnesses = possible_harnesses(self)
        for host, installed in stated.values("hosts", "installed").items():
            if cases is not None and host not in cases.sets:
                problems["hosts", host] = unknown_name("host", host, cases.sets.tolist())
            for harness in sorted(installed.difference(harnesses)):
                problems["hosts", host] = unknown_name("harness", harness, harnesses)
        return problems

    def as_document(self) -> dict[str, object]:
        """The council as plain data, in the native format."""
        return council_document(self)
