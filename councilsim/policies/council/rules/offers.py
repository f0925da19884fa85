"""A council's models as shared code knows them: who sells each, where each is used, and who serves each job."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from councilsim.core.frames import code_type
from councilsim.core.offers import Judge, Offer, Service, Use
from councilsim.core.precedence import ABSENT, Codes, Flags
from councilsim.models.sellers import seller_named, seller_of
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.seats import seat_cells
from councilsim.policies.council.rules.spec import DEGRADED, FALLS_BACK, RUNS, STATUSES, Seat, Spec
from councilsim.policies.council.rules.tables import EFFORT, MODEL
from councilsim.policies.council.rules.words import scenario_words

# Cells are searched for faults in parts of about this many.
CELLS_AT_ONCE = 2_000_000
WHOLE_TRAFFIC = "Each set and scenario is priced as if all of the traffic ran there."


class _Faults(NamedTuple):
    """By model and effort: whether the pair has a fault, and whether the effort adds to the model's own."""

    has_fault: Flags
    is_worse_for_effort: Flags


def offer_of(spec: Spec, model: str) -> Offer:
    """One of a council's models. Its provider says who sells it only if it is named after a seller."""
    vendor_id = spec.vendor_ids.get(model)
    provider = spec.models.get(model)
    by_name = seller_of(vendor_id or model)
    by_provider = None if provider is None else seller_named(provider)
    # `claude` and `codex` are harnesses, which can run another maker's models too.
    is_a_harness = provider in ("claude", "codex")
    return Offer(model, by_name if is_a_harness else by_provider or by_name, provider, vendor_id)


def faulty_uses(layers: Layers, judge: Judge, is_judged: Flags) -> Iterator[Use]:
    """The resolved picks that have a fault. A set has only those that its own overrides decide.

    `is_judged` says, by set and scenario, which can happen.
    """
    spec = layers.tables.spec
    names = layers.names
    offers = [offer_of(spec, model) for model in names.models]
    # By model and effort, with a spare row and column for `ABSENT`.
    has_fault = np.zeros((len(offers) + 1, len(names.efforts) + 1), bool)
    is_worse_for_effort = has_fault.copy()
    for code, offer in enumerate(offers):
        severities = [judge(offer, effort) for effort in names.efforts]
        has_fault[code, :-1] = [severity is not None for severity in severities]
        is_worse_for_effort[code, :-1] = [severity != judge(offer, None) for severity in severities]
    if not has_fault.any():
        return

    # A leg resolves in its own way, so it may run a pick that its job does not.
    legs = [seat for seat in spec.all_seats.values() if seat.provider]
    seats = [*map(Seat, spec.model_jobs), *legs]
    step = max(CELLS_AT_ONCE // is_judged.size, 1)
    for start in range(0, len(seats), step):
        yield from _uses_in(
            layers, seats[start : start + step], offers, _Faults(has_fault, is_worse_for_effort), is_judged
        )


def _uses_in(
    layers: Layers, seats: Sequence[Seat], offers: Sequence[Offer], faults: _Faults, is_judged: Flags
) -> Iterator[Use]:
    spec = layers.tables.spec
    names = layers.names
    # By set, scenario and seat.
    cells = seat_cells(layers, seats)
    deciders = layers.deciders([seat.job for seat in seats])
    model = cells["model"]
    effort = cells["effort"]

    # An override of the effort alone is to blame only for what that effort does.
    effort_is_to_blame = (deciders[EFFORT] != ABSENT) & faults.is_worse_for_effort[model, effort]
    is_the_sets_own = (deciders[MODEL] != ABSENT) | effort_is_to_blame
    # The first set is `defaults`, which has the tables' own faults.
    is_the_sets_own[0] = True
    is_use = faults.has_fault[model, effort] & is_the_sets_own & is_judged[:, :, None]

    entries = np.where(deciders[MODEL] == ABSENT, deciders[EFFORT], deciders[MODEL])[is_use]
    written = np.unique(entries[entries != ABSENT])
    place_of_entry = dict(zip(written.tolist(), layers.overrides.where(written)))
    set_names = layers.sets.categories.tolist()
    found = (*np.nonzero(is_use), model[is_use], effort[is_use], cells["table"][is_use], entries)
    for set_code, scenario, seat, model_code, effort_code, table, entry in zip(*(each.tolist() for each in found)):
        job = seats[seat].job
        yield Use(
            offers[model_code],
            names.efforts[effort_code],
            job,
            where=place_of_entry.get(entry) or spec.pick_place(names.scenarios[table], job),
            scenario=names.scenarios[scenario],
            override_set=set_names[set_code] if set_code else None,
        )


def seat_named(spec: Spec, name: str) -> Seat | None:
    """Where the calls of a job, or of a seat, run. None if the council has neither."""
    return Seat(name) if name in spec.jobs else spec.all_seats.get(name)


def service(layers: Layers, jobs: Sequence[str], is_judged: Flags) -> Service:
    """Who serves some jobs or seats. One that the council lacks is not served."""
    spec = layers.tables.spec
    names = layers.names
    seats = [seat_named(spec, name) for name in jobs]
    is_there = np.array([seat is not None for seat in seats], bool)
    needs_model = np.array([seat is None or seat.job in spec.model_jobs for seat in seats], bool)

    # By set, scenario and job. The scenario with the most harnesses is the usual one, so it goes first.
    order = sorted(range(len(names.scenarios)), key=lambda code: names.scenarios[code] != spec.fullest_scenario)
    cells = seat_cells(layers, [seat or Seat(names.jobs[0]) for seat in seats])
    status = cells["status"][:, order]
    runs = (status == STATUSES.index(RUNS)) & is_there
    offer: Codes = np.where(runs, cells["model"][:, order], ABSENT).astype(code_type(len(names.models) + 1))
    # A seat that falls back runs on no model of the council's, which is the last offer.
    offer[status == STATUSES.index(FALLS_BACK)] = len(names.models)

    parts = np.flatnonzero(np.broadcast_to(needs_model, offer.shape))
    scenarios = [names.scenarios[code] for code in order]
    return Service(
        sets=layers.sets,
        scenarios={name: scenario_words(spec, name) for name in scenarios},
        offers=[*(offer_of(spec, model) for model in names.models), None],
        efforts=names.efforts,
        cell=parts,
        offer=offer.ravel()[parts],
        effort=np.where(runs, cells["effort"][:, order], np.int8(ABSENT)).ravel()[parts],
        share=np.ones(len(parts)),
        is_judged=is_judged[:, order],
        not_shown=[DEGRADED],
        assumptions=[WHOLE_TRAFFIC],
    )
