"""The router that users hold, and the questions that it answers."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import pandas as pd

from councilsim.core.blocks import with_formats
from councilsim.core.errors import InputError, Problems, known_name, unknown_name
from councilsim.core.file import CaseFiles, PathLike
from councilsim.core.findings import DEFAULTS, WHAT_IF
from councilsim.core.frames import from_rows, with_numbers
from councilsim.core.nodes import Node
from councilsim.core.options import Options
from councilsim.core.policy import Policy, Reassignment, ReportPart, Run
from councilsim.core.stated import Stated
from councilsim.core.words import counted, first_few
from councilsim.io.sources import loaded_cases
from councilsim.models.known import Known
from councilsim.models.providers import vendor_of
from councilsim.policies.router.read.native import (
    NUMBER_KEY,
    as_items,
    entries_among,
    native_document,
    without_numbers,
    written_in,
)
from councilsim.policies.router.read.overrides import override_files, override_sets_in
from councilsim.policies.router.read.table import read_override_sets
from councilsim.policies.router.read.written import Providers, as_lists
from councilsim.policies.router.retirement import Retirement
from councilsim.policies.router.review.change import RouterChange
from councilsim.policies.router.review.run import RouterRun
from councilsim.policies.router.rules.candidates import Candidate, Outage
from councilsim.policies.router.rules.explain import RouterExplanation, explain
from councilsim.policies.router.rules.lists import Jobs, Lists, OverrideSets, providers_in, with_providers_merged
from councilsim.policies.router.rules.offers import failing_among
from councilsim.policies.router.rules.outages import (
    Down,
    Scenarios,
    ScenariosLike,
    as_outage,
    as_scenarios,
    outages_of,
    scenarios_asked_for,
)
from councilsim.policies.router.rules.reassignments import reassignments
from councilsim.policies.router.rules.resilience import Availability, resilience
from councilsim.policies.router.rules.respelling import provider_respellings
from councilsim.policies.router.rules.staying import with_names_looked_up, with_what_stays
from councilsim.policies.router.rules.sweep import FORMATS, Sweeper, effort_type
from councilsim.policies.router.views.report import router_report

OverridesLike = OverrideSets | pd.DataFrame | PathLike | None
CandidatesLike = Iterable[str | Candidate | Mapping[str, object]] | str


@dataclass(frozen=True, repr=False)
class Router(Lists, Policy):
    """A fallback list for each job. `cs.load` reads one from a LiteLLM config, a spreadsheet or a native document.

    A job has ranked *candidates*, each of them a model on a *provider*, which is whatever goes down as one. The best
    rank that has a candidate up serves the job, and candidates of one rank share its calls.

    Wherever `overrides` is taken, it is a table of lists with a column `override_set`: a DataFrame, or its path.

    Attributes:
        jobs: Each job's candidates, best first, by job.
        providers: The providers that the jobs use.
    """

    kind = "router"
    cases_name = "overrides"
    manual = (
        "jobs",
        "providers",
        "catalogue",
        "outages",
        "sweep",
        "explain",
        "resilience",
        "with_list",
        "without_job",
        "retire",
    )

    @classmethod
    def of(cls, lists: Lists) -> Self:
        """The router with what a reader found."""
        return cls(**{field.name: getattr(lists, field.name) for field in fields(lists)})

    def __repr__(self) -> str:
        providers = first_few(self.providers, 6) or "nothing"
        return f"<Router from {self.name}: {counted(len(self.jobs), 'job')} on {providers}>"

    def catalogue(self) -> pd.DataFrame:
        """List every job's candidates, best first.

        Returns:
            `job`, `rank` (from 1), `provider`, `model`, `effort`, `weight`, and `where` it is written.

        Example:
            >>> cs.load("data/router/litellm.yaml").catalogue().query("job == 'chat'")["provider"].tolist()
            ['anthropic', 'bedrock/us-east-1', 'openai']
        """
        rows = [(job, each.rank, *each.pick, each.weight, each.where) for job, own in self.jobs.items() for each in own]
        frame = from_rows(rows, ("job", "rank", "provider", "model", "effort", "weight", "where"))
        frame["effort"] = frame["effort"].astype(object).astype(effort_type(frame["effort"].cat.categories))
        return with_formats(with_numbers(frame, rank="int64", weight="float64"), FORMATS)

    def outages(self, most: int = 1) -> Scenarios:
        """Name every outage of a few providers, to sweep.

        Args:
            most: How many providers may be down at once.

        Returns:
            The providers that are down, by scenario: `all-up`, then `no-A` for each provider, then `no-A+B`, and so on.

        Example:
            >>> cs.load("data/router/fallbacks.csv").outages(2)["no-anthropic+openai"]
            ('anthropic', 'openai')
        """
        return outages_of(self.providers, most)

    def sweep(self, overrides: OverridesLike = None, scenarios: ScenariosLike | None = None) -> pd.DataFrame:
        """Find who serves every job in every scenario.

        Args:
            overrides: Sets that replace some jobs' lists. The set `defaults` is the router alone.
            scenarios: The providers that are down, by name, as `outages` gives them. Names such as `no-openai` will do
                alone. By default, every provider up and then each one down.

        Returns:
            `override_set`, `scenario`, `job`, `rank`, `provider`, `model`, `effort`, `share` and `runnable`. There is a
            row for each candidate that serves, or one with no model where none does.

        Example:
            >>> swept = cs.load("data/router/litellm.yaml").sweep(scenarios="no-openai")
            >>> swept.query("not runnable")["job"].tolist()
            ['general', 'embed']
        """
        applied = self._sets(overrides).applied_to(self)
        sweeper = Sweeper(applied) if len(applied) > 1 else self._sweeper
        if scenarios is None:
            return sweeper.sweep(outages_of(self._providers_with(applied), 1))
        return sweeper.sweep(as_scenarios(scenarios, self._providers_with(applied), self.run_by(applied.values())))

    def _providers_with(self, applied: Mapping[str, Jobs]) -> tuple[str, ...]:
        return providers_in(applied.values()) if len(applied) > 1 else self.providers

    def _outage(self, down: Down, applied: Mapping[str, Jobs]) -> Outage:
        return as_outage(down, self._providers_with(applied), self.run_by(applied.values()))

    @cached_property
    def _sweeper(self) -> Sweeper:
        return Sweeper({DEFAULTS: self.jobs})

    def explain(
        self,
        job: str,
        down: Down = (),
        overrides: OverridesLike = None,
        override_set: str | None = None,
    ) -> RouterExplanation:
        """Show one job's candidates, why each is in its list, and whether it is down, serves or waits.

        Args:
            job: The job.
            down: The providers that are down, or a scenario's name. A vendor stands for all its servers and regions.
            overrides: Override sets.
            override_set: The one of them to use. It need not be named if there is only one.

        Returns:
            An explanation, with `summary`, `model`, `provider` and `runnable`. Its frame has `rank`, `provider`,
            `model`, `effort`, `status`, `share`, `why` and `where`.

        Example:
            >>> cs.load("data/router/litellm.yaml").explain("chat", down="anthropic").frame()["status"].tolist()
            ['down', 'serves', 'waits']
        """
        applied = self._sets(overrides).applied_to(self)
        if override_set is None and len(applied) > 2:
            raise InputError(f"there are several override sets. Name one of: {first_few(applied, 8)}.")
        jobs = applied[known_name("override set", override_set or list(applied)[-1], applied)]
        candidates = jobs[known_name("job", job, jobs)]
        return explain(job, candidates, self._outage(down, applied), failing_among(candidates, Known(self.stated)))

    def resilience(self, availability: Availability = None) -> pd.DataFrame:
        """Find what it takes to stop each job, and how likely it is to be served.

        Args:
            availability: Each provider's chance of being up, or one chance for all. These add to the project file's.
                Providers are taken to fail independently.

        Returns:
            `job`, its `providers`, and `outages_to_break`, which is how many those are. With availabilities, also
            `p_served` and `p_first_choice`. A chance is missing if it rests on a provider that has no figure.
            Models that are retired or for another purpose count too, so if there are any, `failing` names them.

        Example:
            >>> chat = cs.load("data/router/litellm.yaml").resilience(0.9).set_index("job").loc["chat"]
            >>> print(chat["outages_to_break"], chat["p_served"])
            3 0.999
        """
        return resilience(self, availability)

    def with_list(self, job: str, candidates: CandidatesLike) -> Self:
        """Give a job another list, or add a job. Only that job changes, even if others fell back to it in LiteLLM.

        Args:
            job: The job.
            candidates: Its list, best first, as a native document writes it: models' names, or dicts with `model` and
                any of `provider`, `effort` and `weight`. Candidates from `jobs` will do too. A model that the router
                has on one provider stays there. A name that is in the list already keeps its effort, weight and price.
                If the list has it several times, a dict's `number` says which is meant, from 1.

        Returns:
            A new router.

        Example:
            >>> router = cs.load("data/router/litellm.yaml")
            >>> cs.diff(router, router.with_list("chat", ["openai/gpt-5.6-terra"])).outcome
            'unsafe'
        """
        is_a_list = isinstance(candidates, Iterable) and not isinstance(candidates, str | Mapping)
        old = self.jobs.get(job, ()) if isinstance(job, str) else ()
        items = with_names_looked_up(list(candidates) if is_a_list else [candidates], old)
        root = Node(without_numbers(as_items(items, self.jobs.values())), WHAT_IF, Problems())
        name = Node(job, "the job", root.problems).name()
        written = [each._replace(where=WHAT_IF) for each in written_in(root)]
        in_use = [*own for own in self.jobs.values()]
        for each in written:
            is_only_a_job = each.model in self.jobs and all(each.model != other.model for other in in_use)
            if is_only_a_job and each.provider is None and vendor_of(each.model) is None and "/" not in each.model:
                models = first_few(dict.fromkeys(other.model for other in self.jobs[each.model]))
                hint = " To list names, use --fallbacks or with_fallbacks." if self.fallback_names else ""
                raise InputError(f"{each.model} is a job, and a list is made of models. Its own are: {models}.{hint}")
        providers = Providers(written, in_use)
        edited = with_providers_merged(as_lists({name: written}, root.problems, providers), self.merged)
        root.problems.raise_any()
        given = [each.get(NUMBER_KEY, each) if isinstance(each, dict) else each for each in entries_among(items)]
        new = with_what_stays(edited[name], old, given)
        return replace(self, jobs={**self.jobs, name: new}, places={**self.places, name: WHAT_IF})

    def without_job(self, job: str) -> Self:
        """Remove a job.

        Args:
            job: The job.

        Returns:
            A new router.

        Example:
            >>> "embed" in cs.load("data/router/litellm.yaml").without_job("embed").jobs
            False
        """
        known_name("job", job, self.jobs)
        return replace(
            self,
            jobs={name: own for name, own in self.jobs.items() if name != job},
            other_fallbacks={name: own for name, own in self.other_fallbacks.items() if name != job},
        )

    def retire(self, model: str, successor: str) -> Self:
        """Put another model wherever a list has this one. A draft's `retire` moves the overrides too.

        Args:
            model: The model that goes, in any spelling. With a prefix, as in `azure/gpt-4o`, it goes there alone.
            successor: The model that takes its place. With no prefix it stays on the provider, unless it is another
                maker's.

        Returns:
            A new router.

        Example:
            >>> router = cs.load("data/router/litellm.yaml").retire("gpt-5.6-terra", "gpt-6")
            >>> router.jobs["chat"][-1].model
            'openai/gpt-6'
        """
        retirement = Retirement(model, successor, self)
        retirement.refuse_if_idle([self.jobs])
        return replace(self, jobs=retirement.applied_to(self.jobs))

    def reassignments(self, old: Self) -> Iterator[Reassignment]:
        for job in {**self.jobs, **old.jobs}:
            if old.jobs.get(job) != self.jobs.get(job):
                yield from reassignments(job, old.jobs.get(job), self.jobs.get(job))

    def as_document(self) -> dict[str, object]:
        """The router in the native format, for `cs.save`."""
        return native_document(self)

    @property
    def files_to_keep(self) -> list[str]:
        """The files that `cs.save` must not replace, because they hold more than it would write."""
        return [] if self.is_native else [origin.path for origin in self.origins]

    def _sets(self, given: OverridesLike, others: Sequence[Self] = ()) -> OverrideSets:
        if isinstance(given, str | os.PathLike):
            given = loaded_cases(given, self, others)
        if isinstance(given, pd.DataFrame):
            return read_override_sets(given, [self, *others])
        if not isinstance(given, OverrideSets | None):
            raise InputError(
                f"a router's overrides are a DataFrame or the path of a table, not {type(given).__name__}."
            )
        return given or OverrideSets()

    def run(self, overrides: OverridesLike = None) -> RouterRun:
        return RouterRun(self, self._sets(overrides))

    def change_from(self, old: Self, cases: OverridesLike, old_cases: OverridesLike) -> RouterChange:
        sets = self._sets(cases, [old])
        old_sets = sets if old_cases is cases else old._sets(old_cases, [self])
        renamed = provider_respellings(old.providers, self.providers)
        before = old._with_providers_named(renamed) if renamed else old
        return RouterChange(RouterRun(before, old_sets), RouterRun(self, sets), renamed)

    def _with_providers_named(self, names: Mapping[str, str]) -> Self:
        merged = {**self.merged, **names}
        return replace(
            self,
            jobs=with_providers_merged(self.jobs, merged),
            other_fallbacks=with_providers_merged(self.other_fallbacks, merged),
            merged=merged,
        )

    def blank(self) -> Self:
        return type(self)({})

    def as_cases(self, given: OverridesLike) -> OverrideSets | None:
        return None if given is None else self._sets(given)

    def choose_case_files(self, paths: Iterable[str]) -> list[str]:
        return override_files(paths)

    def read_cases(self, files: CaseFiles, others: Sequence[Self] = ()) -> OverrideSets:
        return override_sets_in(files, [self, *others])

    def read_changed_cases(self, old: Self, was: CaseFiles, now: CaseFiles) -> tuple[OverrideSets, OverrideSets]:
        old_sets = override_sets_in(was, [old, self]) if was.files else OverrideSets()
        return old_sets, self.read_cases(now, [old]) if now.files else OverrideSets()

    def explain_words(self, words: Sequence[str], cases: OverridesLike, options: Options) -> RouterExplanation:
        if len(words) != 1:
            raise InputError("name one job, and give the providers that are down with --down A,B.")
        return self.explain(words[0], options.get("down") or (), cases, options.get("override_set"))

    def sweep_frames(self, cases: OverridesLike, options: Options) -> Iterator[pd.DataFrame]:
        applied = self._sets(cases).applied_to(self)
        scenarios = scenarios_asked_for(options, self._providers_with(applied), self.run_by(applied.values()))
        if (chosen := options.get("override_set")) is not None:
            applied = {chosen: applied[known_name("override set", chosen, applied)]}
        yield Sweeper(applied).sweep(scenarios)

    def report_part(self, run: Run, options: Options) -> ReportPart:
        assert isinstance(run, RouterRun)
        return router_report(run)

    def with_stated(self, stated: Stated) -> Self:
        includes = stated.values("providers", "includes")
        return replace(
            self._with_providers_named({member: name for name, members in includes.items() for member in members}),
            written_providers=self.written_providers.union(self.providers),
            availability={**self.availability, **stated.values("providers", "availability")},
            stated=stated,
        )

    def misnamed(self, stated: Stated, cases: OverrideSets | None) -> dict[tuple[str, str], str]:
        known = sorted(self.written_providers.union(self.providers))
        includes = stated.values("providers", "includes")
        problems = {}
        for name in stated.tables.get("providers", {}):
            for member in includes.get(name) or [name]:
                if member not in known:
                    problems["providers", name] = unknown_name("provider", member, known)
                elif self.merged.get(member, name) != name:
                    problems["providers", name] = f"{member} is included in {self.merged[member]}. Name it only there."
        return problems
