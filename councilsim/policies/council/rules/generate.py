"""Override sets made by rule. There can be millions of entries, so they are made as arrays."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np
import pandas as pd

from councilsim.core import limits
from councilsim.core.errors import InputError, known_name
from councilsim.core.frames import categorical, missing, positions
from councilsim.core.precedence import ABSENT, Codes
from councilsim.policies.council.rules.entries import entries_frame, repeated_text
from councilsim.policies.council.rules.overrides import Overrides, distinct_sets
from councilsim.policies.council.rules.spec import DEGRADED, HEAVY, LIGHT, Pick, Spec
from councilsim.policies.council.rules.tables import EFFORT, MODEL, Tables

# One name, several, or None for the default.
Chosen = str | Iterable[str] | None

# In a grid's pick, a field that is left to the layers below.
UNSET = ""


def listed(given: Chosen, default: Sequence[str]) -> list[str]:
    """One name or several as a list, or else the default."""
    if given is None:
        return list(default)
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [given]
    return list(given)


def chosen(kind: str, given: Chosen, choices: Sequence[str]) -> tuple[str, ...]:
    """The given names, checked and each once, or else all of the choices."""
    return tuple(dict.fromkeys(known_name(kind, name, choices) for name in listed(given, choices)))


def single_edits(spec: Spec, jobs: Chosen, scenarios: Chosen) -> Overrides:
    """One set for each way to change one field of one pick."""
    tables = Tables(spec)
    names = tables.names
    job_codes = positions(chosen("model job", jobs, spec.model_jobs), names.jobs)
    scenario_codes = positions(chosen("scenario", scenarios, list(spec.scenarios)), names.scenarios)
    values = (*names.models, *names.efforts)
    _limit(len(job_codes) * len(scenario_codes) * len(values))

    # By job, scenario and value: whether that is a change, and not what the cell has already.
    model_of_value, effort_of_value = _split(np.arange(len(values)), len(names.models))
    base = tables.base[:, scenario_codes[None, :], job_codes[:, None], None]
    is_change = (model_of_value != base[MODEL]) & (effort_of_value != base[EFFORT])

    # From here on, arrays are by set.
    job_place, scenario_place, value = np.nonzero(is_change)
    job = job_codes[job_place]
    scenario = scenario_codes[scenario_place]
    sets = [
        f"{names.jobs[job_code]} in {names.scenarios[scenario_code]}: {values[value_code]}"
        for job_code, scenario_code, value_code in zip(job.tolist(), scenario.tolist(), value.tolist())
    ]
    return _generated(
        sets,
        owner=np.arange(len(sets)),
        tier=missing(len(sets)),
        job=categorical(job, names.jobs),
        scenario=categorical(scenario, names.scenarios),
        model=categorical(model_of_value[value], names.models),
        effort=categorical(effort_of_value[value], names.efforts),
    )


def grid(spec: Spec, tiers: Chosen, jobs: Chosen, models: Chosen, efforts: Chosen, scenario: str | None) -> Overrides:
    """One set for each combination of a model and an effort for each of the tiers and jobs."""
    tier_names = chosen("tier", tiers or (), (LIGHT, HEAVY))
    job_names = chosen("model job", jobs or (), spec.model_jobs)
    targets = (*tier_names, *job_names)
    picks = _grid_picks(spec, models, efforts)
    if not targets or not picks:
        raise InputError("a grid needs a tier or a job, and a model or an effort. Name at least one of each.")
    _limit(len(picks) ** len(targets) * len(targets))
    labels = [[f"{target}={str(pick).strip()}" for pick in picks] for target in targets]
    sets = [", ".join(parts) for parts in product(*labels)]

    # By entry. A set has an entry for each target, and its number, written in base len(picks), spells out their picks.
    owner = np.arange(len(sets)).repeat(len(targets))
    target = np.tile(np.arange(len(targets)), len(sets))
    digit_weights = len(picks) ** np.arange(len(targets))[::-1]
    pick = owner // digit_weights[target] % len(picks)
    tier, job = _split(target, len(tier_names))

    scenarios = (*spec.scenarios, DEGRADED)
    scenario_code = scenarios.index(spec.scenario_named(scenario)) if scenario else ABSENT
    model_of_pick = positions((model for model, _ in picks), tuple(spec.models))
    effort_of_pick = positions((effort for _, effort in picks), spec.efforts)
    return _generated(
        sets,
        owner=owner,
        tier=categorical(tier, tier_names),
        job=categorical(job, job_names),
        scenario=categorical(np.full(len(owner), scenario_code), scenarios),
        model=categorical(model_of_pick[pick], tuple(spec.models)),
        effort=categorical(effort_of_pick[pick], spec.efforts),
    )


def _grid_picks(spec: Spec, models: Chosen, efforts: Chosen) -> list[Pick]:
    """Every chosen model at every chosen effort. An empty list of either leaves that field `UNSET`."""
    model_names = chosen("model", models, list(spec.models))
    effort_names = chosen("effort", efforts, spec.efforts)
    if not model_names and not effort_names:
        return []
    return [Pick(model, effort) for model in model_names or [UNSET] for effort in effort_names or [UNSET]]


def _split(codes: Codes, first_count: int) -> tuple[Codes, Codes]:
    """Codes into two lists that were joined end to end, as codes into each. One of the two is always `ABSENT`."""
    is_in_first = codes < first_count
    return np.where(is_in_first, codes, ABSENT), np.where(is_in_first, ABSENT, codes - first_count)


def _limit(entry_count: int) -> None:
    limits.within(entry_count, limits.TABLE_ROWS, "generated overrides", "Choose fewer targets, models or efforts.")


def _generated(sets: list[str], owner: Codes, **names: pd.Categorical) -> Overrides:
    entries = entries_frame(
        owner=owner,
        texts=names | {"prefix": repeated_text("generated override ", len(owner))},
        suffixes=np.arange(1, len(owner) + 1),
    )
    return Overrides(distinct_sets(sets), entries, hosts=np.zeros(len(sets), bool))
