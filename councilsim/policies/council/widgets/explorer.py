"""The explorer: the precedence grid, a cell's explanation, and a what-if draft with its review."""

from collections.abc import Iterable

import ipywidgets as w
import pandas as pd

from councilsim.core.blocks import Block, Text
from councilsim.core.file import PathLike
from councilsim.core.findings import DEFAULTS
from councilsim.core.options import Options
from councilsim.io.sources import DISK
from councilsim.policies.council.budget.workload import Workload
from councilsim.policies.council.council import Council
from councilsim.policies.council.draft import AS_COUNCIL, AS_OVERRIDE_SET, AS_PATCH, EXPORTS, Draft
from councilsim.policies.council.questions import OverridesLike
from councilsim.policies.council.read.councils import as_council
from councilsim.policies.council.read.workload import as_workload
from councilsim.policies.council.rules.overrides import Overrides
from councilsim.policies.council.rules.spec import DEGRADED, HEAVY, LIGHT, TIERS
from councilsim.policies.council.verbs import budget
from councilsim.policies.council.views.crossings import crossing_blocks
from councilsim.policies.council.views.grid import grid_of
from councilsim.policies.council.widgets.filters import filtered
from councilsim.render.panel import ALL, Panel, choice, row, scrolling, text_box, tick_box
from councilsim.review.check import checked
from councilsim.review.diff import Diff

TABS = ("Why", "Diff", "Findings", "Crossings", "Budget")
FILE_NAMES = {AS_OVERRIDE_SET: "draft-overrides.yaml", AS_COUNCIL: "draft-council.yaml", AS_PATCH: "draft.patch"}


class Explorer(Panel):
    """A widget that shows who runs what, explains a cell, and reviews what-if edits, which together are the *draft*.

    `.result` is the filtered sweep. `.council`, `.overrides` and `.diff` follow the draft.

    Args:
        council: The council. By default, the built-in one.
        overrides: The override sets to choose among.
        workload: A workload, its file, or the name of a built-in one. With one, the diff includes its budget.

    Example:
        >>> explorer = cs.widgets.Explorer()
        >>> explorer.job.value = "lens-draft"
        >>> explorer.effort.value = "low"
        >>> explorer.edits["Change the pick"].click()
        >>> explorer.diff.frame()["effort_new"].tolist()
        ['low']
    """

    def __init__(
        self,
        council: Council | None = None,
        overrides: OverridesLike = None,
        workload: Workload | PathLike | None = None,
    ) -> None:
        super().__init__()
        self._draft = Draft.of(as_council(council, "the explorer"), overrides)
        # The drafts that Undo goes back through, oldest first.
        self._earlier: list[Draft] = []
        self._workload = None if workload is None else as_workload(workload)

        self._make_filters()
        self._make_editor()
        self._make_export()
        self.grid = scrolling(520)
        self.tabs = w.Tab([scrolling(480) for _ in TABS], titles=TABS)
        self.watch([self.tabs], self._draw_tab, trait="selected_index")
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
            self._draw_draft()

    def _make_filters(self) -> None:
        self.override_set = choice("Set", [DEFAULTS, *self.overrides.sets])
        self.scenario = choice("Scenario", _or_none(ALL, [*self.council.scenarios, DEGRADED]))
        self.tier = choice("Tier", _or_none(ALL, TIERS))
        self.live = tick_box("Live only", True)
        self.search = text_box("Search", placeholder="job, model or layer")
        self.watch([self.override_set], self._draw_set)
        self.watch([self.scenario, self.tier, self.live, self.search], self._draw_grid)

    def _make_editor(self) -> None:
        council = self.council
        live_jobs_first = dict.fromkeys([*council.live_jobs, *council.jobs])
        self.job = choice("Job", live_jobs_first)
        self.cell_scenario = choice("in", [*council.scenarios, DEGRADED])
        self.model = choice("Model", _or_none("unchanged", council.models))
        self.effort = choice("Effort", _or_none("unchanged", council.efforts))
        buttons = [
            self.button("Change the pick", self._change_pick, button_style="primary"),
            self.button("Override the job", self._override_job),
            self.button("Override its tier", self._override_tier),
            self.button("Undo", self._undo),
            self.button("Reset", self._reset),
        ]
        self.edits = {button.description: button for button in buttons}
        self.watch([self.job, self.cell_scenario], lambda: self._open_tab("Why"), self._draw_tab)

    def _make_export(self) -> None:
        # Only a council that was read from TypeScript has a file to patch.
        kinds = EXPORTS if self.council.typescript else (AS_OVERRIDE_SET, AS_COUNCIL)
        self.export_kind = choice("Export as", kinds)
        self.export_path = text_box("to", value=FILE_NAMES[AS_OVERRIDE_SET])
        self.export = self.button("Export", self._export)
        self.watch([self.export_kind], self._suggest_file_name)

    @property
    def council(self) -> Council:
        """The council, with the draft's edited picks."""
        return self._draft.council

    @property
    def overrides(self) -> Overrides:
        """The override sets, and the draft's own if it has one."""
        return self._draft.overrides

    @property
    def diff(self) -> Diff:
        """The draft against the council that the explorer opened with."""
        return self._draft.diff(workload=self._workload)

    @property
    def result(self) -> pd.DataFrame:
        """The rows of `Council.sweep()` that the grid shows."""
        return filtered(
            self._sweep,
            self.council,
            scenario=self.scenario.value,
            tier=self.tier.value,
            live_only=self.live.value,
            search=self.search.value,
        )

    def _draw_draft(self, set_name: str | None = None) -> None:
        """Draw everything, for the named set or else the chosen one. The draft's own set may have come or gone."""
        set_name = set_name or self.override_set.value
        if len(self.override_set.options) != len(self.overrides) + 1:
            self.override_set.options = [DEFAULTS, *self.overrides.sets]
        self.override_set.value = set_name if set_name in self.override_set.options else DEFAULTS
        self.edits["Undo"].disabled = not self._earlier
        self.edits["Reset"].disabled = not self._earlier
        self._draw_set()

    def _draw_set(self) -> None:
        self._chosen_set = self.overrides.only(self.override_set.value)
        self._sweep = self._rows_of_chosen_set(self.council.sweep(self._chosen_set))
        self._draw_grid()
        self._draw_tab()

    def _rows_of_chosen_set(self, frame: pd.DataFrame) -> pd.DataFrame:
        set_name: str = self.override_set.value
        return frame[frame["override_set"] == set_name]

    def _draw_grid(self) -> None:
        frame = self.result
        self.draw(self.grid, [Text("No job matches these filters.") if frame.empty else grid_of(frame)])

    def _open_tab(self, title: str) -> None:
        self.tabs.selected_index = TABS.index(title)

    def _draw_tab(self) -> None:
        """Only the open tab is computed."""
        index = self.tabs.selected_index or 0
        self.tabs.selected_index = index
        self.draw(self.tabs.children[index], self._tab_blocks(TABS[index]))

    def _tab_blocks(self, title: str) -> list[Block]:
        council = self.council
        if title == "Why":
            return council.explain(self.job.value, self.cell_scenario.value, self._chosen_set).blocks()
        if title == "Diff":
            return self.diff.blocks()
        if title == "Findings":
            return checked(council.run(self.overrides), None, (), Options({}, {}, DISK)).blocks()
        if title == "Budget":
            return budget(council, self._workload, self._chosen_set).blocks()
        tiers = {job.tier for job in council.jobs.values()}
        if LIGHT not in tiers or HEAVY not in tiers:
            return [Text("Nothing can cross without both light and heavy jobs.")]
        return crossing_blocks(self._rows_of_chosen_set(council.crossings(self._chosen_set)))

    def _chosen_edit(self) -> tuple[str, str | None, str | None]:
        """The scenario, the model and the effort. None is a field that is left unchanged."""
        return self.cell_scenario.value, self.model.value or None, self.effort.value or None

    def _change_pick(self) -> None:
        self._move_on_to(self._draft.with_pick(self.job.value, *self._chosen_edit()))

    def _override_job(self) -> None:
        draft = self._draft.with_override(self.job.value, *self._chosen_edit())
        self._move_on_to(draft, draft.set_name)

    def _override_tier(self) -> None:
        draft = self._draft.with_override(self.council.jobs[self.job.value].tier, *self._chosen_edit())
        self._move_on_to(draft, draft.set_name)

    def _move_on_to(self, draft: Draft, set_name: str | None = None) -> None:
        self._earlier.append(self._draft)
        self._draft = draft
        self._open_tab("Diff")
        self._draw_draft(set_name)

    def _undo(self) -> None:
        if self._earlier:
            self._draft = self._earlier.pop()
        self._draw_draft()

    def _reset(self) -> None:
        if self._earlier:
            self._draft = self._earlier[0]
        self._earlier = []
        self._draw_draft()

    def _suggest_file_name(self) -> None:
        self.export_path.value = FILE_NAMES[self.export_kind.value]

    def _export(self) -> None:
        self._draft.export(self.export_kind.value, self.export_path.value)
        message = f"Wrote {self.export_path.value}."
        if self._draft.added and self.export_kind.value != AS_OVERRIDE_SET:
            message += " It holds the picks alone: export the overrides as a set."
        self.say(message)


def _or_none(label: str, names: Iterable[str]) -> list[tuple[str, str]]:
    """A dropdown's options: first one with this label, whose value is empty, and then the names."""
    return [(label, ""), *((name, name) for name in names)]
