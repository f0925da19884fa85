"""The explorer's controls for a council: a model and an effort, and whom they are for."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import pandas as pd

from councilsim.core.blocks import Text, Why
from councilsim.core.findings import DEFAULTS
from councilsim.policies.council.draft import CouncilDraft
from councilsim.policies.council.rules.one_set import OneSet
from councilsim.policies.council.rules.overrides import as_overrides
from councilsim.policies.council.rules.spec import DEGRADED, DETERMINISTIC
from councilsim.render.controls import Choice, Item, Row, named
from councilsim.render.panel import Cell
from councilsim.review.explorer.editor import Editor

MIXED = ""


class _Scope(NamedTuple):
    """Whom an edit is for: a job or a tier, on one host or, with None, in the table."""

    target: str
    host: str | None
    words: str


class CouncilEditor(Editor[CouncilDraft]):
    """Each choice of a model or an effort is an edit at once, so what is on show is always what is kept."""

    def __init__(self, move_on: Callable[[CouncilDraft], None]) -> None:
        super().__init__(move_on)
        # The scope that was last chosen, and the host and cell that it was chosen at. It holds there alone.
        self._chosen: tuple[object, str] = (None, "")

    def beside(self, draft: CouncilDraft, host: str, cell: Cell, why: Why) -> list[Item]:
        job, scenario = cell
        council = draft.policy
        if council.jobs[job].tier == DETERMINISTIC or scenario == DEGRADED:
            return [why]
        scopes = _scopes(draft, host, job)
        chosen = self._chosen[1] if self._chosen[0] == (host, cell) else next(iter(scopes))
        scope = scopes[chosen]

        def choose_scope(name: str) -> None:
            self._chosen = ((host, cell), name)

        def edit(field: str, value: str) -> None:
            self.move_on(draft.with_pick(scope.target, scenario, host=scope.host, **{field: value or None}))

        def choice(field: str, names: Sequence[str]) -> Choice:
            values = _values_in(draft, scope, scenario, field)
            if len(values) == 1:
                return Choice(field.capitalize(), partial(edit, field), values.pop() or "", named(names))
            return Choice(field.capitalize(), partial(edit, field), MIXED, {MIXED: "mixed", **named(names)})

        controls: list[Item] = [
            Row([Choice("Edit", choose_scope, chosen, {name: each.words for name, each in scopes.items()})]),
            Row([choice("model", list(council.models)), choice("effort", council.efforts)]),
        ]
        if host != DEFAULTS and not draft.can_override(host, job):
            controls.append(Text("A host's settings cannot override this job."))
        return [why._replace(sentences=(), steps=()), *controls, why._replace(context="", title="")]

    def sweep(self, draft: CouncilDraft, host: str, columns: Sequence[str]) -> pd.DataFrame:
        return draft.policy.sweep(as_overrides(draft.overrides).only(host))


def _scopes(draft: CouncilDraft, host: str, job: str) -> dict[str, _Scope]:
    """The narrowest comes first, and is the default."""
    tier = draft.policy.jobs[job].tier
    scopes = {}
    if host != DEFAULTS and draft.can_override(host, job):
        scopes["host"] = _Scope(job, host, f"this job, on {host} alone")
    scopes["table"] = _Scope(job, None, "this job, in the table")
    scopes["tier"] = _Scope(tier, None, f"every {tier} job, in the table")
    if host != DEFAULTS and draft.can_override(host, tier):
        scopes["tier on host"] = _Scope(tier, host, f"every {tier} job, on {host} alone")
    return scopes


def _values_in(draft: CouncilDraft, scope: _Scope, scenario: str, field: str) -> set[str | None]:
    """The models, or the efforts, that the jobs of a scope have now."""
    council = draft.policy
    jobs = (
        [scope.target]
        if scope.target in council.jobs
        else [name for name, job in council.jobs.items() if job.tier == scope.target]
    )
    if scope.host is None:
        return {getattr(council.picks.get((scenario, job), council.default), field) for job in jobs}
    layers = draft.layers
    own = OneSet(layers, layers.sets.categories.tolist().index(scope.host))
    return {getattr(own.cell(job, scenario), field) for job in jobs}
