"""Looking up the names in override sets, and saying which are unknown."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from councilsim.core.errors import MOST_PROBLEMS, Problems, unknown_name
from councilsim.core.frames import code_type, look_up
from councilsim.core.precedence import ABSENT, Codes, Flags
from councilsim.policies.council.rules.overrides import Overrides
from councilsim.policies.council.rules.spec import FIELDS, TIERS, Spec
from councilsim.policies.council.rules.tables import Vocabulary

HOST_DROPS_FILE = "The host would drop every override in this file."


@dataclass(frozen=True)
class Coded:
    """Each entry's names as codes. A name that is missing or unknown is `ABSENT`."""

    tier: Codes
    job: Codes
    scenario: Codes
    model: Codes
    effort: Codes
    from_host: Flags
    misspelt: Flags


def look_up_names(overrides: Overrides, names: Vocabulary, problems: Problems, spec: Spec | None = None) -> Coded:
    """In a diff, `spec` is the side that the overrides are for. Its hosts know its own columns alone."""
    from_host = overrides.hosts.take(overrides.owner)
    columns = {column: names.scenarios.index(scenario) for column, scenario in names.columns.items()}
    own_columns = columns
    if spec is not None:
        own_columns = {scenario.column: names.scenarios.index(name) for name, scenario in spec.scenarios.items()}
    choices = {
        "tier": _numbered(TIERS),
        "job": _numbered(names.jobs),
        "scenario": columns | own_columns | _numbered(names.scenarios),
        "model": _numbered(names.models),
        "effort": _numbered(names.efforts),
    }
    codes, faults = {}, []
    misspelt = np.zeros(len(from_host), bool)
    for kind, exact in choices.items():
        column = overrides.column(kind)
        written = column.categories.tolist()
        current = {name: code for name, code in exact.items() if name not in names.stale}
        folded = {name.casefold(): code for name, code in current.items()}
        table = [current.get(name, folded.get(name.casefold(), exact.get(name, ABSENT))) for name in written]
        codes[kind] = look_up(np.array(table, code_type(len(exact))), column.codes)
        if from_host.any():
            # A host minds letter case, and knows a scenario by its column alone.
            strict = own_columns if kind == "scenario" else exact
            table = [strict.get(name, ABSENT) for name in written]
            codes[kind][from_host] = look_up(table, column.codes[from_host])
        bad = (codes[kind] == ABSENT) & (column.codes != ABSENT)
        # A host passes over a job or column that it does not know, and never reads what is under such a column.
        bad &= ~from_host | (codes["scenario"] != ABSENT) if kind in ("model", "effort") else ~from_host
        misspelt |= bad
        faults += [(entry, kind, column[entry]) for entry in np.flatnonzero(bad)[: MOST_PROBLEMS + 1].tolist()]

    faults.sort()

    @cache
    def explained(kind: str, name: str) -> str:
        if kind == "scenario" and name.casefold() in ("all", "any", "every", "*"):
            return f"unknown scenario {name!r}. Leave the scenario out to mean all of them."
        return unknown_name(kind, name, choices[kind])

    for (entry, kind, name), where in zip(faults, overrides.where([fault[0] for fault in faults]) if faults else []):
        problems.append(f"{where}: {explained(kind, name)}" + f" {HOST_DROPS_FILE}" * bool(from_host[entry]))
    return Coded(**codes, from_host=from_host, misspelt=misspelt)


def with_stale_names(names: Vocabulary, old: Overrides, new: Overrides) -> Vocabulary:
    """A diff's vocabulary, with the unknown names that are findings there and not bad input.

    A host that names a retired model runs on, without its overrides. And what is already in git must not block
    every later change.
    """

    def unknown_in(overrides: Overrides, kind: str, entries: Flags, choices: Collection[str]) -> list[str]:
        column = overrides.column(kind)
        written = column.categories.tolist()
        unknown_codes = [code for code, name in enumerate(written) if name not in choices]
        return [written[code] for code in unknown_codes if (entries & (column.codes == code)).any()]

    def stale(kind: str, choices: Collection[str]) -> tuple[str, ...]:
        found = []
        if kind in FIELDS:
            for side in (old, new):
                if side.hosts.any():
                    found += unknown_in(side, kind, side.hosts.take(side.owner), choices)
        if old.is_history:
            folded = {name.casefold() for name in choices}
            what_ifs = unknown_in(old, kind, ~old.hosts.take(old.owner), choices)
            found += [name for name in what_ifs if name.casefold() not in folded]
        return tuple(dict.fromkeys(found))

    jobs = stale("job", names.jobs)
    scenarios = stale("scenario", (*names.scenarios, *names.columns))
    models = stale("model", names.models)
    efforts = stale("effort", names.efforts)
    *tables, degraded = names.scenarios
    return replace(
        names,
        scenarios=(*tables, *scenarios, degraded),
        jobs=names.jobs + jobs,
        models=names.models + models,
        efforts=names.efforts + efforts,
        stale=frozenset(jobs + scenarios + models + efforts),
    )


def _numbered(names: tuple[str, ...]) -> dict[str, int]:
    return {name: code for code, name in enumerate(names)}
