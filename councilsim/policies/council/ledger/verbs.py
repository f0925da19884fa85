"""The questions about recorded calls."""

import warnings

import pandas as pd

from councilsim.core import limits
from councilsim.core.errors import InputError, InputWarning
from councilsim.core.file import PathLike
from councilsim.core.shares import as_share
from councilsim.core.words import counted
from councilsim.policies.council.budget.plan import Plan
from councilsim.policies.council.budget.workload import TOKEN_KINDS, Workload
from councilsim.policies.council.council import Council, OverridesLike
from councilsim.policies.council.ledger.measure import Measurement
from councilsim.policies.council.ledger.measure import measure as measure_calls
from councilsim.policies.council.ledger.placement import Placement
from councilsim.policies.council.ledger.read.batches import Ledger, each_batch, ledger_name, place_prefix
from councilsim.policies.council.ledger.read.times import Moment, as_moment
from councilsim.policies.council.ledger.replay import Replay, Scope
from councilsim.policies.council.ledger.replay import replay as replay_calls
from councilsim.policies.council.ledger.tally import KEYS, SKIPPED_LINES, merged, stacked, tally
from councilsim.policies.council.read.councils import as_council
from councilsim.policies.council.read.workload import as_workload

MEASURED_COLUMNS = ("run", "step", "seat", "job", "set_aside", "model", "failed", *TOKEN_KINDS)


def replay(
    ledger: Ledger,
    council: Council | None = None,
    overrides: OverridesLike = None,
    scenario: str | None = None,
    *,
    min_compared: float | str = 0.9,
    since: Moment | None = None,
) -> Replay:
    """Whether recorded calls followed the council: its `outcome` is `safe`, `unsafe` or `unknown`.

    `scenario` is for records that do not name their host's. `min_compared` is the share of the model calls that
    must be compared for `safe`, such as `0.5` or `"50%"`. `since` is a date or a time, in UTC unless it names its
    zone, and leaves out the earlier calls of Rennet's `benchmarks.jsonl`.
    """
    share = as_share(min_compared, "--min-compared")
    if share > 1:
        raise InputError(f"--min-compared is {min_compared}, and no more than 100% of calls can be compared. Lower it.")
    moment = as_moment(since)
    council = as_council(council, "a replay")
    layers = council.layers(overrides)
    scenario = scenario and council.scenario_named(scenario)

    calls = merged(each_batch(ledger, KEYS, tally, moment))
    council_name = council.origins[0].name if council.origins else "a council made in Python"
    scope = Scope((ledger_name(ledger),), (council_name,), tuple(layers.overrides.sets.tolist()), moment)
    return replay_calls(Placement(calls, layers, scenario), place_prefix(ledger), scope, share)


def measure(
    ledger: Ledger,
    workload: Workload | PathLike | None = None,
    council: Council | None = None,
    *,
    since: Moment | None = None,
) -> Measurement:
    """The failure rate and tokens of each of a workload's steps, from recorded calls. `since` is as in `replay`."""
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
