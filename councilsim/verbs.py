"""The questions that span a policy and other inputs. Each takes loaded objects, or the paths of their files."""

from collections.abc import Iterable
from typing import Any

from councilsim.budgeting.budget import Budget
from councilsim.budgeting.change import BudgetChange, Thresholds
from councilsim.budgeting.plan import Plan
from councilsim.budgeting.simulate import Simulation
from councilsim.budgeting.workload import TOKEN_KINDS, Workload
from councilsim.council.change import CouncilChange
from councilsim.council.council import Council
from councilsim.council.layers import Cases
from councilsim.errors import InputError
from councilsim.findings import Findings
from councilsim.formats.files import PathLike
from councilsim.formats.ledger import Ledger, each_batch
from councilsim.formats.load import built_in_council, load_expectations, load_workload
from councilsim.policy import Policy, Run
from councilsim.review.diff import Diff
from councilsim.review.tally import KEYS, merged, tally
from councilsim.review.traffic import traffic


def as_policy(policy: Any) -> Policy:
    if not isinstance(policy, Policy):
        raise InputError(f"expected a council, a matrix or a chain, not {type(policy).__name__}. Use cs.load(path).")
    return policy


def as_council(policy: Any, question: str) -> Council:
    if not isinstance(policy := built_in_council() if policy is None else as_policy(policy), Council):
        raise InputError(f"{question} needs a council, and this is a {type(policy).__name__.lower()}.")
    return policy


def as_workload(workload: Workload | PathLike | None) -> Workload:
    return (
        workload if isinstance(workload, Workload) else load_workload() if workload is None else load_workload(workload)
    )


def either(overrides: Any, cases: Any) -> Any:
    if overrides is not None and cases is not None:
        raise InputError("overrides and cases are two names for one argument. Give one.")
    return cases if overrides is None else overrides


def check(policy: Policy, overrides: Any = None, *, cases: Any = None, expect: Any = None) -> Findings:
    """What is wrong with a policy and its overrides or cases, and which expectations they break."""
    return findings_of(as_policy(policy).run(either(overrides, cases)), expect)


def findings_of(run: Run, expect: Any) -> Findings:
    found = run.findings()
    return found if expect is None else Findings.of([*found, *load_expectations(expect).findings(run)], found.tables)


def expect(policy: Policy, rules: Any, overrides: Any = None, *, cases: Any = None) -> None:
    """Raise `ExpectationError`, with the offending rows, unless every rule holds."""
    load_expectations(rules).enforce(as_policy(policy).run(either(overrides, cases)))


def diff(
    old: Policy,
    new: Policy,
    overrides: Any = None,
    *,
    cases: Any = None,
    old_overrides: Any = None,
    expect: Any = None,
    workload: Workload | PathLike | None = None,
    thresholds: Thresholds | None = None,
    ledger: Ledger | None = None,
    scenario: str | None = None,
) -> Diff:
    """What a change does, and whether it is safe. Give `old_overrides` when the overrides change too.

    A `workload` adds the change in calls, refusals and cost. A `ledger` adds the recorded calls that would move.
    """
    if type(as_policy(old)) is not type(as_policy(new)):
        kinds = [type(policy).__name__.lower() for policy in (old, new)]
        raise InputError(f"a {kinds[0]} cannot be compared with a {kinds[1]}. Give two policies of one kind.")
    cases = either(overrides, cases)
    change = new.change_from(old, cases, cases if old_overrides is None else old_overrides)
    if not isinstance(thresholds, Thresholds | None):
        raise InputError("thresholds must be cs.Thresholds(calls=..., refusal=..., cost=...).")
    if workload is None and any(limit is not None for limit in thresholds or ()):
        raise InputError("a threshold is about a workload. Give one.")
    spending = moved = None
    if workload is not None or ledger is not None:
        if not isinstance(change, CouncilChange):
            raise InputError("a workload or a ledger needs a council. For a matrix or a chain, give cases.")
        pricing = as_workload(workload)
        spending = None if workload is None else BudgetChange.of(change, pricing)
        if ledger is not None:
            moved = traffic(change, merged(each_batch(ledger, (*KEYS, *TOKEN_KINDS), tally)), scenario, pricing)
    breaches = tuple(spending.breaches(thresholds)) if spending and thresholds else ()
    return Diff(change, None if expect is None else load_expectations(expect), spending, moved, breaches)


def budget(
    council: Council,
    workload: Workload | PathLike | None = None,
    overrides: Cases = None,
    ceilings: Iterable[int | None] | int | None = None,
) -> Budget:
    """Exact calls, refusals and cost. `ceilings` defaults to the workload's; in a list, None means no ceiling."""
    return Budget.of(Plan(as_workload(workload), as_council(council, "a budget").layers(overrides)), ceilings)


def simulate(
    council: Council,
    workload: Workload | PathLike | None = None,
    overrides: Cases = None,
    *,
    scenario: str | None = None,
    override_set: str | None = None,
    seed: int = 0,
    runs: int = 1,
) -> Simulation:
    """Seeded runs on one host, grant by grant. The scenario defaults to the one with the most harnesses."""
    council = as_council(council, "a simulation")
    plan = Plan(as_workload(workload), council.one_set(overrides, override_set))
    return Simulation.of(plan, council.scenario_named(scenario or council.fullest_scenario), seed, runs)
