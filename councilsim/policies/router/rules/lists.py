"""Everything that a router's file says, and the override sets that replace some of it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import NamedTuple

from councilsim.core import limits
from councilsim.core.file import Origin
from councilsim.core.findings import DEFAULTS, Finding
from councilsim.core.stated import NOTHING_STATED, Stated
from councilsim.models.providers import covers_provider, litellm_table
from councilsim.policies.router.rules.candidates import Candidate, Candidates, providers_of
from councilsim.policies.router.rules.outages import RunBy

Jobs = Mapping[str, Candidates]


class Unmodelled(NamedTuple):
    """A setting that may change who serves a call, in a way that councilsim does not work out.

    Attributes:
        digest: All that is kept of its value.
        where: Its file and line.
        in_report: Whether a report lists it.
        comes_and_goes: Whether it is a part of a deployment, so that only an edit to it counts as a change.
        job: The one job that it bears on, if so. It then counts only while both sides have that job.
    """

    digest: str
    where: str
    in_report: bool = True
    comes_and_goes: bool = False
    job: str | None = None


@dataclass(frozen=True)
class Lists:
    """Each job's list of candidates, and what the reader noticed on the way.

    Attributes:
        jobs: The lists, by job.
        fallback_names: In a LiteLLM config, the names in the list that each job starts with, as they are written.
        other_fallbacks: What each job falls back to on other failures than an outage, such as a prompt too long.
        places: Where each job is written.
        faults: Findings about the file itself.
        unmodelled: The settings that are not modelled, by name.
        assumptions: Sentences about how the file was understood.
        availability: Each provider's chance of being up, where the project file states it.
        merged: The name that the project file gives to each provider that it merges or renames.
        written_providers: The providers' names before that.
        origins: The files that it was read from.
        is_native: Whether those are in councilsim's own format, so that saving over them loses nothing.
        stated: What the project file states about it.
    """

    jobs: Jobs
    places: Mapping[str, str] = field(default_factory=dict, compare=False)
    fallback_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict, compare=False)
    other_fallbacks: Jobs = field(default_factory=dict, compare=False)
    faults: tuple[Finding, ...] = field(default=(), compare=False)
    unmodelled: Mapping[str, Unmodelled] = field(default_factory=dict, compare=False)
    assumptions: tuple[str, ...] = field(default=(), compare=False)
    availability: Mapping[str, float] = field(default_factory=dict, compare=False)
    merged: Mapping[str, str] = field(default_factory=dict, compare=False)
    written_providers: frozenset[str] = field(default=frozenset(), compare=False)
    origins: tuple[Origin, ...] = field(default=(), compare=False)
    is_native: bool = field(default=False, compare=False)
    stated: Stated = field(default=NOTHING_STATED, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "jobs", frozendict(self.jobs))
        check_size(self.jobs, self.name)

    @property
    def name(self) -> str:
        """What messages call the router."""
        return self.origins[0].name if self.origins else "the router"

    @cached_property
    def providers(self) -> tuple[str, ...]:
        """The providers that its jobs use, in the order of their names."""
        return providers_in([self.jobs])

    def run_by(self, sets: Collection[Jobs]) -> RunBy:
        """A function that gives a vendor's servers and regions in some lists. One that runs none stands for itself."""

        @cache
        def sellers_and_providers() -> set[tuple[str, str]]:
            candidates = (*own for jobs in sets for own in jobs.values())
            return {(each.seller or each.provider, each.provider) for each in candidates}

        def of_vendor(vendor: str) -> Collection[str]:
            providers = {provider for seller, provider in sellers_and_providers() if covers_provider(vendor, seller)}
            return providers or [name for name in self._idle_providers if name == vendor]

        return of_vendor

    @cached_property
    def _idle_providers(self) -> list[str]:
        """Vendors that the router has nothing to do with. They may be said to be down, and that changes nothing."""
        models = {candidate.model.casefold() for candidates in self.jobs.values() for candidate in candidates}
        openings = {model.partition("/")[0] for model in models}
        related = " ".join((*self.providers, *self.merged, *openings)).casefold()
        return sorted(vendor for vendor in litellm_table().prefixes if vendor not in related)


@dataclass(frozen=True)
class OverrideSets:
    """For each set, the lists that replace those of the jobs that it names. `source` is their file or folder."""

    sets: Mapping[str, Jobs] = field(default_factory=dict)
    origins: tuple[Origin, ...] = ()
    source: str | None = field(default=None, compare=False)

    def applied_to(self, lists: Lists) -> dict[str, Jobs]:
        """What every job's list is with no overrides, and then under each set. A set never adds a job."""
        limits.within(len(self.sets) * len(lists.jobs), limits.TABLE_ROWS, "sets times jobs", "Give fewer sets.")
        applied = {DEFAULTS: lists.jobs}
        for name, replaced in self.sets.items():
            known = {job: candidates for job, candidates in replaced.items() if job in lists.jobs}
            applied[name] = {**lists.jobs, **with_providers_merged(known, lists.merged)}
        return applied


def check_size(jobs: Jobs, name: str) -> None:
    """Refuse lists that are past the limits."""
    limits.within(sum(map(len, jobs.values())), limits.CANDIDATES, f"{name}: candidates", "Split the router.")
    for job, candidates in jobs.items():
        if len(candidates) > limits.JOB_PROVIDERS:
            count = len(providers_of(candidates))
            limits.within(count, limits.JOB_PROVIDERS, f"{name}: providers of {job}", "Shorten its list.")


def edited_jobs(before: Jobs, after: Jobs) -> list[str]:
    """The jobs that have another list, or are new."""
    return [job for job, candidates in after.items() if before.get(job) != candidates]


def providers_in(sets: Iterable[Jobs]) -> tuple[str, ...]:
    """The providers of all these lists, in the order of their names."""
    lists = {id(candidates): candidates for jobs in sets for candidates in jobs.values()}
    return tuple(sorted({candidate.provider for candidates in lists.values() for candidate in candidates}))


def with_providers_merged(jobs: Jobs, merged: Mapping[str, str]) -> Jobs:
    """The same lists, with some providers under other names."""
    if not merged:
        return jobs

    def renamed(candidate: Candidate) -> Candidate:
        if candidate.provider not in merged:
            return candidate
        written = candidate.written_provider or candidate.provider
        return replace(candidate, provider=merged[candidate.provider], written_provider=written)

    return {job: tuple(map(renamed, candidates)) for job, candidates in jobs.items()}
