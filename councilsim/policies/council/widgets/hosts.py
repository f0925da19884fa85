"""Widgets about what runs where: crossings, and a host's Model Mappings."""

import ipywidgets as w
import pandas as pd

from councilsim.core.file import PathLike
from councilsim.core.findings import DEFAULTS
from councilsim.policies.council.council import Council
from councilsim.policies.council.read.councils import as_council
from councilsim.policies.council.rules.layers import Cases
from councilsim.policies.council.rules.spec import DEGRADED, HEAVY
from councilsim.policies.council.settings import Settings
from councilsim.policies.council.verbs import load_settings
from councilsim.policies.council.views.crossings import crossing_blocks
from councilsim.render.panel import Panel, choice, row, scrolling, tick_box


class Crossings(Panel):
    """`.result` is the rows on show."""

    def __init__(self, council: Council | None = None, overrides: Cases = None) -> None:
        super().__init__()
        self._council = council = as_council(council, "the crossings widget")
        self._overrides = council.layers(overrides).overrides
        heavy = sorted(
            (name for name, job in council.jobs.items() if job.tier == HEAVY), key=lambda name: name != council.anchor
        )
        self.override_set = choice("Set", [DEFAULTS, *self._overrides.sets])
        self.scenario = choice("Scenario", council.scenarios)
        self.beside = choice("Beside", heavy)
        self.disagreeing = tick_box("Disagreements only")
        self.view = scrolling(560)
        controls = [self.override_set, self.scenario, self.beside, self.disagreeing]
        self.watch(controls, self._draw)
        self.children = [row(*controls), self.message, self.view]
        with self.reporting():
            self._draw()

    @property
    def result(self) -> pd.DataFrame:
        name = self.override_set.value
        frame = self._council.crossings(self._overrides.only(name), self.beside.value)
        shown = (frame["override_set"] == name) & (frame["scenario"] == self.scenario.value)
        return frame[shown & (frame["disagrees"] | (not self.disagreeing.value))].reset_index(drop=True)

    def _draw(self) -> None:
        self.draw(self.view, crossing_blocks(self.result))


class ModelMappings(Panel):
    """`.result` is the settings with the edits so far. Nothing is written until Save is pressed."""

    def __init__(self, settings: Settings | PathLike, council: Council | None = None) -> None:
        super().__init__()
        self.result = settings if isinstance(settings, Settings) else load_settings(settings, council)
        council = self.result.council
        alone = [name for name, harness in council.providers.items() if council.scenario_for(harness) != DEGRADED]
        self.provider = choice("Enabled provider", alone)
        self.role = choice("Role", [(role.label, name) for name, role in council.declared_roles.items()])
        self.column = choice("Column", ["Dual", "Single"])
        self.model, self.effort = choice("Model", council.models), choice("Effort", council.efforts)
        self.set = self.button("Set", self._set, self._draw)
        self.reset = self.button("Reset role", self._reset, self._draw)
        self.reload = self.button("Discard and reload", self._reload, self._draw)
        self.save = self.button("Save", self._save, self._draw, button_style="primary")
        self.view, self.effect = w.HTML(), scrolling(480)
        self.watch([self.provider, self.role, self.column], self._draw)
        editing = row(self.role, self.column, self.model, self.effort, self.set, self.reset)
        self.children = [self.provider, self.view, editing, self.effect, row(self.save, self.reload), self.message]
        self.layout.align_items = "flex-start"
        with self.reporting():
            self._draw()

    def _cell(self) -> tuple[str, str]:
        job = self.result.council.declared_roles[self.role.value].job
        return job, self.result.roles(self.provider.value).columns()[self.column.value]

    def _set(self) -> None:
        self.result = self.result.set(*self._cell(), self.model.value, self.effort.value)

    def _reset(self) -> None:
        self.result = self.result.reset(self.role.value)

    def _reload(self) -> None:
        self.result = load_settings(self.result.path, self.result.council)

    def _save(self) -> None:
        self.result = self.result.save()
        self.say(f"Saved {self.result.path}.")

    def _draw(self) -> None:
        roles = self.result.roles(self.provider.value)
        if (pick := roles.pick(*self._cell())) and pick.model in self.model.options:
            self.model.value, self.effort.value = pick
        self.save.disabled = not self.result.changed
        self.draw(self.view, roles.blocks())
        self.draw(self.effect, self.result.preview().blocks())
