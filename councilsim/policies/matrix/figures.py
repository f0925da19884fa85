"""A matrix's figure."""

from typing import NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from councilsim.core.errors import InputError, known_name
from councilsim.core.frames import frame_with, records
from councilsim.policies.matrix.contexts import every_combination, read_contexts
from councilsim.policies.matrix.rules import STANDARD_DIMENSIONS, Rules
from councilsim.policies.matrix.sweep import outcomes, sweep
from councilsim.render.canvas import axes_for, draw_cell, lay_out_cells, plain
from councilsim.render.cells import cell_text
from councilsim.render.colours import model_colour, tint

WHAT_TO_PASS = "a matrix's sweep over two dimensions, such as matrix.sweep(matrix.contexts(phase=[...], skill=[...]))"
LABEL_WIDTH = 24
MOST_ROWS = 12
MOST_COLUMNS = 5


class _Winner(NamedTuple):
    rule: str
    model: str


def winners(
    frame: pd.DataFrame | Rules,
    ax: Axes | None = None,
    *,
    rows: str | None = None,
    columns: str | None = None,
) -> Figure | SubFigure:
    """Draw a grid of two dimensions, with the winning rule and its model in each cell.

    Args:
        frame: A matrix's sweep. If it has further dimensions, they must not change the winner of any cell. Or a matrix,
            which is drawn over the two dimensions that have the most values.
        ax: Where to draw. By default, in a new figure.
        rows: The dimension that runs down. By default, the frame's first column.
        columns: The dimension that runs across. By default, its second.

    Returns:
        The matplotlib figure.

    Example:
        >>> matrix = cs.load("data/matrix/rules.yaml")
        >>> contexts = matrix.contexts(phase=["triage", "draft"], skill=["docs", None])
        >>> cs.figures.winners(matrix.sweep(contexts))
        <Figure: Who wins, by phase and skill, data ...>
    """
    if isinstance(frame, Rules):
        frame = _over_two_dimensions(frame)
    swept = frame_with(frame, outcomes(tuning=()), WHAT_TO_PASS)
    inputs = list(swept.columns[: list(swept.columns).index("rule")])
    if len(inputs) < 2:
        raise InputError("this figure needs contexts with two dimensions. Make them with matrix.contexts().")
    down = known_name("dimension", rows or inputs[0], inputs)
    across = known_name("dimension", columns or inputs[1], inputs)

    cells = _winner_by_cell(swept, down, across)
    row_labels = list(dict.fromkeys(row for row, _ in cells))
    column_labels = list(dict.fromkeys(column for _, column in cells))
    width = 2.2 + 1.6 * len(column_labels)
    height = 1.1 + 0.5 * len(row_labels)
    ax = axes_for(ax, swept, f"Who wins, by {down} and {across}", width, height)
    lay_out_cells(ax, row_labels, column_labels)
    for (row, column), winner in cells.items():
        text = f"{plain(winner.model, LABEL_WIDTH)}\n{plain(winner.rule, LABEL_WIDTH)}"
        colour = model_colour(winner.model)
        draw_cell(ax, row_labels.index(row), column_labels.index(column), text, tint(colour), colour)
    return ax.figure


def _over_two_dimensions(matrix: Rules) -> pd.DataFrame:
    """A sweep of the first values that rules name, and of no value."""
    by_size = sorted(matrix.values, key=lambda dimension: -len(matrix.values[dimension]))
    down, across = list(dict.fromkeys([*by_size, *STANDARD_DIMENSIONS]))[:2]
    values = {
        down: list(matrix.values.get(down, ()))[:MOST_ROWS],
        across: list(matrix.values.get(across, ()))[:MOST_COLUMNS],
    }
    contexts = every_combination({dimension: [*named, None] for dimension, named in values.items()})
    return sweep(matrix, read_contexts(contexts, matrix), matrix.tuning)


def _winner_by_cell(swept: pd.DataFrame, down: str, across: str) -> dict[tuple[str, str], _Winner]:
    cells: dict[tuple[str, str], _Winner] = {}
    for context in records(swept):
        row = cell_text(context[down]) or "(none)"
        column = cell_text(context[across]) or "(none)"
        winner = _Winner(context["rule"], context["model"])
        if cells.setdefault((row, column), winner) != winner:
            raise InputError(f"more than one rule wins at {row} and {column}. Hold the other dimensions fixed.")
    return cells
