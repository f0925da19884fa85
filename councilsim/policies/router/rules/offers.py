"""A router's candidates as shared code knows them: who sells each, where each is used, and who serves each job."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from councilsim.core import limits
from councilsim.core.findings import ERROR
from councilsim.core.frames import positions, text_type
from councilsim.core.offers import Judge, Offer, Reliance, Service, Use
from councilsim.core.precedence import ABSENT
from councilsim.models.known import Known
from councilsim.policies.router.rules.candidates import Candidate, Candidates, fit_for_purpose, providers_of
from councilsim.policies.router.rules.lists import Jobs
from councilsim.policies.router.rules.outages import ScenarioOutages, outage_in_words
from councilsim.policies.router.rules.serving import Packed
from councilsim.policies.router.rules.sweep import effort_type
from councilsim.policies.router.rules.wildcards import list_for

WHOLE_MONTH = "Each outage is priced as if it lasted the whole month."


def offer_of(candidate: Candidate) -> Offer:
    """A candidate's model."""
    return Offer(candidate.model, candidate.seller, candidate.provider, candidate.same_as, candidate.rates)


def failing_among(candidates: Candidates, known: Known) -> tuple[str, ...]:
    """The models of a list that cannot answer though their provider is up, each with the reason."""
    fit = {candidate.model for candidate in fit_for_purpose(candidates)}
    failing = []
    for candidate in candidates:
        if known.is_retired(offer_of(candidate)):
            failing.append(f"{candidate.model} (retired)")
        elif candidate.model not in fit:
            failing.append(f"{candidate.model} (for {candidate.purpose})")
    return tuple(dict.fromkeys(failing))


def faulty_uses(job: str, candidates: Candidates, judge: Judge, override_set: str | None = None) -> Iterator[Use]:
    """The candidates of one list that have a fault."""
    offers = [offer_of(candidate) for candidate in candidates]
    severities = [judge(offer, candidate.effort) for offer, candidate in zip(offers, candidates)]
    working = [candidate for candidate, severity in zip(candidates, severities) if severity != ERROR]
    working_providers = providers_of(working)
    for candidate, offer, severity in zip(candidates, offers, severities):
        if severity is None:
            continue
        others_working = len(working) - (severity != ERROR)
        if not others_working:
            reliance = Reliance.SOLE
        elif candidate.rank == 1:
            reliance = Reliance.FIRST_CHOICE
        elif len(working_providers) == 1 and candidate.provider not in working_providers:
            reliance = Reliance.LAST_RESORT
        else:
            reliance = Reliance.FALLBACK
        yield Use(offer, candidate.effort, job, candidate.where, override_set=override_set, reliance=reliance)


def service(sets: Mapping[str, Jobs], jobs: Sequence[str], scenarios: ScenarioOutages) -> Service:
    """Who serves some jobs, or names that a wildcard matches. Any other name is not served."""
    cell_count = len(sets) * len(scenarios) * len(jobs)
    limits.within(cell_count, limits.SWEEP_ROWS // 2, "rows of a cost", "Ask for fewer outages or sets at a time.")

    # Most sets share most of their lists, which are then packed once.
    lists = [list_for(job, lists_by_job) or () for lists_by_job in sets.values() for job in jobs]
    distinct = {id(candidates): candidates for candidates in lists}
    number_of = {key: number for number, key in enumerate(distinct)}
    numbers = np.array([number_of[id(candidates)] for candidates in lists], np.intp).reshape(len(sets), len(jobs))
    packed = Packed(list(distinct.values()))
    entries, cells, shares = packed.serve(numbers, packed.which_are_up(list(scenarios.values())))

    code_of: dict[Offer, int] = {}
    offer_of_entry = [code_of.setdefault(offer_of(each), len(code_of)) if each else ABSENT for each in packed.entries]
    effort_of_entry = [each.effort if each else None for each in packed.entries]
    efforts = effort_type(effort_of_entry).categories.tolist()
    return Service(
        sets=text_type(list(sets)),
        scenarios={name: outage_in_words(down) for name, down in scenarios.items()},
        offers=list(code_of),
        efforts=efforts,
        cell=np.arange(cell_count) if cells is None else cells,
        offer=np.array(offer_of_entry, np.int32)[entries],
        effort=positions(effort_of_entry, efforts)[entries],
        # A job that is not served has no share.
        share=np.ones(cell_count) if shares is None else np.nan_to_num(shares, nan=1.0),
        is_judged=np.ones((len(sets), len(scenarios)), bool),
        assumptions=[WHOLE_MONTH],
    )
