"""What changes between two councils, or two collections of override sets."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from councilsim.core import limits
from councilsim.core.compare import ADDED, CHANGED, FLAG, MASKED, REMOVED, changes_frame, differing
from councilsim.core.errors import Problems
from councilsim.core.findings import Finding
from councilsim.core.precedence import Flags
from councilsim.core.words import counted
from councilsim.policies.council.review.differences import council_edits, override_edits
from councilsim.policies.council.review.run import CouncilRun
from councilsim.policies.council.review.stopped_work import Seating, stopped_work
from councilsim.policies.council.review.unseen_code import unseen_code
from councilsim.policies.council.rules.layers import Cases, Layers, with_defaults
from councilsim.policies.council.rules.names import with_stale_names
from councilsim.policies.council.rules.overrides import as_overrides
from councilsim.policies.council.rules.seats import seats_frame
from councilsim.policies.council.rules.spec import RUNS, Seat, Spec
from councilsim.policies.council.rules.sweep import sweep
from councilsim.policies.council.rules.tables import OUTCOMES, Tables, Vocabulary

PICK_COMPARED = ("tier", "model", "effort", "harness", "runnable")
COMPARED = (*PICK_COMPARED, "cross_harness")
SEAT_COMPARED = ("model", "effort", "harness", "second_opinion", "status")
SEAT_OUTCOMES = ("job", "model", "effort", "harness", "source", "second_opinion", "status", "fallback")


class CouncilSides:
    """Two councils side by side. Both sides are coded in one vocabulary, so their sweeps line up row for row."""

    before: CouncilRun
    after: CouncilRun

    def __init__(self, old: Spec, new: Spec, cases: Cases, old_cases: Cases) -> None:
        self._as_given = old, new
        self.old, self.new = old, new = _live_on_both(old, new), _live_on_both(new, old)
        not_yet_live = frozenset(old.live_jobs) - frozenset(self._as_given[0].live_jobs)
        problems, sets = Problems(), None
        overrides = old_overrides = as_overrides(cases, problems)
        if old_cases is not cases:
            old_overrides = as_overrides(old_cases, problems)
            sets = with_defaults(overrides.sets.union(old_overrides.sets, sort=False))
        names = with_stale_names(Vocabulary.of(new, old), old_overrides, overrides)
        with problems.collect():
            self.after = CouncilRun(Layers(Tables(new, names), overrides, sets))
        with problems.collect():
            self.before = CouncilRun(Layers(Tables(old, names), old_overrides, sets), True, not_yet_live)
        problems.raise_any()
        rows = self.after.layers.set_count * len(names.scenarios) * len(names.jobs)
        limits.within(rows, limits.SWEEP_ROWS // 2, "rows in one diff", "Diff overrides.batches(size) one by one.")

    def frame(self) -> pd.DataFrame:
        return self._cells.copy(deep=False)

    @cached_property
    def _cells(self) -> pd.DataFrame:
        old, new = self.before.layers, self.after.layers
        had, has = self.before.present(old.tables.tier >= 0), self.after.present(new.tables.tier >= 0)
        return _compared(sweep(old), sweep(new), had, has, PICK_COMPARED, OUTCOMES, is_sweep=True)

    @property
    def seats(self) -> pd.DataFrame:
        """The same comparison for seats."""
        return self._seats[0]

    @cached_property
    def _seats(self) -> tuple[pd.DataFrame, Seating]:
        names = list(self.new.all_seats | self.old.all_seats)
        old, had, ran = _seats_of(self.before, names)
        new, has, runs = _seats_of(self.after, names)
        return _compared(old, new, had, has, SEAT_COMPARED, SEAT_OUTCOMES), Seating(names, ran, runs)

    def added_and_removed(self) -> dict[str, tuple[list[str], list[str]]]:
        """The jobs, scenarios, models and sets that only the new side has, and only the old."""
        sides = {
            "job": (self.old.jobs, self.new.jobs),
            "scenario": (self.old.scenarios, self.new.scenarios),
            "model": (self.old.models, self.new.models),
            "set": tuple(dict.fromkeys(run.layers.overrides.sets.tolist()) for run in (self.before, self.after)),
        }
        return {
            kind: ([name for name in new if name not in old], [name for name in old if name not in new])
            for kind, (old, new) in sides.items()
        }

    def summary(self) -> str | None:
        return self._summary

    @cached_property
    def _summary(self) -> str | None:
        cells = self._cells
        parts = []
        if jobs := cells["job"][cells["change"] == "changed"].unique().tolist():
            live = {*self.old.live_jobs, *self.new.live_jobs}
            parts.append(f"{counted(len(jobs), 'job')} changed ({len(live.intersection(jobs))} live)")
        if flipped := cells["job"][cells["change"] == "flag"].nunique():
            parts.append(f"the cross-harness flag of {counted(flipped, 'job')} flipped")
        for kind, sides in self.added_and_removed().items():
            parts += [
                f"{counted(len(names), kind)} {verb}" for names, verb in zip(sides, ("added", "removed")) if names
            ]
        if not parts and len(self.seats):
            parts.append(f"{counted(self.seats['seat'].nunique(), 'seat')} changed")
        return ", ".join(parts) or None

    def details(self) -> dict[str, Any]:
        return {"seats": self.seats}

    def edits(self) -> list[str]:
        old, new = self._as_given
        # Against a file that did not exist, everything is new.
        edits = council_edits(old, new) if old.jobs else []
        return edits + override_edits(self.before.layers, self.after.layers)

    def findings(self) -> list[Finding]:
        old, new = self._as_given
        # Where a flag was only inferred, or the project file has the last word, the job is live on both sides.
        no_longer_live = {
            seat.job
            for name, seat in old.all_seats.items()
            if name not in new.all_seats and seat.job in new.jobs and new.jobs[seat.job].live is False
            if name not in old.declared_seats and seat.job not in (*old.live_sources, *new.live_sources)
        }
        return [*stopped_work(self.before, self.after, self._seats[1], no_longer_live), *unseen_code(old, new)]


def _live_on_both(side: Spec, other: Spec) -> Spec:
    """One side of a diff, in which a job that is live on the other side is live too."""
    idle_here = [job for job in other.live_jobs if job in side.jobs and side.jobs[job].live is False]
    return side.with_live(dict.fromkeys(idle_here, True), other.name)


def _seats_of(run: CouncilRun, names: list[str]) -> tuple[pd.DataFrame, Flags, Flags]:
    """One side's frame of the named seats, which of its rows the side really has, and which of them run."""
    own = run.layers.tables.spec.all_seats
    stand_in = Seat(next(iter(run.layers.names.jobs), ""))
    frame = seats_frame(run.layers, seats={name: own.get(name, stand_in) for name in names})
    is_own = np.array([name in own for name in names], bool)
    present = run.present(is_own)
    runs = (frame["status"] == RUNS).to_numpy().reshape(present.shape) & is_own
    return frame, present, runs


def _compared(
    old: pd.DataFrame,
    new: pd.DataFrame,
    had: Flags,
    has: Flags,
    compared: tuple[str, ...],
    outcomes: tuple[str, ...],
    is_sweep: bool = False,
) -> pd.DataFrame:
    moves = differing(old, new, compared).reshape(has.shape)
    differs = listed = moves
    if is_sweep:
        differs = moves | differing(old, new, ["cross_harness"]).reshape(has.shape)
        # A row that changes in the first set, `defaults`, is listed for every set. Some of them mask it.
        listed = differs | differs[0]
    if not (had.all() and has.all()):
        on_one_side = had ^ has
        listed = (listed & had & has) | on_one_side
    rows = np.flatnonzero(listed)
    kinds = [~had.take(rows), ~has.take(rows), moves.take(rows), differs.take(rows)]
    change = np.select(kinds, [ADDED, REMOVED, CHANGED, FLAG], MASKED).astype(np.int8)
    return changes_frame(old, new, outcomes, rows, change)
