"""A workload on a council: each step's seat and pick, and whether the council lets it run."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from councilsim.core import limits
from councilsim.core.errors import InputError, Problems, unknown_name
from councilsim.core.precedence import Codes
from councilsim.core.words import first_few
from councilsim.policies.council.budget.needs import DONE, NOT_NEEDED, UNAVAILABLE, Needs
from councilsim.policies.council.budget.workload import Step, Workload
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.seats import seat_cells
from councilsim.policies.council.rules.spec import ABSENT_LEG, RUNS, STATUSES, Seat, Spec


class Plan:
    """A workload that has met a council and its override sets. One that does not fit raises `InputError`.

    `others` are the councils on the other side of a diff. A step that only they know is not needed here.

    Attributes:
        seats: By step, where it runs.
        attempts: By step, how often a turn is tried.
        most: By step, the most calls that it can make.
        cells: Each step's `model`, `effort`, `harness` and `status`, as codes by set, scenario and step.
        best_outcome: By set, scenario and step, the best that the council allows. It is `DONE` where the step may
            ask for calls, `UNAVAILABLE` where its harness is missing, and `NOT_NEEDED` where it calls no model.
        needs: Which steps depend on which.
    """

    def __init__(self, workload: Workload, layers: Layers, others: Iterable[Spec] = ()) -> None:
        self.workload = workload
        self.layers = layers
        self.steps = workload.steps
        self.needs = Needs(self.steps)

        council = layers.tables.spec
        councils = (council, *others)
        problems = Problems()
        with problems.collect():
            self.seats = _seats_of(workload, councils)
        problems.extend(_unknown_priced_names(workload, layers, councils))
        problems.raise_any()

        self.attempts = [step.attempts or seat.attempts for step, seat in zip(self.steps, self.seats)]
        self.most_calls = [step.turns * attempts for step, attempts in zip(self.steps, self.attempts)]
        limits.within(
            sum(self.most_calls), limits.CALLS, f"{workload.name}: possible calls", "Use fewer turns or attempts."
        )

        makes_calls = [_makes_calls(step, council) for step in self.steps]
        # A seat of the other side may be pinned to a provider that this council lacks, so only its job is resolved.
        resolved = [seat if calls else Seat(seat.job) for seat, calls in zip(self.seats, makes_calls)]
        self.cells = seat_cells(layers, resolved)
        self.best_outcome = _best_outcomes(self.cells["status"], makes_calls)

    @property
    def step_names(self) -> tuple[str, ...]:
        """The steps' names, in order."""
        return tuple(step.name for step in self.steps)

    def alone(self) -> Plan:
        """The same workload on the council with no overrides."""
        return Plan(self.workload, Layers(self.layers.tables, None))


def _seat_of(step: Step, council: Spec) -> Seat | None:
    """The seat that a step names, or a plain one for its job. None if the council has no such thing."""
    if step.seat:
        return council.all_seats.get(step.seat)
    if step.job is not None and step.job in council.jobs:
        return Seat(step.job)
    return None


def _seats_of(workload: Workload, councils: Sequence[Spec]) -> list[Seat]:
    """Each step's seat, from the first of the councils that has it."""
    seats = []
    unseated = []
    for step in workload.steps:
        offered = [seat for council in councils if (seat := _seat_of(step, council))]
        if offered:
            seats.append(offered[0])
        else:
            unseated.append(step)
    if unseated and workload.is_built_in:
        # The user cannot mend a built-in file, and may never have named it, so its lines are no use to them.
        raise InputError(
            f"{councils[0].name} needs a workload of its own, since it lacks what the built-in one runs: "
            f"{first_few(step.seat or step.job or step.name for step in unseated)}. "
            f"Write a YAML file such as `steps: [{{job: {_example_job(councils[0])}}}]`, "
            "and give it with --workload FILE, or as workload= in Python."
        )
    if unseated:
        raise InputError(*(_why_unseated(step, councils[0]) for step in unseated))
    return seats


def _example_job(council: Spec) -> str:
    return next(iter(council.model_jobs), "NAME")


def _why_unseated(step: Step, council: Spec) -> str:
    if not step.seat:
        return f"{step.where}: {unknown_name('job', step.job, council.jobs)}"
    if step.seat in council.jobs:
        return f"{step.where}: {step.seat} has no seat of that name. Write `job: {step.seat}`."
    return f"{step.where}: {unknown_name('seat', step.seat, council.all_seats)}"


def _unknown_priced_names(workload: Workload, layers: Layers, councils: Sequence[Spec]) -> Iterator[str]:
    """A problem for each model or effort that the workload prices and no council has."""
    where = f"{workload.name} (prices and efforts)"
    models = list(layers.names.models)
    for council in councils:
        models.extend(council.vendor_ids.values())
    for model in workload.prices:
        if model not in models:
            yield f"{where}: {unknown_name('model', model, models)}"
    for effort in workload.efforts:
        if effort not in layers.names.efforts:
            yield f"{where}: {unknown_name('effort', effort, layers.names.efforts)}"


def _makes_calls(step: Step, council: Spec) -> bool:
    """False for a deterministic job, for a rider on another job's call, and for what the council lacks."""
    seat = _seat_of(step, council)
    if seat is None or seat.job not in council.model_jobs:
        return False
    return not council.jobs[seat.job].rider


def _best_outcomes(status: Codes, makes_calls: Sequence[bool]) -> Codes:
    """`status` and the result are by set, scenario and step. `makes_calls` is by step."""
    is_needed = (status != STATUSES.index(ABSENT_LEG)) & np.array(makes_calls)
    if_needed = np.where(status == STATUSES.index(RUNS), np.int8(DONE), np.int8(UNAVAILABLE))
    return np.where(is_needed, if_needed, np.int8(NOT_NEEDED))
