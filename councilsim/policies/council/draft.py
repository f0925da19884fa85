"""A change in the making: edited picks and a set of new overrides, beside the council that they started from."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import NamedTuple, Self

from councilsim.core.errors import InputError, known_name
from councilsim.core.file import PathLike, as_path
from councilsim.core.findings import Finding
from councilsim.core.kind import options_by_name
from councilsim.core.options import Options
from councilsim.core.thresholds import Thresholds
from councilsim.io.documents import write_document
from councilsim.io.files import write_text
from councilsim.io.sources import DISK
from councilsim.policies.council.budget.workload import Workload
from councilsim.policies.council.council import Council
from councilsim.policies.council.kind import COUNCIL
from councilsim.policies.council.questions import OverridesLike
from councilsim.policies.council.rules.overrides import Overrides, from_entries
from councilsim.policies.council.rules.spec import TIERS
from councilsim.policies.council.verbs import patch
from councilsim.review.comparison import Side, compare
from councilsim.review.diff import Diff

AS_OVERRIDE_SET = "override set"
AS_COUNCIL = "council"
AS_PATCH = "patch"
EXPORTS = (AS_OVERRIDE_SET, AS_COUNCIL, AS_PATCH)


class Target(NamedTuple):
    """What an override is for: either a tier or a job, in one scenario or (with None) in all."""

    tier: str | None
    job: str | None
    scenario: str | None


class Offer(NamedTuple):
    """What an override gives. A field that is None is left to the layers below."""

    model: str | None = None
    effort: str | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Draft:
    """A council and its overrides, with some what-if edits. An edit gives a new draft, so to undo it keep the last.

    Attributes:
        base: The council that the draft started from.
        loaded: The override sets that it started from.
        council: The council with the edited picks.
        baseline: Gives the findings of what it started from. Every later draft shares them, so they are found once.
        added: The draft's own overrides.
    """

    base: Council
    loaded: Overrides
    council: Council
    baseline: Callable[[], list[Finding]]
    added: Mapping[Target, Offer] = field(default_factory=dict)

    @classmethod
    def of(cls, council: Council, overrides: OverridesLike = None) -> Self:
        """A draft with no edits yet."""
        run = council.run(overrides)
        return cls(base=council, loaded=run.layers.overrides, council=council, baseline=cache(run.findings))

    @cached_property
    def set_name(self) -> str:
        """The name of the set that holds the added overrides: `draft`, or `draft-2` if that is taken, and so on."""
        name = "draft"
        number = 1
        while name in self.loaded.sets:
            number += 1
            name = f"draft-{number}"
        return name

    @cached_property
    def overrides(self) -> Overrides:
        """The loaded sets, and the draft's own if it has one."""
        if not self.added:
            return self.loaded
        return self.loaded + self._own_set(self.added)

    def _own_set(self, offers: Mapping[Target, Offer]) -> Overrides:
        entries = [
            (self.set_name, *target, *offer, "the draft's override ", number)
            for number, (target, offer) in enumerate(offers.items(), start=1)
        ]
        return from_entries([self.set_name], entries)

    def with_pick(self, job: str, scenario: str, model: str | None, effort: str | None) -> Self:
        """Change a job's model, effort or both, in one scenario's table."""
        return replace(self, council=self.council.with_pick(job, scenario, model, effort))

    def with_override(self, target: str, scenario: str | None, model: str | None, effort: str | None) -> Self:
        """Override a job or a tier. Of an earlier override of the same place, the fields not given here are kept."""
        # This refuses an unknown model or effort, and an override that gives neither.
        self.council.amended(self.council.default, model, effort)
        is_tier = target in TIERS
        place = Target(
            tier=target if is_tier else None,
            job=None if is_tier else self.council.job_named(target),
            scenario=self.council.scenario_named(scenario) if scenario else None,
        )
        earlier = self.added.get(place, Offer())
        offer = Offer(model or earlier.model, effort or earlier.effort)
        return replace(self, added={**self.added, place: offer})

    def diff(self, workload: Workload | None = None) -> Diff:
        """The draft against the council that it started from."""
        given = {} if workload is None else {"workload": workload}
        options = Options(given, options_by_name([COUNCIL]), DISK)
        # The old side has the draft's set too, but empty. Its overrides then show as changes, and not as a new set.
        old_overrides = self.loaded + self._own_set({}) if self.added else self.loaded
        before = Side(policy=self.base, cases=old_overrides, expectations=None, options=options)
        after = Side(policy=self.council, cases=self.overrides, expectations=None, options=options)
        return replace(compare(before, after, accept=(), thresholds=Thresholds()), baseline=self.baseline())

    def as_override_set(self) -> Overrides:
        """The whole draft as one set for the unedited council: its overrides, and one for each edited pick."""
        added_set = self._own_set(self.added)
        offers = dict(self.added)
        for (scenario, job), pick in self.council.picks.items():
            if self.base.picks.get((scenario, job)) != pick:
                # The draft's overrides may beat the edited pick, and must go on doing so.
                resolved = self.council.explain(job, scenario, added_set)
                offers[Target(tier=None, job=job, scenario=scenario)] = Offer(resolved.model, resolved.effort)
        return self._own_set(offers)

    def export(self, kind: str, path: PathLike) -> None:
        """Write the draft to a new file, as one of `EXPORTS`."""
        if os.path.lexists(as_path(path)):
            raise InputError(f"{path}: this file exists, and an export overwrites nothing. Choose another name.")
        known_name("export", kind, EXPORTS)
        if kind == AS_OVERRIDE_SET:
            write_document(self.as_override_set().as_document(), path)
        elif kind == AS_COUNCIL:
            write_document(self.council.as_document(), path)
        else:
            text = patch(self.council)
            if not text:
                raise InputError("no pick was edited, so the patch would be empty. Export an override set instead.")
            write_text(path, text)
