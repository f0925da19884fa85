"""The questions about recorded calls. Wherever one takes a council, overrides or a workload, it takes a path too."""

import warnings

import pandas as pd

from councilsim.core import limits
from councilsim.core.errors import InputError, InputWarning
from councilsim.core.file import PathLike
from councilsim.core.numbers import as_share
from councilsim.core.words import counted
from councilsim.policies.council.budget.plan import Plan
from councilsim.policies.council.budget.workload import TOKEN_KINDS, Workload
from councilsim.policies.council.council import Council
from councilsim.policies.council.ledger.compare import compared_calls
from councilsim.policies.council.ledger.measure import Measurement, measure_calls
from councilsim.policies.council.ledger.outcome import Scope
from councilsim.policies.council.ledger.placement import Placement
from councilsim.policies.council.ledger.read.batches import Ledger, each_batch, ledger_name, place_prefix
from councilsim.policies.council.ledger.read.times import Moment, as_moment
from councilsim.policies.council.ledger.replay import Replay
from councilsim.policies.council.ledger.tally import KEYS, SKIPPED_LINES, UNSEEN_CALLS, merged, stacked, tally
from councilsim.policies.council.questions import OverridesLike
from councilsim.policies.council.read.councils import as_council
from councilsim.policies.council.read.workload import as_workload

MEASURED_COLUMNS = ("run", "step", "seat", "job", "set_aside", "model", "failed", *TOKEN_KINDS)


def replay(
    ledger: Ledger,
    council: Council | PathLike | None = None,
    overrides: OverridesLike = None,
    scenario: str | None = None,
    *,
    min_compared: float | str = 0.9,
    since: Moment | None = None,
) -> Replay:
    """Whether recorded calls followed the council. A call that did not is said to drift.

    Args:
        ledger: The recorded calls: a DataFrame, or a JSON Lines, CSV or Parquet file, or Rennet's `benchmarks.jsonl`.
        council: The council, or its path. By default, the built-in one.
        overrides: The override sets or hosts that made the calls, or their path.
        scenario: The scenario of the records that do not name their host's.
        min_compared: The share of the model calls that must be compared for a safe outcome, such as `0.5` or `"50%"`.
        since: A date or a time, in UTC unless it names its zone. Earlier calls of `benchmarks.jsonl` are left out.

    Returns:
        The replay, with its `outcome` (`safe`, `unsafe` or `unknown`), `ok`, `reason` and `count(verdict)`. Its frame
        has `override_set`, `scenario`, `job`, `seat`, `expected_model`, `expected_effort`, `expected_harness`, `model`,
        `effort`, `harness`, `verdict`, `cause`, `count` and `first`.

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
    loaded = as_council(council, "a replay")
    layers = loaded.layers(overrides)
    if scenario:
        # A misspelt scenario is refused before a long ledger is read.
        scenario = loaded.scenario_named(scenario)

    calls = merged(each_batch(ledger, KEYS, tally, moment))
    scope = Scope(
        ledgers=(ledger_name(ledger),),
        councils=(loaded.origins[0].name if loaded.origins else "a council made in Python",),
        sets=tuple(layers.overrides.sets.tolist()),
        since=moment,
    )
    return Replay(
        rows=compared_calls(Placement(calls, layers, scenario)),
        prefix=place_prefix(ledger),
        scope=scope,
        min_compared=share,
        unseen_calls=int(calls[UNSEEN_CALLS].sum()) if UNSEEN_CALLS in calls else 0,
    )


def measure(
    ledger: Ledger,
    workload: Workload | PathLike | None = None,
    council: Council | PathLike | None = None,
    *,
    since: Moment | None = None,
) -> Measurement:
    """The failure rate and the tokens of each of a workload's steps, from recorded calls.

    Args:
        ledger: The recorded calls, as for `replay`.
        workload: The steps to measure: a workload, its path, or a built-in one's name. By default, `first-review`.
        council: The council that has the steps' seats and jobs, or its path. By default, the built-in one.
        since: A date or a time, in UTC unless it names its zone. Earlier calls of `benchmarks.jsonl` are left out.

    Returns:
        The measurement, whose `workload(min_samples)` is the workload with the measured figures. Its frame has `step`,
        `runs`, `calls`, `failure`, `failure_samples`, `input`, `output`, `cache_read`, `cache_write` and
        `token_samples`.

    Example:
        >>> calls = cs.simulate(cs.load(), cs.load_workload().with_failure(0), runs=40).ledger()
        >>> cs.measure(calls).frame().loc[0, ["step", "calls", "failure"]].astype(str).tolist()
        ['design', '40', '0.0']
    """
    plan = Plan(as_workload(workload), as_council(council, "measuring").layers())
    source = ledger_name(ledger)
    batches = []
    rows = 0
    for batch, skipped in each_batch(ledger, MEASURED_COLUMNS, _calls_and_skipped_lines, as_moment(since)):
        rows += len(batch)
        limits.within(rows, limits.TABLE_ROWS, f"{source}: records to measure", "Use a sample.")
        batches.append(batch)
        if skipped:
            message = f"{source}: skipped {counted(skipped, 'line')}, damaged or of an unknown version."
            warnings.warn(message, InputWarning, stacklevel=2)
    return measure_calls(plan, stacked(batches), source)


def _calls_and_skipped_lines(records: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    is_call = records["model"].notna() & records["set_aside"].isna()
    return records[is_call], int(records["set_aside"].isin(SKIPPED_LINES).sum())
