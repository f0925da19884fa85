"""The explorer: a grid, the explanation of its chosen cell, and a draft that is reviewed as it is edited."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from councilsim.core.blocks import Grid, Text, Tile, Tiles, Verdict
from councilsim.core.board import Board, JobHeading
from councilsim.core.findings import DEFAULTS, ERROR
from councilsim.core.words import counted
from councilsim.render.controls import Button, Control, Item, Row, Tab, TextBox, TickBox
from councilsim.render.host_picker import HostPicker
from councilsim.render.panel import Panel
from councilsim.review.cost.change import CostChange
from councilsim.review.cost.gate import cost_change
from councilsim.review.diff import TONES, Diff
from councilsim.review.draft import Draft
from councilsim.review.explorer.editor import Editor
from councilsim.review.explorer.keep import KeepPage
from councilsim.review.explorer.retire import RetirePage
from councilsim.review.grid import Filter, grid_of

GRID = "Who runs what"
RETIRE = "Retire a model"
REVIEW = "Review"
KEEP = "Keep"


class _Drawn(NamedTuple):
    """What was worked out for one `state` of the explorer. Choosing a cell leaves all of it as it is."""

    state: tuple[object, ...]
    board: Board
    cost: CostChange | None
    jobs: Sequence[JobHeading]
    grid: Grid


class DraftExplorer(Panel):
    """The explorer of a draft. `editor` makes the controls that are particular to its kind."""

    def __init__(self, draft: Draft[Any], editor: Callable[[Callable[[Any], None]], Editor[Any]]) -> None:
        self._draft = draft
        self._editor = editor(self._move_on)
        self._hosts = HostPicker()
        self._filter = Filter()
        self._page = GRID
        self._retire_page = RetirePage(self._show_retirement)
        self._keep_page: KeepPage | None = None
        self._last_drawn: _Drawn | None = None
        if not self._drawn.jobs:
            self._filter = Filter(live_only=False)
        super().__init__()

    @property
    def draft(self) -> Any:
        """The edits so far."""
        return self._draft

    @property
    def policy(self) -> Any:
        """The policy, with those edits."""
        return self._draft.policy

    @property
    def overrides(self) -> Any:
        """The overrides, with those edits."""
        return self._draft.overrides

    @property
    def diff(self) -> Diff:
        """The review of those edits."""
        return self._draft.diff

    @property
    def result(self) -> pd.DataFrame:
        """The rows of the draft's sweep for the chosen host, and for the jobs that pass the filters."""
        drawn = self._drawn
        sweep = self._editor.sweep(self._draft, self._hosts.host, list(drawn.grid.columns))
        is_shown = (sweep["override_set"] == self._hosts.host) & sweep["job"].isin([job.name for job in drawn.jobs])
        return sweep[is_shown].reset_index(drop=True)

    def _move_on(self, draft: Draft[Any]) -> None:
        # An edit that cannot be reviewed is refused here, and not shown as made.
        _ = draft.diff.outcome
        self._draft = draft

    def _show_retirement(self, draft: Draft[Any]) -> None:
        self._move_on(draft)
        self._open(GRID)

    @property
    def _drawn(self) -> _Drawn:
        state = (self._draft, self._editor.state(), self._hosts.host, self._filter)
        last = self._last_drawn
        if last is None or last.state != state:
            board, cost = (last.board, last.cost) if last and last.state[:2] == state[:2] else self._board_and_cost()
            self._hosts.offer(board.hosts, board.host_noun)
            jobs = self._filter.jobs_of(board, self._hosts.host)
            last = self._last_drawn = _Drawn(state, board, cost, jobs, grid_of(board, self._hosts.host, jobs, cost))
        return last

    def _board_and_cost(self) -> tuple[Board, CostChange | None]:
        change = self.diff.change
        given = self._draft.start.side.options
        board = change.after.board(change.before, given)
        assert board is not None
        options = self._editor.options(given, board.providers)
        if options is given:
            return board, self.diff.cost
        return change.after.board(change.before, options) or board, cost_change(change, options)

    def draw_top(self) -> Sequence[Item]:
        diff = self.diff
        tiles = [diff.change.moved_tile()]
        scenario = self.cell[1] if self.cell else None
        costs = (
            answer.tile(self._hosts.host, scenario) for answer in (self._drawn.cost, diff.budget) if answer is not None
        )
        tiles.append(next(filter(None, costs), Tile("Cost a month", "unknown", "no traffic is given")))
        return [self._verdict(), Tiles(tiles)]

    def _verdict(self) -> Verdict:
        diff = self.diff
        if self._draft.edits or not diff.is_quiet:
            return Verdict(diff.headline, TONES[diff.outcome], [diff.reason])
        errors = diff.existing.distinct().count(ERROR)
        standing = f" The files already have {counted(errors, 'error')}: see Review." if errors else ""
        return Verdict("No edits yet", "", [f"Choose a cell to see why it gets its model, and to change it.{standing}"])

    def draw_controls(self) -> Sequence[Item]:
        tabs = Row([Tab(page, partial(self._open, page), page == self._page) for page in (GRID, RETIRE, REVIEW, KEEP)])
        if self._page != GRID:
            return [tabs]
        board = self._drawn.board
        controls: list[Control] = [
            *self._hosts.controls(),
            *self._editor.switches(board.providers),
            TextBox("Find", partial(self._set_filter, "search"), self._filter.search, placeholder="job or model"),
            TickBox("Changed only", partial(self._set_filter, "changed_only"), self._filter.changed_only),
        ]
        if any(job.is_idle for job in board.jobs(DEFAULTS)):
            controls.append(TickBox("Live only", partial(self._set_filter, "live_only"), self._filter.live_only))
        return [tabs, Row(controls)]

    def _open(self, page: str) -> None:
        self._page = page
        self._keep_page = None

    def _set_filter(self, name: str, value: Any) -> None:
        self._filter = self._filter._replace(**{name: value})

    def draw_main(self) -> Sequence[Item]:
        if self._page == RETIRE:
            return self._retire_page.items(self._draft)
        if self._page == REVIEW:
            return self.diff.blocks()
        if self._page == KEEP:
            if self._keep_page is None or self._keep_page.draft is not self._draft:
                self._keep_page = KeepPage(self._draft, self._move_on)
            return self._keep_page.items()

        grid = self._drawn.grid
        self.keep_cell_within(grid)
        return [grid] if grid.rows else [Text("No job passes these filters.")]

    def draw_side(self) -> Sequence[Item]:
        if self._page != GRID or self.cell is None:
            return []
        host = self._hosts.host
        return self._editor.beside(self._draft, host, self.cell, self._drawn.board.why(host, *self.cell))

    def draw_bottom(self) -> Sequence[Item]:
        edits = self._draft.edits
        if not edits:
            return []
        buttons = [
            Button(f"Take back edit {number + 1}: {edit.words}", partial(self._take_back, number), f"{edit.words}  ✕")
            for number, edit in enumerate(edits)
        ]
        return [Row([f"{counted(len(edits), 'edit')}:", *buttons])]

    def _take_back(self, number: int) -> None:
        self._move_on(self._draft.without(number))
