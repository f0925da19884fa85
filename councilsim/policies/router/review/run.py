"""A router together with its override sets, and what is wrong with them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

from councilsim.core.file import Origin
from councilsim.core.findings import ERROR, WARNING, Finding
from councilsim.core.policy import Run, Selection, Subject
from councilsim.policies.router.review.every_outage import every_outage
from councilsim.policies.router.rules.candidates import Candidates, has_fallbacks, list_in_words, providers_of
from councilsim.policies.router.rules.lists import Lists, OverrideSets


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

    def origins(self) -> tuple[Origin, ...]:
        return *self.lists.origins, *self.overrides.origins

    def findings(self) -> Sequence[Finding]:
        return self._findings

    @cached_property
    def _findings(self) -> tuple[Finding, ...]:
        found = list(self.lists.faults)
        for job, candidates in self.lists.jobs.items():
            found += _list_findings(job, candidates, self.lists.places.get(job, self.lists.name))
        for name, replaced in self.overrides.sets.items():
            for job in replaced:
                found += (each._replace(override_set=name) for each in self._override_findings(name, job))
        return tuple(found)

    def _override_findings(self, name: str, job: str) -> Iterator[Finding]:
        where = self.place_of_override(name, job)
        if job in self.lists.jobs:
            yield from _list_findings(job, self.sets[name][job], where)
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

    def place_of_override(self, name: str, job: str) -> str:
        """Where a set replaces a job's list."""
        candidates = self.overrides.sets[name][job]
        return candidates[0].where if candidates else f"the set {name}"

    def subjects(self, selections: Sequence[Selection]) -> Mapping[str, Callable[[], Subject]]:
        return {"sweep": lambda: every_outage(self.sets, self.rival.sets, selections)}


def _list_findings(job: str, candidates: Candidates, where: str) -> Iterator[Finding]:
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
