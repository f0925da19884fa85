"""The explorer's controls for a router: its jobs and their lists, and which providers are switched off."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from councilsim.core.blocks import Step, Text, Why
from councilsim.core.errors import InputError
from councilsim.core.findings import DEFAULTS
from councilsim.core.options import Options
from councilsim.core.words import first_few
from councilsim.policies.router.draft import RouterDraft
from councilsim.policies.router.review.run import RouterRun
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
        # What each text box holds, by its label.
        self._typed: dict[str, str] = {}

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
        items: list[Item] = [why._replace(steps=())]
        if draft.is_a_config and in_set is None:
            items += self._config_controls(draft, job, why)
        else:
            items += self._list_controls(draft, job, in_set, why.steps)
        items.append(self._adding_a_fallback(draft, job, in_set))
        return items if in_set else [*items, *self._job_controls(draft, job)]

    def _list_controls(self, draft: RouterDraft, job: str, host: str | None, steps: Sequence[Step]) -> list[Item]:
        """The first of a job's candidates, one for each step, with buttons that move them among themselves."""
        candidates = draft.list_of(job, host)
        own, rest = candidates[: len(steps)], candidates[len(steps) :]

        def use(order: Sequence[int], moved: int | None) -> None:
            # One that moves has a rank to itself, and the others share as they did.
            edited = (replace(own[place], rank=0) if place == moved else own[place] for place in order)
            self.move_on(draft.with_list(job, [*edited, *rest], host))

        return _movable(steps, [str(each.pick) for each in own], use, may_be_empty=False)

    def _config_controls(self, draft: RouterDraft, job: str, why: Why) -> list[Item]:
        """A config has a group of deployments, and a list of names. The rest of the walk follows from those."""
        names = draft.policy.fallback_names[job]
        size = sum(each.via == job for each in draft.list_of(job))
        steps_of: dict[str | None, list[Step]] = {}
        for candidate, step in zip(draft.list_of(job)[size:], why.steps[size:]):
            steps_of.setdefault(candidate.via, []).append(step)

        def use(order: Sequence[int], moved: int | None) -> None:
            self.move_on(draft.with_fallbacks(job, [names[place] for place in order]))

        items = self._list_controls(draft, job, None, why.steps[:size])
        if names:
            steps = [_as_one_step(name, steps_of.get(name, ())) for name in names]
            items += [Text("It falls back to:"), *_movable(steps, names, use, may_be_empty=True)]
        if onward := [_as_one_step(str(name), steps) for name, steps in steps_of.items() if name not in names]:
            items += [Text("Their own lists lead on to:"), *(StepWithButtons(step, ()) for step in onward)]
        return items

    def _adding_a_fallback(self, draft: RouterDraft, job: str, host: str | None) -> Row:
        candidates = draft.list_of(job, host)
        takes_names = draft.is_a_config and host is None
        names = draft.policy.fallback_names.get(job, ())
        known = {str(each.pick): each for own in draft.policy.jobs.values() for each in own}

        def add() -> None:
            text = self._text_of("Fallback", "a model, such as openai/gpt-5.6-terra, or choose one from the list")
            if takes_names and text in draft.policy.jobs:
                self.move_on(draft.with_fallbacks(job, [*names, text]))
            else:
                added = replace(known[text], rank=0, weight=None) if text in known else text
                self.move_on(draft.with_list(job, [*candidates, added], host))
            del self._typed["Fallback"]

        in_use = {job, *names} if takes_names else {str(each.pick) for each in candidates}
        suggestions = [name for name in (draft.policy.jobs if takes_names else known) if name not in in_use]
        hint = "group or model" if takes_names else "a model"
        return Row([self._box("Fallback", suggestions[:MOST_SUGGESTIONS], hint), Button("Add", add)])

    def _job_controls(self, draft: RouterDraft, job: str) -> list[Item]:
        def add() -> None:
            name = self._text_of("New job", "the new job's name")
            if name in draft.policy.jobs:
                raise InputError(f"there is a job called {name} already. Choose another name.")
            self.move_on(draft.with_list(name, [self._text_of("Its model", "its model, such as openai/gpt-5.6-terra")]))
            self._typed.clear()

        return [
            Row([Button("Remove this job", lambda: self.move_on(draft.without_job(job)))]),
            Row(
                [self._box("New job", (), "a name"), self._box("Its model", (), "a model"), Button("Add the job", add)]
            ),
        ]

    def _box(self, label: str, suggestions: Sequence[str], hint: str) -> TextBox:
        return TextBox(label, partial(self._typed.__setitem__, label), self._typed.get(label, ""), suggestions, hint)

    def _text_of(self, label: str, wanted: str) -> str:
        text = self._typed.get(label, "").strip()
        if not text:
            raise InputError(f"type {wanted}.")
        return text

    def sweep(self, draft: RouterDraft, host: str, columns: Sequence[str]) -> pd.DataFrame:
        run = draft.diff.change.after
        assert isinstance(run, RouterRun)
        # A column may be about a provider that the edits have taken out of every list.
        providers = providers_in([*run.sets.values(), *run.rival.sets.values()])
        return Sweeper(run.sets).sweep(as_scenarios(columns, providers))


def _movable(
    steps: Sequence[Step], names: Sequence[str], use: Callable[[list[int], int | None], None], may_be_empty: bool
) -> list[Item]:
    """Steps with buttons. `use` is given their positions in the new order, and the position of the one that moved."""
    items: list[Item] = []
    for place, (step, name) in enumerate(zip(steps, names)):
        # A label must tell its button from every other.
        name += f" ({names[: place + 1].count(name)})" if name in names[:place] else ""
        others = [other for other in range(len(steps)) if other != place]
        up, down = ([*others[:target], place, *others[target:]] for target in (max(place - 1, 0), place + 1))
        buttons = [
            Button(f"Move {name} up", partial(use, up, place), "↑", is_enabled=place > 0),
            Button(f"Move {name} down", partial(use, down, place), "↓", is_enabled=place < len(others)),
            Button(f"Remove {name}", partial(use, others, None), "✕", is_enabled=may_be_empty or bool(others)),
        ]
        items.append(StepWithButtons(step, buttons if others or may_be_empty else ()))
    return items


def _as_one_step(name: str, steps: Sequence[Step]) -> Step:
    """A name, with what its deployments do. One that serves speaks for them all, or else one that waits."""
    if not steps:
        return Step(name, "adds nothing", "It has no deployment, was tried already, or is past max_fallbacks.")
    telling = min(steps, key=lambda step: (step.look != "notable", step.look == "broken"))
    models = (f"{step.title.partition(' ')[2]} {step.text}" for step in steps)
    return telling._replace(title=name, text=first_few(models), where="")
