"""Looking up the names in override sets, and saying which are unknown.

A what-if set may use any letter case, and an unknown name in one is an error. A host's settings file is read as the
host reads it: case matters, a scenario is known by its column alone, and an unknown job or column is passed over.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from councilsim.core.errors import MOST_PROBLEMS, Problems, unknown_name
from councilsim.core.frames import code_type, look_up
from councilsim.core.precedence import ABSENT, Codes, Flags
from councilsim.policies.council.rules.entries import NAMES
from councilsim.policies.council.rules.overrides import Overrides
from councilsim.policies.council.rules.spec import DEGRADED, FIELDS, TIERS, Spec
from councilsim.policies.council.rules.tables import Vocabulary

HOST_DROPS_FILE = "The host would drop every override in this file."
WORDS_FOR_EVERY_SCENARIO = ("all", "any", "every", "*")

CodeOfName = Mapping[str, int]


@dataclass(frozen=True)
class Coded:
    """The names in some overrides, as codes of a `Vocabulary`. Every array is by entry.

    A name that is left out or unknown is `ABSENT`.

    Attributes:
        tier: The tier that it overrides.
        job: The job that it overrides.
        scenario: The scenario that it holds in. A what-if that leaves it out holds in all of them.
        model: The model that it offers.
        effort: The effort that it offers.
        from_host: Whether it is in a host's settings file.
        misspelt: Whether it has an unknown name that was reported as a problem.
    """

    tier: Codes
    job: Codes
    scenario: Codes
    model: Codes
    effort: Codes
    from_host: Flags
    misspelt: Flags


class _Fault(NamedTuple):
    """An unknown name, and which `kind` of the `NAMES` it is."""

    entry: int
    kind: str
    name: str


def look_up_names(overrides: Overrides, names: Vocabulary, problems: Problems, spec: Spec | None = None) -> Coded:
    """The names in some overrides as codes. Each unknown name is added to `problems`.

    In a diff, `spec` is the side that the overrides are for. Its hosts know its own columns alone.
    """
    for_what_ifs, for_hosts = _known_names(names, spec)
    from_host = overrides.from_host
    codes: dict[str, Codes] = {}
    faults = []
    misspelt = np.zeros(len(from_host), bool)
    for kind in NAMES:
        column = overrides.column(kind)
        codes[kind] = _codes_in_any_case(column, for_what_ifs[kind], names.stale)
        if from_host.any():
            exact = [for_hosts[kind].get(name, ABSENT) for name in column.categories.tolist()]
            codes[kind][from_host] = look_up(exact, column.codes[from_host])

        is_checked = ~from_host
        if kind in FIELDS:
            # A host never reads what is under a column that it does not know.
            is_checked |= codes["scenario"] != ABSENT
        is_unknown = (column.codes != ABSENT) & (codes[kind] == ABSENT)
        is_fault = is_checked & is_unknown
        misspelt |= is_fault
        for entry in np.flatnonzero(is_fault)[: MOST_PROBLEMS + 1].tolist():
            faults.append(_Fault(entry, kind, str(column[entry])))

    if faults:
        problems.extend(_messages(sorted(faults), overrides, for_what_ifs))
    return Coded(**codes, from_host=from_host, misspelt=misspelt)


def _known_names(names: Vocabulary, spec: Spec | None) -> tuple[dict[str, CodeOfName], dict[str, CodeOfName]]:
    """For each of the `NAMES`, what a what-if set may write there. Then the same for a host."""
    scenario_codes = _numbered(names.scenarios)
    every_column = {column: scenario_codes[scenario] for column, scenario in names.columns.items()}
    host_columns = every_column
    if spec is not None:
        host_columns = {scenario.column: scenario_codes[name] for name, scenario in spec.scenarios.items()}
    for_what_ifs: dict[str, CodeOfName] = {
        "tier": _numbered(TIERS),
        "job": _numbered(names.jobs),
        "scenario": every_column | host_columns | scenario_codes,
        "model": _numbered(names.models),
        "effort": _numbered(names.efforts),
    }
    return for_what_ifs, for_what_ifs | {"scenario": host_columns}


def _numbered(names: tuple[str, ...]) -> dict[str, int]:
    return {name: code for code, name in enumerate(names)}


def _codes_in_any_case(column: pd.Categorical, known: CodeOfName, stale: frozenset[str]) -> Codes:
    """A column's codes. An exact name comes first, then one in another letter case, and a stale one last."""
    current = {name: code for name, code in known.items() if name not in stale}
    folded = {name.casefold(): code for name, code in current.items()}

    def code_of(name: str) -> int:
        if name in current:
            return current[name]
        if name.casefold() in folded:
            return folded[name.casefold()]
        return known.get(name, ABSENT)

    table = np.array([code_of(name) for name in column.categories.tolist()], code_type(len(known)))
    return look_up(table, column.codes)


def _messages(faults: list[_Fault], overrides: Overrides, known: Mapping[str, CodeOfName]) -> list[str]:
    # One misspelling may be on a thousand rows, and the nearest name is sought once.
    @cache
    def explained(kind: str, name: str) -> str:
        if kind == "scenario" and name.casefold() in WORDS_FOR_EVERY_SCENARIO:
            return f"unknown scenario {name!r}. Leave the scenario out to mean all of them."
        return unknown_name(kind, name, known[kind])

    from_host = overrides.from_host
    messages = []
    for fault, where in zip(faults, overrides.where([fault.entry for fault in faults])):
        message = f"{where}: {explained(fault.kind, fault.name)}"
        if from_host[fault.entry]:
            message += f" {HOST_DROPS_FILE}"
        messages.append(message)
    return messages


def with_stale_names(names: Vocabulary, old: Overrides, new: Overrides) -> Vocabulary:
    """A diff's vocabulary, with the unknown names that are findings there and not bad input.

    A host that names a retired model runs on, without its overrides. And what is already in git must not block
    every later change.
    """
    jobs = _stale_names("job", names.jobs, old, new)
    scenarios = _stale_names("scenario", (*names.scenarios, *names.columns), old, new)
    models = _stale_names("model", names.models, old, new)
    efforts = _stale_names("effort", names.efforts, old, new)
    return replace(
        names,
        scenarios=(*names.table_scenarios, *scenarios, DEGRADED),
        jobs=names.jobs + jobs,
        models=names.models + models,
        efforts=names.efforts + efforts,
        stale=frozenset(jobs + scenarios + models + efforts),
    )


def _stale_names(kind: str, known: Collection[str], old: Overrides, new: Overrides) -> tuple[str, ...]:
    """The unknown models or efforts of any host, and the unknown names of any kind in what-ifs from git."""
    stale = []
    if kind in FIELDS:
        for side in (old, new):
            if side.hosts.any():
                stale += _unknown_in(side.column(kind), side.from_host, known)
    if old.is_history:
        folded = {name.casefold() for name in known}
        in_what_ifs = _unknown_in(old.column(kind), ~old.from_host, known)
        stale += [name for name in in_what_ifs if name.casefold() not in folded]
    return tuple(dict.fromkeys(stale))


def _unknown_in(column: pd.Categorical, entries: Flags, known: Collection[str]) -> list[str]:
    """The names that the flagged entries have in a column, and that are not known."""
    unknown = {code: name for code, name in enumerate(column.categories.tolist()) if name not in known}
    return [name for code, name in unknown.items() if (column.codes[entries] == code).any()]
