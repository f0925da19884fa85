"""What a report says of a router."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import pandas as pd

from councilsim.core.blocks import Block, Fold, Items, Table, Text, Tile
from councilsim.core.frames import from_rows
from councilsim.core.policy import ReportPart
from councilsim.core.words import counted, first_few, percent
from councilsim.policies.router.review.run import RouterRun
from councilsim.policies.router.rules.candidates import Candidate, has_fallbacks, list_in_words, providers_of, turns_of
from councilsim.policies.router.rules.lists import Lists
from councilsim.policies.router.rules.resilience import resilience

MOST_ROWS = 2_000
MOST_NAMES = 6
LASTING = (
    "An outage is a lasting one, in which every model of a provider fails. A fallback on the same provider can still "
    "help when one model fails or is rate-limited."
)


class Impact(NamedTuple):
    """The jobs that one provider's outage `stops`, and those that it `moves` to other candidates."""

    provider: str
    stops: list[str]
    moves: list[str]


def router_report(run: RouterRun) -> ReportPart:
    """What each outage does, each job's list, and what the override sets replace."""
    lists = run.lists
    impacts = _impacts(lists)
    rows = [(each.provider, len(each.stops), _names(each.stops), _names(each.moves)) for each in impacts]
    table = from_rows(rows, ("provider down", "stopped", "jobs that stop", "jobs that move"))
    summary = list(_summary(lists, impacts))
    fragile = [job for job, candidates in lists.jobs.items() if len(providers_of(candidates)) < 2]
    tiles = [
        Tile("Jobs", f"{len(lists.jobs):,}", f"on {counted(len(lists.providers), 'provider')}"),
        Tile("Stopped by one outage", counted(len(fragile), "job") if fragile else "None", first_few(fragile, 2)),
    ]
    outages: list[Block] = [
        Text(" ".join(summary[1:3])),
        Table(table),
        Fold("Each job's list", [Table(_lists(lists), MOST_ROWS)]),
    ]
    if lists.availability:
        note = "These rest on the availabilities in the project file, and take providers to fail independently."
        outages.append(
            Fold("The chance that each job is served", [Text(note), Table(resilience(lists, None), MOST_ROWS)])
        )
    sections = {"Outages": outages, "Hosts": _sets(run)}
    assumptions = [LASTING, *lists.assumptions, *_not_modelled(lists)]
    return ReportPart(summary, sections, tiles, assumptions=assumptions)


def _impacts(lists: Lists) -> list[Impact]:
    """The worst first."""
    impacts = {provider: Impact(provider, [], []) for provider in lists.providers}
    for job, candidates in lists.jobs.items():
        if len(providers_of(candidates)) == 1:
            impacts[candidates[0].provider].stops.append(job)
        else:
            for provider in providers_of(turns_of(candidates)[0].candidates):
                impacts[provider].moves.append(job)
    return sorted(impacts.values(), key=lambda impact: (-len(impact.stops), -len(impact.moves)))


def _names(names: list[str]) -> str:
    return first_few(names, MOST_NAMES)


def _summary(lists: Lists, impacts: list[Impact]) -> Iterator[str]:
    providers = f"{counted(len(lists.providers), 'provider')}: {_names(list(lists.providers)) or 'none'}"
    yield f"Callers ask this router for {counted(len(lists.jobs), 'job')}, which it serves from {providers}."
    survivors = sum(len(providers_of(candidates)) > 1 for candidates in lists.jobs.values())
    yield f"Jobs that survive any one provider's outage: {survivors:,} of {len(lists.jobs):,}."
    if impacts and impacts[0].stops:
        worst = impacts[0]
        stopped = f"{counted(len(worst.stops), 'job')}: {_names(worst.stops)}"
        ties = [each.provider for each in impacts if len(each.stops) == len(worst.stops)]
        if len(ties) == 1:
            yield f"The worst single outage is {worst.provider}. It stops {stopped}."
        else:
            yield f"The worst single outages each stop {counted(len(worst.stops), 'job')}. They are: {_names(ties)}."
    alone = [
        job
        for job, candidates in lists.jobs.items()
        if len(providers_of(candidates)) == 1 and not has_fallbacks(candidates)
    ]
    if alone:
        yield f"With no fallback at all: {_names(alone)}."


def _lists(lists: Lists) -> pd.DataFrame:
    rows = []
    for job, candidates in lists.jobs.items():
        if not candidates:
            rows.append((job, "0", "", "nothing", lists.places[job]))
        for rank, group in groupby(candidates, key=lambda candidate: candidate.rank):
            sharing = list(group)
            heading = (job, str(len(providers_of(candidates)))) if rank == 1 else (job, "")
            rows.append((*heading, str(rank), _rank_in_words(sharing), sharing[0].where))
    return from_rows(rows, ("job", "outages to break it", "rank", "served by", "where"))


def _rank_in_words(sharing: list[Candidate]) -> str:
    if len(sharing) == 1:
        return str(sharing[0].pick)
    shares = turns_of(tuple(sharing))[0].shares()
    picks = dict.fromkeys(candidate.pick for candidate in sharing)
    return ", ".join(f"{pick} ({percent(shares[pick]) if pick in shares else 'on standby'})" for pick in picks)


def _sets(run: RouterRun) -> list[Block]:
    items = [
        [name, *(f"{job}: {list_in_words(run.sets[name].get(job, ()))}" for job in replaced)]
        for name, replaced in run.overrides.sets.items()
    ]
    return [Text(f"Some lists are replaced by {counted(len(items), 'override set')}."), Items(items)] if items else []


def _not_modelled(lists: Lists) -> Iterator[str]:
    # `rpm of chat` and `rpm of embed` are one kind of setting.
    names = {name.partition(" of ")[0]: None for name, setting in lists.unmodelled.items() if setting.in_report}
    if names:
        yield f"The file has settings that are not modelled: {first_few(names, 20)}."
