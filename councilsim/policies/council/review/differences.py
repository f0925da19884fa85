"""What differs between two councils, or their overrides, without moving any pick."""

from collections.abc import Iterator

import numpy as np

from councilsim.core.precedence import Codes
from councilsim.core.words import first_few
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.spec import HEAVY, Spec

# What a fact belongs to, such as ("job", "lens-draft"). The council as a whole is the empty tuple.
Owner = tuple[str, ...]
NOTHING = "none"


def council_edits(old: Spec, new: Spec) -> list[str]:
    """A sentence for each fact that differs. What only one side has is told of elsewhere, as added or removed."""
    before = _facts(old)
    after = _facts(new)
    return [
        f"{what} goes from {before[owner].get(what, NOTHING)} to {after[owner].get(what, NOTHING)}."
        for owner in after
        if owner in before
        for what in before[owner] | after[owner]
        if before[owner].get(what) != after[owner].get(what)
    ]


def _facts(spec: Spec) -> dict[Owner, dict[str, str]]:
    """Everything about a council that some answer rests on, but for the tiers and picks of its model jobs."""
    facts: dict[Owner, dict[str, object]] = {(): dict(_facts_of_the_whole(spec))}
    for name, provider in spec.models.items():
        facts["model", name] = {
            f"The provider of {name}": provider,
            f"The vendor id of {name}": spec.vendor_ids.get(name),
        }
    for name, scenario in spec.scenarios.items():
        facts["scenario", name] = {
            f"What {name} has installed": " + ".join(sorted(scenario.harnesses)),
            f"The settings column of {name}": scenario.column,
        }
        for job in spec.model_jobs:
            origin = "its own row" if (name, job) in spec.picks else "the default"
            facts["pick", name, job] = {f"In {name}, what decides {job}": origin}
    for name, entry in spec.jobs.items():
        facts["job", name] = {
            f"The label of {name}": repr(entry.label),
            f"The batching of {name}": entry.batching,
            f"The row of {name}": entry.row,
            f"Whether {name} is live": "unknown" if entry.live is None else entry.live,
            f"Whether {name} is a rider": entry.rider,
            f"The job that {name} rides": spec.rides.get(name),
        }
    for name, seat in spec.all_seats.items():
        facts["seat", name] = {
            f"The job of the seat {name}": seat.job,
            f"The number of attempts of the seat {name}": seat.attempts,
            f"What the seat {name} does without its harness": seat.if_missing,
            f"The provider of the seat {name}": seat.provider,
        }
    return {
        owner: {what: _in_words(value) for what, value in own.items() if value is not None and value != ""}
        for owner, own in facts.items()
    }


def _facts_of_the_whole(spec: Spec) -> Iterator[tuple[str, object]]:
    yield "The list of efforts", ", ".join(spec.efforts)
    yield "The harness default", spec.default
    yield "The anchor", spec.anchor
    # These two are taken where a question names none, and depend on the order of the file.
    yield "The fullest scenario", spec.fullest_scenario
    heavy = [name for name, job in spec.jobs.items() if job.tier == HEAVY]
    if heavy and spec.anchor not in heavy:
        yield "The job that crossings are measured against", heavy[0]
    for name, harness in spec.providers.items():
        yield f"The harness of {name}", harness
    for name, role in spec.declared_roles.items():
        yield f"The job of the role {name}", role.job
        yield f"The label of the role {name}", repr(role.label)
        for scenario, pick in role.shows.items():
            yield f"What the role {name} shows in {scenario}", pick
    model_jobs = set(spec.model_jobs)
    for (scenario, job), pick in spec.picks.items():
        if job not in model_jobs:
            yield f"The unused {scenario} row for {job}", pick


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)


def override_edits(before: Layers, after: Layers) -> list[str]:
    """A sentence that names the sets of both sides whose overrides differ. Their order and layout do not count."""
    if before.overrides is after.overrides:
        return []
    old_owners, old_keys = _offers(before)
    new_owners, new_keys = _offers(after)
    edited = np.union1d(old_owners[~np.isin(old_keys, new_keys)], new_owners[~np.isin(new_keys, old_keys)])
    on_both_sides = np.intersect1d(before.set_codes, after.set_codes)
    names = after.sets.categories[np.intersect1d(edited, on_both_sides)].tolist()
    return [f"The overrides of {first_few(names, 8)} are edited."] if names else []


def _offers(layers: Layers) -> tuple[Codes, Codes]:
    """For each field of each override: its set, and one number for everything about it."""
    is_active = np.zeros(len(layers.owner), np.int8)
    is_active[layers.active] = 1
    names = layers.names
    targets = len(names.jobs) + len(layers.tier_targets)
    sizes = (layers.set_count, 2, targets + 1, len(names.scenarios) + 1, 2, max(len(names.models), len(names.efforts)))
    field, entry = np.nonzero(layers.values >= 0)
    parts = (
        layers.owner[entry],
        is_active[entry],
        layers.target[entry] + 1,
        layers.coded.scenario[entry] + 1,
        field,
        layers.values[field, entry],
    )
    return layers.owner[entry], np.asarray(np.ravel_multi_index(parts, sizes))
