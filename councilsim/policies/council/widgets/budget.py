"""Sliders for the ceiling and the failure rate, over the budget's figures."""

import ipywidgets as w
import pandas as pd

from councilsim.core.blocks import Picture, Table, assumed
from councilsim.core.file import PathLike
from councilsim.core.findings import DEFAULTS
from councilsim.policies.council.budget.budget import Budget
from councilsim.policies.council.budget.workload import Workload
from councilsim.policies.council.council import Council
from councilsim.policies.council.questions import OverridesLike
from councilsim.policies.council.read.councils import as_council
from councilsim.policies.council.read.workload import as_workload
from councilsim.policies.council.rules.overrides import Overrides
from councilsim.policies.council.verbs import budget, simulate
from councilsim.policies.council.views.pictures import picture
from councilsim.render.panel import LABEL, Panel, choice, row, tick_box

CALLS = "Calls in a run"
REFUSALS = "Refusals by ceiling"
COST = "Cost by model"
ONE_RUN = "One run"


class BudgetSliders(Panel):
    """A widget that shows a workload's budget, with sliders for its ceiling and its failure rate.

    The *ceiling* is the most calls that one run may make. `.result` is the budget at the sliders' values.

    Args:
        council: The council. By default, the built-in one.
        workload: A workload, its file, or the name of a built-in one. By default, `first-review`.
        overrides: The override sets to choose among.

    Example:
        >>> sliders = cs.widgets.BudgetSliders()
        >>> sliders.ceiling.value = 8
        >>> sliders.result.workload.ceiling
        8
    """

    def __init__(
        self,
        council: Council | None = None,
        workload: Workload | PathLike | None = None,
        overrides: OverridesLike = None,
    ) -> None:
        super().__init__()
        self._council = as_council(council, "the budget widget")
        self._workload = as_workload(workload)
        self._overrides = self._council.layers(overrides).overrides
        # One more than any run can use, so that it refuses nothing.
        self._ample_ceiling = sum(budget(self._council, self._workload).plan.most_calls) + 1

        self._make_sliders()
        self.own_rates = tick_box("The workload's own rates", True)
        self.override_set = choice("Set", [DEFAULTS, *self._overrides.sets])
        self.scenario = choice("Scenario", self._council.scenarios)
        self.figure = w.ToggleButtons(options=(CALLS, REFUSALS, COST, ONE_RUN))
        self.view = w.HTML()

        self.watch([self.failure], self._use_the_failure_slider, self._draw)
        self.watch([self.ceiling, self.own_rates, self.override_set, self.scenario, self.figure], self._draw)
        self.children = [
            row(self.ceiling, self.failure, self.own_rates),
            row(self.override_set, self.scenario),
            self.figure,
            self.message,
            self.view,
        ]
        with self.reporting():
            self._draw()

    def _make_sliders(self) -> None:
        ceiling = self._ample_ceiling if self._workload.ceiling is None else self._workload.ceiling
        self.ceiling = w.IntSlider(
            value=ceiling,
            min=0,
            max=max(self._ample_ceiling, ceiling),
            description="Ceiling",
            continuous_update=False,
            style=LABEL,
        )
        self.failure = w.FloatSlider(
            value=0.1,
            min=0,
            max=1,
            step=0.01,
            description="Failure rate",
            readout_format=".0%",
            continuous_update=False,
            style=LABEL,
        )

    @property
    def workload(self) -> Workload:
        """The workload, with the sliders' ceiling and failure rate."""
        workload = self._workload.with_ceiling(self.ceiling.value)
        if self.own_rates.value:
            return workload
        return workload.with_failure(self.failure.value)

    @property
    def result(self) -> Budget:
        """The budget at the sliders' values, for `defaults` and the chosen set."""
        return budget(self._council, self.workload, self._chosen_set())

    def _use_the_failure_slider(self) -> None:
        self.own_rates.value = False

    def _chosen_set(self) -> Overrides:
        return self._overrides.only(self.override_set.value)

    def _chosen_rows(self, frame: pd.DataFrame) -> pd.DataFrame:
        set_name: str = self.override_set.value
        scenario: str = self.scenario.value
        return frame[(frame["override_set"] == set_name) & (frame["scenario"] == scenario)]

    def _draw(self) -> None:
        result = self.result
        totals = self._chosen_rows(result.frame()).drop(columns=["override_set", "scenario"])
        self.draw(self.view, [Table(totals), self._picture(result), *assumed(result.assumptions)])

    def _picture(self, result: Budget) -> Picture:
        title = self.figure.value
        if title == CALLS:
            return picture("call_distribution", self._chosen_rows(result.distribution()), title)
        if title == REFUSALS:
            every_ceiling = Budget.of(result.plan, range(self._ample_ceiling + 1))
            return picture("refusals", self._chosen_rows(every_ceiling.frame()), title)
        if title == COST:
            return picture("cost_by_model", self._chosen_rows(result.calls_by("model")), title)
        run = simulate(self._council, self.workload, self._chosen_set(), scenario=self.scenario.value)
        return picture("allowance", run.frame(), title)
