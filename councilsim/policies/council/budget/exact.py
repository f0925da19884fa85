"""The exact distribution of a run, for every ceiling at once.

Until its first refusal a run goes as it would with no ceiling, and after it every gated call is refused. So one pass
over the steps is enough. For each `State` that a run can be in, it carries a *spending*: an array of chances with
four axes.

0. The *pattern*: a distinct row of `Plan.best_outcome`, which is all that matters here of a set and a scenario.
1. `OPEN` for runs that have not been refused, and `CUT` for those that have.
2. The gated calls so far.
3. The ungated calls so far.

`spending[p, OPEN, n]` is the chance of having made `n` gated calls with no ceiling, and so under any ceiling from `n`
up. `spending[p, CUT, n]` is the chance of having been refused under a ceiling of exactly `n`, since a refused run has
spent its whole ceiling. Under ceiling `c`, a run is thus in one of `OPEN[0]` to `OPEN[c]`, or in `CUT[c]`.
"""

from collections import defaultdict
from collections.abc import Iterator
from math import prod
from typing import NamedTuple

import numpy as np

from councilsim.core import limits
from councilsim.core.errors import InputError
from councilsim.core.precedence import Codes
from councilsim.policies.council.budget.demand import Chances, demand
from councilsim.policies.council.budget.needs import (
    BLOCKED,
    DONE,
    FAILED,
    NOT_NEEDED,
    OUTCOMES,
    REFUSED,
    UNAVAILABLE,
    State,
)
from councilsim.policies.council.budget.plan import Plan

OPEN = 0
CUT = 1
# Counted from the end, so that they also hold for `spending[:, OPEN]`.
GATED_AXIS = -2
UNGATED_AXIS = -1

# For the estimate of work: the NumPy calls that a step makes for a state, besides one for each call that it can
# make, and what one NumPy call costs, in array cells.
OPERATIONS_IN_A_STEP = 10
OPERATION_OVERHEAD = 1500


class Solution(NamedTuple):
    """The answers under every ceiling from 0 to the most gated calls possible. That last is as good as no ceiling.

    Attributes:
        outcomes: By pattern, step, outcome and ceiling, the chance that the step ends so.
        first_refused: By pattern, step and ceiling, the chance that the run's first refusal is the step's.
        calls: By pattern, step and ceiling, the step's expected calls.
        complete: By pattern and ceiling, the chance that every step is done or not needed.
        spending: The spending after the last step, of all states together.
    """

    outcomes: Chances
    first_refused: Chances
    calls: Chances
    complete: Chances
    spending: Chances


def solve(plan: Plan, patterns: Codes) -> Solution:
    """Solve a plan for some `patterns`, which are by pattern and step. Too much work is refused before it starts."""
    most_gated = sum(most for step, most in zip(plan.steps, plan.most_calls) if step.gated)
    most_ungated = sum(plan.most_calls) - most_gated
    # One pattern's part of a spending.
    shape = (2, most_gated + 1, most_ungated + 1)

    state_counts = _count_states(plan, patterns)
    operations = sum(count * (most + OPERATIONS_IN_A_STEP) for count, most in zip(state_counts, plan.most_calls))
    work = operations * (len(patterns) * prod(shape) + OPERATION_OVERHEAD)
    cells_for_a_pattern = max(state_counts) * prod(shape)
    if work > limits.BUDGET_WORK or cells_for_a_pattern > limits.BUDGET_CELLS:
        raise InputError(
            f"{plan.workload.name}: too tangled to solve exactly: {max(state_counts):,} combinations of outcomes, "
            f"{sum(plan.most_calls):,} possible calls and {len(patterns):,} patterns of availability. "
            "Use fewer turns, needs or sets."
        )

    # Patterns are independent, so they are taken in batches that fit in memory.
    size = limits.BUDGET_CELLS // cells_for_a_pattern
    batches = [_solve_batch(plan, patterns[start : start + size], shape) for start in range(0, len(patterns), size)]
    return Solution(*(np.concatenate(arrays) for arrays in zip(*batches)))


def _count_states(plan: Plan, patterns: Codes) -> list[int]:
    """How many states a run may be in before each step, found by a pass with no arithmetic."""
    states = {plan.needs.start}
    counts = []
    for index, step in enumerate(plan.steps):
        counts.append(len(states))
        is_optional = step.chance < 1 or NOT_NEEDED in patterns[:, index]
        following: set[State] = set()
        for state in states:
            # To later steps, being refused or unavailable is the same as failing.
            outcomes = [BLOCKED] if state.blocks(index) else [DONE, FAILED]
            if is_optional:
                outcomes.append(NOT_NEEDED)
            following.update(plan.needs.after(state, index, outcome) for outcome in outcomes)
        states = following
        if len(states) > limits.BUDGET_STATES:
            raise InputError(
                f"{step.where}: too tangled to solve exactly: later steps depend on more than "
                f"{limits.BUDGET_STATES:,} combinations of outcomes up to here. "
                "List each step soon after those it needs."
            )
    return counts


def _solve_batch(plan: Plan, patterns: Codes, shape: tuple[int, int, int]) -> Solution:
    """The one pass over the steps."""
    start = np.zeros((len(patterns), *shape))
    start[:, OPEN, 0, 0] = 1
    spending_in: dict[State, Chances] = {plan.needs.start: start}

    ceilings = start.shape[GATED_AXIS]
    # By pattern, step, outcome, OPEN or CUT, and gated calls.
    endings = np.zeros((len(patterns), len(plan.steps), len(OUTCOMES), 2, ceilings))
    first_refused = np.zeros((len(patterns), len(plan.steps), ceilings))
    calls = np.zeros_like(first_refused)

    for index in range(len(plan.steps)):
        step = _StepChances(plan, index, patterns[:, index])
        following: dict[State, Chances] = defaultdict(lambda: np.zeros_like(start))
        asking = np.zeros_like(start)
        for state, spending in spending_in.items():
            is_blocked = state.blocks(index)
            if not is_blocked:
                asking += spending * step.asks
            for outcome, part in step.endings(spending, is_blocked):
                following[plan.needs.after(state, index, outcome)] += part
                endings[:, index, outcome] += part.sum(UNGATED_AXIS)
        first_refused[:, index], calls[:, index] = step.first_refusals_and_calls(asking)
        spending_in = following

    complete = np.zeros_like(start)
    everything = np.zeros_like(start)
    for state, spending in spending_in.items():
        everything += spending
        if state.is_complete:
            complete += spending
    return Solution(_by_ceiling(endings), first_refused, calls, _by_ceiling(complete.sum(UNGATED_AXIS)), everything)


class _StepChances:
    """What one step does to a spending. `best_outcome` is by pattern."""

    def __init__(self, plan: Plan, index: int, best_outcome: Codes) -> None:
        step = plan.steps[index]
        self.gated = step.gated
        self.demand = demand(step.turns, plan.attempts[index], step.failure)
        # These chances are by pattern, with three more axes so that they multiply a spending.
        best_outcome = best_outcome[:, None, None, None]
        self.needed = np.where(best_outcome == NOT_NEEDED, 0.0, step.chance)
        self.unavailable = np.where(best_outcome == UNAVAILABLE, step.chance, 0.0)
        self.asks = np.where(best_outcome == DONE, step.chance, 0.0)

    def endings(self, spending: Chances, is_blocked: bool) -> Iterator[tuple[int, Chances]]:
        """Each outcome that the step can have, with the part of the spending that has it, the step's calls added."""
        if is_blocked:
            without_calls = {BLOCKED: self.needed, NOT_NEEDED: 1 - self.needed}
        else:
            without_calls = {UNAVAILABLE: self.unavailable, NOT_NEEDED: 1 - self.needed}
        for outcome, chance in without_calls.items():
            if chance.any():
                yield outcome, spending * chance
        if not is_blocked:
            yield from self._endings_with_calls(spending * self.asks)

    def _endings_with_calls(self, asking: Chances) -> Iterator[tuple[int, Chances]]:
        for outcome, call_chances in ((DONE, self.demand.done), (FAILED, self.demand.failed)):
            if not call_chances.any():
                continue
            part = _with_calls(asking, call_chances, GATED_AXIS if self.gated else UNGATED_AXIS)
            if self.gated:
                # A run that was refused before gets no gated call, so the step is neither done nor failed.
                part[:, CUT] = 0
            yield outcome, part
        if self.gated:
            refused = np.zeros_like(asking)
            refused[:, CUT] = asking[:, CUT] + self._newly_refused(asking)
            yield REFUSED, refused

    def _newly_refused(self, asking: Chances) -> Chances:
        """By pattern, ceiling and ungated calls, the chance that an open run is refused at this gated step.

        Having spent `s`, it is refused under ceiling `s + n` if the step asks for more than `n` calls.
        """
        return _with_calls(asking[:, OPEN], self.demand.more, GATED_AXIS)

    def first_refusals_and_calls(self, asking: Chances) -> tuple[Chances, Chances]:
        """The step's `Solution.first_refused` and `Solution.calls`, from the spending of the runs in which it asks."""
        if not self.gated:
            calls = _by_ceiling(asking.sum(UNGATED_AXIS)) * self.demand.more.sum()
            return np.zeros_like(calls), calls
        first_refused = self._newly_refused(asking).sum(UNGATED_AXIS)
        # Ceiling k first refuses this step just when the run's gated call k + 1 would be this step's. Ceiling c
        # grants calls 1 to c, so the step's expected calls are the sum of those chances for k from 0 to c - 1.
        calls = np.zeros_like(first_refused)
        calls[:, 1:] = first_refused[:, :-1].cumsum(axis=-1)
        return first_refused, calls


def _with_calls(spending: Chances, call_chances: Chances, axis: int) -> Chances:
    """A spending after `n` more calls on one axis, with the chance `call_chances[n]`. It is a convolution."""
    result = np.zeros_like(spending)
    # Views with that axis last, so that writing to `after` fills the result.
    before = spending.swapaxes(axis, -1)
    after = result.swapaxes(axis, -1)
    length = before.shape[-1]
    for calls, chance in enumerate(call_chances.tolist()):
        if chance:
            after[..., calls:] += chance * before[..., : length - calls]
    return result


def _by_ceiling(chances: Chances) -> Chances:
    """Replace the last two axes, OPEN or CUT and the gated calls, with one for the ceiling."""
    never_refused: Chances = chances[..., OPEN, :].cumsum(axis=-1)
    return never_refused + chances[..., CUT, :]
