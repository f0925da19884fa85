"""The widget that shows which light jobs run apart from the heavy work."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from councilsim.core.blocks import Text
from councilsim.core.findings import DEFAULTS
from councilsim.policies.council.council import Council
from councilsim.policies.council.questions import OverridesLike
from councilsim.policies.council.read.councils import as_council
from councilsim.policies.council.rules.overrides import host_noun
from councilsim.policies.council.rules.spec import HEAVY
from councilsim.policies.council.views.crossings import crossing_grid, crossing_summary
from councilsim.render.controls import Choice, Item, Row, TickBox, named
from councilsim.render.host_picker import HostPicker
from councilsim.render.panel import Panel


class Crossings(Panel):
    """A widget that shows which light jobs *cross*, which is to run on another harness than a heavy job does.

    `.result` is the rows on show.

    Args:
        council: The council. By default, the built-in one.
        overrides: The override sets to choose among.

    Example:
        >>> crossings = cs.widgets.Crossings(overrides="data/overrides")
        >>> crossings.use("Override set", "review-on-codex")
        >>> int(crossings.result["disagrees"].sum())
        20
    """

    def __init__(self, council: Council | None = None, overrides: OverridesLike = None) -> None:
        self._council = as_council(council, "the crossings widget")
        self._overrides = self._council.layers(overrides).overrides
        self._hosts = HostPicker([DEFAULTS, *self._overrides.sets], host_noun(self._overrides))
        self._beside = self._council.main_job
        self._disagreeing_only = False
        super().__init__()

    @property
    def _every_row(self) -> pd.DataFrame:
        frame = self._council.crossings(self._overrides.only(self._hosts.host), self._beside)
        return frame[frame["override_set"] == self._hosts.host]

    @property
    def result(self) -> pd.DataFrame:
        """The rows of `Council.crossings()` that are on show."""
        frame = self._every_row
        return (frame[frame["disagrees"]] if self._disagreeing_only else frame).reset_index(drop=True)

    def draw_top(self) -> Sequence[Item]:
        return [crossing_summary(self._council, self._every_row)]

    def draw_controls(self) -> Sequence[Item]:
        heavy_jobs = [name for name, job in self._council.jobs.items() if job.tier == HEAVY]
        if self._beside is None:
            return []
        beside = Choice("Beside", partial(setattr, self, "_beside"), self._beside, named(heavy_jobs))
        only = TickBox("Disagreements only", partial(setattr, self, "_disagreeing_only"), self._disagreeing_only)
        return [Row([*self._hosts.controls(), beside, only])]

    def draw_main(self) -> Sequence[Item]:
        rows = self.result
        if rows.empty:
            return [Text("The flag is right for every light job.")] if self._disagreeing_only else []
        return [crossing_grid(self._council, rows)]
