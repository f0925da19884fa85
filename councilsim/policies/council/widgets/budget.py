"""Sliders for the ceiling and the failure rate, over who is refused."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from councilsim.core.blocks import Tile, Tiles, assumed
from councilsim.core.file import PathLike
from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import records
from councilsim.core.words import dollars
from councilsim.policies.council.budget.budget import Budget, outlook, rows_of_host, steps_table, totals_table
from councilsim.policies.council.budget.workload import Workload
from councilsim.policies.council.council import Council
from councilsim.policies.council.questions import OverridesLike
from councilsim.policies.council.read.councils import as_council
from councilsim.policies.council.read.workload import as_workload
from councilsim.policies.council.rules.overrides import host_noun
from councilsim.policies.council.rules.words import scenario_words
from councilsim.policies.council.verbs import budget, simulate
from councilsim.policies.council.views.pictures import picture
from councilsim.render.controls import Choice, Control, Item, Row, Slider, Tab, TickBox
from councilsim.render.host_picker import HostPicker
from councilsim.render.panel import Panel

BY_STEP = "By step"
BY_HOST = "By host"
BY_CEILING = "By ceiling"
CALLS = "Calls in a run"
COST = "Cost by model"
ONE_RUN = "One run"


class BudgetSliders(Panel):
    """A widget that shows a workload's budget, with sliders for its ceiling and its failure rate.

    The *ceiling* is the most calls that one run may make. `.result` is the budget at the sliders' values.

    Args:
        council: The council. By default, the built-in one.
        workload: A workload, its file, or the name of a built-in one. By default, `first-review`.
        overrides: The override sets to choose among, and to compare.

    Example:
        >>> sliders = cs.widgets.BudgetSliders()
        >>> sliders.use("Ceiling", 8)
        >>> sliders.result.workload.ceiling
        8
    """

    def __init__(
        self,
        council: Council | None = None,
        workload: Workload | PathLike | None = None,
        overrides: OverridesLike = None,
    ) -> None:
        self._council = as_council(council, "the budget widget")
        self._given = as_workload(workload)
        self._overrides = self._council.layers(overrides).overrides
        # One more than any run can use, so that it refuses nothing.
        self._ample_ceiling = sum(budget(self._council, self._given).plan.most_calls) + 1
        self._ceiling = self._ample_ceiling if self._given.ceiling is None else self._given.ceiling
        self._failure_percent = 10
        self._has_own_rates = True
        self._hosts = HostPicker([DEFAULTS, *self._overrides.sets], host_noun(self._overrides))
        self._scenario = self._council.fullest_scenario
        self._page = BY_STEP
        self._solved: tuple[object, Budget] | None = None
        super().__init__()

    @property
    def workload(self) -> Workload:
        """The workload, with the sliders' ceiling and failure rate."""
        workload = self._given.with_ceiling(self._ceiling)
        return workload if self._has_own_rates else workload.with_failure(self._failure_percent / 100)

    @property
    def result(self) -> Budget:
        """The budget at the sliders' values, for `defaults` and the chosen set."""
        state = (self._ceiling, self._failure_percent, self._has_own_rates, self._hosts.host)
        if self._solved is None or self._solved[0] != state:
            self._solved = state, budget(self._council, self.workload, self._overrides.only(self._hosts.host))
        return self._solved[1]

    def _chosen_rows(self, frame: pd.DataFrame) -> pd.DataFrame:
        return rows_of_host(frame, self._hosts.host, self._scenario)

    def draw_top(self) -> Sequence[Item]:
        (totals,) = records(self._chosen_rows(self.result.frame()))
        tiles = [
            Tile("Calls in a run", f"{totals['expected_calls']:.1f}", "on average"),
            Tile("Cost of a run", dollars(totals["expected_cost"]), "on assumed tokens"),
        ]
        return [outlook(self.result, self._hosts.host, self._scenario), Tiles(tiles)]

    def draw_controls(self) -> Sequence[Item]:
        most = max(self._ample_ceiling, self._given.ceiling or 0)
        failure = "its own" if self._has_own_rates else f"{self._failure_percent}%"
        scenarios = {name: scenario_words(self._council, name) for name in self._council.scenarios}
        controls: list[Control] = [
            Slider("Ceiling", partial(setattr, self, "_ceiling"), self._ceiling, most, f"{self._ceiling:,}"),
            Slider("Failure rate", self._set_failure, self._failure_percent, 100, failure),
            TickBox("The workload's own rates", partial(setattr, self, "_has_own_rates"), self._has_own_rates),
        ]
        pages = (BY_STEP, BY_HOST, BY_CEILING, CALLS, COST, ONE_RUN)
        return [
            Row(controls),
            Row(
                [
                    *self._hosts.controls(),
                    Choice("With", partial(setattr, self, "_scenario"), self._scenario, scenarios),
                ]
            ),
            Row([Tab(page, partial(setattr, self, "_page", page), page == self._page) for page in pages]),
        ]

    def _set_failure(self, percent: int) -> None:
        self._failure_percent = percent
        self._has_own_rates = False

    def draw_main(self) -> Sequence[Item]:
        result = self.result
        if self._page == BY_STEP:
            return [steps_table(self._chosen_rows(result.steps())), *assumed(result.assumptions)]
        if self._page == BY_HOST:
            return [totals_table(budget(self._council, self.workload, self._overrides)), *assumed(result.assumptions)]
        if self._page == BY_CEILING:
            every_ceiling = Budget.of(result.plan, range(self._ample_ceiling + 1))
            return [picture("refusals", self._chosen_rows(every_ceiling.frame()), self._page)]
        if self._page == CALLS:
            return [picture("call_distribution", self._chosen_rows(result.distribution()), self._page)]
        if self._page == COST:
            return [picture("cost_by_model", self._chosen_rows(result.calls_by("model")), self._page)]
        run = simulate(self._council, self.workload, self._overrides.only(self._hosts.host), scenario=self._scenario)
        return [picture("allowance", run.frame(), self._page)]
