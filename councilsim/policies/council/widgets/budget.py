"""Sliders for the ceiling and the failure rate, over the budget's figures."""

from typing import Any

import ipywidgets as w

from councilsim.core.blocks import Picture, Table
from councilsim.core.findings import DEFAULTS
from councilsim.policies.council.budget.budget import Budget
from councilsim.policies.council.budget.workload import Workload, assumed
from councilsim.policies.council.council import Council
from councilsim.policies.council.read.councils import as_council
from councilsim.policies.council.read.workload import as_workload
from councilsim.policies.council.rules.layers import Cases
from councilsim.policies.council.verbs import budget, simulate
from councilsim.render.panel import LABEL, Panel, choice, row, tick_box

FIGURES = ("Calls in a run", "Refusals by ceiling", "Cost by model", "One run")


class BudgetSliders(Panel):
    """`.result` is the budget at the sliders' values."""

    def __init__(self, council: Council | None = None, workload: Any = None, overrides: Cases = None) -> None:
        super().__init__()
        self._council = council = as_council(council, "the budget widget")
        self._workload, self._overrides = as_workload(workload), council.layers(overrides).overrides
        self._most = sum(budget(council, self._workload).plan.most) + 1
        start = self._most if self._workload.ceiling is None else self._workload.ceiling
        sliding = {"continuous_update": False, "style": LABEL}
        self.ceiling = w.IntSlider(start, min=0, max=max(self._most, start), description="Ceiling", **sliding)
        self.failure = w.FloatSlider(
            0.1, min=0, max=1, step=0.01, description="Failure rate", readout_format=".0%", **sliding
        )
        self.own_rates = tick_box("The workload's own rates", True)
        self.override_set = choice("Set", [DEFAULTS, *self._overrides.sets])
        self.scenario = choice("Scenario", council.scenarios)
        self.figure = w.ToggleButtons(options=FIGURES)
        self.view = w.HTML()
        self.watch([self.failure], lambda: setattr(self.own_rates, "value", False), self._draw)
        self.watch([self.ceiling, self.own_rates, self.override_set, self.scenario, self.figure], self._draw)
        sliders = row(self.ceiling, self.failure, self.own_rates)
        self.children = [sliders, row(self.override_set, self.scenario), self.figure, self.message, self.view]
        with self.reporting():
            self._draw()

    @property
    def workload(self) -> Workload:
        workload = self._workload.with_ceiling(self.ceiling.value)
        return workload if self.own_rates.value else workload.with_failure(self.failure.value)

    @property
    def result(self) -> Budget:
        return budget(self._council, self.workload, self._set())

    def _set(self) -> Any:
        return self._overrides.only(self.override_set.value)

    def _draw(self) -> None:
        from councilsim.policies.council.budget import figures

        result, scenario = self.result, self.scenario.value

        def chosen(frame: Any) -> Any:
            return frame[(frame["override_set"] == self.override_set.value) & (frame["scenario"] == scenario)]

        drawings = (
            lambda: figures.call_distribution(chosen(result.distribution())),
            lambda: figures.refusals(chosen(Budget.of(result.plan, range(self._most + 1)).frame())),
            lambda: figures.cost_by_model(chosen(result.calls_by("model"))),
            lambda: figures.allowance(simulate(self._council, self.workload, self._set(), scenario=scenario).frame()),
        )
        picture = Picture(drawings[FIGURES.index(self.figure.value)], self.figure.value)
        self.draw(self.view, [Table(chosen(result.frame()).iloc[:, 2:]), picture, *assumed(result.assumptions)])
