"""The rows that a team's expectations are held against, so that they hold in every outage."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from itertools import combinations

import pandas as pd

from councilsim.core import limits
from councilsim.core.errors import InputError, likely_meant
from councilsim.core.findings import DEFAULTS, ERROR, WARNING
from councilsim.core.frames import from_rows, text_type, with_numbers
from councilsim.core.policy import OtherNames, Selection, SideRoute, Subject
from councilsim.models.efforts import EFFORTS
from councilsim.models.identity import covers, refuse_what_matches_nothing
from councilsim.models.known import Known
from councilsim.models.providers import covers_provider, litellm_table, provider_key
from councilsim.models.sellers import seller_named
from councilsim.models.spelling import spelling_of, without_prefix
from councilsim.policies.router.review.proof import meetings
from councilsim.policies.router.review.rule_names import RuleNames
from councilsim.policies.router.rules.candidates import ALL_UP, Candidates, Outage, Pick, providers_of, waiting_picks
from councilsim.policies.router.rules.lists import Jobs, providers_in
from councilsim.policies.router.rules.outages import outage_named, scenario_name
from councilsim.policies.router.rules.serving import who_serves

KEYS = ("override_set", "scenario", "job")
COLUMNS = (
    "override_set",
    "job",
    "scenario",
    "providers_down",
    "rank",
    "provider",
    "model",
    "effort",
    "share",
    "runnable",
)
OF_AN_OFFER = ("provider", "model")

Sets = Mapping[str, Jobs]


def every_outage(
    own: Sets, other: Sets, selections: Sequence[Selection], other_fallbacks: Jobs, known: Known
) -> Subject:
    """A sweep over just those outages that can tell anything, job by job.

    In a diff, `other` is the other side. Both then get the same outages, so that their rows can be compared.
    `other_fallbacks` are those that the jobs have for other failures than an outage.
    """
    every_set = [*own.values(), *other.values()]
    providers = providers_in(every_set)
    named = [outage_named(name, providers) for each in selections for name in each.get("scenario", ()) if name]
    common = [ALL_UP, *(frozenset([provider]) for provider in providers), *named]
    counts = {int(text) for each in selections for text in each.get("providers_down", ()) if text and text.isdecimal()}
    # A range may start just past a number, as under `except`.
    sizes = {*counts, *(count + 1 for count in counts)}

    @cache
    def rows_of(candidates: Candidates, rivals: Candidates) -> list[tuple[object, ...]]:
        outages = _telling_outages(candidates, rivals, providers, common, sizes)
        rows: list[tuple[object, ...]] = []
        for down, serving in zip(outages, who_serves(candidates, outages)):
            for candidate, share in serving:
                outcome = (candidate.rank, *candidate.pick) if candidate else (None,) * 4
                rows.append((scenario_name(down), len(down), *outcome, share, candidate is not None))
        return rows

    rows: list[tuple[object, ...]] = []
    for name, jobs in own.items():
        rival_jobs = other.get(name) or next(iter(other.values()))
        for job, candidates in jobs.items():
            rows += [(name, job, *row) for row in rows_of(candidates, rival_jobs.get(job, candidates))]
            limits.within(len(rows), limits.TABLE_ROWS, "rows to hold expectations against", "Give fewer sets.")

    job_type = text_type(list(dict.fromkeys(*jobs for jobs in every_set)))
    set_type = text_type(list({**own, **other}))

    def as_frame(rows: list[tuple[object, ...]]) -> pd.DataFrame:
        frame = from_rows(rows, COLUMNS)
        frame = with_numbers(frame, rank="Int32", share="float64", providers_down="Int64", runnable="bool")
        return frame.astype({"job": job_type, "override_set": set_type})

    side_routes = [
        SideRoute(as_frame(side_rows), when, severity)
        for side_rows, when, severity in (
            (_side_rows(own, waiting_picks), "another model of that provider fails", WARNING),
            (_side_rows({DEFAULTS: other_fallbacks}, _picks), "a prompt is too long or is refused", ERROR),
        )
        if side_rows
    ]
    names = RuleNames([*every_set, other_fallbacks], known)
    return Subject(
        as_frame(rows),
        KEYS,
        closed=("override_set", "job"),
        orders={"effort": EFFORTS},
        check_value=lambda column, value: _refuse_misspelling(column, value, providers, names),
        names_of={
            "provider": OtherNames(OF_AN_OFFER, names.of_provider),
            "model": OtherNames(OF_AN_OFFER, names.of_model),
        },
        side_routes=side_routes,
        gone={"job": other[DEFAULTS].keys() - own[DEFAULTS].keys()},
    )


def _picks(candidates: Candidates) -> list[Pick]:
    return [candidate.pick for candidate in candidates]


def _side_rows(sets: Sets, picks_of: Callable[[Candidates], list[Pick]]) -> list[tuple[object, ...]]:
    """A row for some picks of each list. They have no scenario, rank or share."""
    picks_of = cache(picks_of)
    return [
        (name, job, None, None, None, *pick, None, True)
        for name, jobs in sets.items()
        for job, candidates in jobs.items()
        for pick in picks_of(candidates)
    ]


def _telling_outages(
    own: Candidates, rival: Candidates, providers: Sequence[str], common: list[Outage], sizes: Collection[int]
) -> list[Outage]:
    """The outages in which a rule about one job is broken, if it is broken in any. The smallest come first.

    For each two picks that can meet, they are the smallest outage and the largest in which they do. In the largest,
    neither has more company than it must, so a rule that only the one side breaks shows there. Between those two, there
    is one of each of the `sizes` that a rule asks about.
    """
    outages = set(common)
    in_the_lists = providers_of((*own, *rival))
    outages.update(map(frozenset, combinations(in_the_lists, 2)))
    for (was, now, down), _ in meetings(own, rival):
        serving = {pick.provider for pick in (was, now) if pick is not None}
        largest = frozenset(providers) - serving
        outages.update((down, largest))
        for size in sizes:
            # Those in the lists go down first, since that takes away company.
            others = [name for name in dict.fromkeys((*in_the_lists, *providers)) if name in largest - down]
            outages.add(down.union(others[: max(size - len(down), 0)]))
    return sorted(outages, key=lambda down: (len(down), sorted(down)))


def _refuse_misspelling(column: str, value: str, providers: Collection[str], names: RuleNames) -> None:
    """A rule may ban a provider or a model that is not in use. But a slip for one that is in use could never fail."""
    meant = None
    if column == "scenario":
        name = scenario_name(outage_named(value, providers))
        meant = name if name != value else None
    elif column == "provider" and not any(covers_provider(value, name) for name in names.providers):
        meant = next((name for name in providers if name.startswith(f"{value}:")), None)
        if meant is None and provider_key(value) not in litellm_table().prefixes:
            meant = likely_meant(value, providers)
    elif column == "model" and not any(covers(value, model) for model in names.models):
        refuse_what_matches_nothing(value, names.models)
        if not seller_named(spelling_of(value).prefix):
            meant = next((model for model in sorted(names.models) if _bare(model) == _bare(value)), None)
    elif column == "effort" and value not in EFFORTS:
        meant = likely_meant(value, EFFORTS)
    if meant is not None:
        raise InputError(f"no {column} is written {value!r} here. Did you mean {meant!r}?")


def _bare(model: str) -> str:
    return without_prefix(model).casefold()
