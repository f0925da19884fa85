"""Live work that ran before a change, and no longer does."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from councilsim.core.findings import DEFAULTS, ERROR, WORK_REMOVED, Finding
from councilsim.core.precedence import Flags
from councilsim.policies.council.review.changed_rows import SeatChanges
from councilsim.policies.council.review.run import CouncilRun, KindOfHost
from councilsim.policies.council.review.table_checks import MISSING_PICK, NOT_INSTALLED
from councilsim.policies.council.rules.spec import DEGRADED, Spec


class _Stop(NamedTuple):
    """One thing that stops, in the words of its finding."""

    subject: str
    message: str
    where: str
    remedy: str


def stopped_work(before: CouncilRun, after: CouncilRun, seats: SeatChanges, no_longer_live: set[str]) -> list[Finding]:
    """A finding for each job, seat or scenario that stops, and for each set that it stops in.

    `no_longer_live` are the jobs that lose their seats because the council now says that nothing asks for them.
    """
    # Several seats and kinds of host may come to the same stop.
    sets_by_stop: dict[_Stop, Flags] = {}
    for stop, sets in _StopFinder(before, after, seats, no_longer_live).stops():
        if stop in sets_by_stop:
            sets = sets | sets_by_stop[stop]
        sets_by_stop[stop] = sets

    set_names = after.layers.sets.categories
    return [
        Finding(
            code=WORK_REMOVED,
            severity=ERROR,
            message=stop.message,
            where=stop.where,
            subject=stop.subject,
            example="It ran before this change.",
            remedy=stop.remedy,
            override_set=None if name == DEFAULTS else name,
        )
        for stop, sets in sets_by_stop.items()
        for name in set_names[sets].tolist()
    ]


def still_asked_for(old: Spec, new: Spec) -> Iterator[Finding]:
    """A finding for each job that had no seat, and is removed although some code names it."""
    for job, caller in new.stray_callers.items():
        if job in old.jobs and job not in old.live_jobs:
            yield Finding(
                code=WORK_REMOVED,
                severity=ERROR,
                message=f"The job {job} is removed, and other code still names it.",
                where=caller,
                subject=job,
                example="The resolver fails for a job that it does not know.",
                remedy="Keep the job, or remove what asks for it.",
            )


def restated_hosts(before: CouncilRun, after: CouncilRun) -> Iterator[tuple[int, str, str]]:
    """Each host that the project file now gives the harnesses of another scenario: its set's code, and the two."""
    sets = after.layers.sets.categories
    for host, had in before.spec.host_harnesses.items():
        has = after.spec.host_harnesses.get(host, had)
        was, now = before.spec.scenario_for(had), after.spec.scenario_for(has)
        if has != had and was != now and host in sets:
            yield sets.tolist().index(host), was, now


class _StopFinder:
    """Finds what stops. Each stop comes with flags, by set, that say where."""

    def __init__(self, before: CouncilRun, after: CouncilRun, seats: SeatChanges, no_longer_live: set[str]) -> None:
        self.before = before
        self.after = after
        self.old = before.spec
        self.new = after.spec
        self.seats = seats
        self.lost_jobs = _lost_jobs(self.old, self.new, no_longer_live)

    def stops(self) -> Iterator[tuple[_Stop, Flags]]:
        seated_jobs = {seat.job for seat in self.old.all_seats.values()}
        every_set = np.ones(self.after.layers.set_count, bool)
        for job, stop in self.lost_jobs.items():
            if job not in seated_jobs:
                yield stop, every_set
        for kind in self.before.kinds_of_host():
            yield from self._stops_on(kind)
        for code, was, now in restated_hosts(self.before, self.after):
            if now == DEGRADED:
                host = self.after.layers.sets.categories[code]
                message = f"{host} was in {was}, and its harnesses now fit no table, so none of its work runs."
                remedy = "State harnesses that one of the scenarios has."
                stop = _Stop(host, message, f"{self.new.stated.source} (hosts.{host})", remedy)
                yield stop, np.arange(len(every_set)) == code

    def _stops_on(self, kind: KindOfHost) -> Iterator[tuple[_Stop, Flags]]:
        scenarios = self.after.layers.names.scenarios
        old_scenario = self.old.scenario_for(kind.harnesses)
        new_scenario = self.new.scenario_for(kind.harnesses)
        # By set and seat, as are `runs` and `stops` below.
        ran = self.seats.ran[:, scenarios.index(old_scenario)] & kind.sets[:, None]
        if not ran.any():
            return
        if new_scenario == DEGRADED or old_scenario not in self.new.scenarios:
            yield _lost_scenario(self.new, old_scenario, kind.harnesses), np.asarray(ran.any(axis=1))
            return
        # A scenario's name and its harnesses can part ways. Its work must run on under both.
        for scenario in dict.fromkeys([old_scenario, new_scenario]):
            runs = self.seats.runs[:, scenarios.index(scenario)] & ~self._seats_of_lost_jobs
            stops = ran & ~runs
            for seat_code in np.flatnonzero(stops.any(axis=0)).tolist():
                yield self._stopped_seat(self.seats.names[seat_code], scenario, stops[:, seat_code])

    @cached_property
    def _seats_of_lost_jobs(self) -> Flags:
        lost_seats = {name for name, seat in self.old.all_seats.items() if seat.job in self.lost_jobs}
        return np.array([name in lost_seats for name in self.seats.names], bool)

    def _stopped_seat(self, seat: str, scenario: str, sets: Flags) -> tuple[_Stop, Flags]:
        old_job = self.old.all_seats[seat].job
        if old_job in self.lost_jobs:
            return self.lost_jobs[old_job], sets
        if seat not in self.new.all_seats:
            stop = _Stop(
                subject=seat,
                message=f"The seat {seat} is removed, so {old_job} no longer runs there.",
                where=self.old.place("job", old_job),
                remedy="Keep the seat.",
            )
            return stop, sets

        new_job = self.new.all_seats[seat].job
        stop = _Stop(
            subject=seat,
            message=f"The seat {seat} no longer runs in {scenario}.",
            where=self.new.pick_place(scenario, new_job),
            remedy=f"Give {new_job} a model that this seat can run there.",
        )
        return stop, sets & ~self._already_explained(new_job)

    def _already_explained(self, job: str) -> Flags:
        """The sets in which the change brings another error that says why this job cannot run."""
        subjects = (job, self.new.jobs[job].tier)
        set_names = {error.override_set for error in self._new_reasons_not_to_run if error.subject in subjects}
        if None in set_names:
            # The error is in the tables, which every set has.
            return np.ones(self.after.layers.set_count, bool)
        return self.after.layers.sets.categories.isin(set_names)

    @cached_property
    def _new_reasons_not_to_run(self) -> list[Finding]:
        known = {finding.identity for finding in self.before.findings()}
        reasons = [finding for finding in self.after.findings() if finding.code in (NOT_INSTALLED, MISSING_PICK)]
        return [finding for finding in reasons if finding.identity not in known]


def _lost_jobs(old: Spec, new: Spec, no_longer_live: set[str]) -> dict[str, _Stop]:
    """The jobs that were live or had a seat, and that now take no model or no seat."""
    seated_before = {seat.job for seat in old.all_seats.values()}
    model_jobs = set(new.model_jobs)
    lost = {}
    for job in dict.fromkeys([*old.live_jobs, *sorted(seated_before)]):
        if job not in new.jobs:
            reason = "is removed or renamed, so whatever asks for it will fail"
        elif job not in model_jobs:
            reason = "is now deterministic, so it gets no model"
        elif job in seated_before and new.jobs[job].rider:
            reason = "is now a rider, so it has no seat"
        elif job in no_longer_live:
            reason = "is now marked as not live, so it has no seat"
        else:
            continue
        council_with_job = new if job in new.jobs else old
        lost[job] = _Stop(
            subject=job,
            message=f"The live job {job} {reason}.",
            where=council_with_job.place("job", job),
            remedy="Keep the job as it was while anything asks for it.",
        )
    return lost


def _lost_scenario(new: Spec, old_scenario: str, harnesses: frozenset[str]) -> _Stop:
    new_scenario = new.scenario_for(harnesses)
    host = f"A host with {' + '.join(sorted(harnesses))}"
    if new_scenario == DEGRADED:
        message = f"{host} was in {old_scenario}, and now has no table, so none of its work runs."
    else:
        message = f"The scenario {old_scenario} is removed or renamed. {host} is now in {new_scenario}."
    return _Stop(
        subject=old_scenario,
        message=message,
        where=new.name,
        remedy=f"Keep the scenario {old_scenario}, with its harnesses and its table.",
    )
