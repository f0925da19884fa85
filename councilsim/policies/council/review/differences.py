"""What differs between two councils, or their overrides, without moving any pick."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from councilsim.core.precedence import Codes
from councilsim.core.words import first_few
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.spec import FIELDS, HEAVY, TIERS, Spec

# What some facts are about, such as ("job", "lens-draft").
Topic = tuple[str, ...]
# Values, each under words that can start a sentence, such as "The row of lens-draft". None is no value.
Facts = dict[str, object]


def council_edits(old: Spec, new: Spec) -> list[str]:
    """A sentence for each fact that differs. What only one side has is told of elsewhere, as added or removed."""
    old_topics = dict(_topics(old))
    sentences: list[str] = []
    for topic, new_facts in _topics(new):
        if topic in old_topics:
            sentences += _differences(_in_words(old_topics[topic]), _in_words(new_facts))
    return sentences


def _differences(old: dict[str, str], new: dict[str, str]) -> Iterator[str]:
    for what in old | new:
        if old.get(what) != new.get(what):
            yield f"{what} goes from {old.get(what, 'none')} to {new.get(what, 'none')}."


def _in_words(facts: Facts) -> dict[str, str]:
    """The facts that have a value, with that value as text."""
    words = {}
    for what, value in facts.items():
        if isinstance(value, bool):
            words[what] = "yes" if value else "no"
        elif value is not None and value != "":
            words[what] = str(value)
    return words


def _topics(spec: Spec) -> Iterator[tuple[Topic, Facts]]:
    """Everything about a council that some answer rests on, but for the tiers and picks of its model jobs."""
    yield ("council",), _council_facts(spec)
    for model in spec.models:
        yield ("model", model), _model_facts(spec, model)
    for scenario in spec.scenarios:
        yield ("scenario", scenario), _scenario_facts(spec, scenario)
        for job in spec.model_jobs:
            decider = "its own row" if (scenario, job) in spec.picks else "the default"
            yield ("pick", scenario, job), {f"In {scenario}, what decides {job}": decider}
    for job in spec.jobs:
        yield ("job", job), _job_facts(spec, job)
    for seat in spec.all_seats:
        yield ("seat", seat), _seat_facts(spec, seat)


def _council_facts(spec: Spec) -> Facts:
    facts: Facts = {
        "The list of efforts": ", ".join(spec.efforts),
        "The harness default": spec.default,
        "The anchor": spec.anchor,
    }
    # These two are taken where a question names none, and depend on the order of the file.
    facts["The fullest scenario"] = spec.fullest_scenario
    heavy_jobs = [name for name, job in spec.jobs.items() if job.tier == HEAVY]
    if heavy_jobs and spec.anchor not in heavy_jobs:
        facts["The job that crossings are measured against"] = heavy_jobs[0]

    for provider, harness in spec.providers.items():
        facts[f"The harness of {provider}"] = harness
    for name, role in spec.declared_roles.items():
        facts[f"The job of the role {name}"] = role.job
        facts[f"The label of the role {name}"] = repr(role.label)
        for scenario, pick in role.shows.items():
            facts[f"What the role {name} shows in {scenario}"] = pick
    model_jobs = set(spec.model_jobs)
    for (scenario, job), pick in spec.picks.items():
        if job not in model_jobs:
            facts[f"The unused {scenario} row for {job}"] = pick
    return facts


def _model_facts(spec: Spec, name: str) -> Facts:
    return {
        f"The provider of {name}": spec.models[name],
        f"The vendor id of {name}": spec.vendor_ids.get(name),
    }


def _scenario_facts(spec: Spec, name: str) -> Facts:
    scenario = spec.scenarios[name]
    return {
        f"What {name} has installed": " + ".join(sorted(scenario.harnesses)),
        f"The settings column of {name}": scenario.column,
    }


def _job_facts(spec: Spec, name: str) -> Facts:
    job = spec.jobs[name]
    return {
        f"The label of {name}": repr(job.label),
        f"The batching of {name}": job.batching,
        f"The row of {name}": job.row,
        f"Whether {name} is live": "unknown" if job.live is None else job.live,
        f"Whether {name} is a rider": job.rider,
        f"The job that {name} rides": spec.rides.get(name),
    }


def _seat_facts(spec: Spec, name: str) -> Facts:
    seat = spec.all_seats[name]
    return {
        f"The job of the seat {name}": seat.job,
        f"The number of attempts of the seat {name}": seat.attempts,
        f"What the seat {name} does without its harness": seat.if_missing,
        f"The provider of the seat {name}": seat.provider,
    }


class _Offers(NamedTuple):
    """For each field that some override sets: the code of its set, and one number for everything about it."""

    sets: Codes
    keys: Codes

    def sets_with_more_than(self, other: _Offers) -> Codes:
        """The sets that make an offer which the other side does not."""
        return self.sets[~np.isin(self.keys, other.keys)]


def override_edits(before: Layers, after: Layers) -> list[str]:
    """A sentence that names the sets of both sides whose overrides differ. Their order and layout do not count."""
    if before.overrides is after.overrides:
        return []
    old = _offers(before)
    new = _offers(after)
    edited = np.union1d(old.sets_with_more_than(new), new.sets_with_more_than(old))
    on_both_sides = np.intersect1d(before.set_codes, after.set_codes)
    names = after.sets.categories[np.intersect1d(edited, on_both_sides)].tolist()
    if not names:
        return []
    return [f"The overrides of {first_few(names, 8)} are edited."]


def _offers(layers: Layers) -> _Offers:
    names = layers.names
    is_active = np.zeros(len(layers.owner), np.int8)
    is_active[layers.active] = 1
    fields, entries = np.nonzero(layers.values >= 0)
    # Each part of the key, with how many values it can take. Adding one makes room for `ABSENT`.
    parts = [
        (layers.owner[entries], layers.set_count),
        (is_active[entries], 2),
        (layers.target[entries] + 1, len(names.jobs) + len(TIERS) + 1),
        (layers.coded.scenario[entries] + 1, len(names.scenarios) + 1),
        (fields, len(FIELDS)),
        (layers.values[fields, entries], max(len(names.models), len(names.efforts))),
    ]
    keys = np.ravel_multi_index([codes for codes, _ in parts], [size for _, size in parts])
    return _Offers(layers.owner[entries], np.asarray(keys))
