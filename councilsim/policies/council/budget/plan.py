"""A workload on a council: each step's seat, and the one rule by which a run moves from step to step."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from councilsim.core import limits
from councilsim.core.errors import Problems, unknown_name
from councilsim.core.precedence import Codes
from councilsim.policies.council.budget.workload import Step, Workload
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.seats import seat_cells
from councilsim.policies.council.rules.spec import ABSENT_LEG, RUNS, STATUSES, Seat, Spec

OUTCOMES = ("not-needed", "blocked", "unavailable", "refused", "failed", "done")
NOT_NEEDED, BLOCKED, UNAVAILABLE, REFUSED, FAILED, DONE = range(len(OUTCOMES))


class State(NamedTuple):
    """All that later steps need to know of earlier ones. A bit stands for a later step."""

    blocked: int
    waiting: int
    complete: bool


class Plan:
    """`others` are the other side of a diff: a step that only it knows is not needed here."""

    def __init__(self, workload: Workload, layers: Layers, others: Iterable[Spec] = ()) -> None:
        self.workload, self.layers, self.steps = workload, layers, workload.steps
        spec, specs = layers.tables.spec, (layers.tables.spec, *others)
        problems = Problems()
        self.seats: list[Seat] = []
        for step in self.steps:
            if seat := next(filter(None, (_seat_of(step, side) for side in specs)), None):
                self.seats.append(seat)
            elif step.seat in spec.jobs:
                problems.append(f"{step.where}: {step.seat} has no seat of that name. Write `job: {step.seat}`.")
            else:
                kind, choices = ("seat", spec.all_seats) if step.seat else ("job", spec.jobs)
                problems.append(f"{step.where}: {unknown_name(kind, step.seat or step.job, choices)}")
        models = [*layers.names.models, *(name for side in specs for name in side.vendor_ids.values())]
        for kind, names, known in (
            ("model", workload.prices, models),
            ("effort", workload.efforts, layers.names.efforts),
        ):
            problems += [
                f"{workload.name} (prices and efforts): {unknown_name(kind, n, known)}" for n in names if n not in known
            ]
        problems.raise_any()

        self.attempts = [step.attempts or seat.attempts for step, seat in zip(self.steps, self.seats)]
        self.most = [step.turns * attempts for step, attempts in zip(self.steps, self.attempts)]
        limits.within(sum(self.most), limits.CALLS, f"{workload.name}: possible calls", "Use fewer turns or attempts.")

        calls = [
            _seat_of(step, spec) is not None and seat.job in spec.model_jobs and not spec.jobs[seat.job].rider
            for step, seat in zip(self.steps, self.seats)
        ]
        self.cells = seat_cells(layers, [seat if used else Seat(seat.job) for seat, used in zip(self.seats, calls)])
        status = self.cells["status"]
        needed = (status != STATUSES.index(ABSENT_LEG)) & np.array(calls)
        # By set, scenario and step: the outcome that the council forces, or DONE where the step may ask.
        self.fate: Codes = needed * np.where(status == STATUSES.index(RUNS), np.int8(DONE), np.int8(UNAVAILABLE))

        self._needed_by = [self._bits(step.name in later.needs for later in self.steps) for step in self.steps]
        self._enough_for = [self._bits(step.name in later.needs_any for later in self.steps) for step in self.steps]
        self.start = State(0, self._bits(bool(step.needs_any) for step in self.steps), True)

    def alone(self) -> "Plan":
        """The same workload on the council with no overrides."""
        return Plan(self.workload, Layers(self.layers.tables, None))

    @staticmethod
    def _bits(flags: Iterable[bool]) -> int:
        return sum(flag << index for index, flag in enumerate(flags))

    def is_blocked(self, state: State, index: int) -> bool:
        return bool((state.blocked | state.waiting) >> index & 1)

    def after(self, state: State, index: int, outcome: int) -> State:
        fine, later = outcome in (DONE, NOT_NEEDED), -1 << index + 1
        blocked = state.blocked | (0 if fine else self._needed_by[index])
        waiting = state.waiting & ~(self._enough_for[index] if outcome == DONE else 0)
        return State(blocked & later, waiting & ~blocked & later, state.complete and fine)


def _seat_of(step: Step, spec: Spec) -> Seat | None:
    if step.seat:
        return spec.all_seats.get(step.seat)
    return Seat(step.job) if step.job is not None and step.job in spec.jobs else None
