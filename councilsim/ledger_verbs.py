"""The questions about recorded calls."""

import pandas as pd

from councilsim import limits
from councilsim.budgeting.measure import Measurement
from councilsim.budgeting.measure import measure as measure_calls
from councilsim.budgeting.plan import Plan
from councilsim.budgeting.workload import TOKEN_KINDS, Workload
from councilsim.council.council import Council
from councilsim.council.layers import Cases
from councilsim.formats.files import PathLike
from councilsim.formats.ledger import Ledger, each_batch, place_prefix
from councilsim.review.replay import Placement, Replay
from councilsim.review.replay import replay as replay_calls
from councilsim.review.tally import KEYS, merged, stacked, tally
from councilsim.verbs import as_council, as_workload


def replay(
    ledger: Ledger, council: Council | None = None, overrides: Cases = None, scenario: str | None = None
) -> Replay:
    """Recorded calls against the council. `scenario` is for records that do not name their host's."""
    layers = as_council(council, "a replay").layers(overrides)
    scenario = scenario and layers.tables.spec.scenario_named(scenario)
    return replay_calls(Placement(merged(each_batch(ledger, KEYS, tally)), layers, scenario), place_prefix(ledger))


def measure(ledger: Ledger, workload: Workload | PathLike | None = None, council: Council | None = None) -> Measurement:
    """The failure rate and tokens of each of a workload's steps, from recorded calls."""
    plan = Plan(as_workload(workload), as_council(council, "measuring").layers())
    source, batches, rows = place_prefix(ledger).rpartition(",")[0], [], 0

    def placed(records: pd.DataFrame) -> pd.DataFrame:
        return records[records["model"].notna() & records["other_stage"].isna()]

    for batch in each_batch(
        ledger, ("run", "step", "seat", "job", "other_stage", "model", "failed", *TOKEN_KINDS), placed
    ):
        limits.within(rows := rows + len(batch), limits.TABLE_ROWS, f"{source}: records to measure", "Use a sample.")
        batches.append(batch)
    return measure_calls(plan, stacked(batches), source)
