"""Override sets made by rule, as arrays."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from councilsim.core import limits
from councilsim.core.errors import InputError, known_name
from councilsim.core.frames import categorical, frame_of, missing, positions
from councilsim.core.precedence import ABSENT, Codes
from councilsim.policies.council.rules.overrides import Overrides, distinct_sets
from councilsim.policies.council.rules.spec import DEGRADED, HEAVY, LIGHT, Spec
from councilsim.policies.council.rules.tables import Tables

Chosen = str | Iterable[str] | None


def chosen(kind: str, given: Chosen, choices: Sequence[str]) -> list[str]:
    """The given names, checked, or all of the choices."""
    names = choices if given is None else [given] if isinstance(given, str) else given
    return [known_name(kind, name, choices) for name in dict.fromkeys(names)]


def single_edits(spec: Spec, jobs: Chosen, scenarios: Chosen) -> Overrides:
    """One set for each way to change one field of one pick."""
    tables = Tables(spec)
    names = tables.names
    job = positions(chosen("model job", jobs, spec.model_jobs), names.jobs)
    scenario = positions(chosen("scenario", scenarios, list(spec.scenarios)), names.scenarios)
    values = (*names.models, *names.efforts)
    _limit(len(job) * len(scenario) * len(values))
    job, scenario, value = (axis.ravel() for axis in np.meshgrid(job, scenario, range(len(values)), indexing="ij"))
    model = np.where(value < len(names.models), value, ABSENT)
    effort = np.maximum(value - len(names.models), ABSENT)
    edits = (model != tables.base[0, scenario, job]) & (effort != tables.base[1, scenario, job])
    job, scenario, value, model, effort = (axis[edits] for axis in (job, scenario, value, model, effort))
    sets = [f"{names.jobs[j]} in {names.scenarios[s]}: {values[v]}" for j, s, v in zip(job, scenario, value)]
    return _generated(
        sets,
        np.arange(len(sets)),
        tier=missing(len(sets)),
        job=categorical(job, names.jobs),
        scenario=categorical(scenario, names.scenarios),
        model=categorical(model, names.models),
        effort=categorical(effort, names.efforts),
    )


def grid(spec: Spec, tiers: Chosen, jobs: Chosen, models: Chosen, efforts: Chosen, scenario: str | None) -> Overrides:
    """One set for each combination of a model and an effort for each of the tiers and jobs."""
    tier_names = tuple(chosen("tier", tiers or (), (LIGHT, HEAVY)))
    job_names = tuple(chosen("model job", jobs or (), spec.model_jobs))
    targets = (*tier_names, *job_names)
    # An empty list of models or efforts leaves that field to the layers below.
    picks = list(
        product(chosen("model", models, list(spec.models)) or [""], chosen("effort", efforts, spec.efforts) or [""])
    )
    if not targets or picks == [("", "")]:
        raise InputError("a grid needs a tier or a job, and a model or an effort. Name at least one of each.")
    _limit(len(picks) ** len(targets) * len(targets))
    labels = [[f"{target}={' '.join(pick).strip()}" for pick in picks] for target in targets]
    sets = [", ".join(parts) for parts in product(*labels)]
    pick = (np.arange(len(sets))[:, None] // len(picks) ** np.arange(len(targets))[::-1] % len(picks)).ravel()
    target = np.tile(np.arange(len(targets)), len(sets))
    scenarios = (*spec.scenarios, DEGRADED)
    where = scenarios.index(spec.scenario_named(scenario)) if scenario else ABSENT
    return _generated(
        sets,
        np.arange(len(sets)).repeat(len(targets)),
        tier=categorical(np.where(target < len(tier_names), target, ABSENT), tier_names),
        job=categorical(np.maximum(target - len(tier_names), ABSENT), job_names),
        scenario=categorical(np.full(len(target), where), scenarios),
        model=categorical(positions((p[0] for p in picks), tuple(spec.models))[pick], tuple(spec.models)),
        effort=categorical(positions((p[1] for p in picks), spec.efforts)[pick], spec.efforts),
    )


def _limit(rows: int) -> None:
    limits.within(rows, limits.TABLE_ROWS, "generated overrides", "Choose fewer targets, models or efforts.")


def _generated(sets: list[str], owner: Codes, **columns: object) -> Overrides:
    prefix = categorical(np.zeros(len(owner), np.int8), ("generated override ",))
    places = {"prefix": prefix, "spot": np.arange(1, len(owner) + 1)}
    return Overrides(distinct_sets(sets), frame_of({"owner": owner, **columns, **places}), np.zeros(len(sets), bool))
