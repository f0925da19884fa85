"""Findings about single overrides: those that cannot run, do nothing, or do more than they show."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from councilsim.core.errors import NEAR_MISS, nearest
from councilsim.core.findings import ERROR, NOTE, WARNING, Finding
from councilsim.core.frames import look_up
from councilsim.core.precedence import ABSENT, Codes, Flags
from councilsim.policies.council.review.checks import installed_remedy
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.overrides import NAMES
from councilsim.policies.council.rules.spec import DETERMINISTIC, TIERS


class Written(NamedTuple):
    """An override in the words that findings use."""

    target: str
    scenario: str
    model: str
    pick: str

    def __str__(self) -> str:
        return f"The override of {self.target} in {self.scenario} to {self.pick}"


# A finding's message, example and remedy.
Wording = Callable[[Written], tuple[str, str, str]]


def override_findings(layers: Layers) -> Iterator[Finding]:
    for item in layers.overrides.ignored:
        message = f"The host ignores {item.reason}."
        example = f"{item.subject} resolves as if it were not there."
        remedy = "Remove it, and set roles with councilsim roles set."
        yield Finding(
            "ignored-override", WARNING, message, item.where, item.subject, example, remedy, item.override_set
        )
    for item in layers.overrides.dropped:
        message = "A host cannot read its settings file, so it drops every override in it."
        yield Finding(
            "settings-voided",
            ERROR,
            message,
            item.where,
            item.override_set,
            item.reason,
            "Mend the file.",
            item.override_set,
        )
    if len(layers.owner) and layers.tables.spec.jobs:
        yield from _left_out(layers)
        yield from _in_force(layers)


def _left_out(layers: Layers) -> Iterator[Finding]:
    spec = layers.tables.spec
    role_jobs = [role.job for role in spec.declared_roles.values()]
    columns = [scenario.column for scenario in spec.scenarios.values()]

    def undispatched(o: Written) -> tuple[str, str, str]:
        example = f"{o.target} does not get {o.pick} from it."
        if o.target in role_jobs:
            message = f"The host ignores {o.target}'s column {o.scenario!r}."
            return message, example, f"Name the column one of: {', '.join(columns)}."
        role = spec.declared_roles.get(o.target)
        guess = role.job if role else o.target not in spec.jobs and nearest(o.target, role_jobs, NEAR_MISS)
        remedy = f"Did you mean {guess}?" if guess else f"Remove it. Settings reach only: {', '.join(role_jobs)}."
        return (
            f"The host ignores the override of {o.target} in {o.scenario}: it is not a role's job.",
            example,
            remedy,
        )

    yield from _each(layers, layers.undispatched, "ignored-override", WARNING, undispatched)
    yield from _each(
        layers,
        layers.voiding,
        "settings-voided",
        ERROR,
        lambda o: (
            f"A settings file gives {o.target} {o.pick}, which this council lacks, so its host drops the whole file.",
            "Every role on that host goes back to the tables, with no notice.",
            f"Keep {o.model or o.pick} in the council, or move these hosts off it with councilsim roles set.",
        ),
    )
    yield from _each(
        layers,
        layers.orphaned,
        "orphaned-override",
        WARNING,
        lambda o: (
            f"{o} names something that this council lacks.",
            f"It is left out, so {o.target} does not get {o.pick}.",
            "Update the override, or remove it.",
        ),
    )


def _in_force(layers: Layers) -> Iterator[Finding]:
    tables, names, spec, active = layers.tables, layers.names, layers.tables.spec, layers.active
    named, target = layers.coded.scenario[active], layers.target[active]
    covers = (named == np.arange(len(names.scenarios))[:, None]) | (named == ABSENT)
    covers &= tables.has_scenario[:, None]
    values = layers.values[:, None, active]
    speaks = look_up(layers.coded.scenario, layers.winner[:, :, layers.pair], -2) == named
    decides = (values >= 0) & covers & speaks & _exposed(layers)[:, :, layers.pair]

    takes_model = np.append(tables.takes_model, [tier != DETERMINISTIC for tier in TIERS])[target]
    idle = ~decides.any(axis=(0, 1))
    yield from _each(
        layers,
        active[~takes_model],
        "ignored-override",
        WARNING,
        lambda o: (f"{o} does nothing: deterministic jobs call no model.", f"{o.target} gets no model.", "Remove it."),
    )
    yield from _each(
        layers,
        active[takes_model & idle],
        "ignored-override",
        WARNING,
        lambda o: (
            f"{o} does nothing: other overrides in its set hide it completely.",
            f"No job gets {o.pick} from it.",
            "Remove it, or the overrides that hide it.",
        ),
    )

    harness = look_up(tables.harness, values[0, 0])
    for code, scenario in enumerate(names.scenarios[:-1]):
        stranded = decides[0, code] & ~tables.installed[code, harness]
        if stranded.any():
            yield from _each(
                layers, active[stranded], "not-installed", ERROR, _not_installed(layers, scenario), scenario
            )

    # An override for every scenario is compared with the tables, not with the fallback for a host that has none.
    compared = covers & ~(tables.degraded[:, None] & (named == ABSENT))
    same = (values < 0) | ~compared | (values == _table_values(layers)[:, :, target])
    yield from _each(
        layers,
        active[same.all(axis=(0, 1)) & ~idle],
        "pins-default",
        NOTE,
        lambda o: (
            f"{o} repeats the table.",
            f"If the table changes, {o.target} stays on {o.pick}.",
            "Unless the pin is meant, remove it, and see with a diff that no seat or other layer relied on it.",
        ),
    )

    null_cell = np.zeros((len(names.scenarios), len(names.jobs) + len(TIERS)), bool)
    for role in spec.declared_roles.values():
        null_cell[:, names.jobs.index(role.job)] = [bool(role.shows) and s not in role.shows for s in names.scenarios]
    yield from _each(
        layers,
        active[layers.coded.from_host[active] & null_cell[named, target]],
        "hidden-override",
        WARNING,
        lambda o: (
            f"{o} takes effect, but the role view shows an em dash there.",
            f"On a {o.scenario} host, {o.target} gets {o.pick}.",
            f"Clear it with councilsim roles reset SETTINGS {o.target} {o.scenario}.",
        ),
    )


def _not_installed(layers: Layers, scenario: str) -> Wording:
    spec = layers.tables.spec
    remedy = f"{installed_remedy(spec, scenario)} Or limit the override to other scenarios."
    return lambda o: (
        f"An override puts {o.target} on {o.model} in {scenario}, which has no {spec.harness_of(o.model)}.",
        f"On a {scenario} host, {o.target} resolves to {o.model} and cannot run.",
        remedy,
    )


def _exposed(layers: Layers) -> Flags:
    """Whether each pair's offer can reach a job: for a tier, one that no task override has taken."""
    tables, jobs = layers.tables, len(layers.names.jobs)
    is_task = layers.pair_target < jobs
    tier = np.where(
        is_task, look_up(tables.tier, np.where(is_task, layers.pair_target, ABSENT)), layers.pair_target - jobs
    )
    group = layers.pair_set * np.intp(len(TIERS)) + tier
    size = np.bincount(tables.tier[tables.takes_model], minlength=len(TIERS))[tier]
    offered = layers.offer[:, :, :-1] >= 0
    taken = np.array([[np.bincount(group, row & is_task)[group] for row in field] for field in offered])
    return np.where(is_task, size > 0, taken < size)


def _table_values(layers: Layers) -> Codes:
    """The base value of each target, by field and scenario. A tier has one only where all of its jobs agree."""
    tables = layers.tables
    tiers = np.full((*tables.base.shape[:2], len(TIERS)), ABSENT)
    for tier in np.unique(tables.tier[tables.takes_model]):
        values = tables.base[:, :, tables.tier == tier]
        tiers[:, :, tier] = np.where((values == values[:, :, :1]).all(axis=2), values[:, :, 0], ABSENT)
    return np.concatenate([tables.base, tiers], axis=2)


def _each(
    layers: Layers, chosen: Flags | Codes, code: str, severity: str, wording: Wording, only_in: str | None = None
) -> Iterator[Finding]:
    entries = np.flatnonzero(chosen) if chosen.dtype == bool else chosen.astype(np.intp)
    if not len(entries):
        return
    overrides, names = layers.overrides, layers.names
    known = dict(zip(NAMES, (TIERS, names.jobs, names.scenarios, names.models, names.efforts)))

    def spelt(kind: str) -> list[str]:
        """As the council spells it, or else as it was written."""
        column, codes = overrides.column(kind), getattr(layers.coded, kind)[entries]
        written = look_up(np.array(column.categories, object), column.codes[entries], "")
        return np.where(codes >= 0, look_up(np.array(known[kind], object), codes, ""), written).tolist()

    @cache
    def words(tier: str, job: str, scenario: str, model: str, effort: str) -> tuple[str, str, str, str]:
        written = Written(job or f"the {tier} tier", scenario or "every scenario", model, f"{model} {effort}".strip())
        return job or tier, *wording(written)

    sets = overrides.sets.take(overrides.owner[entries]).tolist()
    for name, where, *row in zip(sets, overrides.where(entries), *map(spelt, NAMES)):
        subject, message, example, remedy = words(*row)
        yield Finding(code, severity, message, where, subject, example, remedy, name, scenario=only_in)
