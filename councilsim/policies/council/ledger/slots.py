"""The places in a council where a recorded call may have run."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from councilsim.core.frames import grouped, records
from councilsim.core.precedence import Codes, Flags
from councilsim.policies.council.rules.spec import Seat, Spec


class Slot(NamedTuple):
    """A place where a call can run: a seat with its `name`, or a job on its own, which has none."""

    name: str | None
    seat: Seat


class Candidates(NamedTuple):
    """Where calls may have run. A call that names a seat has one candidate, and one that names a job has several.

    Attributes:
        slots: Every slot that is some call's candidate. There is at least one.
        slot_numbers: By call and candidate, an index into `slots`. It is 0 for a call that has no candidate.
        has_any: By call, whether it has a candidate.
    """

    slots: list[Slot]
    slot_numbers: Codes
    has_any: Flags


def candidates_of(calls: pd.DataFrame, council: Spec) -> Candidates:
    """Each call's candidates, from the `seat` and the `job` that it names."""
    # A subject is a distinct pair of a seat and a job.
    subject_of_call, first_calls = grouped(calls, ("seat", "job"))
    subjects = records(calls[["seat", "job"]].take(first_calls))
    slots_by_subject = [_slots_for(council, subject["seat"], subject["job"]) for subject in subjects]

    number_of: dict[Slot, int] = {}
    width = max([1, *map(len, slots_by_subject)])
    slot_numbers = np.zeros((len(subjects), width), np.intp)
    for subject, slots in enumerate(slots_by_subject):
        numbers = [number_of.setdefault(slot, len(number_of)) for slot in slots]
        # A short row is filled by repeating it, which changes no answer.
        slot_numbers[subject] = np.resize(numbers, width)
    has_any = np.array([bool(slots) for slots in slots_by_subject], bool)

    stand_in = Slot(None, Seat(next(iter(council.jobs))))
    return Candidates(list(number_of) or [stand_in], slot_numbers[subject_of_call], has_any[subject_of_call])


def _slots_for(council: Spec, seat: str | None, job: str | None) -> list[Slot]:
    if seat is not None and seat in council.all_seats:
        return [Slot(seat, council.all_seats[seat])]
    if job not in council.jobs:
        # A record may give its job as its seat.
        job = seat
    if job is None or job not in council.jobs:
        return []
    seats_of_job = [Slot(name, seat) for name, seat in council.all_seats.items() if seat.job == job]
    return [Slot(None, Seat(job)), *seats_of_job]
