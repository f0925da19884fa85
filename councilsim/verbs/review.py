"""Checking, comparing and reporting on any kind of policy. Each takes loaded objects, or the paths of their files."""

from dataclasses import replace
from typing import Protocol, runtime_checkable

from councilsim.core.dates import Moment
from councilsim.core.errors import InputError
from councilsim.core.file import PathLike, as_path
from councilsim.core.policy import Policy, Run
from councilsim.core.thresholds import Thresholds
from councilsim.io.documents import write_document
from councilsim.io.sources import loaded_cases
from councilsim.io.writing import refuse_overwrite
from councilsim.loading import as_policy, options_for
from councilsim.review.acceptances import AcceptancesLike, as_acceptances
from councilsim.review.check import checked
from councilsim.review.comparison import Side, compare, require_one_kind
from councilsim.review.cost.traffic import TrafficLike
from councilsim.review.diff import Diff
from councilsim.review.expectations import Expectations, ExpectationsLike, load_expectations
from councilsim.review.findings import Findings
from councilsim.review.report.outline import report_of
from councilsim.review.report.report import Report
lazy from councilsim.policies.types import CasesLike, LedgerLike, WorkloadLike


def check(
    policy: Policy | PathLike,
    overrides: CasesLike | None = None,
    *,
    cases: CasesLike | None = None,
    expect: ExpectationsLike | None = None,
    accept: AcceptancesLike = (),
    traffic: TrafficLike | None = None,
    max_cost: float | None = None,
    as_of: Moment | None = None,
) -> Findings:
    """What is wrong with a policy and its overrides or cases.

    Args:
        policy: The policy, or its path.
        overrides: Its override sets or hosts.
        cases: Another name for `overrides`, for a policy whose cases are contexts or requests.
        expect: The team's expectations: a path, or the same rules as Python data.
        accept: Errors to let through: a project's `accept`, or dicts with `code`, `subject` and `reason`.
        traffic: A month's calls and tokens by job. Adds `tables["cost"]`.
        max_cost: The most that a month of that traffic may cost in any scenario, in dollars.
        as_of: The day for retirements and prices. By default the project's, or else today.

    Returns:
        The findings, with `ok`. Their frame has `code`, `severity`, `message`, `where`, `subject`, `example`,
        `remedy`, `override_set`, `shape`, `scenario`, `certain` and `expectation`.

    Example:
        >>> findings = cs.check("data/model-council-proposed.ts")
        >>> findings.ok, findings.frame().loc[0, "code"]
        (False, 'not-installed')
    """
    loaded = as_policy(policy, as_of)
    options = options_for(loaded, {"traffic": traffic, "max_cost": max_cost})
    run = _run(loaded, _overrides_or_cases(overrides, cases))
    return checked(run, _optional_expectations(expect), as_acceptances(accept), options)


def expect(
    policy: Policy | PathLike,
    rules: ExpectationsLike,
    overrides: CasesLike | None = None,
    *,
    cases: CasesLike | None = None,
) -> None:
    """Assert that a team's expectations hold.

    Args:
        policy: The policy, or its path.
        rules: The expectations: a path, or the same rules as Python data.
        overrides: Its override sets or hosts.
        cases: Another name for `overrides`.

    Raises:
        ExpectationError: A rule is broken, or selects no row. Its `rows` are the offending ones.

    Example:
        >>> cs.expect(cs.load(), {"where": {"tier": "light"}, "expect": {"model": {"not": "opus-4.8"}}})
    """
    load_expectations(rules).enforce(_run(policy, _overrides_or_cases(overrides, cases)))


def diff(
    old: Policy | PathLike,
    new: Policy | PathLike,
    overrides: CasesLike | None = None,
    *,
    cases: CasesLike | None = None,
    old_overrides: CasesLike | None = None,
    expect: ExpectationsLike | None = None,
    workload: WorkloadLike | None = None,
    thresholds: Thresholds | None = None,
    ledger: LedgerLike | None = None,
    scenario: str | None = None,
    accept: AcceptancesLike = (),
    traffic: TrafficLike | None = None,
    max_cost: float | None = None,
    as_of: Moment | None = None,
) -> Diff:
    """What a change does, and whether it is safe.

    Args:
        old: The policy before the change, or its path, such as `"main:model-council.ts"`.
        new: The policy after it, of the same kind.
        overrides: The override sets or hosts to resolve both sides under.
        cases: Another name for `overrides`, for a policy whose cases are contexts or requests.
        old_overrides: The overrides before the change, if they change too. An empty DataFrame means none.
        expect: The team's expectations. Only a row that newly breaks one counts against the change.
        workload: Adds `.budget`: the change in a run's calls, refusals and cost.
        thresholds: How far those may rise.
        ledger: Adds `.traffic`: the recorded calls that would move.
        scenario: The scenario of the ledger's records that name none.
        accept: Errors to let through: a project's `accept`, or dicts with `code`, `subject` and `reason`.
        traffic: A month's calls and tokens by job. Adds `.cost`, which the threshold for cost holds too.
        max_cost: The most that a month of that traffic may cost in any scenario, in dollars.
        as_of: The day for retirements and prices. By default the project's, or else today.

    Returns:
        The diff, with its `outcome` (`safe`, `unsafe` or `unknown`), `verdict` and `reason`, and the findings
        `introduced`, `existing` and `fixed`. Its frame has the keys of each row that differs, the kind of `change`,
        and `X_old` and `X_new` for each column `X` of the pick, such as `model`.

    Example:
        >>> change = cs.diff("data/model-council.ts", "data/model-council-proposed.ts", "data/hosts")
        >>> change.outcome
        'unsafe'
        >>> change.frame().query("change == 'masked'")["override_set"].tolist()
        ['deep-review']
    """
    if not isinstance(thresholds, Thresholds | None):
        raise InputError("thresholds must be cs.Thresholds(calls=..., refusal=..., cost=...).")
    old_policy, new_policy = _with_the_same_statements(as_policy(old), as_policy(new), as_of)
    given = {"workload": workload, "ledger": ledger, "scenario": scenario, "traffic": traffic, "max_cost": max_cost}
    options = options_for(new_policy, given)
    new_cases = loaded_cases(_overrides_or_cases(overrides, cases), new_policy, [old_policy])
    old_cases = new_cases if old_overrides is None else loaded_cases(old_overrides, old_policy, [new_policy])
    after = Side(new_policy, new_cases, _optional_expectations(expect), options)
    before = replace(after, policy=old_policy, cases=old_cases)
    return compare(before, after, as_acceptances(accept), thresholds or Thresholds())


def report(
    policy: Policy | PathLike,
    overrides: CasesLike | None = None,
    *,
    cases: CasesLike | None = None,
    change: Diff | None = None,
    workload: WorkloadLike | None = None,
    expect: ExpectationsLike | None = None,
    accept: AcceptancesLike = (),
    traffic: TrafficLike | None = None,
    max_cost: float | None = None,
    as_of: Moment | None = None,
) -> Report:
    """A report for people who do not read code.

    Args:
        policy: The policy, or its path.
        overrides: Its override sets or hosts.
        cases: Another name for `overrides`.
        change: A `cs.diff` that ends in this policy and these overrides, to review as well.
        workload: The workload whose budget the report shows.
        expect: The team's expectations.
        accept: Errors to let through. With a `change`, its own are used.
        traffic: A month's calls and tokens by job, whose cost the report shows.
        max_cost: The most that a month of that traffic may cost in any scenario, in dollars.
        as_of: The day for retirements and prices. By default the project's, or else today.

    Returns:
        The report. It displays its summary, and has `save(path)`, `html()` and `markdown()`. Its frame has each
        `input` with its `sha256`.

    Example:
        >>> cs.report("data/model-council.ts", "data/hosts").markdown().splitlines()[0]
        '# Model routing report'
    """
    loaded = as_policy(policy, as_of)
    options = options_for(loaded, {"workload": workload, "traffic": traffic, "max_cost": max_cost})
    given = loaded_cases(_overrides_or_cases(overrides, cases), loaded)
    side = Side(loaded, given, _optional_expectations(expect), options)
    return report_of(side, change, as_acceptances(accept))


@runtime_checkable
class Saveable(Protocol):
    """Whatever has a format of councilsim's own."""

    def as_document(self) -> dict[str, object]:
        """Itself as plain data, for YAML or JSON."""


def save(thing: Saveable, path: PathLike) -> None:
    """Write a policy, override sets or a workload in councilsim's own format.

    Args:
        thing: What to write.
        path: Where. Its suffix chooses YAML or JSON.

    Example:
        >>> edited = cs.load().with_pick("lens-draft", "both", "sonnet-5")
        >>> cs.save(edited, "edited.yaml")
        >>> cs.load("edited.yaml") == edited
        True
    """
    if not isinstance(thing, Saveable):
        raise InputError(f"a {type(thing).__name__} has no format of councilsim's own, so it cannot be saved.")
    refuse_overwrite(path, getattr(thing, "files_to_keep", ()))
    write_document(thing.as_document(), as_path(path))


def _with_the_same_statements(old: Policy, new: Policy, as_of: Moment | None) -> tuple[Policy, Policy]:
    """Two policies of one kind. If only one is a project's, what the project file states holds for both."""
    require_one_kind(old, new)
    if old.stated.source and not new.stated.source:
        new = new.with_stated(old.stated)
    elif new.stated.source and not old.stated.source:
        old = old.with_stated(new.stated)
    return as_policy(old, as_of), as_policy(new, as_of)


def _run(policy: Policy | PathLike, cases: CasesLike | None) -> Run:
    loaded = as_policy(policy)
    return loaded.run(loaded_cases(cases, loaded))


def _overrides_or_cases(overrides: CasesLike | None, cases: CasesLike | None) -> CasesLike | None:
    if overrides is not None and cases is not None:
        raise InputError("overrides and cases are two names for one argument. Give one.")
    return cases if overrides is None else overrides


def _optional_expectations(rules: ExpectationsLike | None) -> Expectations | None:
    return None if rules is None else load_expectations(rules)
