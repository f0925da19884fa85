"""The questions that span a policy and other inputs. Each takes loaded objects, or the paths of their files."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from councilsim.acceptances import Acceptance, read_acceptances, with_accepted
from councilsim.budgeting.budget import Budget
from councilsim.budgeting.change import Thresholds
from councilsim.budgeting.plan import Plan
from councilsim.budgeting.simulate import Simulation
from councilsim.budgeting.workload import Workload
from councilsim.comparison import Side, compare
from councilsim.council.council import Council
from councilsim.council.layers import Cases
from councilsim.document import Node
from councilsim.errors import InputError, Problems
from councilsim.findings import Findings
from councilsim.formats.files import PathLike
from councilsim.formats.ledger import Ledger
from councilsim.formats.load import built_in_council, load_expectations, load_workload
from councilsim.policy import Policy, Run
from councilsim.review.diff import Diff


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


def as_acceptances(accept: Any) -> tuple[Acceptance, ...]:
    """A project's acceptances, or the same entries as dicts."""
    accept = [accept] if isinstance(accept, dict) else accept or ()
    entries = [entry._asdict() if isinstance(entry, Acceptance) else entry for entry in accept]
    root = Node(entries, "accept", Problems())
    acceptances = read_acceptances(root)
    root.problems.raise_any()
    return acceptances


def check(
    policy: Policy, overrides: Any = None, *, cases: Any = None, expect: Any = None, accept: Any = ()
) -> Findings:
    """What is wrong with a policy and its overrides or cases, and which expectations they break."""
    return findings_of(as_policy(policy).run(either(overrides, cases)), expect, accept)


def findings_of(run: Run, expect: Any, accept: Any) -> Findings:
    found = run.findings()
    if expect is not None:
        found = Findings.of([*found, *load_expectations(expect).findings(run)], found.tables)
    return with_accepted(found, as_acceptances(accept))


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
    accept: Any = (),
) -> Diff:
    """What a change does, and whether it is safe. Give `old_overrides` when the overrides change too.

    A `workload` adds the change in calls, refusals and cost. A `ledger` adds the recorded calls that would move.
    """
    if not isinstance(thresholds, Thresholds | None):
        raise InputError("thresholds must be cs.Thresholds(calls=..., refusal=..., cost=...).")
    after = Side(
        as_policy(new),
        either(overrides, cases),
        None if expect is None else load_expectations(expect),
        None if workload is None else as_workload(workload),
    )
    before = replace(after, policy=as_policy(old), cases=after.cases if old_overrides is None else old_overrides)
    return compare(before, after, as_acceptances(accept), thresholds or Thresholds(), ledger, scenario)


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
