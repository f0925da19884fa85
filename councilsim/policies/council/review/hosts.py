"""What a change between two councils does to each host, in the scenarios that the host can be in."""

import numpy as np
import pandas as pd

from councilsim.core.hosts import HostEffects
from councilsim.core.precedence import Flags
from councilsim.policies.council.review.change import CouncilSides
from councilsim.policies.council.rules.overrides import host_noun
from councilsim.policies.council.rules.spec import DEGRADED, RUNS
from councilsim.policies.council.rules.words import scenario_words


def host_effects(change: CouncilSides) -> HostEffects | None:
    """None if there are no hosts. Only live jobs count, since no host would notice any other."""
    layers = change.after.layers
    if layers.set_count == 1:
        return None
    picks = _where_it_counts(change, change.pick_changes)
    seats = _where_it_counts(change, change.seat_blocks.frame)
    is_live = np.array([job in change.live_jobs for job in layers.names.jobs], bool)

    def flags(rows: pd.DataFrame, job_column: str) -> Flags:
        marked = np.zeros((layers.set_count, len(is_live) + 1), bool)
        # A missing job has the code -1, and so marks the spare column.
        marked[rows["override_set"].cat.codes, rows[job_column].cat.codes] = True
        live_ones: Flags = marked[1:, :-1] & is_live
        return live_ones

    # A seat that is pinned to a provider follows another scenario's table, so the picks alone would miss it.
    sees = (
        flags(picks[~picks["change"].isin(["masked", "flag"])], "job")
        | flags(seats, "job_new")
        | flags(seats, "job_old")
    )
    return HostEffects(
        host_noun(layers.overrides),
        layers.sets.categories[1:].tolist(),
        layers.names.jobs,
        sees=sees,
        misses=flags(picks[picks["change"] == "masked"], "job"),
        stops=flags(_stopping(seats), "job_old"),
    )


def stopped_jobs(change: CouncilSides) -> dict[str, str]:
    """Each job that ran somewhere and no longer does, with words for where."""
    rows = _stopping(_where_it_counts(change, change.seat_blocks.frame))
    places: dict[str, str] = {}
    for job, own in rows.groupby("job_old", observed=True):
        scenarios = own["scenario"].unique().tolist()
        is_everywhere = len(scenarios) >= len(change.old.scenarios)
        where = (
            "everywhere"
            if is_everywhere
            else f"with {' or with '.join(scenario_words(change.old, name) for name in scenarios)}"
        )
        hosts = own["override_set"].unique()
        if (hosts.codes > 0).all():
            where += f", on {hosts[0]}" if len(hosts) == 1 else f", on {len(hosts):,} of the hosts"
        places[str(job)] = where
    return places


def _where_it_counts(change: CouncilSides, rows: pd.DataFrame) -> pd.DataFrame:
    """A host whose harnesses are stated is in its own scenario alone. Nothing is expected of a degraded host."""
    can_happen = change.after.judged() | change.before.judged() & ~change.after.layers.tables.has_scenario
    can_happen[:, change.after.layers.names.scenarios.index(DEGRADED)] = False
    return rows[can_happen[rows["override_set"].cat.codes, rows["scenario"].cat.codes]]


def _stopping(seats: pd.DataFrame) -> pd.DataFrame:
    """A set that only one side has is a host that comes or goes, and no work that stops."""
    stops = (seats["status_old"] == RUNS) & (seats["status_new"] != RUNS)
    is_removed = seats["change"] == "removed"
    removed_for_all = seats["seat"][is_removed & (seats["override_set"].cat.codes == 0)]
    return seats[stops & (~is_removed | seats["seat"].isin(removed_for_all))]
