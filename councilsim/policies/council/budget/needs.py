"""How a step can end, and which later steps that blocks. The exact method and a simulation share this one rule."""

from collections.abc import Sequence
from typing import NamedTuple

from councilsim.policies.council.budget.workload import Step

OUTCOMES = ("not-needed", "blocked", "unavailable", "refused", "failed", "done")
NOT_NEEDED, BLOCKED, UNAVAILABLE, REFUSED, FAILED, DONE = range(len(OUTCOMES))


class State(NamedTuple):
    """All that the rest of a run needs to know of the steps so far. A step is known by its index in the workload.

    Attributes:
        blocked: The later steps for which one of their `needs` went wrong.
        waiting: The other later steps for which none of their `needs_any` is done yet.
        is_complete: Whether every step so far was done or not needed.
    """

    blocked: frozenset[int]
    waiting: frozenset[int]
    is_complete: bool

    def blocks(self, index: int) -> bool:
        """Whether a step may not start, now that its turn has come."""
        return index in self.blocked or index in self.waiting


class Needs:
    """Which steps of a workload depend on which. A run begins in the state `start`."""

    def __init__(self, steps: Sequence[Step]) -> None:
        # By step: the later steps that list it in `needs`, and those that list it in `needs_any`.
        self._needed_by: list[frozenset[int]] = []
        self._enough_for: list[frozenset[int]] = []
        for step in steps:
            self._needed_by.append(frozenset(n for n, later in enumerate(steps) if step.name in later.needs))
            self._enough_for.append(frozenset(n for n, later in enumerate(steps) if step.name in later.needs_any))
        waiting = frozenset(index for index, step in enumerate(steps) if step.needs_any)
        self.start = State(blocked=frozenset(), waiting=waiting, is_complete=True)

    def after(self, state: State, index: int, outcome: int) -> State:
        """The state once a step has ended with an outcome.

        It keeps nothing that can no longer matter, so that runs with the same future have equal states. That is
        what keeps the exact method's states few.
        """
        blocked, waiting, is_complete = state
        if outcome == DONE:
            waiting -= self._enough_for[index]
        elif outcome != NOT_NEEDED:
            blocked |= self._needed_by[index]
            waiting -= blocked
            is_complete = False
        if state.blocks(index):
            blocked -= {index}
            waiting -= {index}
        return State(blocked, waiting, is_complete)
