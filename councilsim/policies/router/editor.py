"""The explorer's controls for a router: the order of a job's list, and which providers are switched off."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from councilsim.core.blocks import Why
from councilsim.core.errors import InputError
from councilsim.core.findings import DEFAULTS
from councilsim.core.options import Options
from councilsim.policies.router.draft import RouterDraft
from councilsim.policies.router.review.run import RouterRun
from councilsim.policies.router.rules.candidates import Candidate, Candidates
from councilsim.policies.router.rules.lists import providers_in
from councilsim.policies.router.rules.outages import as_scenarios, scenario_name
from councilsim.policies.router.rules.sweep import Sweeper
from councilsim.render.controls import Button, Choice, Control, Item, Row, StepWithButtons, TextBox, named
from councilsim.render.panel import Cell
from councilsim.review.explorer.editor import Editor

MOST_SUGGESTIONS = 200
NOTHING = ""


class RouterEditor(Editor[RouterDraft]):
    """Switching a provider off is a question, and no edit: it changes the grid, and not the draft."""

    def __init__(self, move_on: Callable[[RouterDraft], None]) -> None:
        super().__init__(move_on)
        self._down: tuple[str, ...] = ()
        self._typed = ""

    def switches(self, providers: Sequence[str]) -> list[Control]:
        up = [provider for provider in providers if provider not in self._down]
        return [
            Choice("Switch off", self._switch_off, NOTHING, {NOTHING: "a provider", **named(up)}),
            *(Button(f"Switch {name} on", partial(self._switch_on, name), f"{name} is off  ✕") for name in self._down),
        ]

    def _switch_off(self, provider: str) -> None:
        if provider != NOTHING:
            self._down = (*self._down, provider)

    def _switch_on(self, provider: str) -> None:
        self._down = tuple(name for name in self._down if name != provider)

    def state(self) -> object:
        return self._down

    def options(self, given: Options, providers: Sequence[str]) -> Options:
        self._down = tuple(name for name in self._down if name in providers)
        if not self._down:
            return given
        outages = [{*self._down}, *({*self._down, provider} for provider in providers)]
        return given.plus(down=self._down, scenarios={scenario_name(down): tuple(down) for down in outages})

    def beside(self, draft: RouterDraft, host: str, cell: Cell, why: Why) -> list[Item]:
        job, _ = cell
        in_set = None if host == DEFAULTS else host
        candidates = draft.list_of(job, in_set)

        def use(edited: Sequence[Candidate | str]) -> None:
            self.move_on(draft.with_list(job, edited, in_set))

        items: list[Item] = [why._replace(steps=())]
        for place, (candidate, step) in enumerate(zip(candidates, why.steps)):
            name = str(candidate.pick)
            others = candidates[:place] + candidates[place + 1 :]
            buttons = [
                Button(f"Move {name} up", partial(use, _moved(candidates, place, -1)), "↑", is_enabled=place > 0),
                Button(
                    f"Move {name} down", partial(use, _moved(candidates, place, 1)), "↓", is_enabled=place < len(others)
                ),
                Button(f"Remove {name}", partial(use, others), "✕", is_enabled=bool(others)),
            ]
            items.append(StepWithButtons(step, buttons))

        known = {str(each.pick): each for own in draft.policy.jobs.values() for each in own}

        def add() -> None:
            text = self._typed.strip()
            if not text:
                raise InputError("type a model, such as openai/gpt-5.6-terra, or choose one from the list.")
            last_rank = candidates[-1].rank if candidates else 0
            use([*candidates, replace(known[text], rank=last_rank + 1, weight=None) if text in known else text])
            self._typed = ""

        own_names = {str(each.pick) for each in candidates}
        suggestions = [name for name in known if name not in own_names][:MOST_SUGGESTIONS]
        return [*items, Row([TextBox("Fallback", self._type, self._typed, suggestions, "a model"), Button("Add", add)])]

    def _type(self, text: str) -> None:
        self._typed = text

    def sweep(self, draft: RouterDraft, host: str, columns: Sequence[str]) -> pd.DataFrame:
        run = draft.diff.change.after
        assert isinstance(run, RouterRun)
        # A column may be about a provider that the edits have taken out of every list.
        providers = providers_in([*run.sets.values(), *run.rival.sets.values()])
        return Sweeper(run.sets).sweep(as_scenarios(columns, providers))


def _moved(candidates: Candidates, place: int, step: int) -> Candidates:
    """A list with one candidate a place up or down. It then has a rank to itself, and the others share as they did."""
    others = [*candidates[:place], *candidates[place + 1 :]]
    target = max(place + step, 0)
    # Ranks need only tell neighbours apart, since a list is numbered again when it is read.
    others.insert(target, replace(candidates[place], rank=0))
    return tuple(others)
