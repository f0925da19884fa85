"""What changes between two councils, or two collections of override sets."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple, Self

import pandas as pd

from councilsim.core import limits
from councilsim.core.blocks import Format, with_formats
from councilsim.core.errors import Problems
from councilsim.core.findings import Finding
from councilsim.core.words import counted
from councilsim.policies.council.review.changed_rows import SeatChanges, changed_picks, changed_seats
from councilsim.policies.council.review.differences import council_edits, override_edits
from councilsim.policies.council.review.run import CouncilRun
from councilsim.policies.council.review.stopped_work import still_asked_for, stopped_work
from councilsim.policies.council.review.unseen_code import unseen_code
from councilsim.policies.council.rules.layers import Cases, Layers, with_defaults
from councilsim.policies.council.rules.names import with_stale_names
from councilsim.policies.council.rules.overrides import as_overrides
from councilsim.policies.council.rules.spec import DEGRADED, Spec
from councilsim.policies.council.rules.tables import Tables, Vocabulary

FORMATS: dict[str, Format] = {
    "model_old": "model",
    "model_new": "model",
    "source_old": "layer",
    "source_new": "layer",
    "model_source_old": "layer",
    "model_source_new": "layer",
    "effort_source_old": "layer",
    "effort_source_new": "layer",
}


class Turnover(NamedTuple):
    """The names that only the new side has, and those that only the old side has."""

    added: list[str]
    removed: list[str]

    @classmethod
    def between(cls, old: Collection[str], new: Collection[str]) -> Self:
        """Compare two sides' names. Each list keeps its own side's order."""
        old_names = set(old)
        new_names = set(new)
        return cls(
            added=[name for name in new if name not in old_names],
            removed=[name for name in old if name not in new_names],
        )


class CouncilSides:
    """Two councils side by side, each with its override sets.

    Attributes:
        old: The old council. Here and in `new`, a job that is live on either side is live, so that it has seats to
            compare.
        new: The new council.
        before: The old council with its sets.
        after: The new council with its sets. Both runs share one vocabulary and one list of sets.
    """

    before: CouncilRun
    after: CouncilRun

    def __init__(self, old: Spec, new: Spec, cases: Cases, old_cases: Cases) -> None:
        self._old_as_given = old
        self._new_as_given = new
        self.old = _with_live_jobs_of(old, new)
        self.new = _with_live_jobs_of(new, old)

        # The faults of both sides are reported together.
        problems = Problems()
        overrides = as_overrides(cases, problems)
        if old_cases is cases:
            old_overrides = overrides
            sets = None
        else:
            old_overrides = as_overrides(old_cases, problems)
            sets = with_defaults(overrides.sets.union(old_overrides.sets, sort=False))
        names = with_stale_names(Vocabulary.of(self.new, self.old), old_overrides, overrides)
        with problems.collect():
            self.after = CouncilRun(Layers(Tables(self.new, names), overrides, sets))
        with problems.collect():
            self.before = CouncilRun(
                Layers(Tables(self.old, names), old_overrides, sets),
                has_every_set=True,
                not_yet_live=frozenset(self.old.live_jobs) - frozenset(old.live_jobs),
            )
        problems.raise_any()

        rows = self.after.layers.set_count * len(names.scenarios) * len(names.jobs)
        limits.within(rows, limits.DIFF_ROWS, "rows in one diff", "Diff overrides.batches(size) one by one.")

    def frame(self) -> pd.DataFrame:
        """The rows of the sweep that differ.

        Returns:
            `override_set`, `scenario` and `job`, then `change`, then `X_old` and `X_new` for each other column `X` of
            a sweep. `change` is `changed`, `added`, `removed`, `masked` (the tables changed, but this set overrides
            them) or `flag` (only `cross_harness` differs).
        """
        return with_formats(self.pick_changes.copy(), FORMATS)

    @property
    def seats(self) -> pd.DataFrame:
        """The seats that differ.

        Returns:
            `override_set`, `scenario` and `seat`, then `change`, then `X_old` and `X_new` for each of `job`, `model`,
            `effort`, `harness`, `source`, `second_opinion`, `status` and `fallback`.
        """
        return with_formats(self.seat_blocks.frame.copy(), FORMATS)

    @cached_property
    def pick_changes(self) -> pd.DataFrame:
        """The rows that `frame` gives a copy of. They are shared, so they must not be edited."""
        return changed_picks(self.before, self.after)

    @cached_property
    def seat_blocks(self) -> SeatChanges:
        """The rows that `seats` gives a copy of, and where each seat runs."""
        return changed_seats(self.before, self.after)

    @cached_property
    def live_jobs(self) -> frozenset[str]:
        """The jobs that are live on either side."""
        return frozenset([*self.old.live_jobs, *self.new.live_jobs])

    @cached_property
    def turnover(self) -> dict[str, Turnover]:
        """What is added and removed, for each of `job`, `scenario`, `model` and `set`."""
        old_sets = self.before.layers.overrides.sets.to_numpy(object)
        new_sets = self.after.layers.overrides.sets.to_numpy(object)
        return {
            "job": Turnover.between(self.old.jobs, self.new.jobs),
            "scenario": Turnover.between(self.old.scenarios, self.new.scenarios),
            "model": Turnover.between(self.old.models, self.new.models),
            "set": Turnover.between(old_sets, new_sets),
        }

    def summary(self) -> str | None:
        """What the change amounts to, in a phrase, or None when no row differs and nothing is added or removed."""
        return self._summary

    @cached_property
    def _summary(self) -> str | None:
        phrases = []
        changed_jobs = self._jobs_with("changed")
        if changed_jobs:
            live_count = len(changed_jobs & self.live_jobs)
            rows = self.pick_changes
            is_only_degraded = (rows["scenario"][rows["change"] == "changed"] == DEGRADED).all()
            where = f", only in {DEGRADED}" if is_only_degraded else ""
            phrases.append(f"{counted(len(changed_jobs), 'job')} changed ({live_count} live){where}")
        flipped_jobs = self._jobs_with("flag")
        if flipped_jobs:
            phrases.append(f"the cross-harness flag of {counted(len(flipped_jobs), 'job')} flipped")
        for noun, turnover in self.turnover.items():
            if turnover.added:
                phrases.append(f"{counted(len(turnover.added), noun)} added")
            if turnover.removed:
                phrases.append(f"{counted(len(turnover.removed), noun)} removed")
        if phrases:
            return ", ".join(phrases)

        # Seats follow their jobs, so they are worth a mention only when nothing else is.
        seat_count = self.seat_blocks.frame["seat"].nunique()
        return f"{counted(seat_count, 'seat')} changed" if seat_count else None

    def moved_jobs(self) -> set[str]:
        """The jobs that get another pick somewhere, or come or go."""
        return self._jobs_with("changed").union(*self.turnover["job"])

    def _jobs_with(self, change: str) -> set[str]:
        rows = self.pick_changes
        return set(rows["job"][rows["change"] == change].unique())

    def details(self) -> dict[str, object]:
        """What JSON output holds beside the changed picks."""
        return {"seats": self.seats}

    def edits(self) -> list[str]:
        """A sentence for each difference that the changed rows do not show."""
        sentences = []
        # An old council with no jobs stands for a file that did not exist. Against that, everything is new.
        if self._old_as_given.jobs:
            sentences += council_edits(self._old_as_given, self._new_as_given)
        return sentences + override_edits(self.before.layers, self.after.layers)

    def findings(self) -> list[Finding]:
        """What is wrong with the change itself: live work that it stops, and code whose effect cannot be seen."""
        no_longer_live = _no_longer_live(self._old_as_given, self._new_as_given)
        return [
            *stopped_work(self.before, self.after, self.seat_blocks, no_longer_live),
            *still_asked_for(self.old, self.new),
            *unseen_code(self._old_as_given, self._new_as_given),
        ]


def _with_live_jobs_of(side: Spec, other: Spec) -> Spec:
    """One side of a diff, in which a job that is live on the other side is live too."""
    idle_here = [job for job in other.live_jobs if job in side.jobs and side.jobs[job].live is False]
    return side.with_live(dict.fromkeys(idle_here, True), other.name)


def _no_longer_live(old: Spec, new: Spec) -> set[str]:
    """The jobs that lose their seat because the new council's own file says that they are not live."""
    jobs = set()
    for name, seat in old.all_seats.items():
        loses_its_seat = name not in new.all_seats and name not in old.declared_seats
        is_marked_idle = seat.job in new.jobs and new.jobs[seat.job].live is False
        # Where a flag was only inferred, or the project file has the last word, the job is live on both sides.
        is_flag_from_elsewhere = seat.job in old.live_sources or seat.job in new.live_sources
        if loses_its_seat and is_marked_idle and not is_flag_from_elsewhere:
            jobs.add(seat.job)
    return jobs
