"""The rows of the sweep, and of the seats, that differ between the two sides of a diff.

Both sides are coded in one vocabulary, so their frames line up row for row. Every array of flags here is by set,
scenario and column, where a column is a job or a seat. That is also the order of the rows.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from councilsim.core.compare import ADDED, CHANGED, FLAG, MASKED, REMOVED, changes_frame, differing
from councilsim.core.precedence import Codes, Flags
from councilsim.policies.council.review.run import CouncilRun
from councilsim.policies.council.rules.seats import seats_frame
from councilsim.policies.council.rules.spec import RUNS, Seat
from councilsim.policies.council.rules.sweep import sweep_of_jobs
from councilsim.policies.council.rules.tables import OUTCOMES

# A row has changed when one of these differs. A new `source` alone is no change.
PICK_COMPARED = ("tier", "model", "effort", "harness", "runnable")
SEAT_COMPARED = ("model", "effort", "harness", "second_opinion", "status")
SEAT_OUTCOMES = ("job", "model", "effort", "harness", "source", "second_opinion", "status", "fallback")
# As a share of all the jobs.
FEW_JOBS = 1 / 8


class SeatChanges(NamedTuple):
    """The seats of two sides, compared.

    Attributes:
        frame: The rows that differ.
        names: Every seat of either side.
        ran: Where each of them runs on the old side.
        runs: Where each of them runs on the new side.
    """

    frame: pd.DataFrame
    names: list[str]
    ran: Flags
    runs: Flags


class _Side(NamedTuple):
    """One side's rows. Those that are not `present` only stand in for rows of the other side."""

    frame: pd.DataFrame
    present: Flags


def changed_picks(before: CouncilRun, after: CouncilRun) -> pd.DataFrame:
    """The rows of the sweep that differ, and those in which an override masks a change to the tables."""
    jobs = _jobs_that_may_differ(before, after)
    # The keys are the same on both sides, and are held only once.
    old = _Side(sweep_of_jobs(before.layers, jobs)[list(OUTCOMES)], before.present(before.own_jobs()[jobs]))
    new = _Side(sweep_of_jobs(after.layers, jobs), after.present(after.own_jobs()[jobs]))
    is_changed = _differs(old, new, PICK_COMPARED)
    is_different = is_changed | _differs(old, new, ("cross_harness",))
    # A row that differs in the first set, `defaults`, is listed for every set. The sets where it does not, mask it.
    is_listed = is_different | is_different[0]
    return _frame_of_changes(old, new, OUTCOMES, is_changed=is_changed, is_different=is_different, is_listed=is_listed)


def _jobs_that_may_differ(before: CouncilRun, after: CouncilRun) -> Codes:
    """Most changes touch a few jobs, and then the rest need not be resolved at all."""
    old = before.layers
    new = after.layers
    shared_by_jobs = ("has_scenario", "harness", "installed", "anchor_harness")
    is_alike = all(np.array_equal(getattr(old.tables, name), getattr(new.tables, name)) for name in shared_by_jobs)
    if not (is_alike and np.array_equal(old.set_codes, new.set_codes)):
        return np.arange(len(new.names.jobs))

    may_differ = (old.tables.base != new.tables.base).any(axis=(0, 1)) | (old.tables.tier != new.tables.tier)
    if old.overrides is not new.overrides or not np.array_equal(old.active, new.active):
        is_overridden = np.zeros(new.target_count, bool)
        is_overridden[np.concatenate([old.pair_target, new.pair_target])] = True
        may_differ |= is_overridden[: len(may_differ)] | is_overridden[new.tier_targets[new.tables.tier]]
    # A whole sweep is faster for each row, so it wins unless the jobs are few.
    return np.flatnonzero(may_differ | (may_differ.mean() > FEW_JOBS))


def changed_seats(before: CouncilRun, after: CouncilRun) -> SeatChanges:
    """The seats that differ, and where each seat runs on either side."""
    names = list(after.spec.all_seats | before.spec.all_seats)
    old, ran = _seats_of(before, names)
    new, runs = _seats_of(after, names)
    differs = _differs(old, new, SEAT_COMPARED)
    frame = _frame_of_changes(old, new, SEAT_OUTCOMES, is_changed=differs, is_different=differs, is_listed=differs)
    return SeatChanges(frame, names, ran, runs)


def _seats_of(run: CouncilRun, names: list[str]) -> tuple[_Side, Flags]:
    """One side's rows for the named seats, and where they run."""
    own_seats = run.spec.all_seats
    any_job = next(iter(run.layers.names.jobs), "")
    frame = seats_frame(run.layers, seats={name: own_seats.get(name, Seat(any_job)) for name in names})
    is_own_seat = np.array([name in own_seats for name in names], bool)
    present = run.present(is_own_seat)
    runs = (frame["status"] == RUNS).to_numpy().reshape(present.shape)
    return _Side(frame, present), runs & is_own_seat


def _differs(old: _Side, new: _Side, columns: tuple[str, ...]) -> Flags:
    return differing(old.frame, new.frame, columns).reshape(new.present.shape)


def _frame_of_changes(
    old: _Side,
    new: _Side,
    outcomes: tuple[str, ...],
    *,
    is_changed: Flags,
    is_different: Flags,
    is_listed: Flags,
) -> pd.DataFrame:
    """The listed rows that both sides have, and every row that only one has, each with its kind of `change`."""
    if not (old.present.all() and new.present.all()):
        on_both_sides = old.present & new.present
        on_one_side = old.present != new.present
        is_listed = (is_listed & on_both_sides) | on_one_side
    rows = np.flatnonzero(is_listed)
    # The first kind that fits a row is its kind.
    kinds = {
        ADDED: ~old.present.take(rows),
        REMOVED: ~new.present.take(rows),
        CHANGED: is_changed.take(rows),
        FLAG: is_different.take(rows),
    }
    change = np.select(list(kinds.values()), [np.int8(kind) for kind in kinds], default=np.int8(MASKED))
    return changes_frame(old.frame, new.frame, outcomes, rows, change)
