"""Findings about a council's tables, and about resolved cells that should agree with each other."""

from collections.abc import Iterator

import numpy as np

from councilsim.core.findings import ERROR, WARNING, Finding
from councilsim.core.frames import look_up
from councilsim.core.precedence import Codes, Flags
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.roles import role_frame
from councilsim.policies.council.rules.seats import seat_cells
from councilsim.policies.council.rules.spec import Spec


def table_findings(spec: Spec) -> Iterator[Finding]:
    model_jobs = set(spec.model_jobs)
    for (scenario, job), pick in spec.picks.items():
        where, harness = spec.pick_place(scenario, job), spec.harness_of(pick.model)
        if job not in model_jobs:
            kind = "is deterministic" if job in spec.jobs else "is not in the catalogue"
            yield Finding(
                "stray-pick",
                WARNING,
                f"The {scenario} table has a row for {job}, which {kind}.",
                where,
                job,
                f"{pick} is never used.",
                "Remove the row, or correct the job's id or tier.",
            )
        elif harness not in spec.scenarios[scenario].harnesses:
            yield Finding(
                "not-installed",
                ERROR,
                f"The {scenario} table puts {job} on {pick.model}, but {scenario} has no {harness}.",
                where,
                job,
                f"On a {scenario} host, {job} resolves to {pick} and cannot run.",
                installed_remedy(spec, scenario),
                scenario=scenario,
            )
    for job in spec.model_jobs:
        for scenario in spec.scenarios:
            if (scenario, job) not in spec.picks:
                runs = spec.harness_of(spec.default.model) in spec.scenarios[scenario].harnesses
                yield Finding(
                    "missing-pick",
                    ERROR,
                    f"The {scenario} table has no row for {job}.",
                    spec.place("job", job),
                    job,
                    f"On a {scenario} host it gets the harness default, {spec.default}"
                    + ("." if runs else ", which cannot run there."),
                    f"Add a pick for {job} to the {scenario} table.",
                    scenario=scenario,
                )
    for scenario in spec.typescript.missing_tables if spec.typescript else ():
        yield Finding(
            "missing-pick",
            ERROR,
            f"ASSIGNMENT_TABLES has no table for {scenario}.",
            spec.name,
            scenario,
            f"On a {scenario} host, the resolver fails for every model job.",
            f"Add a table for {scenario}.",
            scenario=scenario,
        )


def installed_remedy(spec: Spec, scenario: str) -> str:
    models = [model for model in spec.models if spec.harness_of(model) in spec.scenarios[scenario].harnesses]
    return f"In {scenario}, pick one of: {', '.join(models)}." if models else f"Give {scenario} a model it can run."


def rider_splits(layers: Layers) -> Iterator[Finding]:
    spec, names = layers.tables.spec, layers.names
    for rider, carrier in spec.rides.items():
        models = layers.cells([rider, carrier])["model"]
        split = (models[..., 0] != models[..., 1]) & (models[..., 1] >= 0)
        for set_name, scenario, (own, other), where in _news(layers, split, models, [rider, carrier]):
            yield Finding(
                "rider-split",
                WARNING,
                f"In {scenario}, {rider} resolves to {names.models[own]}, "
                f"but it rides {carrier} on {names.models[other]}.",
                where,
                rider,
                f"The shared session runs on {names.models[other]}, whatever the trace of {rider} says.",
                f"Give {rider} and {carrier} the same model.",
                set_name,
                scenario=scenario,
            )


def role_mismatches(layers: Layers) -> Iterator[Finding]:
    spec = layers.tables.spec
    for role_id, role in spec.declared_roles.items():
        legs = [seat for seat in spec.all_seats.values() if seat.job == role.job and seat.provider]
        if not (role.shows and legs):
            continue
        view = role_frame(layers)
        view = view[view["role"] == role_id]
        shown = np.stack([view[field].cat.codes.to_numpy() for field in ("model", "effort")], axis=-1)
        shown = shown.reshape(layers.set_count, -1, 1, 2)
        cells = seat_cells(layers, legs)
        run = np.stack([cells["model"], cells["effort"]], axis=-1)[:, :-1]
        apart = (shown[..., 0, 0] >= 0) & ~(run == shown).all(axis=-1).any(axis=-1)
        picks = np.concatenate([shown, run], axis=2).reshape(*apart.shape, -1)
        models, efforts = view["model"].cat.categories.tolist(), view["effort"].cat.categories.tolist()
        for set_name, scenario, codes, where in _news(layers, apart, picks, [role.job]):
            cell, *running = (f"{models[m]} {efforts[e]}" for m, e in zip(codes[::2], codes[1::2]) if m >= 0)
            if set_name is None:
                provider = spec.models.get(role.shows[scenario].model)
                where = spec.pick_place(spec.scenario_for(spec.providers.get(provider or "", ())), role.job)
            yield Finding(
                "role-mismatch",
                WARNING,
                f"In {scenario}, {role.label} shows {cell}, which no leg of {role.job} runs.",
                where,
                role.job,
                f"The legs run {' and '.join(running)}.",
                "Override both model and effort, or keep the role's constant in step with the leg's table.",
                set_name,
                scenario=scenario,
            )


def _news(
    layers: Layers, faulty: Flags, values: Codes, jobs: list[str]
) -> Iterator[tuple[str | None, str, list[int], str]]:
    """The faulty sets and scenarios, with their values and place. A set that only repeats `defaults` is left out."""
    faulty = faulty & layers.tables.has_scenario[: faulty.shape[1]]
    faulty[1:] &= (values[1:] != values[:1]).any(axis=-1)
    sets, scenarios = np.nonzero(faulty)
    if not len(sets):
        return
    deciders = layers.deciders(jobs)[:, sets, scenarios].max(axis=-1)
    entries = np.where(deciders[0] >= 0, deciders[0], deciders[1])
    places = iter(layers.overrides.where(entries[entries >= 0]))
    set_names = look_up(np.array(layers.sets.categories[1:], object), sets - 1, None)
    for name, code, row, entry in zip(set_names, scenarios, values[sets, scenarios].tolist(), entries):
        scenario = layers.names.scenarios[code]
        yield (name, scenario, row, next(places) if entry >= 0 else layers.tables.spec.pick_place(scenario, jobs[0]))
