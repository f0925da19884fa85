"""What a council is made of."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

from councilsim.core.errors import known_name
from councilsim.core.file import Origin
from councilsim.core.stated import NOTHING_STATED, Stated

# A job's tier. A deterministic job takes no model.
LIGHT = "light"
HEAVY = "heavy"
DETERMINISTIC = "deterministic"
TIERS = (LIGHT, HEAVY, DETERMINISTIC)

# What becomes of a seat on a host. A leg is absent where the host lacks its provider.
RUNS = "runs"
ABSENT_LEG = "absent"
FAILS = "fails"
FALLS_BACK = "falls-back"
SKIPPED = "skipped"
STATUSES = (RUNS, ABSENT_LEG, FAILS, FALLS_BACK, SKIPPED)

# The scenario of a host that fits no other. It has no table of picks.
DEGRADED = "degraded"
# The layers that a model or an effort can come from, the strongest first.
SOURCES = ("task-override", "tier-override", "council-table", "harness-default", "degraded")
FIELDS = ("model", "effort")


class Pick(NamedTuple):
    """A model, and the effort that it runs at."""

    model: str
    effort: str

    def __str__(self) -> str:
        return f"{self.model} {self.effort}"


@dataclass(frozen=True)
class Job:
    """A piece of work that the council routes.

    A `rider` runs in the session of another job that has the same `row` of the council's table. A job is `live` if
    a feature really asks for it; None means that nobody knows.
    """

    tier: str
    label: str = ""
    batching: str = ""
    rider: bool = False
    row: int | None = None
    live: bool | None = None


@dataclass(frozen=True)
class Scenario:
    """A kind of host: the `harnesses` that it has, and the `column` that names it in a settings file."""

    harnesses: frozenset[str]
    column: str


@dataclass(frozen=True)
class Seat:
    """A place where a job really runs. With a `provider` it is a *leg*, pinned to that provider.

    `if_missing` is its status on a host that lacks the harness of its model.
    """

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
    """Everything that a council's file says, as plain Python.

    A *provider* offers models, and a *harness* is the program that runs them on a host.

    Attributes:
        efforts: The efforts, from the lowest up.
        providers: Each provider's harness.
        models: Each model's provider.
        scenarios: The scenarios that have a table, by name.
        default: The harness default, which a job gets where no table has a pick for it.
        jobs: The jobs, by id.
        picks: The tables, keyed `(scenario, job)`.
        anchor: The job whose harness the light jobs are compared with, for the cross-harness flag.
        vendor_ids: The vendor's own name for a model, where that differs.
        declared_seats: The seats that the file names. `all_seats` adds the rest.
        declared_roles: The roles, by id.
        places: Where things were written, keyed `("pick", scenario, job)`, `("job", id)` or `("default",)`.
        origins: The files that it was read from.
        typescript: Its source, if that was TypeScript.
        live_sources: For each job whose live flag is not from the council's own file, the file that it is from.
        stray_callers: For each job that it lacks and that the code around it still names, a file that does.
        host_harnesses: The harnesses of each host for which the project file states them.
        stated: What the project file states about it.
    """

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
    places: Mapping[tuple[str, ...], str] = field(default_factory=dict, compare=False)
    origins: tuple[Origin, ...] = field(default=(), compare=False)
    typescript: TypeScript | None = field(default=None, compare=False)
    live_sources: Mapping[str, str] = field(default_factory=dict, compare=False)
    stray_callers: Mapping[str, str] = field(default_factory=dict, compare=False)
    host_harnesses: Mapping[str, frozenset[str]] = field(default_factory=dict, compare=False)
    stated: Stated = field(default=NOTHING_STATED, compare=False)

    def __post_init__(self) -> None:
        for name in ("providers", "models", "scenarios", "jobs", "picks"):
            object.__setattr__(self, name, frozendict(getattr(self, name)))

    @property
    def name(self) -> str:
        """What messages call the council."""
        return self.origins[0].name if self.origins else "the council"

    @cached_property
    def model_jobs(self) -> list[str]:
        """The jobs that take a model, which is all but the deterministic ones."""
        return [name for name, job in self.jobs.items() if job.tier != DETERMINISTIC]

    @cached_property
    def live_jobs(self) -> list[str]:
        """The jobs that take a model and that a feature really asks for, or may."""
        return [name for name in self.model_jobs if self.jobs[name].live is not False]

    @cached_property
    def all_seats(self) -> dict[str, Seat]:
        """The declared seats, then one for each other live job. A rider takes none."""
        needs_seat = {name for name in self.model_jobs if not self.jobs[name].rider}
        seats = {name: seat for name, seat in self.declared_seats.items() if seat.job in needs_seat}
        seated_jobs = {seat.job for seat in seats.values()}
        for job in self.live_jobs:
            if job in needs_seat and job not in seated_jobs:
                seats.setdefault(job, Seat(job, if_missing=SKIPPED))
        return seats

    @cached_property
    def main_job(self) -> str | None:
        """The heavy job that stands for the heavy work: the anchor if it runs, or else the one with the most seats."""
        heavy_jobs = [name for name, job in self.jobs.items() if job.tier == HEAVY]
        seated = [seat.job for seat in self.all_seats.values() if seat.job in heavy_jobs and seat.provider is None]
        candidates = seated or heavy_jobs
        return self.anchor if self.anchor in candidates else max(candidates, key=candidates.count, default=None)

    @cached_property
    def rides(self) -> dict[str, str]:
        """The job that each rider rides: the first non-rider with its row."""
        carrier_of_row: dict[int | None, str] = {}
        for name, job in self.jobs.items():
            if not job.rider and job.row is not None:
                carrier_of_row.setdefault(job.row, name)
        rider_rows = {name: self.jobs[name].row for name in self.model_jobs if self.jobs[name].rider}
        return {name: carrier_of_row[row] for name, row in rider_rows.items() if row in carrier_of_row}

    def with_live(self, flags: Mapping[str, bool | None], source: str) -> Self:
        """The same council with some jobs' live flags replaced, as learnt from `source`."""
        flags = {name: live for name, live in flags.items() if name in self.jobs}
        if not flags:
            return self
        jobs = {name: replace(job, live=flags.get(name, job.live)) for name, job in self.jobs.items()}
        return replace(self, jobs=jobs, live_sources={**self.live_sources, **dict.fromkeys(flags, source)})

    def place(self, *key: str) -> str:
        """Where one of the `places` was written, or else the name of the council."""
        return self.places.get(key, self.name)

    def pick_place(self, scenario: str, job: str) -> str:
        """Where a job's pick was written, or else where the default was."""
        return self.places.get(("pick", scenario, job)) or self.place("default")

    def harness_of(self, model: str) -> str:
        """The harness that runs a model."""
        return self.providers[self.models[model]]

    def scenario_for(self, installed: str | Iterable[str]) -> str:
        """The scenario that a host is in.

        Args:
            installed: The host's harness or harnesses. Those that the council does not use are ignored.

        Returns:
            The scenario that has exactly these harnesses, or else `degraded`.

        Example:
            >>> cs.load().scenario_for(["codex", "omp"])
            'codex-only'
        """
        used = set(self.providers.values())
        for scenario in self.scenarios.values():
            used |= scenario.harnesses
        harnesses = used.intersection([installed] if isinstance(installed, str) else installed)
        for name, scenario in self.scenarios.items():
            if scenario.harnesses == harnesses:
                return name
        return DEGRADED

    @property
    def fullest_scenario(self) -> str:
        """The scenario with the most harnesses."""
        return max(self.scenarios, key=lambda name: len(self.scenarios[name].harnesses))

    def scenario_alone(self, provider: str) -> str:
        """The scenario of a host that has this provider, or this harness, and no other."""
        harnesses = {harness: harness for harness in self.providers.values()} | dict(self.providers)
        scenarios = {name: self.scenario_for(harness) for name, harness in harnesses.items()}
        with_a_table = [name for name, scenario in scenarios.items() if scenario != DEGRADED]
        return scenarios[known_name("provider", provider, with_a_table)]

    def scenario_named(self, name: str) -> str:
        """A scenario, given by its name or by its settings column."""
        names = {entry.column: scenario for scenario, entry in self.scenarios.items()}
        names |= {scenario: scenario for scenario in (*self.scenarios, DEGRADED)}
        return names[known_name("scenario", name, names)]

    def job_named(self, name: str) -> str:
        """A job, given by its id or by its role's."""
        names = {role_id: role.job for role_id, role in self.declared_roles.items()}
        names |= {job: job for job in self.jobs}
        return names[known_name("job", name, names)]
