"""Findings about single overrides: those that cannot run, do nothing, or do more than they show."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

import numpy as np

from councilsim.core.findings import ERROR, WARNING, Finding
from councilsim.core.frames import look_up
from councilsim.core.precedence import Codes
from councilsim.policies.council.review import override_faults as faults
from councilsim.policies.council.review.override_faults import IGNORED_OVERRIDE, SETTINGS_VOIDED, Fault, Written
from councilsim.policies.council.review.override_reach import Reach
from councilsim.policies.council.review.table_checks import installed_remedy
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.overrides import Overrides
from councilsim.policies.council.rules.spec import TIERS


def override_findings(layers: Layers) -> Iterator[Finding]:
    """What is wrong with each override, taken by itself."""
    yield from _found_while_reading(layers.overrides)
    if len(layers.owner) and layers.tables.spec.jobs:
        yield from _left_out(layers)
        yield from _in_force(layers)


def _found_while_reading(overrides: Overrides) -> Iterator[Finding]:
    """The parts of settings files, and the whole files, that their hosts make nothing of."""
    for part in overrides.ignored:
        yield Finding(
            code=IGNORED_OVERRIDE,
            severity=WARNING,
            message=f"The host ignores {part.reason}.",
            where=part.where,
            subject=part.subject,
            example=f"{part.subject} resolves as if it were not there.",
            remedy="Remove it, and set roles with councilsim roles set.",
            override_set=part.override_set,
        )
    for file in overrides.dropped:
        yield Finding(
            code=SETTINGS_VOIDED,
            severity=ERROR,
            message="A host cannot read its settings file, so it drops every override in it.",
            where=file.where,
            subject=file.override_set,
            example=file.reason,
            remedy="Mend the file.",
            override_set=file.override_set,
        )


def _left_out(layers: Layers) -> Iterator[Finding]:
    """The overrides that never reach the resolver."""
    undispatched = partial(faults.undispatched, spec=layers.tables.spec)
    yield from _findings(layers, np.flatnonzero(layers.undispatched), undispatched)
    yield from _findings(layers, np.flatnonzero(layers.voiding), faults.voiding)
    yield from _findings(layers, np.flatnonzero(layers.orphaned), faults.orphaned)


def _in_force(layers: Layers) -> Iterator[Finding]:
    """The overrides that reach the resolver, and do no good there."""
    spec = layers.tables.spec
    reach = Reach(layers)
    yield from _findings(layers, reach.deterministic(), faults.deterministic)
    yield from _findings(layers, reach.hidden(), faults.hidden)
    for scenario_code, scenario in enumerate(layers.names.table_scenarios):
        # In a diff, some scenarios are the other side's alone.
        if scenario in spec.scenarios:
            remedy = installed_remedy(spec, scenario)
            not_installed = partial(faults.not_installed, spec=spec, scenario=scenario, remedy=remedy)
            yield from _findings(layers, reach.not_installed(scenario_code), not_installed, only_in=scenario)
    yield from _findings(layers, reach.repeating_the_table(), faults.repeating_the_table)
    yield from _findings(layers, reach.missing_from_the_role_view(), faults.missing_from_the_role_view)


def _findings(
    layers: Layers,
    entries: Codes,
    describe: Callable[[Written], Fault],
    only_in: str | None = None,
) -> Iterator[Finding]:
    """A finding for each of these overrides. `only_in` names the scenario, for a fault that is in one alone."""
    if not len(entries):
        return

    # A fleet repeats the same few overrides, so each is put into words once. That takes a fifth off a large check.
    @cache
    def fault_of(tier: str, job: str, scenario: str, model: str, effort: str) -> Fault:
        written = Written(
            target=job or f"the {tier} tier",
            scenario=scenario or "every scenario",
            model=model,
            pick=f"{model} {effort}".strip(),
        )
        return describe(written)

    overrides = layers.overrides
    coded = layers.coded
    names = layers.names
    rows = zip(
        overrides.sets.take(overrides.owner[entries]).to_numpy(object),
        overrides.where(entries),
        _spellings(overrides, entries, "tier", coded.tier, TIERS),
        _spellings(overrides, entries, "job", coded.job, names.jobs),
        _spellings(overrides, entries, "scenario", coded.scenario, names.scenarios),
        _spellings(overrides, entries, "model", coded.model, names.models),
        _spellings(overrides, entries, "effort", coded.effort, names.efforts),
    )
    for set_name, where, tier, job, scenario, model, effort in rows:
        fault = fault_of(tier, job, scenario, model, effort)
        yield Finding(
            code=fault.code,
            severity=fault.severity,
            message=fault.message,
            where=where,
            subject=job or tier,
            example=fault.example,
            remedy=fault.remedy,
            override_set=set_name,
            scenario=only_in,
        )


def _spellings(overrides: Overrides, entries: Codes, column: str, codes: Codes, known: Sequence[str]) -> list[str]:
    """One column of some overrides: as the council spells it, else as it was written, else empty."""
    written = overrides.column(column)
    as_written = look_up(np.array(written.categories, object), written.codes[entries], "")
    as_known = look_up(np.array(known, object), codes[entries], "")
    spellings: list[str] = np.where(codes[entries] >= 0, as_known, as_written).tolist()
    return spellings
