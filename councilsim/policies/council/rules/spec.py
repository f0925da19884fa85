"""What a council is made of."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

from councilsim.core.errors import known_name
from councilsim.core.file import Origin

TIERS = LIGHT, HEAVY, DETERMINISTIC = ("light", "heavy", "deterministic")
STATUSES = RUNS, ABSENT_LEG, FAILS, FALLS_BACK, SKIPPED = ("runs", "absent", "fails", "falls-back", "skipped")
SOURCES = ("task-override", "tier-override", "council-table", "harness-default", "degraded")
FIELDS = ("model", "effort")
DEGRADED = "degraded"


class Pick(NamedTuple):
    model: str
    effort: str

    def __str__(self) -> str:
        return f"{self.model} {self.effort}"


@dataclass(frozen=True)
class Job:
    tier: str
    label: str = ""
    batching: str = ""
    rider: bool = False
    row: int | None = None
    live: bool | None = None


@dataclass(frozen=True)
class Scenario:
    harnesses: frozenset[str]
    column: str


@dataclass(frozen=True)
class Seat:
    """A place where a job really runs. With a `provider` it is a leg, pinned to that provider."""

    job: str
    attempts: int = 1
    if_missing: str = FAILS
    provider: str | None = None


@dataclass(frozen=True)
class Role:
    """A job that a host's settings can override. With `shows`, its view has those constant cells alone."""

    job: str
    label: str
    shows: Mapping[str, Pick] = field(default_factory=dict)


class Declaration(NamedTuple):
    """One piece of the code outside the tables, such as a function. Layout, comments and types are not digested."""

    name: str
    line: int
    digest: str


class TypeScript(NamedTuple):
    """The file that a council was read from.

    `code` is one digest of all the `declarations` outside its tables. `sees_order` says that they may go through a
    table row by row. `missing_tables` are the scenarios that the resolver asks for and the file lacks.
    """

    path: str
    text: bytes
    code: str
    declarations: tuple[Declaration, ...] = ()
    sees_order: bool = False
    missing_tables: tuple[str, ...] = ()


@dataclass(frozen=True, repr=False)
class Spec:
    efforts: tuple[str, ...]
    providers: Mapping[str, str]
    models: Mapping[str, str]
    scenarios: Mapping[str, Scenario]
    default: Pick
    jobs: Mapping[str, Job]
    picks: Mapping[tuple[str, str], Pick]
    anchor: str | None = None
    vendor_ids: Mapping[str, str] = field(default_factory=dict)
    declared_seats: Mapping[str, Seat] = field(default_factory=dict)
    declared_roles: Mapping[str, Role] = field(default_factory=dict)
    # Keyed ("pick", scenario, job), ("job", id) or ("default",).
    places: Mapping[tuple[str, ...], str] = field(default_factory=dict, compare=False)
    origins: tuple[Origin, ...] = field(default=(), compare=False)
    typescript: TypeScript | None = field(default=None, compare=False)
    # For each job whose live flag was not written in the council's own file: the file that it was learnt from.
    live_sources: Mapping[str, str] = field(default_factory=dict, compare=False)
    # The harnesses of each host for which the project file states them.
    host_harnesses: Mapping[str, frozenset[str]] = field(default_factory=dict, compare=False)

    @property
    def name(self) -> str:
        return self.origins[0].name if self.origins else "the council"

    @cached_property
    def model_jobs(self) -> list[str]:
        return [name for name, job in self.jobs.items() if job.tier != DETERMINISTIC]

    @cached_property
    def live_jobs(self) -> list[str]:
        """The model jobs that are live, or that may be."""
        return [name for name in self.model_jobs if self.jobs[name].live is not False]

    @cached_property
    def all_seats(self) -> dict[str, Seat]:
        """The declared seats, then one for each other live job. A rider takes none."""
        takers = {name for name in self.model_jobs if not self.jobs[name].rider}
        seats = {name: seat for name, seat in self.declared_seats.items() if seat.job in takers}
        seated = {seat.job for seat in seats.values()} | seats.keys()
        others = [name for name in self.live_jobs if name in takers and name not in seated]
        return seats | {name: Seat(name, if_missing=SKIPPED) for name in others}

    @cached_property
    def rides(self) -> dict[str, str]:
        """The job that each rider rides: the first non-rider with its row."""
        carriers = {job.row: name for name, job in reversed(list(self.jobs.items())) if not job.rider}
        riders = ((name, self.jobs[name].row) for name in self.model_jobs if self.jobs[name].rider)
        return {name: carriers[row] for name, row in riders if row is not None and row in carriers}

    def with_live(self, flags: Mapping[str, bool | None], source: str) -> Self:
        """The same council with some jobs' live flags replaced, as learnt from `source`."""
        flags = {name: live for name, live in flags.items() if name in self.jobs}
        if not flags:
            return self
        jobs = {name: replace(job, live=flags.get(name, job.live)) for name, job in self.jobs.items()}
        return replace(self, jobs=jobs, live_sources={**self.live_sources, **dict.fromkeys(flags, source)})

    def place(self, *key: str) -> str:
        return self.places.get(key, self.name)

    def pick_place(self, scenario: str, job: str) -> str:
        return self.places.get(("pick", scenario, job)) or self.place("default")

    def harness_of(self, model: str) -> str:
        return self.providers[self.models[model]]

    def scenario_for(self, installed: Iterable[str]) -> str:
        """The scenario of a host with these harnesses. Harnesses that the council does not use are ignored."""
        harnesses = {installed} if isinstance(installed, str) else set(installed)
        harnesses &= set(self.providers.values()).union(*(s.harnesses for s in self.scenarios.values()))
        return next((name for name, s in self.scenarios.items() if s.harnesses == harnesses), DEGRADED)

    @property
    def fullest_scenario(self) -> str:
        return max(self.scenarios, key=lambda name: len(self.scenarios[name].harnesses))

    def scenario_alone(self, provider: str) -> str:
        """The scenario of a host that has this provider, or this harness, and no other."""
        harnesses = {harness: harness for harness in self.providers.values()} | dict(self.providers)
        scenarios = {name: self.scenario_for(harness) for name, harness in harnesses.items()}
        return scenarios[known_name("provider", provider, [name for name, s in scenarios.items() if s != DEGRADED])]

    def scenario_named(self, name: str) -> str:
        """A scenario, given by its name or by its settings column."""
        names = {s.column: scenario for scenario, s in self.scenarios.items()}
        names |= {scenario: scenario for scenario in (*self.scenarios, DEGRADED)}
        return names[known_name("scenario", name, names)]

    def job_named(self, name: str) -> str:
        """A job, given by its id or by its role's."""
        names = {role_id: role.job for role_id, role in self.declared_roles.items()}
        names |= {job: job for job in self.jobs}
        return names[known_name("job", name, names)]
