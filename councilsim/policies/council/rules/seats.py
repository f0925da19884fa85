"""Where jobs really run: seats, their legs and fallbacks, and what losing a provider does to them."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from councilsim.core.frames import categorical, frame_of, key_columns, look_up, positions
from councilsim.core.precedence import ABSENT, Codes, first_present, only_where
from councilsim.policies.council.rules.layers import Layers, by_set
from councilsim.policies.council.rules.spec import ABSENT_LEG, DEGRADED, FALLS_BACK, RUNS, STATUSES, Seat
from councilsim.policies.council.rules.tables import Cells

SEAT_KEYS = ("override_set", "scenario", "seat")
OMP, SIDECAR = FALLBACKS = ("omp", "sidecar")


def seat_cells(layers: Layers, seats: Sequence[Seat]) -> Cells:
    """Seats resolved by set, scenario and seat. `table` is the scenario that each one was resolved against."""
    tables, names, spec = layers.tables, layers.names, layers.tables.spec
    jobs = positions((seat.job for seat in seats), names.jobs)
    pins = [spec.providers[seat.provider] if seat.provider else None for seat in seats]
    pin = positions(pins, names.harnesses)[:, None]
    is_leg, legs = pin >= 0, np.flatnonzero(pin >= 0)
    scenario = np.arange(len(names.scenarios))[:, None, None]
    tier_offer, task_offer = layers.offers(jobs)
    whole = tables.resolve(scenario, jobs[legs, None], tier_offer[:, :, legs], task_offer[:, :, legs])

    # A leg sees only its provider's table, and of each layer's model only one of that provider's.
    own_table = positions((spec.scenario_for(harness or ()) for harness in pins), names.scenarios)[:, None]
    table = np.where(is_leg, own_table, scenario)
    providers = positions((spec.models.get(model) for model in names.models), tuple(spec.providers))
    own_provider = positions((seats[leg].provider for leg in legs.tolist()), tuple(spec.providers))[:, None]
    for offer in (tier_offer, task_offer):
        models = offer[0][:, legs]
        offer[0][:, legs] = only_where(look_up(providers, models) == own_provider, models)
    cells = tables.resolve(table, jobs[:, None], tier_offer, task_offer)

    absent = is_leg & ~tables.installed[scenario, pin]
    status, _ = first_present(
        (only_where(absent, np.array(STATUSES.index(ABSENT_LEG), np.int8)), 0),
        (only_where(cells["runnable"], np.array(STATUSES.index(RUNS), np.int8)), 0),
        (positions((seat.if_missing for seat in seats), STATUSES)[:, None], 0),
    )
    second_opinion = np.zeros(status.shape, bool)
    has_rival = ~absent[:, legs] & (tables.installed.sum(axis=1)[scenario] > 1)
    second_opinion[:, legs] = has_rival & (whole["harness"] != pin[legs])
    seated = (status != STATUSES.index(ABSENT_LEG)) & (status != STATUSES.index(FALLS_BACK))
    picked = {column: only_where(seated, cells[column]) for column in ("model", "effort", "harness", "source")}
    flags = {"cross_harness": cells["cross_harness"], "second_opinion": second_opinion}
    return by_set(picked | flags | {"status": status, "table": np.broadcast_to(table, status.shape)})


def seats_frame(layers: Layers, omp: bool = False, seats: Mapping[str, Seat] | None = None) -> pd.DataFrame:
    names = layers.names
    seats = layers.tables.spec.all_seats if seats is None else seats
    cells = seat_cells(layers, list(seats.values()))
    status = cells.pop("status")
    del cells["table"], cells["cross_harness"]

    falls_back = status == STATUSES.index(FALLS_BACK)
    to_omp = falls_back & layers.tables.degraded[:, None] & omp
    harnesses = tuple(dict.fromkeys([*names.harnesses, OMP]))
    fallback = np.where(to_omp, FALLBACKS.index(OMP), np.where(falls_back, FALLBACKS.index(SIDECAR), ABSENT))
    jobs = positions((seat.job for seat in seats.values()), names.jobs)
    return frame_of(
        key_columns(override_set=layers.sets, scenario=names.scenarios, seat=tuple(seats))
        | {"job": categorical(np.broadcast_to(jobs, status.shape), names.jobs)}
        | names.decode(cells)
        | {
            "harness": categorical(np.where(to_omp, harnesses.index(OMP), cells["harness"]), harnesses),
            "status": categorical(status, STATUSES),
            "fallback": categorical(fallback, FALLBACKS),
        }
    )


def provider_loss(layers: Layers, scenario: str | None = None, omp: bool = False) -> pd.DataFrame:
    """The seats that move, fall back or stop when a host in `scenario` loses each of its harnesses."""
    spec, names = layers.tables.spec, layers.names
    scenario = spec.scenario_named(scenario or spec.fullest_scenario)
    harnesses = () if scenario == DEGRADED else tuple(sorted(spec.scenarios[scenario].harnesses))
    left = positions((spec.scenario_for(set(harnesses) - {lost}) for lost in harnesses), names.scenarios)

    seats = seats_frame(layers, omp)
    row = np.arange(len(seats)).reshape(layers.set_count, len(names.scenarios), -1)
    had = np.full(len(left), names.scenarios.index(scenario))
    before, after = (seats.take(row[:, s].ravel()).reset_index(drop=True) for s in (had, left))

    def codes(frame: pd.DataFrame, column: str) -> Codes:
        return frame[column].cat.codes.to_numpy()

    differs = np.any([codes(before, c) != codes(after, c) for c in ("model", "effort", "status")], axis=0)
    frame = frame_of(
        key_columns(override_set=layers.sets, lost=harnesses, seat=tuple(spec.all_seats))
        | {"scenario_after": after["scenario"], "effect": after["status"].cat.rename_categories({RUNS: "moves"})}
        | {f"{column}_before": before[column] for column in ("model", "effort")}
        | {f"{column}_after": after[column] for column in ("model", "effort", "harness")}
        | {"fallback": after["fallback"]}
    )
    return frame[differs].reset_index(drop=True)
