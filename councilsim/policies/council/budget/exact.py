"""The exact distribution of a run, for every ceiling at once.

Until its first refusal a run goes as it would with no ceiling, and after it every gated call is refused. So two
arrays are carried from step to step for each state. `OPEN[s]` is the chance of having spent `s` with no ceiling,
which holds for every ceiling from `s` up. `CUT[c]` is the chance of having been refused under ceiling `c`. A last
axis counts ungated calls.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from councilsim.core import limits
from councilsim.core.errors import InputError
from councilsim.core.precedence import Codes
from councilsim.policies.council.budget.plan import (
    BLOCKED,
    DONE,
    FAILED,
    NOT_NEEDED,
    OUTCOMES,
    REFUSED,
    UNAVAILABLE,
    Plan,
    State,
)

Chances = NDArray[np.float64]

OPEN, CUT = range(2)
GATED_AXIS, UNGATED_AXIS = -2, -1
# What one NumPy call costs, in array cells.
CALL_OVERHEAD = 1500


class Solution(NamedTuple):
    """Arrays by pattern, then step where there is one. The ceiling is last, and its last value stands for none."""

    outcomes: Chances
    first_refused: Chances
    calls: Chances
    complete: Chances
    # By pattern, OPEN or CUT, gated calls and ungated calls.
    end: Chances


class Demand(NamedTuple):
    """By count of calls, with no ceiling: the chance of ending done, of ending failed, and of wanting more."""

    done: Chances
    failed: Chances
    more: Chances


def demand(turns: int, attempts: int, failure: float) -> Demand:
    turn = np.append(0.0, failure ** np.arange(attempts) * (1 - failure))
    done, failed = np.ones(1), np.zeros(turns * attempts + 1)
    for _ in range(turns):
        failed[attempts : attempts + len(done)] += done * failure**attempts
        done = np.convolve(done, turn)
    return Demand(done, failed, np.cumsum((done + failed)[::-1])[::-1][1:])


def solve(plan: Plan, patterns: Codes) -> Solution:
    """`patterns` holds the distinct rows of `plan.fate`, which is all of a set that matters here."""
    gated = sum(most for step, most in zip(plan.steps, plan.most) if step.gated)
    shape = (2, gated + 1, sum(plan.most) - gated + 1)
    states, cells = _count_states(plan, patterns), int(np.prod(shape))
    work = sum(count * (most + 10) for count, most in zip(states, plan.most)) * (len(patterns) * cells + CALL_OVERHEAD)
    if work > limits.BUDGET_WORK or max(states) * cells > limits.BUDGET_CELLS:
        raise InputError(
            f"{plan.workload.name}: too tangled to solve exactly: {max(states):,} combinations of outcomes, "
            f"{sum(plan.most):,} possible calls and {len(patterns):,} patterns of availability. "
            "Use fewer turns, needs or sets."
        )
    size = limits.BUDGET_CELLS // (max(states) * cells)
    parts = [_solve(plan, patterns[start : start + size], shape) for start in range(0, len(patterns), size)]
    return Solution(*map(np.concatenate, zip(*parts)))


def _count_states(plan: Plan, patterns: Codes) -> list[int]:
    """A dry run, so that a workload with too many states is refused before any arithmetic."""
    states, counts = {plan.start}, []
    for index, step in enumerate(plan.steps):
        counts.append(len(states))
        optional = [NOT_NEEDED] * bool(step.chance < 1 or (patterns[:, index] == NOT_NEEDED).any())
        states = {
            plan.after(state, index, outcome)
            for state in states
            for outcome in optional + ([BLOCKED] if plan.is_blocked(state, index) else [DONE, FAILED])
        }
        if len(states) > limits.BUDGET_STATES:
            raise InputError(
                f"{step.where}: too tangled to solve exactly: later steps depend on more than "
                f"{limits.BUDGET_STATES:,} combinations of outcomes up to here. "
                "List each step soon after those it needs."
            )
    return counts


def _solve(plan: Plan, patterns: Codes, shape: tuple[int, int, int]) -> Solution:
    start = np.zeros((len(patterns), *shape))
    start[:, OPEN, 0, 0] = 1
    mass: dict[State, Chances] = {plan.start: start}
    ended = np.zeros((len(patterns), len(plan.steps), len(OUTCOMES), *shape[:2]))
    first_refused, calls = np.zeros((2, len(patterns), len(plan.steps), shape[1]))

    for index, step in enumerate(plan.steps):
        fate = patterns[:, index, None, None, None]
        wanted = (fate != NOT_NEEDED) * step.chance
        may_ask, unavailable = wanted * (fate == DONE), wanted * (fate == UNAVAILABLE)
        wants = demand(step.turns, plan.attempts[index], step.failure)
        following: dict[State, Chances] = defaultdict(lambda: np.zeros_like(start))
        asked = np.zeros_like(start)
        for state, chance in mass.items():
            shares = {BLOCKED: wanted} if plan.is_blocked(state, index) else {UNAVAILABLE: unavailable}
            ends = [(o, chance * share) for o, share in (shares | {NOT_NEEDED: 1 - wanted}).items() if share.any()]
            if BLOCKED not in shares:
                asked += (asking := chance * may_ask)
                ends += _asking(asking, wants, step.gated)
            for outcome, part in ends:
                following[plan.after(state, index, outcome)] += part
                ended[:, index, outcome] += part.sum(UNGATED_AXIS)
        if step.gated:
            # Call k + 1 of the run is this step's with the same chance that ceiling k first refuses here.
            first_refused[:, index] = _convolved(asked[:, OPEN], wants.more, GATED_AXIS).sum(UNGATED_AXIS)
            calls[:, index, 1:] = first_refused[:, index, :-1].cumsum(-1)
        else:
            calls[:, index] = _by_ceiling(asked.sum(UNGATED_AXIS)) * wants.more.sum()
        mass = following

    complete = sum((chance for state, chance in mass.items() if state.complete), np.zeros_like(start))
    end = sum(mass.values(), np.zeros_like(start))
    return Solution(_by_ceiling(ended), first_refused, calls, _by_ceiling(complete.sum(UNGATED_AXIS)), end)


def _asking(chance: Chances, wants: Demand, gated: bool) -> Iterator[tuple[int, Chances]]:
    for outcome, counts in ((DONE, wants.done), (FAILED, wants.failed)):
        if counts.any():
            part = _convolved(chance, counts, GATED_AXIS if gated else UNGATED_AXIS)
            part[:, CUT] *= not gated
            yield outcome, part
    if gated:
        refused = np.zeros_like(chance)
        refused[:, CUT] = chance[:, CUT] + _convolved(chance[:, OPEN], wants.more, GATED_AXIS)
        yield REFUSED, refused


def _convolved(chance: Chances, counts: Chances, axis: int) -> Chances:
    result = np.zeros_like(chance)
    source, target = chance.swapaxes(axis, -1), result.swapaxes(axis, -1)
    for count, weight in enumerate(counts.tolist()):
        if weight:
            target[..., count:] += weight * source[..., : source.shape[-1] - count]
    return result


def _by_ceiling(chance: Chances) -> Chances:
    return chance[..., OPEN, :].cumsum(-1) + chance[..., CUT, :]
