"""Showing a frame as a grid."""

import pandas as pd

from councilsim.core.answer import Answer
from councilsim.core.errors import InputError
from councilsim.core.frames import frame_with, one_of
from councilsim.policies import KINDS
from councilsim.render.result import Shown

MOST_ROWS = 200
WHAT_TO_PASS = "one set's rows of a sweep() or of seats()"


def show_grid(frame: pd.DataFrame | Answer) -> Shown:
    """Show one set's picks as a grid, with a row for each job or seat and a column for each scenario.

    Args:
        frame: One set's rows of a council's `sweep()` or `seats()` or of a router's `sweep()`, or a result whose frame
            they are.

    Returns:
        The grid. It displays itself, and has `render(format)`.

    Example:
        >>> cs.show_grid(cs.load().seats()).render().split()[:4]
        ['seat', 'both', 'claude-only', 'codex-only']
    """
    picks = one_of(frame_with(frame, ("scenario", "model", "effort"), WHAT_TO_PASS), "override_set")
    for kind in KINDS:
        grid = None if kind.grid_of is None else kind.grid_of(picks)
        if grid is not None:
            return Shown(picks, [grid._replace(rows=grid.rows[:MOST_ROWS], left_out=len(grid.rows[MOST_ROWS:]))])
    raise InputError(f"this frame has no grid. Pass {WHAT_TO_PASS}.")
