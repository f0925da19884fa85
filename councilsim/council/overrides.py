"""Override sets as they were written, before they meet a council."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from councilsim.cases import row_prefix, source_of, with_headers
from councilsim.council.spec import DEFAULTS
from councilsim.errors import MOST_PROBLEMS, InputError, Problems, counted, known, some, unknown
from councilsim.frames import categorical, encode, frame_of, missing, positions, text_column, text_type
from councilsim.policy import Origin
from councilsim.precedence import Codes, Flags
from councilsim.result import Result

NAMES = ("tier", "job", "scenario", "model", "effort")
COLUMNS = ("override_set", *NAMES)
REMARKS = ("note", "notes", "comment")


class Ignored(NamedTuple):
    """Part of a settings file that its host reads and does nothing with."""

    override_set: str
    where: str
    subject: str
    reason: str


@dataclass(frozen=True, repr=False, eq=False)
class Overrides(Result):
    """Named sets of overrides.

    `entries` has a row for each override: the `COLUMNS` as categoricals, and a `prefix` and `spot` that together
    say where it was written. `hosts` marks the sets that are settings files.
    """

    entries: pd.DataFrame
    hosts: Flags
    ignored: tuple[Ignored, ...] = ()
    origins: tuple[Origin, ...] = ()

    @property
    def sets(self) -> pd.Index:
        return self.column("override_set").categories

    def __len__(self) -> int:
        return len(self.hosts)

    @property
    def description(self) -> str:
        hosts = int(self.hosts.sum())
        counts = {"override set": len(self) - hosts, "host": hosts}
        return " and ".join(counted(count, noun) for noun, count in counts.items() if count) or "no overrides"

    def column(self, name: str) -> Any:
        return self.entries[name].array

    def where(self, entries: Codes | Sequence[int]) -> list[str]:
        prefixes, spots = (self.column(name).take(entries).tolist() for name in ("prefix", "spot"))
        return [f"{prefix}{spot}" for prefix, spot in zip(prefixes, spots)]

    def frame(self) -> pd.DataFrame:
        """The overrides as written, one a row."""
        return self.entries[list(COLUMNS)]

    def select(self, *names: str) -> "Overrides":
        """The named sets alone."""
        sets = self.sets
        return self._take(np.array([sets.get_loc(known("override set", n, sets)) for n in dict.fromkeys(names)], int))

    def batches(self, size: int) -> Iterator["Overrides"]:
        """The sets, `size` at a time."""
        for start in range(0, len(self), size):
            yield self._take(np.arange(start, min(start + size, len(self))))

    def _take(self, chosen: Codes) -> "Overrides":
        renumbered = np.full(len(self), -1)
        renumbered[chosen] = np.arange(len(chosen))
        owner = renumbered[self.column("override_set").codes]
        sets = text_type(self.sets[chosen])
        entries = self.entries.assign(override_set=categorical(owner, sets))[owner >= 0].reset_index(drop=True)
        ignored = tuple(item for item in self.ignored if item.override_set in sets.categories)
        return replace(self, entries=entries, hosts=self.hosts[chosen], ignored=ignored)

    def __add__(self, other: "Overrides") -> "Overrides":
        return combine([self, as_overrides(other)])


def from_entries(
    sets: Sequence[str],
    entries: Iterable[Sequence[Any]],
    hosts: bool = False,
    ignored: tuple[Ignored, ...] = (),
) -> Overrides:
    """Sets from rows of the `COLUMNS`, a prefix and a spot. A set may have no rows."""
    owners, *texts, spots = list(zip(*entries)) or [()] * (len(COLUMNS) + 2)
    columns = {"override_set": categorical(positions(owners, sets), distinct_sets(sets))}
    columns |= {name: text_column(values) for name, values in zip((*NAMES, "prefix"), texts)}
    return Overrides(frame_of(columns | {"spot": _objects(spots)}), np.full(len(sets), hosts), ignored)


def _objects(values: Any) -> pd.Series:
    """Spots are rarely read, so they are not worth converting to pandas' text type."""
    return pd.Series(values, dtype=object)


def distinct_sets(names: Sequence[str]) -> pd.CategoricalDtype:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"more than one override set is named {some(map(repr, repeated))}. Rename one.")
    return text_type(names)


def reserved(where: str) -> str:
    return f"{where}: the set name {DEFAULTS!r} is reserved for the council with no overrides. Rename it."


def from_table(given: pd.DataFrame, problems: Problems) -> Overrides:
    """Sets from a table of override rows. Faulty rows are left out and added to `problems`."""
    table = with_headers(given, (*COLUMNS, *REMARKS))
    source, prefix = source_of(table), row_prefix(table)
    strays = [name for name in table.columns if name not in (*COLUMNS, *REMARKS)]
    if "override_set" not in table and not set(table.columns) & set(COLUMNS):
        raise InputError(f"{source}: the first line must be a header with the columns {', '.join(COLUMNS)}.")
    problems += [f"{source}, header: {unknown('column', name, COLUMNS)}" for name in strays]
    if "override_set" not in table:
        raise InputError(f"{source}: there is no override_set column. Add one that names each row's set.")
    try:
        columns = {name: encode(table[name], True) if name in table else missing(len(table)) for name in COLUMNS}
    except InputError as error:
        raise InputError(f"{source}: {error}") from None

    has = {name: column.codes >= 0 for name, column in columns.items()}
    targeted, filled = has["tier"] | has["job"], has["model"] | has["effort"]
    written = targeted | filled | has["scenario"]
    faults = {
        "override_set is empty. Name the set on every row.": written & ~has["override_set"],
        "both tier and job are given. Keep one.": has["tier"] & has["job"],
        "neither tier nor job is given. Name one.": written & ~targeted,
        "neither model nor effort is given. Set one, or remove the row.": targeted & ~filled,
    }
    for fault, rows in faults.items():
        if not strays:
            problems += [f"{prefix}{line}: {fault}" for line in table.index[rows][:MOST_PROBLEMS]]
        written &= ~rows
    sets = columns["override_set"]
    if (sets.categories == DEFAULTS).any() and (sets == DEFAULTS).any():
        problems.append(reserved(f"{prefix}{table.index[sets == DEFAULTS][0]}"))
    used = np.bincount(sets.codes[has["override_set"]], minlength=len(sets.categories)) > 0
    if not used.all():
        columns["override_set"] = sets.remove_unused_categories()

    places = {"prefix": categorical(np.zeros(len(table), np.int8), (prefix,)), "spot": table.index.to_numpy()}
    entries = frame_of(columns | places)
    entries = entries if written.all() else entries[written].reset_index(drop=True)
    return Overrides(entries, np.zeros(used.sum(), bool))


def combine(parts: Sequence[Overrides]) -> Overrides:
    if len(parts) <= 1:
        return parts[0] if parts else from_entries([], [])
    distinct_sets([name for part in parts for name in part.sets.tolist()])
    columns = {name: union_categoricals([part.column(name) for part in parts]) for name in (*COLUMNS, "prefix")}
    spots = np.concatenate([np.asarray(part.column("spot"), object) for part in parts])
    return Overrides(
        frame_of(columns | {"spot": _objects(spots)}),
        np.concatenate([part.hosts for part in parts]),
        tuple(item for part in parts for item in part.ignored),
        tuple(origin for part in parts for origin in part.origins),
    )


def as_overrides(given: "Overrides | pd.DataFrame | None", problems: Problems | None = None) -> Overrides:
    """Whatever a caller passed for `overrides`. Faulty rows raise, unless there are `problems` to add them to."""
    if given is None:
        return combine([])
    if isinstance(given, Overrides):
        return given
    if not isinstance(given, pd.DataFrame):
        kind = type(given).__name__
        raise InputError(f"overrides must be a DataFrame or come from cs.load_overrides(path), not {kind}.")
    found = Problems() if problems is None else problems
    overrides = from_table(given, found)
    if problems is None:
        found.raise_any()
    return overrides
