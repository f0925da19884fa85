"""Override sets as they were written, before they meet a council."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from councilsim.core.blocks import Block, Table, Text, with_formats
from councilsim.core.cases import as_list
from councilsim.core.errors import InputError, Problems, known_name
from councilsim.core.file import Origin
from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import categorical, positions, records, text_column, text_index, text_type
from councilsim.core.precedence import ABSENT, Codes, Flags
from councilsim.core.words import counted
from councilsim.policies.council.rules.entries import COLUMNS, NAMES, entries_frame, sets_and_entries
from councilsim.policies.council.rules.formats import FORMATS
from councilsim.policies.council.rules.spec import FIELDS
from councilsim.render.result import Result

SHOWN_ROWS = 20


class Ignored(NamedTuple):
    """Part of a settings file that its host reads and does nothing with."""

    override_set: str
    where: str
    subject: str
    reason: str


@dataclass(frozen=True, repr=False, eq=False)
class Overrides(Result):
    """Named sets of overrides. Each set is a what-if, or the settings file of one host.

    An override, or *entry*, gives a tier or a job a model, an effort or both, in one scenario or in all of them.
    `len` counts the sets, and `+` joins two collections whose sets have different names.

    Attributes:
        sets: The names of the sets.
        entries: A row for each entry. `owner` is its set's position in `sets`. `tier`, `job`, `scenario`, `model`
            and `effort` are categoricals, spelt as written. `prefix` and `suffix` together say where it was written.
        hosts: By set, whether it is a host's settings file.
        ignored: The parts of settings files that their hosts pass over.
        origins: The files that were read.
        is_history: Whether they were read from git, where nobody can mend them.
        dropped: The settings files that their hosts cannot read.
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
        """By entry, its set's position in `sets`."""
        return self.entries["owner"].to_numpy()

    @property
    def from_host(self) -> Flags:
        """By entry, whether it is in a host's settings file."""
        return self.hosts.take(self.owner)

    def __len__(self) -> int:
        return len(self.hosts)

    @property
    def description(self) -> str:
        """How many sets there are, in words such as "2 override sets and 1 host"."""
        hosts = int(self.hosts.sum())
        counts = {"override set": len(self) - hosts, "host": hosts}
        return " and ".join(counted(count, noun) for noun, count in counts.items() if count) or "no overrides"

    def column(self, name: str) -> pd.Categorical:
        """One of the categorical columns of `entries`."""
        return cast(pd.Categorical, self.entries[name].array)

    def where(self, entries: Codes | Sequence[int]) -> list[str]:
        """Where each of some entries was written, such as "sets.csv, line 3"."""
        prefixes, prefix_codes, suffixes = self._places
        rows = np.asarray(entries, np.intp)
        pairs = zip(prefix_codes.take(rows).tolist(), suffixes.take(rows).tolist())
        return [f"{prefixes[code]}{suffix}" for code, suffix in pairs]

    @cached_property
    def _places(self) -> tuple[list[str], Codes, Codes]:
        """The prefixes, and by entry its prefix's code and its suffix. A report asks for one entry at a time."""
        prefix = self.column("prefix")
        return prefix.categories.tolist(), prefix.codes, self.entries["suffix"].to_numpy()

    def frame(self) -> pd.DataFrame:
        """The overrides as written, one a row: `override_set`, `tier`, `job`, `scenario`, `model` and `effort`."""
        columns = {"override_set": categorical(self.owner, text_type(self.sets))}
        columns |= {name: self.column(name) for name in NAMES}
        return with_formats(pd.DataFrame(columns, copy=True), FORMATS)

    def select(self, *names: str | Iterable[str]) -> Overrides:
        """Some of the sets.

        Args:
            names: The sets to keep, in the order wanted, one by one or as a list.

        Example:
            >>> list(cs.load_overrides("data/overrides").select("sol-drafts").sets)
            ['sol-drafts']
        """
        listed = [*as_list(given) for given in names]
        chosen = [self.sets.get_loc(known_name("override set", name, self.sets)) for name in dict.fromkeys(listed)]
        return self._take(np.array(chosen, int))

    def only(self, name: str) -> Overrides:
        """One set of a result: the named one, or none at all for `defaults`."""
        return self.select() if name == DEFAULTS else self.select(name)

    def batches(self, size: int) -> Iterator[Overrides]:
        """The sets in parts, for work that would not fit in memory at once.

        Args:
            size: The most sets in a part.

        Example:
            >>> [len(part) for part in cs.load_overrides("data/overrides").batches(2)]
            [2, 1]
        """
        for start in range(0, len(self), size):
            yield self._take(np.arange(start, min(start + size, len(self))))

    def _take(self, chosen: Codes) -> Overrides:
        """The sets at these positions."""
        new_position = np.full(len(self), ABSENT)
        new_position[chosen] = np.arange(len(chosen))
        owner = new_position[self.owner]
        sets = self.sets[chosen]
        return replace(
            self,
            sets=sets,
            entries=self.entries.assign(owner=owner)[owner != ABSENT].reset_index(drop=True),
            hosts=self.hosts[chosen],
            ignored=tuple(item for item in self.ignored if item.override_set in sets),
            dropped=tuple(item for item in self.dropped if item.override_set in sets),
        )

    def __add__(self, other: Overrides | pd.DataFrame) -> Overrides:
        return combine([self, as_overrides(other)])

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [Text(f"{self.description.capitalize()}.")]
        if len(self.entries):
            blocks.append(Table(self.frame().dropna(axis=1, how="all"), SHOWN_ROWS, FORMATS))
        return blocks

    def as_document(self) -> dict[str, Any]:
        """The sets as plain data, in the format that `cs.load_overrides` reads."""
        if self.hosts.any():
            raise InputError(
                "a host's settings cannot be saved as what-if sets, which ignore nothing. Select the others."
            )
        document: dict[str, Any] = {name: {} for name in self.sets}
        for row in records(self.frame()):
            targets = document[row["override_set"]].setdefault("tier" if row["tier"] else "task", {})
            cell = targets.setdefault(row["tier"] or row["job"], {})
            if row["scenario"]:
                cell = cell.setdefault(row["scenario"], {})
            for field in FIELDS:
                if row[field] and cell.setdefault(field, row[field]) != row[field]:
                    raise InputError(f"{row['override_set']}: two overrides of one target disagree. Keep one.")
        return document


def host_noun(overrides: Overrides) -> str:
    """What people call these sets."""
    return "host" if overrides.hosts.all() else "override set"


def from_entries(
    sets: Sequence[str],
    entries: Iterable[Sequence[Any]],
    hosts: bool = False,
    ignored: tuple[Ignored, ...] = (),
) -> Overrides:
    """Sets from rows of the `COLUMNS`, a prefix and a suffix. A set may have no rows."""
    headings = (*COLUMNS, "prefix", "suffix")
    columns: dict[str, Sequence[Any]] = dict.fromkeys(headings, ())
    columns.update(zip(headings, zip(*entries)))
    frame = entries_frame(
        owner=positions(columns["override_set"], sets),
        texts={name: text_column(columns[name]) for name in (*NAMES, "prefix")},
        suffixes=np.array(columns["suffix"], object),
    )
    return Overrides(distinct_sets(sets), frame, hosts=np.full(len(sets), hosts), ignored=ignored)


def from_table(given: pd.DataFrame, problems: Problems) -> Overrides:
    """Sets from a table of override rows. Faulty rows are left out and added to `problems`."""
    sets, entries = sets_and_entries(given, problems)
    return Overrides(sets, entries, hosts=np.zeros(len(sets), bool))


def distinct_sets(names: Sequence[str], parts: Sequence[Overrides] = ()) -> pd.Index:
    """The names of sets, of which none may be repeated. The error for one that is looks for it in the `parts`."""
    repeated = next((name for name, count in Counter(names).items() if count > 1), None)
    if repeated is None:
        return text_index(names)
    copies = [part.select(repeated) for part in parts if repeated in part.sets]
    places = "".join(f" One is at {copy.where([0])[0]}." for copy in copies if len(copy.entries))
    raise InputError(f"more than one override set is named {repeated!r}.{places} Rename one.")


def combine(parts: Sequence[Overrides]) -> Overrides:
    """The sets of all the parts, in order."""
    if not parts:
        return _no_overrides()
    if len(parts) == 1:
        return parts[0]
    first_sets = np.cumsum([0, *map(len, parts)])
    entries = entries_frame(
        owner=np.concatenate([part.owner.astype(np.intp) + first for part, first in zip(parts, first_sets)]),
        texts={name: union_categoricals([part.column(name) for part in parts]) for name in (*NAMES, "prefix")},
        suffixes=np.concatenate([part.entries["suffix"].to_numpy(object) for part in parts]),
    )
    return Overrides(
        sets=distinct_sets([*part.sets.tolist() for part in parts], parts),
        entries=entries,
        hosts=np.concatenate([part.hosts for part in parts]),
        ignored=tuple(*part.ignored for part in parts),
        origins=tuple(*part.origins for part in parts),
        dropped=tuple(*part.dropped for part in parts),
    )


@cache
def _no_overrides() -> Overrides:
    return from_entries([], [])


def as_overrides(given: Overrides | pd.DataFrame | None, problems: Problems | None = None) -> Overrides:
    """Whatever a caller passed for `overrides`. Faulty rows raise, unless there are `problems` to add them to."""
    if given is None:
        return _no_overrides()
    if isinstance(given, Overrides):
        return given
    if not isinstance(given, pd.DataFrame):
        kind = type(given).__name__
        raise InputError(f"overrides must be a DataFrame or come from cs.load_overrides(path), not {kind}.")
    if given.shape == (0, 0):
        return _no_overrides()
    if problems is not None:
        return from_table(given, problems)
    problems = Problems()
    overrides = from_table(given, problems)
    problems.raise_any()
    return overrides
