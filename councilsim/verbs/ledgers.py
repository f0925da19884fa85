"""The questions about recorded calls. Wherever one takes a policy, overrides or a workload, it takes a path too."""

import os
from contextlib import suppress
from typing import cast

from councilsim.core.dates import Moment, as_moment
from councilsim.core.errors import InputError
from councilsim.core.file import PathLike
from councilsim.core.ledger import Ledger
from councilsim.core.numbers import as_share
from councilsim.core.policy import Policy
from councilsim.io.ledger.batches import ledger_name, place_prefix, tallied
from councilsim.io.ledger.tally import UNSEEN_CALLS
from councilsim.io.sources import BUILT_IN_NAME, loaded_cases
from councilsim.loading import as_policy, refuse_foreign_options
from councilsim.review.cost.traffic import Traffic
from councilsim.review.ledger.outcome import Scope
from councilsim.review.ledger.replay import Replay
from councilsim.review.ledger.traffic import measured_traffic
lazy from councilsim.policies.types import CasesLike, MeasuredWorkload, WorkloadLike


def replay(
    ledger: Ledger,
    council: Policy | PathLike | None = None,
    overrides: CasesLike | None = None,
    scenario: str | None = None,
    *,
    min_compared: float | str = 0.9,
    since: Moment | None = None,
) -> Replay:
    """Whether recorded calls followed the policy. A call that did not is said to drift.

    Args:
        ledger: The recorded calls: a DataFrame, a JSON Lines, JSON, CSV or Parquet file, LiteLLM's spend logs, or
            Rennet's `benchmarks.jsonl`.
        council: The council or the router, or its path. By default, the built-in council.
        overrides: The override sets or hosts that made the calls, or their path.
        scenario: For a council, the scenario of the records that do not name their host's.
        min_compared: The share of the model calls that must be compared for a safe outcome, such as `0.5` or `"50%"`.
        since: A date or a time, in UTC unless it names its zone. Earlier calls are left out.

    Returns:
        The replay, with its `outcome` (`safe`, `unsafe` or `unknown`), `ok`, `reason` and `count(verdict)`. Its frame
        has each distinct call beside what was expected, with its `verdict`, `cause`, `count` and `first` record.

    Example:
        >>> drifting = cs.load().with_pick("lens-draft", "both", "haiku").traces()
        >>> replay = cs.replay(drifting, "data/model-council.ts")
        >>> replay.outcome, replay.count("drift")
        ('unsafe', 3)
    """
    share = as_share(min_compared, "--min-compared")
    if share > 1:
        raise InputError(f"--min-compared is {min_compared}, and no more than 100% of calls can be compared. Lower it.")
    moment = as_moment(since)
    policy = as_policy(BUILT_IN_NAME if council is None else council)
    rules = policy.run(loaded_cases(overrides, policy)).ledger_rules(scenario)
    calls = tallied(ledger, rules.keys, since=moment)

    name = policy.origins[0].name if policy.origins else f"a {policy.kind} made in Python"
    return Replay(
        rows=rules.compare(calls),
        prefix=place_prefix(ledger),
        scope=Scope((ledger_name(ledger),), (name,), rules.sets, policy.kind, rules.fields, rules.verdicts, moment),
        min_compared=share,
        unseen_calls=int(calls[UNSEEN_CALLS].sum()) if UNSEEN_CALLS in calls else 0,
    )


def measure(
    ledger: Ledger,
    workload: WorkloadLike | Policy | None = None,
    council: Policy | PathLike | None = None,
    *,
    since: Moment | None = None,
) -> MeasuredWorkload | Traffic:
    """The failure rate and the tokens of each of a workload's steps, from recorded calls.

    A router has no workload, so for one this gives what `measure_traffic` does. Write `measure(ledger, router)`.

    Args:
        ledger: The recorded calls, as for `replay`.
        workload: The steps to measure: a workload, its path, or a built-in one's name. By default, `first-review`.
        council: The policy that has the steps' seats and jobs, or its path. By default, the built-in council.
        since: A date or a time, in UTC unless it names its zone. Earlier calls are left out.

    Returns:
        The measurement, whose `workload(min_samples)` is the workload with the measured figures. Its frame has `step`,
        `runs`, `calls`, `failure`, `failure_samples`, `input`, `output`, `cache_read`, `cache_write` and
        `token_samples`.

    Example:
        >>> calls = cs.simulate(cs.load(), cs.load_workload().with_failure(0), runs=40).ledger()
        >>> cs.measure(calls).frame().loc[0, ["step", "calls", "failure"]].astype(str).tolist()
        ['design', '40', '0.0']
    """
    if council is None and (named := _policy_in(workload)) is not None:
        return measure(ledger, None, named, since=since)
    policy = as_policy(BUILT_IN_NAME if council is None else council)
    refuse_foreign_options(policy, {"workload": workload})
    rules = policy.run().ledger_rules(None)
    if rules.measure is None:
        return measure_traffic(ledger, policy, since=since)
    return cast("MeasuredWorkload", rules.measure(ledger, workload, as_moment(since)))


def measure_traffic(
    ledger: Ledger,
    policy: Policy | PathLike,
    *,
    since: Moment | None = None,
    days: float | None = None,
) -> Traffic:
    """A month's traffic, from recorded calls: each job's calls, scaled to 30 days, and their mean tokens.

    Args:
        ledger: The recorded calls, as for `replay`.
        policy: The council or the router whose jobs made them, or its path.
        since: A date or a time, in UTC unless it names its zone. Earlier calls are left out.
        days: How long the ledger covers. By default, from its first record's time to its last.

    Returns:
        The traffic, which `cs.cost` takes and `save(path)` writes. Its frame has `job`, `calls`, `input`, `output`,
        `cache_read` and `cache_write`.

    Example:
        >>> cs.measure_traffic("data/router/spend-logs.jsonl", "data/router/litellm.yaml").frame()["job"][0]
        'classify'
    """
    return measured_traffic(ledger, as_policy(policy).run().ledger_rules(None), as_moment(since), days)


def _policy_in(given: object) -> Policy | None:
    """The policy that was given where a workload belongs, if one was."""
    if isinstance(given, Policy | str | os.PathLike):
        with suppress(InputError):
            return as_policy(given)
    return None
