"""Widgets about what runs where: crossings, and a host's Model Mappings."""

import ipywidgets as w
import pandas as pd

from councilsim.core.file import PathLike
from councilsim.core.findings import DEFAULTS
from councilsim.policies.council.council import Council
from councilsim.policies.council.questions import OverridesLike
from councilsim.policies.council.read.councils import as_council
from councilsim.policies.council.rules.spec import DEGRADED, HEAVY
from councilsim.policies.council.settings.settings import Settings
from councilsim.policies.council.verbs import load_settings
from councilsim.policies.council.views.crossings import crossing_blocks
from councilsim.render.panel import Panel, choice, row, scrolling, tick_box


class Crossings(Panel):
    """A widget that shows which light jobs *cross*, which is to run on another harness than a heavy job does.

    `.result` is the rows on show.

    Args:
        council: The council. By default, the built-in one.
        overrides: The override sets to choose among.

    Example:
        >>> crossings = cs.widgets.Crossings()
        >>> crossings.scenario.value = "claude-only"
        >>> bool(crossings.result["really_crosses"].any())
        False
    """

    def __init__(self, council: Council | None = None, overrides: OverridesLike = None) -> None:
        super().__init__()
        council = as_council(council, "the crossings widget")
        self._council = council
        self._overrides = council.layers(overrides).overrides
        heavy_jobs = [name for name, job in council.jobs.items() if job.tier == HEAVY]
        anchor_first = sorted(heavy_jobs, key=lambda name: name != council.anchor)

        self.override_set = choice("Set", [DEFAULTS, *self._overrides.sets])
        self.scenario = choice("Scenario", council.scenarios)
        self.beside = choice("Beside", anchor_first)
        self.disagreeing = tick_box("Disagreements only")
        self.view = scrolling(560)

        controls = [self.override_set, self.scenario, self.beside, self.disagreeing]
        self.watch(controls, self._draw)
        self.children = [row(*controls), self.message, self.view]
        with self.reporting():
            self._draw()

    @property
    def result(self) -> pd.DataFrame:
        """The rows of `Council.crossings()` that are on show."""
        set_name: str = self.override_set.value
        scenario: str = self.scenario.value
        frame = self._council.crossings(self._overrides.only(set_name), self.beside.value)
        is_shown = (frame["override_set"] == set_name) & (frame["scenario"] == scenario)
        if self.disagreeing.value:
            is_shown &= frame["disagrees"]
        return frame[is_shown].reset_index(drop=True)

    def _draw(self) -> None:
        self.draw(self.view, crossing_blocks(self.result))


class ModelMappings(Panel):
    """A widget that edits a host's settings as its Model Mappings page does, and shows what saving would change.

    `.result` is the settings with the edits so far. Nothing is written until Save is pressed.

    Args:
        settings: A host's settings, or the path of their file, which need not exist yet.
        council: The council to read a path against. By default, the built-in one.

    Example:
        >>> mappings = cs.widgets.ModelMappings("data/hosts/stock.json")
        >>> mappings.effort.value = "low"
        >>> mappings.set.click()
        >>> mappings.result.changed
        True
    """

    def __init__(self, settings: Settings | PathLike, council: Council | None = None) -> None:
        super().__init__()
        self.result = settings if isinstance(settings, Settings) else load_settings(settings, council)
        self._make_choices()
        self.set = self.button("Set", self._set, self._draw)
        self.reset = self.button("Reset role", self._reset, self._draw)
        self.reload = self.button("Discard and reload", self._reload, self._draw)
        self.save = self.button("Save", self._save, self._draw, button_style="primary")
        self.view = w.HTML()
        self.effect = scrolling(480)

        self.watch([self.provider, self.role, self.column], self._draw)
        self.children = [
            self.provider,
            self.view,
            row(self.role, self.column, self.model, self.effort, self.set, self.reset),
            self.effect,
            row(self.save, self.reload),
            self.message,
        ]
        self.layout.align_items = "flex-start"
        with self.reporting():
            self._draw()

    def _make_choices(self) -> None:
        council = self.result.council
        usable_alone = [
            provider for provider, harness in council.providers.items() if council.scenario_for(harness) != DEGRADED
        ]
        self.provider = choice("Enabled provider", usable_alone)
        self.role = choice("Role", [(role.label, name) for name, role in council.declared_roles.items()])
        self.column = choice("Column", ["Dual", "Single"])
        self.model = choice("Model", council.models)
        self.effort = choice("Effort", council.efforts)

    def _chosen_cell(self) -> tuple[str, str]:
        """The job of the chosen role, and the scenario of the chosen column."""
        job = self.result.council.declared_roles[self.role.value].job
        scenario = self.result.roles(self.provider.value).columns()[self.column.value]
        return job, scenario

    def _set(self) -> None:
        job, scenario = self._chosen_cell()
        self.result = self.result.set(job, scenario, self.model.value, self.effort.value)

    def _reset(self) -> None:
        self.result = self.result.reset(self.role.value)

    def _reload(self) -> None:
        self.result = load_settings(self.result.path, self.result.council)

    def _save(self) -> None:
        self.result = self.result.save()
        self.say(f"Saved {self.result.path}.")

    def _draw(self) -> None:
        roles = self.result.roles(self.provider.value)
        pick = roles.pick(*self._chosen_cell())
        # A role's constant may name a model that the council has dropped.
        if pick is not None and pick.model in self.model.options:
            self.model.value = pick.model
            self.effort.value = pick.effort
        self.save.disabled = not self.result.changed
        self.draw(self.view, roles.blocks())
        self.draw(self.effect, self.result.preview().blocks())
