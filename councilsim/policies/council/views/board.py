"""A council's board: a row for each job, and a column for each kind of host."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

import numpy as np

from councilsim.core.blocks import GridCell, Look, Why
from councilsim.core.board import Board, JobHeading
from councilsim.core.errors import known_name
from councilsim.core.frames import group_ids
from councilsim.core.precedence import Codes
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.one_set import OneSet, Resolved
from councilsim.policies.council.rules.overrides import host_noun
from councilsim.policies.council.rules.spec import DEGRADED, DETERMINISTIC, HEAVY, LIGHT
from councilsim.policies.council.rules.words import scenario_words
from councilsim.policies.council.views.why import is_masked, needs_words, was_words, why

GROUPS = {HEAVY: "Heavy jobs", LIGHT: "Light jobs", DETERMINISTIC: "Jobs with no model"}
KEPT_HOSTS = 16


class CouncilBoard(Board):
    """The board of a council with its sets. `before` is the other side of a diff, which has the same codes."""

    def __init__(self, layers: Layers, before: Layers | None) -> None:
        self._layers = layers
        self._before = before
        self._spec = layers.tables.spec
        self.hosts = layers.sets.categories.tolist()
        self.host_noun = host_noun(layers.overrides)
        self.providers = list(self._spec.providers)
        self._codes = {host: code for code, host in enumerate(self.hosts)}
        self._sides = lru_cache(KEPT_HOSTS)(self._resolve)

    def _resolve(self, host: str) -> tuple[OneSet, OneSet | None]:
        code = self._codes[known_name(self.host_noun, host, self._codes)]
        return OneSet(self._layers, code), None if self._before is None else OneSet(self._before, code)

    def _both(self, host: str, job: str, scenario: str) -> tuple[Resolved, Resolved | None]:
        now, before = self._sides(host)
        return now.cell(job, scenario), None if before is None else before.cell(job, scenario)

    def _own_scenario(self, host: str) -> str | None:
        """The scenario that the project file says a host is in."""
        harnesses = self._spec.host_harnesses.get(host)
        return None if harnesses is None else self._spec.scenario_for(harnesses)

    def jobs(self, host: str) -> Sequence[JobHeading]:
        live = set(self._spec.live_jobs)
        return [
            JobHeading(name, job.label, group, is_idle=name not in live)
            for tier, group in GROUPS.items()
            for name, job in self._spec.jobs.items()
            if job.tier == tier
        ]

    def columns(self, host: str, jobs: Sequence[str]) -> Mapping[str, str]:
        headings = {name: scenario_words(self._spec, name) for name in self._spec.scenarios}
        if (own := self._own_scenario(host)) is not None:
            headings[own] = f"{scenario_words(self._spec, own)}: this host"
        return headings

    def cells(self, host: str, job: str, columns: Sequence[str]) -> Mapping[str, GridCell]:
        own = self._own_scenario(host)
        return {
            scenario: self._cell(*self._both(host, job, scenario), can_happen=own in (None, scenario))
            for scenario in columns
        }

    def _cell(self, now: Resolved, before: Resolved | None, can_happen: bool) -> GridCell:
        marks = []
        look: Look = "plain"
        if not now.runnable:
            marks.append(needs_words(self._spec, now))
            look = "broken"
        elif now.is_overridden:
            look = "notable"
        if now.is_overridden:
            marks.append("◆ override: misses the change" if is_masked(now, before) else "◆ override")
        efforts = self._spec.efforts
        return GridCell(
            now.model,
            now.effort,
            provider=self._spec.models.get(now.model or ""),
            marks=tuple(marks),
            look=look if can_happen else "quiet",
            was=was_words(now, before),
            effort_level=(efforts.index(now.effort) + 1) / len(efforts) if now.effort in efforts else None,
        )

    def why(self, host: str, job: str, column: str) -> Why:
        job = self._spec.job_named(job)
        scenario = self._spec.scenario_named(column)
        return why(self._sides(host)[0], *self._both(host, job, scenario), self.host_noun)

    def models_of(self, host: str, job: str) -> Sequence[str]:
        now, _ = self._sides(host)
        models = [now.cell(job, scenario).model for scenario in self._spec.scenarios]
        return [name for model in models if model for name in (model, self._spec.models[model])]

    def is_changed(self, host: str, job: str) -> bool:
        pairs = (self._both(host, job, scenario) for scenario in (*self._spec.scenarios, DEGRADED))
        return any(was_words(now, before) or is_masked(now, before) for now, before in pairs)

    def about(self, host: str) -> str:
        own = self._own_scenario(host)
        return "" if own is None else f"It has {scenario_words(self._spec, own)}, so the other columns are faint."

    def first_alike(self, job: str, column: str) -> Codes:
        scenario = self._layers.names.scenarios.index(column)
        keys = [self._host_traits[column], *(offers[scenario] for offers in self._offers_to(job))]
        groups, firsts = group_ids([(key, int(key.max()) + 1) for key in keys], len(self.hosts))
        return firsts[groups]

    @cached_property
    def _host_traits(self) -> dict[str, Codes]:
        """By scenario and host, a code for all that bears on its cells there but its overrides."""
        is_dropped = np.isin(np.arange(len(self.hosts)), self._layers.owner[self._layers.voided])
        own_scenarios = [self._own_scenario(host) for host in self.hosts]
        return {
            name: 2 * is_dropped.astype(np.int8) + np.array([own not in (None, name) for own in own_scenarios])
            for name in self._layers.names.scenarios
        }

    def _offers_to(self, job: str) -> list[Codes]:
        """What each side's overrides offer a job, and whether one is ignored. Each array is by scenario and host."""
        layers = self._layers
        code = layers.names.jobs.index(job)
        if not np.isin([code, layers.tier_targets[layers.tables.tier[code]]], self._targets).any():
            return []
        sides = filter(None, (layers, self._before))
        offers = [field[:, 0] for side in sides for offer in side.offers(np.array([code])) for field in offer]
        is_ignored = np.isin(np.arange(len(self.hosts)), layers.owner[layers.undispatched & (layers.target == code)])
        return [*offers, np.tile(is_ignored.astype(np.int8), (len(layers.names.scenarios), 1))]

    @cached_property
    def _targets(self) -> Codes:
        return np.unique(np.concatenate([side.target for side in filter(None, (self._layers, self._before))]))
