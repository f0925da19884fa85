"""Looking up the names in override sets, and saying which are unknown."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from councilsim.council.overrides import Overrides
from councilsim.council.spec import TIERS
from councilsim.council.tables import Vocabulary
from councilsim.errors import MOST_PROBLEMS, Problems, unknown
from councilsim.frames import code_type, look_up
from councilsim.precedence import ABSENT, Codes, Flags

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


def look_up_names(overrides: Overrides, names: Vocabulary, problems: Problems) -> Coded:
    from_host = overrides.hosts.take(overrides.owner)
    columns = {column: names.scenarios.index(scenario) for column, scenario in names.columns.items()}
    choices = {
        "tier": _numbered(TIERS),
        "job": _numbered(names.jobs),
        "scenario": columns | _numbered(names.scenarios),
        "model": _numbered(names.models),
        "effort": _numbered(names.efforts),
    }
    codes, faults = {}, []
    misspelt = np.zeros(len(from_host), bool)
    for kind, exact in choices.items():
        column = overrides.column(kind)
        written = column.categories.tolist()
        folded = {name.casefold(): code for name, code in exact.items()}
        table = [exact.get(name, folded.get(name.casefold(), ABSENT)) for name in written]
        codes[kind] = look_up(np.array(table, code_type(len(exact))), column.codes)
        if from_host.any():
            # A host minds letter case, and knows a scenario by its column alone.
            strict = columns if kind == "scenario" else exact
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
        return unknown(kind, name, choices[kind])

    for (entry, kind, name), where in zip(faults, overrides.where([fault[0] for fault in faults]) if faults else []):
        problems.append(f"{where}: {explained(kind, name)}" + f" {HOST_DROPS_FILE}" * bool(from_host[entry]))
    return Coded(**codes, from_host=from_host, misspelt=misspelt)


def _numbered(names: tuple[str, ...]) -> dict[str, int]:
    return {name: code for code, name in enumerate(names)}
