"""The rows that a team's expectations are held against, so that they hold in every outage."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from itertools import combinations

from councilsim.core import limits
from councilsim.core.errors import InputError, likely_meant
from councilsim.core.frames import from_rows, text_type, with_numbers
from councilsim.core.policy import Selection, Subject
from councilsim.models.efforts import EFFORTS
from councilsim.models.identity import covers
from councilsim.models.providers import litellm_table
from councilsim.models.spelling import without_prefix
from councilsim.policies.router.review.proof import meetings
from councilsim.policies.router.rules.candidates import ALL_UP, Candidates, Outage, providers_of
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

Sets = Mapping[str, Jobs]


def every_outage(own: Sets, other: Sets, selections: Sequence[Selection]) -> Subject:
    """A sweep over just those outages that can tell anything, job by job.

    In a diff, `other` is the other side. Both then get the same outages, so that their rows can be compared.
    """
    every_set = [*own.values(), *other.values()]
    providers = providers_in(every_set)
    named = [outage_named(name, providers) for each in selections for name in each.get("scenario", ()) if name]
    common = [ALL_UP, *(frozenset([provider]) for provider in providers), *named]

    @cache
    def rows_of(candidates: Candidates, rivals: Candidates) -> list[tuple[object, ...]]:
        outages = _telling_outages(candidates, rivals, providers, common)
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

    frame = with_numbers(
        from_rows(rows, COLUMNS), rank="Int32", share="float64", providers_down="int64", runnable="bool"
    )
    frame["job"] = frame["job"].astype(text_type(list(dict.fromkeys(job for jobs in every_set for job in jobs))))
    frame["override_set"] = frame["override_set"].astype(text_type(list({**own, **other})))
    models = {candidate.model for jobs in every_set for candidates in jobs.values() for candidate in candidates}
    return Subject(
        frame,
        KEYS,
        closed=("override_set", "job"),
        orders={"effort": EFFORTS},
        check_value=lambda column, value: _refuse_misspelling(column, value, providers, models),
    )


def _telling_outages(
    own: Candidates, rival: Candidates, providers: Sequence[str], common: list[Outage]
) -> list[Outage]:
    """The outages in which a rule about one job is broken, if it is broken in any. The smallest come first.

    For each two picks that can meet, they are the smallest outage and the largest in which they do. In the largest,
    neither has more company than it must, so a rule that only the one side breaks shows there.
    """
    outages = set(common)
    outages.update(map(frozenset, combinations(providers_of((*own, *rival)), 2)))
    for (was, now, down), _ in meetings(own, rival):
        serving = {pick.provider for pick in (was, now) if pick is not None}
        outages.update((down, frozenset(providers) - serving))
    return sorted(outages, key=lambda down: (len(down), sorted(down)))


def _refuse_misspelling(column: str, value: str, providers: Collection[str], models: Collection[str]) -> None:
    """A rule may ban a provider or a model that is not in use. But a slip for one that is in use could never fail."""
    meant = None
    if column == "scenario":
        name = scenario_name(outage_named(value, providers))
        meant = name if name != value else None
    elif column == "provider" and value not in providers:
        meant = next((name for name in providers if name.startswith((f"{value}/", f"{value}:"))), None)
        if meant is None and value not in litellm_table().prefixes:
            meant = likely_meant(value, providers)
    elif column == "model" and not any(covers(value, model) for model in models):
        meant = next((model for model in sorted(models) if _bare(model) == _bare(value)), None)
    elif column == "effort" and value not in EFFORTS:
        meant = likely_meant(value, EFFORTS)
    if meant is not None:
        raise InputError(f"no {column} is written {value!r} here. Did you mean {meant!r}?")


def _bare(model: str) -> str:
    return without_prefix(model).casefold()
