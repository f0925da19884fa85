"""From two sides, each with everything that it is judged by, to their diff."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import pandas as pd

from councilsim.acceptances import Acceptance
from councilsim.budgeting.change import BudgetChange, Thresholds, workload_edits
from councilsim.budgeting.workload import TOKEN_KINDS, Workload
from councilsim.cases import origins_of
from councilsim.council.change import CouncilChange
from councilsim.errors import InputError
from councilsim.formats.ledger import Ledger, each_batch
from councilsim.formats.load import load_workload
from councilsim.policy import Policy
from councilsim.review.diff import Compared, Diff
from councilsim.review.expectations import Expectations, expectation_edits
from councilsim.review.tally import KEYS, merged, tally
from councilsim.review.traffic import traffic


@dataclass(frozen=True)
class Side:
    """A policy with its overrides or cases, and the team's rules and workload."""

    policy: Policy
    cases: Any = None
    expectations: Expectations | None = None
    workload: Workload | None = None


def compare(
    old: Side,
    new: Side,
    accept: tuple[Acceptance, ...],
    thresholds: Thresholds,
    ledger: Ledger | None,
    scenario: str | None,
) -> Diff:
    """The new side's expectations judge both sides. Each side's own workload gives its budget."""
    if type(old.policy) is not type(new.policy):
        kinds = [type(side.policy).__name__.lower() for side in (old, new)]
        raise InputError(f"a {kinds[0]} cannot be compared with a {kinds[1]}. Give two policies of one kind.")
    thresholds = thresholds.checked()
    if new.workload is None and thresholds != Thresholds():
        raise InputError("a threshold is about a workload. Give one.")
    change = new.policy.change_from(old.policy, new.cases, old.cases)
    gate_edits = list(expectation_edits(old.expectations, new.expectations, change.after))
    if old.workload and new.workload:
        gate_edits += workload_edits(old.workload, new.workload)

    spending = moved = None
    if new.workload is not None or ledger is not None:
        if not isinstance(change, CouncilChange):
            raise InputError("a workload or a ledger needs a council. For a matrix or a chain, give cases.")
        if new.workload is not None:
            spending = _budget_change(change, old.workload or new.workload, new.workload, gate_edits)
        if ledger is not None:
            calls = merged(each_batch(ledger, (*KEYS, *TOKEN_KINDS), tally))
            moved = traffic(change, calls, scenario, new.workload or load_workload())
    return Diff(
        change,
        tuple(_compared(old, new)),
        new.expectations,
        spending,
        moved,
        accept,
        gate_edits=tuple(gate_edits),
        other_findings=tuple(spending.breaches(thresholds)) if spending else (),
    )


def _budget_change(change: CouncilChange, old: Workload, new: Workload, gate_edits: list[str]) -> BudgetChange:
    try:
        return BudgetChange.of(change, old, new)
    except InputError:
        # If the fault is in the new workload, this raises it again.
        spending = BudgetChange.of(change, new, new)
    gate_edits.append(f"{old.name} does not fit its council, so both budgets use {new.name}.")
    return spending


def _compared(old: Side, new: Side) -> Iterator[Compared]:
    for part in ("policy", "cases", "expectations", "workload"):
        before = getattr(old, part)
        after = getattr(new, part)
        for old_name, new_name in zip_longest(_names(before, part), _names(after, part)):
            if part == "policy" and old.policy.origins == new.policy.origins and before != after:
                new_name = f"{new_name}, with what-if edits"
            yield Compared(old_name, new_name)


def _names(given: Any, part: str) -> list[str]:
    """The files that an input was read from."""
    if given is None:
        return []
    origins = origins_of(given) if isinstance(given, pd.DataFrame) else given.origins
    return [origin.name for origin in origins] or [f"the given {part}"]
