"""Findings about resolved cells that should agree with each other, and do not.

A *rider* is a job that shares the session of another, its *carrier*, so both should get one model. A *leg* is a seat
that is pinned to one provider. A role whose job has legs should show what one of them runs.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from councilsim.core.findings import WARNING, Finding
from councilsim.core.frames import look_up, positions
from councilsim.core.precedence import Codes, Flags, coalesce
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.roles import role_frame
from councilsim.policies.council.rules.seats import seat_cells
from councilsim.policies.council.rules.spec import Seat
from councilsim.policies.council.rules.tables import TABLE_SCENARIOS

# Riders are resolved together, about this many cells at a time. One by one, 2,000 took 60 times as long.
BATCH_CELLS = 1_000_000


class _Fault(NamedTuple):
    """One set and scenario in which a group of jobs disagrees. `values` are the codes that it resolves to there."""

    jobs: tuple[str, ...]
    override_set: str | None
    scenario: str
    values: list[int]
    where: str


def rider_splits(layers: Layers) -> Iterator[Finding]:
    """A finding wherever a rider resolves to another model than its carrier does."""
    rides = list(layers.tables.spec.rides.items())
    cells_per_ride = 2 * layers.set_count * len(layers.names.scenarios)
    batch_size = max(BATCH_CELLS // cells_per_ride, 1)
    for start in range(0, len(rides), batch_size):
        batch = rides[start : start + batch_size]
        models = layers.cells([*ride for ride in batch])["model"]
        # By set, scenario and ride, then the rider and its carrier.
        models = models.reshape(layers.set_count, len(layers.names.scenarios), len(batch), 2)
        rider_models = models[..., 0]
        carrier_models = models[..., 1]
        is_split = (rider_models != carrier_models) & (carrier_models >= 0)
        for fault in _faults(layers, batch, is_split, models):
            yield _rider_split(layers, fault)


def _rider_split(layers: Layers, fault: _Fault) -> Finding:
    rider, carrier = fault.jobs
    rider_model = layers.names.models[fault.values[0]]
    carrier_model = layers.names.models[fault.values[1]]
    return Finding(
        code="rider-split",
        severity=WARNING,
        message=f"In {fault.scenario}, {rider} resolves to {rider_model}, but it rides {carrier} on {carrier_model}.",
        where=fault.where,
        subject=rider,
        example=f"The shared session runs on {carrier_model}, whatever the trace of {rider} says.",
        remedy=f"Give {rider} and {carrier} the same model.",
        override_set=fault.override_set,
        scenario=fault.scenario,
    )


def role_mismatches(layers: Layers) -> Iterator[Finding]:
    """A finding wherever a role with constant cells shows a pick that no leg of its job runs."""
    spec = layers.tables.spec
    for role_id, role in spec.declared_roles.items():
        legs = [seat for seat in spec.all_seats.values() if seat.job == role.job and seat.provider]
        if role.shows and legs:
            yield from _mismatches_of(layers, role_id, legs)


def _mismatches_of(layers: Layers, role_id: str, legs: Sequence[Seat]) -> Iterator[Finding]:
    role = layers.tables.spec.declared_roles[role_id]
    picks, models, efforts = _shown_and_run(layers, role_id, legs)
    shown = picks[:, :, :1]
    run = picks[:, :, 1:]
    shows_a_model = shown[:, :, 0, 0] >= 0
    some_leg_agrees = (run == shown).all(axis=-1).any(axis=-1)
    is_mismatch = shows_a_model & ~some_leg_agrees

    # The role's job is the only group.
    values = picks.reshape(*is_mismatch.shape, 1, -1)
    for fault in _faults(layers, [(role.job,)], is_mismatch[:, :, None], values):
        pick_codes = zip(fault.values[::2], fault.values[1::2])
        shown_pick, *leg_picks = [f"{models[model]} {efforts[effort]}" for model, effort in pick_codes if model >= 0]
        yield Finding(
            code="role-mismatch",
            severity=WARNING,
            message=f"In {fault.scenario}, {role.label} shows {shown_pick}, which no leg of {role.job} runs.",
            where=_mismatch_place(layers, role_id, fault),
            subject=role.job,
            example=f"The legs run {' and '.join(leg_picks)}.",
            remedy="Override both model and effort, or keep the role's constant in step with the leg's table.",
            override_set=fault.override_set,
            scenario=fault.scenario,
        )


def _shown_and_run(layers: Layers, role_id: str, legs: Sequence[Seat]) -> tuple[Codes, list[str], list[str]]:
    """What a role shows and what its legs run, then the models and the efforts that those codes stand for.

    The codes are by set, table scenario, pick (the role's, then each leg's) and field.
    """
    view = role_frame(layers)
    is_this_role = (view["role"] == role_id).to_numpy()
    leg_cells = seat_cells(layers, legs)
    # The view has names of its own, as a role's constant may name a model that the tables have dropped.
    models = view["model"].cat.categories.tolist()
    efforts = view["effort"].cat.categories.tolist()

    def codes_of(field: str, council_names: Sequence[str], view_names: Sequence[str]) -> Codes:
        shown = view[field].cat.codes.to_numpy()[is_this_role].reshape(layers.set_count, -1, 1)
        run = look_up(positions(council_names, view_names), leg_cells[field][:, TABLE_SCENARIOS])
        return np.concatenate([shown, run], axis=2)

    model_codes = codes_of("model", layers.names.models, models)
    effort_codes = codes_of("effort", layers.names.efforts, efforts)
    return np.stack([model_codes, effort_codes], axis=-1), models, efforts


def _mismatch_place(layers: Layers, role_id: str, fault: _Fault) -> str:
    """With no override to blame, the place is the table row of the leg that the role's constant copies."""
    if fault.override_set is not None:
        return fault.where
    spec = layers.tables.spec
    role = spec.declared_roles[role_id]
    provider = spec.models.get(role.shows[fault.scenario].model)
    harnesses = [] if provider is None else [spec.providers[provider]]
    return spec.pick_place(spec.scenario_for(harnesses), role.job)


def _faults(layers: Layers, groups: Sequence[tuple[str, ...]], is_faulty: Flags, values: Codes) -> Iterator[_Fault]:
    """The faults of some groups of jobs, group by group. A set that only repeats `defaults` is left out.

    `is_faulty` is by set, scenario and group. `values` has one more axis, for the codes that each resolves to.
    """
    scenario_count = is_faulty.shape[1]
    is_faulty = is_faulty & layers.tables.has_scenario[:scenario_count, None]
    # The first set is `defaults`.
    is_faulty[1:] &= (values[1:] != values[0]).any(axis=-1)
    group_codes, set_codes, scenario_codes = np.nonzero(np.moveaxis(is_faulty, -1, 0))
    if not len(group_codes):
        return

    entries = _blamed_entries(layers, groups)[set_codes, scenario_codes, group_codes]
    entry_places = iter(layers.overrides.where(entries[entries >= 0]))
    set_names = layers.sets.categories.to_numpy(object)
    rows = zip(
        group_codes.tolist(),
        set_codes.tolist(),
        scenario_codes.tolist(),
        values[set_codes, scenario_codes, group_codes].tolist(),
        entries.tolist(),
    )
    for group_code, set_code, scenario_code, codes, entry in rows:
        jobs = groups[group_code]
        scenario = layers.names.scenarios[scenario_code]
        yield _Fault(
            jobs=jobs,
            override_set=None if set_code == 0 else set_names[set_code],
            scenario=scenario,
            values=codes,
            where=next(entry_places) if entry >= 0 else layers.tables.spec.pick_place(scenario, jobs[0]),
        )


def _blamed_entries(layers: Layers, groups: Sequence[tuple[str, ...]]) -> Codes:
    """By set, scenario and group: the last override that sets a model there, else an effort, else `ABSENT`."""
    deciders = layers.deciders([*group for group in groups])
    # By field, set, scenario, group and job within the group.
    deciders = deciders.reshape(*deciders.shape[:3], len(groups), -1)
    model_entries, effort_entries = deciders.max(axis=-1)
    return coalesce(model_entries, effort_entries)
