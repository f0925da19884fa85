"""Override sets as they were written, before they meet a council."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from councilsim.core.blocks import Block, Table, Text
from councilsim.core.cases import row_prefix, source_of, with_headers
from councilsim.core.encoding import text_codes
from councilsim.core.errors import MOST_PROBLEMS, InputError, Problems, known_name, unknown_name
from councilsim.core.file import Origin
from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import (
    categorical,
    frame_of,
    in_threads,
    look_up,
    missing,
    positions,
    records,
    text_column,
    text_index,
    text_type,
)
from councilsim.core.precedence import Codes, Flags
from councilsim.core.words import counted
from councilsim.policies.council.rules.spec import FIELDS
from councilsim.render.result import Result

NAMES = ("tier", "job", "scenario", "model", "effort")
COLUMNS = ("override_set", *NAMES)
REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks", "description", "reason")


class Ignored(NamedTuple):
    """Part of a settings file that its host reads and does nothing with."""

    override_set: str
    where: str
    subject: str
    reason: str


@dataclass(frozen=True, repr=False, eq=False)
class Overrides(Result):
    """Named sets of overrides.

    `entries` has a row for each override: its `owner` among the `sets`, the `NAMES` as categoricals, and a `prefix`
    and `spot` that together say where it was written. `hosts` marks the sets that are settings files.
    `is_history` says that they were read from git, where nobody can mend them. `dropped` holds
    the settings files that their hosts cannot read.
    """

    sets: pd.Index
    entries: pd.DataFrame
    hosts: Flags
    ignored: tuple[Ignored, ...] = ()
    origins: tuple[Origin, ...] = ()
    is_history: bool = False
    dropped: tuple[Ignored, ...] = ()

    @property
    def owner(self) -> Codes:
        return self.entries["owner"].to_numpy()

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
        names = {name: self.column(name) for name in NAMES}
        return frame_of({"override_set": categorical(self.owner, text_type(self.sets))} | names)

    def select(self, *names: str) -> "Overrides":
        """The named sets alone."""
        sets = self.sets
        return self._take(
            np.array([sets.get_loc(known_name("override set", n, sets)) for n in dict.fromkeys(names)], int)
        )

    def only(self, name: str) -> "Overrides":
        """One set of a result: the named one, or none at all for `defaults`."""
        return self.select() if name == DEFAULTS else self.select(name)

    def batches(self, size: int) -> Iterator["Overrides"]:
        """The sets, `size` at a time."""
        for start in range(0, len(self), size):
            yield self._take(np.arange(start, min(start + size, len(self))))

    def _take(self, chosen: Codes) -> "Overrides":
        renumbered = np.full(len(self), -1)
        renumbered[chosen] = np.arange(len(chosen))
        owner, sets = renumbered[self.owner], self.sets[chosen]
        entries = self.entries.assign(owner=owner)[owner >= 0].reset_index(drop=True)
        ignored = tuple(item for item in self.ignored if item.override_set in sets)
        dropped = tuple(item for item in self.dropped if item.override_set in sets)
        return replace(self, sets=sets, entries=entries, hosts=self.hosts[chosen], ignored=ignored, dropped=dropped)

    def __add__(self, other: "Overrides") -> "Overrides":
        return combine([self, as_overrides(other)])

    def blocks(self) -> list[Block]:
        rows = [Table(self.frame().dropna(axis=1, how="all"), 20)] if len(self.entries) else []
        return [Text(f"{self.description.capitalize()}."), *rows]

    def as_document(self) -> dict[str, Any]:
        """The sets as plain data, in the format that `cs.load_overrides` reads."""
        if self.hosts.any():
            raise InputError(
                "a host's settings cannot be saved as what-if sets, which ignore nothing. Select the others."
            )
        document: dict[str, Any] = {name: {} for name in self.sets}
        for row in records(self.frame()):
            cell = document[row["override_set"]].setdefault("tier" if row["tier"] else "task", {})
            cell = cell.setdefault(row["tier"] or row["job"], {})
            cell = cell.setdefault(row["scenario"], {}) if row["scenario"] else cell
            for field in (field for field in FIELDS if row[field]):
                if cell.setdefault(field, row[field]) != row[field]:
                    raise InputError(f"{row['override_set']}: two overrides of one target disagree. Keep one.")
        return document


def from_entries(
    sets: Sequence[str], entries: Iterable[Sequence[Any]], hosts: bool = False, ignored: tuple[Ignored, ...] = ()
) -> Overrides:
    """Sets from rows of the `COLUMNS`, a prefix and a spot. A set may have no rows."""
    owners, *texts, spots = list(zip(*entries)) or [()] * (len(COLUMNS) + 2)
    columns = {name: text_column(values) for name, values in zip((*NAMES, "prefix"), texts)}
    frame = frame_of({"owner": positions(owners, sets), **columns, "spot": _objects(spots)})
    return Overrides(distinct_sets(sets), frame, np.full(len(sets), hosts), ignored)


def _objects(values: Any) -> pd.Series:
    """Spots are rarely read, so they are not worth converting to pandas' text type."""
    return pd.Series(values, dtype=object)


def distinct_sets(names: Sequence[str], parts: Sequence[Overrides] = ()) -> pd.Index:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        copies = [part.select(repeated[0]) for part in parts if repeated[0] in part.sets]
        places = "".join(f" One is at {copy.where([0])[0]}." for copy in copies if len(copy.entries))
        raise InputError(f"more than one override set is named {repeated[0]!r}.{places} Rename one.")
    return text_index(names)


def reserved(where: str) -> str:
    return f"{where}: the set name {DEFAULTS!r} is reserved for the council with no overrides. Rename it."


def from_table(given: pd.DataFrame, problems: Problems) -> Overrides:
    """Sets from a table of override rows. Faulty rows are left out and added to `problems`."""
    table = with_headers(given, (*COLUMNS, *REMARKS))
    source, prefix = source_of(table), row_prefix(table)
    strays = [name for name in table.columns if name not in (*COLUMNS, *REMARKS)]
    if "override_set" not in table and not set(table.columns) & set(COLUMNS):
        raise InputError(f"{source}: these are not override rows, which have a header with {', '.join(COLUMNS)}.")
    problems += [f"{source}, header: {unknown_name('column', name, COLUMNS)}" for name in strays]
    if "override_set" not in table:
        raise InputError(f"{source}: there is no override_set column. Add one that names each row's set.")
    try:
        present = [name for name in COLUMNS if name in table]
        coded = dict(zip(present, in_threads(lambda name: text_codes(table[name], trim=True), present, table.size)))
    except InputError as error:
        raise InputError(f"{source}: {error}") from None

    owner, sets = coded["override_set"]
    columns = {
        n: categorical(coded[n][0], text_type(coded[n][1])) if n in coded else missing(len(table)) for n in NAMES
    }
    has = {name: column.codes >= 0 for name, column in columns.items()} | {"override_set": owner >= 0}
    targeted, filled = has["tier"] | has["job"], has["model"] | has["effort"]
    written = targeted | filled | has["scenario"]
    faults = {
        "override_set is empty. Name the set on every row.": written & ~has["override_set"],
        "both tier and job are given. Keep one.": has["tier"] & has["job"],
        "neither tier nor job is given. Name one.": written & ~targeted,
        "neither model nor effort is given. Set one, or remove the row.": targeted & ~filled,
    }
    for fault, rows in faults.items():
        if rows.any() and not strays:
            problems += [f"{prefix}{line}: {fault}" for line in table.index[rows][:MOST_PROBLEMS]]
        written &= ~rows
    if isinstance(table["override_set"].dtype, pd.CategoricalDtype):
        used = np.bincount(owner[owner >= 0], minlength=len(sets)) > 0
        owner, sets = look_up(np.cumsum(used) - 1, owner), sets[used]
    if (is_reserved := sets == DEFAULTS).any():
        problems.append(reserved(f"{prefix}{table.index[owner == is_reserved.argmax()][0]}"))

    places = {"prefix": categorical(np.zeros(len(table), np.int8), (prefix,)), "spot": table.index.to_numpy()}
    entries = frame_of({"owner": owner, **columns, **places})
    entries = entries if written.all() else entries[written].reset_index(drop=True)
    return Overrides(sets, entries, np.zeros(len(sets), bool))


def combine(parts: Sequence[Overrides]) -> Overrides:
    if len(parts) <= 1:
        return parts[0] if parts else _no_overrides()
    starts = np.cumsum([0, *map(len, parts)])
    owner = np.concatenate([part.owner + start for part, start in zip(parts, starts)])
    columns = {name: union_categoricals([part.column(name) for part in parts]) for name in (*NAMES, "prefix")}
    spots = np.concatenate([np.asarray(part.column("spot"), object) for part in parts])
    return Overrides(
        distinct_sets([name for part in parts for name in part.sets.tolist()], parts),
        frame_of({"owner": owner, **columns, "spot": _objects(spots)}),
        np.concatenate([part.hosts for part in parts]),
        tuple(item for part in parts for item in part.ignored),
        tuple(origin for part in parts for origin in part.origins),
        dropped=tuple(item for part in parts for item in part.dropped),
    )


@cache
def _no_overrides() -> Overrides:
    return from_entries([], [])


def as_overrides(given: "Overrides | pd.DataFrame | None", problems: Problems | None = None) -> Overrides:
    """Whatever a caller passed for `overrides`. Faulty rows raise, unless there are `problems` to add them to."""
    if given is None or (isinstance(given, pd.DataFrame) and given.shape == (0, 0)):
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
