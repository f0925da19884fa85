"""A router together with its override sets, and what is wrong with them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import Self

from councilsim.core.errors import InputError
from councilsim.core.file import Origin
from councilsim.core.findings import DEFAULTS, ERROR, WARNING, Finding
from councilsim.core.ledger import LedgerRules
from councilsim.core.offers import Judge, Service, Use
from councilsim.core.options import Options
from councilsim.core.policy import Run, Selection, Subject
from councilsim.core.stated import Stated
from councilsim.models.facts import Facts
from councilsim.models.known import Known
from councilsim.policies.router.ledger.compare import ledger_rules
from councilsim.policies.router.review.every_outage import every_outage
from councilsim.policies.router.review.misfits import misfits
from councilsim.policies.router.review.weaker import weaker_fallbacks
from councilsim.policies.router.rules import offers
from councilsim.policies.router.rules.candidates import (
    Candidate,
    Candidates,
    has_fallbacks,
    list_in_words,
    providers_of,
)
from councilsim.policies.router.rules.lists import Lists, OverrideSets, providers_in
from councilsim.policies.router.rules.outages import ALL_UP_NAME, scenarios_asked_for
from councilsim.policies.router.rules.wildcards import list_for
from councilsim.policies.router.views.board import RouterBoard


class RouterRun(Run):
    """A router, ready to be checked.

    Attributes:
        sets: Each job's list with no overrides, and then under each set.
        rival: In a diff, the other side. Otherwise, this run itself.
    """

    def __init__(self, lists: Lists, overrides: OverrideSets) -> None:
        self.lists = lists
        self.overrides = overrides
        self.sets = overrides.applied_to(lists)
        self.rival = self
        self._known = Known(lists.stated)
        self._facts_of_offer = cache(self._known.facts)

    @property
    def stated(self) -> Stated:
        return self.lists.stated

    def origins(self) -> tuple[Origin, ...]:
        return *self.lists.origins, *self.overrides.origins

    def editable_files(self) -> tuple[str, str | None]:
        return self.lists.name, self.overrides.source

    def findings(self) -> Sequence[Finding]:
        return self._findings

    @cached_property
    def _findings(self) -> tuple[Finding, ...]:
        found = list(self.lists.faults)
        for job, candidates in self.lists.jobs.items():
            found += _list_findings(job, candidates, self.lists.places.get(job, self.lists.name))
            found += weaker_fallbacks(job, candidates, self._facts)
        for name, replaced in self.overrides.sets.items():
            for job in replaced:
                found += (each._replace(override_set=name) for each in self._override_findings(name, job))
        return tuple(found)

    def _override_findings(self, name: str, job: str) -> Iterator[Finding]:
        where = self.place_of_override(name, job)
        if job in self.lists.jobs:
            yield from _list_findings(job, self.sets[name][job], where)
            yield from weaker_fallbacks(job, self.sets[name][job], self._facts)
            return
        yield Finding(
            "orphaned-override",
            WARNING,
            message=f"An override replaces the list of {job}, and there is no such job.",
            where=where,
            subject=job,
            example="The override does nothing.",
            remedy="Remove it, or give it the job's new name.",
        )

    def _facts(self, candidate: Candidate) -> Facts:
        return self._facts_of_offer(offers.offer_of(candidate))

    def faulty_uses(self, judge: Judge, called: Collection[str]) -> Iterator[Use]:
        for job in self.jobs_among(called):
            yield from offers.faulty_uses(job, list_for(job, self.lists.jobs) or (), judge)
        for name, replaced in self.overrides.sets.items():
            for job in filter(self.lists.jobs.__contains__, replaced):
                yield from offers.faulty_uses(job, self.sets[name][job], judge, name)

    def jobs_among(self, names: Iterable[str]) -> Collection[str]:
        return dict.fromkeys([*self.lists.jobs, *(name for name in names if list_for(name, self.lists.jobs))])

    def jobs_left_out(self, names: Collection[str]) -> list[str]:
        return [job for job in self.lists.jobs if job not in names and "*" not in job]

    def board(self, before: Self | None, options: Options) -> RouterBoard:
        return RouterBoard(self.sets, None if before is None else before.sets, options.get("down") or ())

    def ledger_rules(self, scenario: str | None) -> LedgerRules:
        if scenario is not None:
            raise InputError("a router's calls need no scenario, since any listed fallback counts. Leave it out.")
        return ledger_rules(self.lists, self.sets)

    def service(self, jobs: Sequence[str], options: Options) -> Service:
        # Where one side of a diff lacks a set, its users have the defaults there.
        names = list(self.sets)
        if list(self.rival.sets) != names:
            names = [DEFAULTS, *sorted({*self.overrides.sets, *self.rival.overrides.sets})]
        sets = {name: self.sets.get(name, self.lists.jobs) for name in names}
        both_sides = [*self.sets.values(), *self.rival.sets.values()]
        scenarios = scenarios_asked_for(options, providers_in(both_sides), self.lists.run_by(both_sides))
        return offers.service(sets, jobs, {ALL_UP_NAME: (), **scenarios})

    def place_of_override(self, name: str, job: str) -> str:
        """Where a set replaces a job's list."""
        candidates = self.overrides.sets[name][job]
        return candidates[0].where if candidates else f"the set {name}"

    def subjects(self, selections: Sequence[Selection]) -> Mapping[str, Callable[[], Subject]]:
        return {
            "sweep": lambda: every_outage(
                self.sets, self.rival.sets, selections, self.lists.other_fallbacks, self._known
            )
        }


def _list_findings(job: str, candidates: Candidates, where: str) -> Iterator[Finding]:
    yield from misfits(job, candidates)
    providers = providers_of(candidates)
    if not candidates:
        yield Finding(
            "no-candidate",
            ERROR,
            message=f"Nothing can serve {job}, even with every provider up.",
            where=where,
            subject=job,
            example=f"Every call for {job} fails.",
            remedy="Give it a model that can be called, or remove it.",
        )
    elif has_fallbacks(candidates) and len(providers) == 1:
        yield Finding(
            "single-provider",
            WARNING,
            message=f"{job} has fallbacks, but they are all on {providers[0]}, so one outage stops it.",
            where=where,
            subject=job,
            example=f"Its list is {list_in_words(candidates)}.",
            remedy="Add a fallback on another provider.",
        )
