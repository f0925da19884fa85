"""Live work that ran before a change, and no longer does."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from councilsim.core.findings import DEFAULTS, ERROR, WORK_REMOVED, Finding
from councilsim.core.precedence import Flags
from councilsim.policies.council.review.run import CouncilRun
from councilsim.policies.council.rules.spec import DEGRADED, Spec


class Seating(NamedTuple):
    """The seats of both sides, and whether each runs before and after: by set, scenario and seat."""

    names: list[str]
    ran: Flags
    runs: Flags


class Stop(NamedTuple):
    """One thing that stops, in the words of its finding."""

    subject: str
    message: str
    where: str
    remedy: str


def stopped_work(before: CouncilRun, after: CouncilRun, seating: Seating, no_longer_live: set[str]) -> list[Finding]:
    """A finding for each job, seat or scenario that stops, and for each set that it stops in.

    `no_longer_live` are the jobs that lose their seats because the council now says that nothing asks for them.
    """
    reached: dict[Stop, Flags] = {}
    for stop, sets in _stops(before, after, seating, no_longer_live):
        reached[stop] = reached[stop] | sets if stop in reached else sets
    set_names = after.layers.sets.categories
    return [
        Finding(
            WORK_REMOVED,
            ERROR,
            stop.message,
            stop.where,
            stop.subject,
            "It ran before this change.",
            stop.remedy,
            None if name == DEFAULTS else name,
        )
        for stop, sets in reached.items()
        for name in set_names[sets].tolist()
    ]


def _stops(
    before: CouncilRun, after: CouncilRun, seating: Seating, no_longer_live: set[str]
) -> Iterator[tuple[Stop, Flags]]:
    old = before.layers.tables.spec
    new = after.layers.tables.spec
    scenarios = after.layers.names.scenarios
    lost_jobs = _lost_jobs(old, new, no_longer_live)
    seated_jobs = {seat.job for seat in old.all_seats.values()}
    for job in lost_jobs.keys() - seated_jobs:
        yield lost_jobs[job], np.ones(after.layers.set_count, bool)

    is_dropped = np.array(
        [name in old.all_seats and old.all_seats[name].job in lost_jobs for name in seating.names], bool
    )
    for harnesses, sets in before.kinds_of_host():
        was = old.scenario_for(harnesses)
        now = new.scenario_for(harnesses)
        ran = seating.ran[:, scenarios.index(was)] & sets[:, None]
        if not ran.any():
            continue
        if now == DEGRADED or was not in new.scenarios:
            yield _lost_scenario(old, new, was, harnesses), np.logical_or.reduce(ran, axis=1)
            continue
        # A scenario's name and its harnesses can part ways. Its work must run on under both.
        for scenario in dict.fromkeys((was, now)):
            stops = ran & (is_dropped | ~seating.runs[:, scenarios.index(scenario)])
            for column in np.flatnonzero(stops.any(axis=0)).tolist():
                seat = seating.names[column]
                job = old.all_seats[seat].job
                if job in lost_jobs:
                    yield lost_jobs[job], stops[:, column]
                elif seat not in new.all_seats:
                    message = f"The seat {seat} is removed, so {job} no longer runs there."
                    yield Stop(seat, message, old.place("job", job), "Keep the seat."), stops[:, column]
                else:
                    job = new.all_seats[seat].job
                    message = f"The seat {seat} no longer runs in {scenario}."
                    remedy = f"Give {job} a model that this seat can run there."
                    unexplained = stops[:, column] & ~_has_new_error(job, before, after)
                    yield Stop(seat, message, new.pick_place(scenario, job), remedy), unexplained


def _lost_jobs(old: Spec, new: Spec, no_longer_live: set[str]) -> dict[str, Stop]:
    """The jobs that were live or had a seat, and that now take no model or no seat."""
    seated_before = {seat.job for seat in old.all_seats.values()}
    model_jobs = set(new.model_jobs)
    lost = {}
    for job in dict.fromkeys([*old.live_jobs, *sorted(seated_before)]):
        if job not in new.jobs:
            what = "is removed or renamed, so whatever asks for it will fail"
        elif job not in model_jobs:
            what = "is now deterministic, so it gets no model"
        elif job in seated_before and new.jobs[job].rider:
            what = "is now a rider, so it has no seat"
        elif job in no_longer_live:
            what = "is now marked as not live, so it has no seat"
        else:
            continue
        where = (new if job in new.jobs else old).place("job", job)
        lost[job] = Stop(
            job, f"The live job {job} {what}.", where, "Keep the job as it was while anything asks for it."
        )
    return lost


def _lost_scenario(old: Spec, new: Spec, scenario: str, harnesses: frozenset[str]) -> Stop:
    now = new.scenario_for(harnesses)
    host = f"A host with {' + '.join(sorted(harnesses))}"
    if now == DEGRADED:
        message = f"{host} was in {scenario}, and now has no table, so none of its work runs."
    else:
        message = f"The scenario {scenario} is removed or renamed. {host} is now in {now}."
    return Stop(scenario, message, new.name, f"Keep the scenario {scenario}, with its harnesses and its table.")


def _has_new_error(job: str, before: CouncilRun, after: CouncilRun) -> Flags:
    """The sets in which the change already has an error that says why this job cannot run."""
    known = {finding.identity for finding in before.findings()}
    subjects = (job, after.layers.tables.spec.jobs[job].tier)
    sets = {
        finding.override_set
        for finding in after.findings()
        if finding.code in ("not-installed", "missing-pick") and finding.subject in subjects
        if finding.identity not in known
    }
    return after.layers.sets.categories.isin(sets) | (None in sets)
