"""From two sides, each with everything that it is judged by, to their diff."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import pandas as pd

from councilsim.core.cases import origins_of
from councilsim.core.errors import InputError
from councilsim.core.options import Options
from councilsim.core.policy import Policy
from councilsim.core.thresholds import Thresholds
from councilsim.review.acceptances import Acceptance
from councilsim.review.cost.gate import weigh_cost
from councilsim.review.diff import Compared, Diff
from councilsim.review.expectations import Expectations, expectation_edits


@dataclass(frozen=True)
class Side:
    """A policy with its cases, the team's expectations, and the options of its kind."""

    policy: Policy
    cases: Any
    expectations: Expectations | None
    options: Options


def require_one_kind(old: Policy, new: Policy) -> None:
    """Refuse two policies that cannot be compared."""
    if old.kind != new.kind:
        raise InputError(f"a {old.kind} cannot be compared with a {new.kind}. Give two policies of one kind.")


def compare(old: Side, new: Side, accept: tuple[Acceptance, ...], thresholds: Thresholds) -> Diff:
    """The diff of two sides. The new side's expectations judge both."""
    require_one_kind(old.policy, new.policy)
    change = new.policy.change_from(old.policy, new.cases, old.cases)
    limits = thresholds.checked()
    weighing = change.weigh(old.options, new.options, limits)
    cost, cost_findings = weigh_cost(
        change, old.options, new.options, None if limits.cost is None else float(limits.cost)
    )
    return Diff(
        change,
        compared=tuple(_compared(old, new)),
        options=new.options,
        expectations=new.expectations,
        sections={**cost.sections, **weighing.sections},
        accept=accept,
        gate_edits=(
            *expectation_edits(old.expectations, new.expectations, change.after),
            *weighing.gate_edits,
            *cost.gate_edits,
        ),
        other_findings=tuple(weighing.findings),
        cost_findings=cost_findings,
    )


def _compared(old: Side, new: Side) -> Iterator[Compared]:
    is_a_what_if = old.policy.origins == new.policy.origins and old.policy != new.policy
    for before, after in zip_longest(_names(old.policy, "policy"), _names(new.policy, "policy")):
        yield Compared(before, f"{after}, with what-if edits" if is_a_what_if else after)
    cases_name = new.policy.cases_name
    others = [
        (_names(old.cases, cases_name), _names(new.cases, cases_name)),
        (_names(old.expectations, "expectations"), _names(new.expectations, "expectations")),
    ]
    for name in new.options.given:
        old_origins = old.options.origins(name)
        new_origins = new.options.origins(name)
        others.append(([origin.name for origin in old_origins], [origin.name for origin in new_origins]))
    for old_names, new_names in others:
        yield from (Compared(before, after) for before, after in zip_longest(old_names, new_names))


def _names(given: Any, what: str) -> list[str]:
    """The files that an input was read from, or words for one that was made in Python."""
    if given is None:
        return []
    origins = origins_of(given) if isinstance(given, pd.DataFrame) else getattr(given, "origins", ())
    return [origin.name for origin in origins] or [f"the given {what}"]
