"""What a change between two councils does to each host, in the scenarios that the host can be in."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from councilsim.core.frames import look_up
from councilsim.core.hosts import HostEffects
from councilsim.core.precedence import Flags
from councilsim.models.identity import same_model
from councilsim.policies.council.review.change import CouncilSides
from councilsim.policies.council.review.stopped_work import restated_hosts
from councilsim.policies.council.rules.one_set import OneSet
from councilsim.policies.council.rules.overrides import host_noun
from councilsim.policies.council.rules.seats import seat_cells
from councilsim.policies.council.rules.spec import DEGRADED, RUNS, Seat
from councilsim.policies.council.rules.words import scenario_words
from councilsim.review.moves import without_one_sided_sets


def host_effects(change: CouncilSides) -> HostEffects | None:
    """None if there are no hosts. Only live jobs count, since no host would notice any other."""
    layers = change.after.layers
    if layers.set_count == 1:
        return None
    picks = _where_it_counts(change, without_one_sided_sets(change.pick_changes))
    seats = _where_it_counts(change, change.seat_blocks.frame)
    is_live = np.array([job in change.live_jobs for job in layers.names.jobs], bool)

    def flags(rows: pd.DataFrame, job_column: str) -> Flags:
        marked = np.zeros((layers.set_count, len(is_live) + 1), bool)
        # A missing job has the code -1, and so marks the spare column.
        marked[rows["override_set"].cat.codes, rows[job_column].cat.codes] = True
        live_ones: Flags = marked[1:, :-1] & is_live
        return live_ones

    # A seat that is pinned to a provider follows another scenario's table, so the picks alone would miss it.
    moved_seats = without_one_sided_sets(seats)
    sees = (
        flags(picks[~picks["change"].isin(["masked", "flag"])], "job")
        | flags(moved_seats, "job_new")
        | flags(moved_seats, "job_old")
        | _on_another_vendor_id(change)[1:] & is_live
    )
    stops = flags(_stopping(seats), "job_old")
    for code, was, now in restated_hosts(change.before, change.after):
        for place, runs_differently in _in_another_scenario(change, code, was, now):
            sees[code - 1, place] = runs_differently
            stops[code - 1, place] = now == DEGRADED
    return HostEffects(
        host_noun(layers.overrides),
        layers.sets.categories[1:].tolist(),
        layers.names.jobs,
        sees=sees,
        misses=flags(picks[picks["change"] == "masked"], "job"),
        stops=stops,
    )


def _in_another_scenario(change: CouncilSides, set_code: int, was: str, now: str) -> Iterator[tuple[int, bool]]:
    """For a host that goes from one scenario to another, each live job's code and whether it runs differently."""
    old, new = OneSet(change.before.layers, set_code), OneSet(change.after.layers, set_code)
    for place, job in enumerate(change.after.layers.names.jobs):
        if job in change.live_jobs and job in change.old.model_jobs and job in change.new.model_jobs:
            before, after = old.cell(job, was), new.cell(job, now)
            has_another_pick = (before.model, before.effort) != (after.model, after.effort)
            yield place, DEGRADED in (was, now) or has_another_pick


def _on_another_vendor_id(change: CouncilSides) -> Flags:
    """By set and job, whether it runs a model whose name has stayed, and now stands for another."""
    layers = change.after.layers
    old, new = change.old.vendor_ids, change.new.vendor_ids
    is_repointed = [
        model in change.old.models and not same_model(old.get(model, model), new.get(model, model))
        for model in layers.names.models
    ]
    if not any(is_repointed):
        return np.zeros((layers.set_count, len(layers.names.jobs)), bool)
    models = seat_cells(layers, [Seat(job) for job in layers.names.jobs])["model"]
    runs_one = look_up(np.array(is_repointed), models, False) & _can_happen(change)[:, :, None]
    return np.asarray(runs_one.any(axis=1))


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
    for code, _, now in restated_hosts(change.before, change.after):
        if now == DEGRADED:
            places = dict.fromkeys(change.old.live_jobs, f"on {change.after.layers.sets.categories[code]}") | places
    return places


def _can_happen(change: CouncilSides) -> Flags:
    """By set and scenario. A host whose harnesses are stated has one alone. Nothing is expected of a degraded host."""
    can_happen: Flags = change.after.judged() | change.before.judged() & ~change.after.layers.tables.has_scenario
    can_happen[:, change.after.layers.names.scenarios.index(DEGRADED)] = False
    return can_happen


def _where_it_counts(change: CouncilSides, rows: pd.DataFrame) -> pd.DataFrame:
    return rows[_can_happen(change)[rows["override_set"].cat.codes, rows["scenario"].cat.codes]]


def _stopping(seats: pd.DataFrame) -> pd.DataFrame:
    """A set that only one side has is a host that comes or goes, and no work that stops."""
    stops = (seats["status_old"] == RUNS) & (seats["status_new"] != RUNS)
    is_removed = seats["change"] == "removed"
    removed_for_all = seats["seat"][is_removed & (seats["override_set"].cat.codes == 0)]
    return seats[stops & (~is_removed | seats["seat"].isin(removed_for_all))]
