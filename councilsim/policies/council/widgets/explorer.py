"""The explorer: the precedence grid, a cell's explanation, and a what-if draft with its review."""

from typing import Any

import ipywidgets as w
import pandas as pd

from councilsim.core.blocks import Block, Text
from councilsim.core.findings import DEFAULTS
from councilsim.policies.council.council import Council
from councilsim.policies.council.draft import EXPORTS, Draft
from councilsim.policies.council.read.councils import as_council
from councilsim.policies.council.read.workload import as_workload
from councilsim.policies.council.rules.layers import Cases
from councilsim.policies.council.rules.spec import DEGRADED, HEAVY, LIGHT, TIERS
from councilsim.policies.council.verbs import budget
from councilsim.policies.council.views.crossings import crossing_blocks
from councilsim.policies.council.views.grid import grid_of
from councilsim.render.panel import ALL, Panel, choice, row, scrolling, text_box, tick_box
from councilsim.review.check import checked
from councilsim.review.diff import Diff

UNCHANGED = ("unchanged", "")
TABS = ("Why", "Diff", "Findings", "Crossings", "Budget")
FILE_NAMES = dict(zip(EXPORTS, ("draft-overrides.yaml", "draft-council.yaml", "draft.patch")))


class Explorer(Panel):
    """`.result` is the filtered sweep. `.council`, `.overrides` and `.diff` follow the draft."""

    def __init__(self, council: Council | None = None, overrides: Cases = None, workload: Any = None) -> None:
        super().__init__()
        council = as_council(council, "the explorer")
        self._history = [Draft.of(council, overrides)]
        self._workload = None if workload is None else as_workload(workload)
        scenarios = [*council.scenarios, DEGRADED]

        self.override_set = choice("Set", [DEFAULTS, *self.overrides.sets])
        self.scenario = choice("Scenario", [(ALL, ""), *zip(scenarios, scenarios)])
        self.tier = choice("Tier", [(ALL, ""), *zip(TIERS, TIERS)])
        self.live = tick_box("Live only", True)
        self.search = text_box("Search", placeholder="job, model or layer")
        self.grid = scrolling(520)

        self.job = choice("Job", dict.fromkeys([*council.live_jobs, *council.jobs]))
        self.cell_scenario = choice("in", scenarios)
        self.model = choice("Model", [UNCHANGED, *zip(council.models, council.models)])
        self.effort = choice("Effort", [UNCHANGED, *zip(council.efforts, council.efforts)])
        self.edits = {
            "Change the pick": self.button("Change the pick", self._change_pick, button_style="primary"),
            "Override the job": self.button("Override the job", lambda: self._override(self.job.value)),
            "Override its tier": self.button(
                "Override its tier", lambda: self._override(council.jobs[self.job.value].tier)
            ),
            "Undo": self.button("Undo", lambda: self._go_to(self._history[:-1] or self._history)),
            "Reset": self.button("Reset", lambda: self._go_to(self._history[:1])),
        }
        self.tabs = w.Tab([scrolling(480) for _ in TABS], titles=TABS)
        self.export_kind = choice("Export as", EXPORTS if council.typescript else EXPORTS[:-1])
        self.export_path = text_box("to", value=FILE_NAMES[EXPORTS[0]])
        self.export = self.button("Export", self._export)

        self.watch([self.override_set], self._sweep, self._draw_grid, self._draw_tab)
        self.watch([self.scenario, self.tier, self.live, self.search], self._draw_grid)
        self.watch([self.job, self.cell_scenario], lambda: self._draw_tab("Why"))
        self.watch([self.tabs], self._draw_tab, trait="selected_index")
        self.watch([self.export_kind], lambda: setattr(self.export_path, "value", FILE_NAMES[self.export_kind.value]))
        self.children = [
            row(self.override_set, self.scenario, self.tier, self.live, self.search),
            self.grid,
            row(self.job, self.cell_scenario, self.model, self.effort),
            row(*self.edits.values()),
            self.message,
            self.tabs,
            row(self.export_kind, self.export_path, self.export),
        ]
        with self.reporting():
            self._go_to(self._history)

    @property
    def council(self) -> Council:
        return self._history[-1].council

    @property
    def overrides(self) -> Any:
        return self._history[-1].overrides

    @property
    def diff(self) -> Diff:
        return self._history[-1].diff(workload=self._workload)

    @property
    def result(self) -> pd.DataFrame:
        frame, jobs = self._swept, self.council.jobs
        keep = frame["job"].isin(
            [j for j in (self.council.live_jobs if self.live.value else jobs) if self.tier.value in ("", jobs[j].tier)]
        )
        if self.scenario.value:
            keep &= frame["scenario"] == self.scenario.value
        if wanted := self.search.value.strip().casefold():
            found = frame["job"].isin(
                [name for name, job in jobs.items() if wanted in f"{name} {job.label}".casefold()]
            )
            for column in ("model", "effort", "harness", "source"):
                found |= frame[column].isin(
                    [name for name in frame[column].cat.categories if wanted in name.casefold()]
                )
            keep &= frame["job"].isin(frame["job"][found & keep].unique())
        return frame[keep].reset_index(drop=True)

    def _sweep(self) -> None:
        self._set = self.overrides.only(self.override_set.value)
        frame = self.council.sweep(self._set)
        self._swept = frame[frame["override_set"] == self.override_set.value]

    def _draw_grid(self) -> None:
        frame = self.result
        self.draw(self.grid, [grid_of(frame) if len(frame) else Text("No job matches these filters.")])

    def _draw_tab(self, title: str | None = None) -> None:
        """Only the open tab is computed."""
        self.tabs.selected_index = TABS.index(title) if title else self.tabs.selected_index or 0
        self.draw(self.tabs.children[self.tabs.selected_index], self._tab_blocks(TABS[self.tabs.selected_index]))

    def _tab_blocks(self, title: str) -> list[Block]:
        council = self.council
        if title == "Why":
            return council.explain(self.job.value, self.cell_scenario.value, self._set).blocks()
        if title == "Diff":
            return self.diff.blocks()
        if title == "Findings":
            return checked(council.run(self.overrides), None, ()).blocks()
        if title == "Budget":
            return budget(council, self._workload, self._set).blocks()
        if not {LIGHT, HEAVY} <= {job.tier for job in council.jobs.values()}:
            return [Text("Nothing can cross without both light and heavy jobs.")]
        frame = council.crossings(self._set)
        return crossing_blocks(frame[frame["override_set"] == self.override_set.value])

    def _edit(self) -> tuple[str, str | None, str | None]:
        return self.cell_scenario.value, self.model.value or None, self.effort.value or None

    def _change_pick(self) -> None:
        draft = self._history[-1].with_pick(self.job.value, *self._edit())
        self._go_to([*self._history, draft], "Diff")

    def _override(self, target: str) -> None:
        draft = self._history[-1].with_override(target, *self._edit())
        self._go_to([*self._history, draft], "Diff", draft.set_name)

    def _go_to(self, history: list[Draft], tab: str | None = None, shown: str | None = None) -> None:
        self._history, shown = history, shown or self.override_set.value
        if len(self.override_set.options) != len(self.overrides) + 1:
            self.override_set.options = [DEFAULTS, *self.overrides.sets]
        self.override_set.value = shown if shown in self.override_set.options else DEFAULTS
        self.edits["Undo"].disabled = self.edits["Reset"].disabled = len(history) == 1
        self._sweep()
        self._draw_grid()
        self._draw_tab(tab)

    def _export(self) -> None:
        draft, kind = self._history[-1], self.export_kind.value
        draft.export(kind, self.export_path.value)
        left_out = " It holds the picks alone: export the overrides as a set." * bool(
            draft.added and kind != EXPORTS[0]
        )
        self.say(f"Wrote {self.export_path.value}.{left_out}")
