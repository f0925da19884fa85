"""Where jobs really run: seats, their legs and fallbacks, and what losing a provider does to them.

A *seat* is a place where a job runs. A *leg* is a seat that is pinned to one provider: it is resolved against the
table of a host with that provider alone, and passes over an override's model that is another provider's. A leg is a
*second opinion* where the host has several harnesses and the job, left to itself, would run on another.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from councilsim.core.compare import differing
from councilsim.core.frames import categorical, frame_of, key_columns, look_up, positions
from councilsim.core.precedence import Codes, Flags, coalesce, only_where
from councilsim.policies.council.rules.layers import Layers, by_set
from councilsim.policies.council.rules.spec import ABSENT_LEG, DEGRADED, FALLS_BACK, RUNS, STATUSES, Seat
from councilsim.policies.council.rules.tables import MODEL, Cells, Tables

SEAT_KEYS = ("override_set", "scenario", "seat")

# What a seat falls back to when its harness is missing: OMP on a degraded host that has it, or else the sidecar.
OMP = "omp"
SIDECAR = "sidecar"
FALLBACKS = (OMP, SIDECAR)


class _Legs:
    """The legs among some seats.

    Attributes:
        seats: By leg, its place among the seats.
        provider: By leg, its provider.
        harness: By leg, that provider's harness.
        table: By leg, the scenario of a host that has that harness alone.
    """

    def __init__(self, tables: Tables, seats: Sequence[Seat]) -> None:
        spec = tables.spec
        providers = {place: seat.provider for place, seat in enumerate(seats) if seat.provider}
        harnesses = [spec.providers[provider] for provider in providers.values()]
        self.seats: Codes = np.array(list(providers), np.intp)
        self.provider: Codes = positions(providers.values(), tuple(spec.providers))
        self.harness: Codes = positions(harnesses, tables.names.harnesses)
        self.table: Codes = positions(map(spec.scenario_for, harnesses), tables.names.scenarios)


def seat_cells(layers: Layers, seats: Sequence[Seat]) -> Cells:
    """Some seats, resolved. Each array is by set, scenario and seat.

    Returns:
        `model`, `effort`, `harness` and `source`, which are `ABSENT` where the seat is absent or falls back. The flags
        `cross_harness` and `second_opinion`. `status`, a code of `STATUSES`. And `table`, the scenario that the seat
        was resolved against, which for a leg is not the host's.
    """
    tables = layers.tables
    legs = _Legs(tables, seats)
    job = positions((seat.job for seat in seats), layers.names.jobs)
    tier_offer, task_offer = layers.offers(job)

    # Until the last line, arrays are by scenario, seat and set. An axis that makes no difference has length one.
    table = np.indices((len(layers.names.scenarios), len(seats), 1))[0]
    table[:, legs.seats, 0] = legs.table
    is_absent = np.zeros(table.shape, bool)
    is_absent[:, legs.seats, 0] = ~tables.installed[:, legs.harness]
    second_opinion = _second_opinions(tables, legs, job, tier_offer, task_offer) & ~is_absent

    for offer in (tier_offer, task_offer):
        _withdraw_other_providers(tables, legs, offer[MODEL])
    cells = tables.resolve(table, job[:, None], tier_offer, task_offer)
    status = _statuses(seats, is_absent, cells["runnable"])
    has_pick = (status != STATUSES.index(ABSENT_LEG)) & (status != STATUSES.index(FALLS_BACK))
    return by_set(
        {
            **{column: only_where(has_pick, cells[column]) for column in ("model", "effort", "harness", "source")},
            "cross_harness": cells["cross_harness"],
            "second_opinion": second_opinion,
            "status": status,
            "table": np.broadcast_to(table, status.shape),
        }
    )


def _second_opinions(tables: Tables, legs: _Legs, job: Codes, tier_offer: Codes, task_offer: Codes) -> Flags:
    """By scenario, seat and set: whether it is a leg that would be a second opinion, if the host had its harness."""
    unpinned = tables.resolve(
        scenario=np.arange(len(tables.names.scenarios))[:, None, None],
        job=job[legs.seats, None],
        tier_offer=tier_offer[:, :, legs.seats],
        task_offer=task_offer[:, :, legs.seats],
    )
    has_several_harnesses = tables.installed.sum(axis=1) > 1
    would_run_elsewhere = unpinned["harness"] != legs.harness[:, None]
    second_opinion = np.zeros(task_offer[MODEL].shape, bool)
    second_opinion[:, legs.seats] = has_several_harnesses[:, None, None] & would_run_elsewhere
    return second_opinion


def _withdraw_other_providers(tables: Tables, legs: _Legs, offered_model: Codes) -> None:
    """In an array by scenario, seat and set, blank each model offered to a leg that is not its provider's."""
    spec = tables.spec
    provider_of_model = positions((spec.models.get(model) for model in tables.names.models), tuple(spec.providers))
    model = offered_model[:, legs.seats]
    is_own_provider = look_up(provider_of_model, model) == legs.provider[:, None]
    offered_model[:, legs.seats] = only_where(is_own_provider, model)


def _statuses(seats: Sequence[Seat], is_absent: Flags, is_runnable: Flags) -> Codes:
    """By scenario, seat and set: absent, or else running, or else what the seat does when its harness is missing."""
    return coalesce(
        _name_where(is_absent, ABSENT_LEG, STATUSES),
        _name_where(is_runnable, RUNS, STATUSES),
        positions((seat.if_missing for seat in seats), STATUSES)[:, None],
    )


def _name_where(flags: Flags, name: str, names: Sequence[str]) -> Codes:
    """One name's code where a flag is set, and `ABSENT` elsewhere."""
    return only_where(flags, positions([name], names))


def seats_frame(layers: Layers, omp: bool = False, seats: Mapping[str, Seat] | None = None) -> pd.DataFrame:
    """A row for each set, scenario and seat, as `Council.seats` describes. `seats` stand in for the council's own."""
    names = layers.names
    if seats is None:
        seats = layers.tables.spec.all_seats

    # Arrays are by set, scenario and seat.
    cells = seat_cells(layers, list(seats.values()))
    falls_back = cells["status"] == STATUSES.index(FALLS_BACK)
    goes_to_omp = falls_back & layers.tables.degraded[:, None] & omp
    fallback = coalesce(_name_where(goes_to_omp, OMP, FALLBACKS), _name_where(falls_back, SIDECAR, FALLBACKS))
    harness_names = tuple(dict.fromkeys([*names.harnesses, OMP]))
    harness = coalesce(_name_where(goes_to_omp, OMP, harness_names), cells["harness"])
    job = np.full(falls_back.shape, positions((seat.job for seat in seats.values()), names.jobs))
    return frame_of(
        {
            **key_columns(override_set=layers.sets, scenario=names.scenarios, seat=tuple(seats)),
            "job": categorical(job, names.jobs),
            **names.decode({column: cells[column] for column in ("model", "effort")}),
            "harness": categorical(harness, harness_names),
            **names.decode({column: cells[column] for column in ("source", "second_opinion")}),
            "status": categorical(cells["status"], STATUSES),
            "fallback": categorical(fallback, FALLBACKS),
        }
    )


def provider_loss(layers: Layers, scenario: str | None = None, omp: bool = False) -> pd.DataFrame:
    """The seats that move, fall back or stop when a host in `scenario` loses each of its harnesses."""
    spec = layers.tables.spec
    scenario = spec.scenario_named(scenario or spec.fullest_scenario)
    harnesses = () if scenario == DEGRADED else tuple(sorted(spec.scenarios[scenario].harnesses))

    # Both frames have a row for each set, lost harness and seat.
    seats = seats_frame(layers, omp)
    before = _in_scenarios(seats, layers, [scenario for _ in harnesses])
    after = _in_scenarios(seats, layers, [spec.scenario_for(set(harnesses) - {lost}) for lost in harnesses])
    frame = frame_of(
        {
            **key_columns(override_set=layers.sets, lost=harnesses, seat=tuple(spec.all_seats)),
            "scenario_after": after["scenario"],
            "effect": after["status"].cat.rename_categories({RUNS: "moves"}),
            "model_before": before["model"],
            "effort_before": before["effort"],
            "model_after": after["model"],
            "effort_after": after["effort"],
            "harness_after": after["harness"],
            "fallback": after["fallback"],
        }
    )
    return frame[differing(before, after, ("model", "effort", "status"))].reset_index(drop=True)


def _in_scenarios(seats: pd.DataFrame, layers: Layers, scenarios: Sequence[str]) -> pd.DataFrame:
    """The rows of a `seats_frame` for each set, each of these scenarios in turn, and each seat."""
    row_numbers = np.arange(len(seats)).reshape(layers.set_count, len(layers.names.scenarios), -1)
    rows = row_numbers[:, positions(scenarios, layers.names.scenarios)]
    return seats.take(rows.ravel()).reset_index(drop=True)
