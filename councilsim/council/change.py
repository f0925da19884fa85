"""What changes between two councils, or two collections of override sets."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from councilsim import limits
from councilsim.compare import ADDED, CHANGED, MASKED, REMOVED, changes_frame, differing, differing_sides
from councilsim.council.layers import Cases, Layers, with_defaults
from councilsim.council.names import with_stale_names
from councilsim.council.overrides import as_overrides
from councilsim.council.run import CouncilRun
from councilsim.council.seats import seats_frame
from councilsim.council.spec import Seat, Spec
from councilsim.council.sweep import sweep
from councilsim.council.tables import OUTCOMES, Tables, Vocabulary
from councilsim.errors import Problems, counted
from councilsim.policy import Change
from councilsim.precedence import Flags

PICK_COMPARED = ("tier", "model", "effort", "harness", "runnable")
COMPARED = (*PICK_COMPARED, "cross_harness")
SEAT_COMPARED = ("model", "effort", "harness", "second_opinion", "status")
SEAT_OUTCOMES = ("job", "model", "effort", "harness", "source", "second_opinion", "status", "fallback")


class CouncilChange(Change):
    """Both sides are coded in one vocabulary, so their sweeps line up row for row."""

    before: CouncilRun
    after: CouncilRun

    def __init__(self, old: Spec, new: Spec, cases: Cases, old_cases: Cases) -> None:
        self.old, self.new = old, new
        problems, sets = Problems(), None
        overrides = old_overrides = as_overrides(cases, problems)
        if old_cases is not cases:
            old_overrides = as_overrides(old_cases, problems)
            sets = with_defaults(overrides.sets.union(old_overrides.sets, sort=False))
        names = with_stale_names(Vocabulary.of(new, old), old_overrides, overrides)
        with problems.collect():
            self.after = CouncilRun(Layers(Tables(new, names), overrides, sets))
        with problems.collect():
            self.before = CouncilRun(Layers(Tables(old, names), old_overrides, sets), has_every_set=True)
        problems.raise_any()
        rows = self.after.layers.set_count * len(names.scenarios) * len(names.jobs)
        limits.within(rows, limits.SWEEP_ROWS // 2, "rows in one diff", "Diff overrides.batches(size) one by one.")

    def frame(self) -> pd.DataFrame:
        return self._cells.copy(deep=False)

    @cached_property
    def _cells(self) -> pd.DataFrame:
        old, new = self.before.layers, self.after.layers
        had, has = self.before.present(old.tables.tier >= 0), self.after.present(new.tables.tier >= 0)
        return _compared(sweep(old), sweep(new), had, has, COMPARED, OUTCOMES, masking=True)

    @cached_property
    def seats(self) -> pd.DataFrame:
        """The same comparison for seats. A seat that a side lacks is stood in for, then marked."""
        names = list(self.new.all_seats | self.old.all_seats)
        stand_in = Seat(next(iter(self.after.layers.names.jobs), ""))
        frames, present = [], []
        for run, spec in ((self.before, self.old), (self.after, self.new)):
            frames.append(seats_frame(run.layers, seats={name: spec.all_seats.get(name, stand_in) for name in names}))
            present.append(run.present(np.array([name in spec.all_seats for name in names], bool)))
        return _compared(frames[0], frames[1], present[0], present[1], SEAT_COMPARED, SEAT_OUTCOMES)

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
        is_changed, moved, parts = (cells["change"] == "changed").to_numpy(), differing_sides(cells, PICK_COMPARED), []
        if jobs := cells["job"][is_changed & moved].unique().tolist():
            parts.append(f"{counted(len(jobs), 'job')} changed ({sum(job in self.new.live_jobs for job in jobs)} live)")
        if flipped := cells["job"][is_changed & ~moved].nunique():
            parts.append(f"the cross-harness flag of {counted(flipped, 'job')} flipped")
        for kind, sides in self.added_and_removed().items():
            parts += [
                f"{counted(len(names), kind)} {verb}" for names, verb in zip(sides, ("added", "removed")) if names
            ]
        parts += [f"the harnesses of {scenario} changed" for scenario in self._redefined]
        if not parts and len(self.seats):
            parts.append(f"{counted(self.seats['seat'].nunique(), 'seat')} changed")
        return ", ".join(parts) or None

    @property
    def _redefined(self) -> list[str]:
        """Scenarios that other hosts now fall into, even where none of their cells changes."""
        old, new = self.old.scenarios, self.new.scenarios
        return [name for name in new if name in old and old[name].harnesses != new[name].harnesses]

    def changes_results(self) -> bool:
        return bool(len(self._cells) or len(self.seats) or self._redefined)

    def details(self) -> dict[str, Any]:
        return {"seats": self.seats}

    def caveats(self) -> list[str]:
        old, new = self.old.typescript, self.new.typescript
        if old and new and old.code != new.code:
            return ["TypeScript outside the tables changed. This diff cannot see its effect."]
        return []


def _compared(
    old: pd.DataFrame,
    new: pd.DataFrame,
    had: Flags,
    has: Flags,
    compared: tuple[str, ...],
    outcomes: tuple[str, ...],
    masking: bool = False,
) -> pd.DataFrame:
    differs = differing(old, new, compared).reshape(has.shape)
    listed = differs | (differs[0] & masking)
    rows = np.flatnonzero(listed if had.all() and has.all() else listed & had & has | (had ^ has))
    kinds = [~had.take(rows), ~has.take(rows), differs.take(rows)]
    change = np.select(kinds, [ADDED, REMOVED, CHANGED], MASKED).astype(np.int8)
    return changes_frame(old, new, outcomes, rows, change)
