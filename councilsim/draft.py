"""A change in the making: edited picks and a set of new overrides, beside the council that they started from."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple, Self

from councilsim.council.council import Council
from councilsim.council.layers import Cases
from councilsim.council.overrides import Overrides, from_entries
from councilsim.council.spec import TIERS
from councilsim.errors import InputError, known
from councilsim.findings import Findings
from councilsim.formats.files import PathLike, named, write_text
from councilsim.formats.load import save
from councilsim.review.diff import Diff
from councilsim.verbs import diff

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
    baseline: Callable[[], Findings]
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

    def diff(self, **options: Any) -> Diff:
        before = self.loaded + self._set(()) if self.added else self.loaded
        found = diff(self.base, self.council, self.overrides, old_overrides=before, **options)
        return replace(found, baseline=self.baseline())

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
        if os.path.lexists(named(path)):
            raise InputError(f"{path}: this file exists, and an export overwrites nothing. Choose another name.")
        if known("export", kind, EXPORTS) == "override set":
            save(self.as_override_set(), path)
        elif kind == "council":
            save(self.council, path)
        elif text := patch(self.council):
            write_text(path, text)
        else:
            raise InputError("no pick was edited, so the patch would be empty. Export an override set instead.")


def patch(council: Council) -> str:
    """The edited picks of a council that was read from `model-council.ts`, as a patch for `git apply`."""
    from councilsim.formats.typescript.patch import patch as typescript_patch

    return typescript_patch(council)
