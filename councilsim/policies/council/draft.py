"""A change in the making: edited picks and a set of new overrides, beside the council that they started from."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple, Self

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
from councilsim.policies.council.rules.layers import Cases
from councilsim.policies.council.rules.overrides import Overrides, from_entries
from councilsim.policies.council.rules.spec import TIERS
from councilsim.policies.council.verbs import patch
from councilsim.review.comparison import Side, compare
from councilsim.review.diff import Diff

EXPORTS = ("override set", "council", "patch")


class Target(NamedTuple):
    tier: str | None
    job: str | None
    scenario: str | None


@dataclass(frozen=True, eq=False, repr=False)
class Draft:
    """Edits return a new draft, so undoing one is keeping the last."""

    base: Council
    loaded: Overrides
    council: Council
    baseline: Callable[[], list[Finding]]
    added: tuple[tuple[Target, str | None, str | None], ...] = ()

    @classmethod
    def of(cls, council: Council, overrides: Cases = None) -> Self:
        run = council.run(overrides)
        return cls(council, run.layers.overrides, council, cache(run.findings))

    @cached_property
    def set_name(self) -> str:
        """The set that holds the added overrides."""
        return next(name for n in range(1, 10**6) if (name := f"draft-{n}".removesuffix("-1")) not in self.loaded.sets)

    def with_pick(self, job: str, scenario: str, model: str | None, effort: str | None) -> Self:
        return replace(self, council=self.council.with_pick(job, scenario, model, effort))

    def with_override(self, target: str, scenario: str | None, model: str | None, effort: str | None) -> Self:
        """Override a job or a tier. Fields that an earlier override of the same place set are replaced."""
        self.council.amended(self.council.default, model, effort)
        tier, job = (target, None) if target in TIERS else (None, self.council.job_named(target))
        place = Target(tier, job, scenario and self.council.scenario_named(scenario))
        added = {at: (own_model, own_effort) for at, own_model, own_effort in self.added}
        old_model, old_effort = added.get(place, (None, None))
        added[place] = model or old_model, effort or old_effort
        return replace(self, added=tuple((at, *pick) for at, pick in added.items()))

    def _set(self, rows: Any) -> Overrides:
        entries = [(self.set_name, *at, *pick, "the draft's override ", n) for n, (at, *pick) in enumerate(rows, 1)]
        return from_entries([self.set_name], entries)

    @cached_property
    def overrides(self) -> Overrides:
        """The loaded sets, and the draft's own if it has one."""
        return self.loaded + self._set(self.added) if self.added else self.loaded

    def diff(self, workload: Workload | None = None) -> Diff:
        """The draft against the council that it started from."""
        given = {} if workload is None else {"workload": workload}
        after = Side(self.council, self.overrides, None, Options(given, options_by_name([COUNCIL]), DISK))
        before = replace(after, policy=self.base, cases=self.loaded + self._set(()) if self.added else self.loaded)
        return replace(compare(before, after, (), Thresholds()), baseline=self.baseline())

    def as_override_set(self) -> Overrides:
        """The whole draft as one set for the unedited council: its overrides, and one for each edited pick."""
        rows, own = {at: pick for at, *pick in self.added}, self._set(self.added)
        for (scenario, job), pick in self.council.picks.items():
            if self.base.picks.get((scenario, job)) != pick:
                resolved = self.council.explain(job, scenario, own)
                rows[Target(None, job, scenario)] = [resolved.model, resolved.effort]
        return self._set((at, *pick) for at, pick in rows.items())

    def export(self, kind: str, path: PathLike) -> None:
        """Write the draft to a new file, as one of `EXPORTS`."""
        if os.path.lexists(as_path(path)):
            raise InputError(f"{path}: this file exists, and an export overwrites nothing. Choose another name.")
        if known_name("export", kind, EXPORTS) == "override set":
            write_document(self.as_override_set().as_document(), path)
        elif kind == "council":
            write_document(self.council.as_document(), path)
        elif text := patch(self.council):
            write_text(path, text)
        else:
            raise InputError("no pick was edited, so the patch would be empty. Export an override set instead.")
