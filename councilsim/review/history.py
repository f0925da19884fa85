"""How a policy's picks came to be what they are, commit by commit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from councilsim.core.blocks import WARN, Block, Items, Text
from councilsim.core.frames import from_rows
from councilsim.core.policy import Reassignment
from councilsim.core.words import clipped, counted, first_few, pick_text
from councilsim.io.versions import Version
from councilsim.render.result import Result

UNREADABLE = "unreadable"
COLUMNS = ("commit", "date", "subject", *Reassignment._fields, "problem")
MOST_COMMITS = 200
MOST_MOVES = 8


class Entry(NamedTuple):
    """One commit, with what it changed, or else the `problem` that keeps it from being read."""

    version: Version
    changes: Sequence[Reassignment] = ()
    problem: str | None = None


@dataclass(frozen=True, repr=False, eq=False)
class History(Result):
    """Each commit that changed what a job resolves to. `cs.history` gives one, and `cs.figures.timeline` draws it.

    Attributes:
        about: What it is the history of.
        entries: The commits, the oldest first.
        notes: What a reader should know, such as that the clone lacks older commits.
    """

    about: str
    entries: tuple[Entry, ...]
    notes: tuple[str, ...] = ()

    def frame(self) -> pd.DataFrame:
        """A row for each commit, job and scenario, the oldest first.

        Returns:
            `commit`, `date` (in UTC), `subject`, `job`, `scenario`, `change`, `model_old`, `effort_old`, `model_new`,
            `effort_new` and `problem`. `change` is `changed`, `added` or `removed`. A revision that cannot be read has
            one row, with `unreadable` and its `problem`, and the next is compared with the last that could be.
        """
        unreadable: Sequence[Sequence[object]] = [(None, None, UNREADABLE, None, None, None, None)]
        rows = (
            (*entry.version[:3], *change, entry.problem)
            for entry in self.entries
            for change in entry.changes or unreadable
        )
        frame = from_rows(rows, COLUMNS)
        return frame.assign(date=pd.to_datetime(frame["date"].astype(object), utc=True, format="ISO8601"))

    def blocks(self) -> list[Block]:
        unreadable = sum(entry.problem is not None for entry in self.entries)
        summary = f"{counted(len(self.entries) - unreadable, 'commit')} changed {self.about}. The newest is first."
        if unreadable:
            summary += f" {counted(unreadable, 'revision')} cannot be read."
        entries = self.entries[::-1]
        items = [[_heading(entry.version), *_lines(entry)] for entry in entries]
        tones = [WARN if entry.problem else "" for entry in entries]
        return [Text(summary), *map(Text, self.notes), Items(items, MOST_COMMITS, tones)]

    def details(self) -> dict[str, object]:
        return {"notes": list(self.notes)}


def _heading(version: Version) -> str:
    return f"{version.date[:10]} {version.commit[:7]} {clipped(version.subject, 100)}"


def _lines(entry: Entry) -> Iterator[str]:
    if entry.problem is not None:
        yield f"It cannot be read: {entry.problem}"
    has_one_job = len({change.job for change in entry.changes}) == 1
    alike: dict[str, list[Reassignment]] = {}
    for change in entry.changes:
        alike.setdefault(_move_in_words(change, has_one_job), []).append(change)
    largest_first = sorted(alike.items(), key=lambda item: -len(item[1]))
    for move, changes in largest_first[:MOST_MOVES]:
        jobs = dict.fromkeys(change.job for change in changes)
        scenarios = dict.fromkeys(change.scenario for change in changes)
        yield f"{move}: {first_few(jobs)} ({first_few(scenarios)})"
    if len(alike) > MOST_MOVES:
        yield f"and {counted(len(alike) - MOST_MOVES, 'smaller move')}"


def _move_in_words(change: Reassignment, in_full: bool) -> str:
    """Among many jobs, like moves are told by their models alone."""
    if change.change != "changed" and not in_full:
        return change.change
    with_efforts = in_full or change.model_old == change.model_new
    old, new = (
        pick_text(model, effort if with_efforts else None) if model else "not served"
        for model, effort in ((change.model_old, change.effort_old), (change.model_new, change.effort_new))
    )
    return {"added": f"added, with {new}", "removed": f"removed, and it had {old}"}.get(change.change, f"{old} → {new}")
