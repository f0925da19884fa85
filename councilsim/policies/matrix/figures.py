"""A matrix's figure."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from councilsim.core.errors import InputError, known_name
from councilsim.core.frames import records
from councilsim.render.canvas import axes_for, draw_cell, lay_out_cells, plain
from councilsim.render.cells import cell_text
from councilsim.render.colours import model_colour, tint


def winners(frame: pd.DataFrame, ax: Axes | None = None, *, rows: str | None = None, columns: str | None = None) -> Any:
    """A matrix's sweep over two dimensions, by default its first two columns: the rule and model in each cell."""
    inputs = list(frame.columns[: list(frame.columns).index("rule")])
    if len(inputs) < 2:
        raise InputError("this figure needs contexts with two dimensions. Make them with matrix.contexts().")
    axes = [known_name("dimension", name or default, inputs) for name, default in zip((rows, columns), inputs)]
    cells: dict[tuple[str, ...], dict[str, Any]] = {}
    for row in records(frame):
        at = tuple(cell_text(row[name]) or "(none)" for name in axes)
        if (cells.setdefault(at, row)["rule"], cells[at]["model"]) != (row["rule"], row["model"]):
            raise InputError(f"more than one rule wins at {' and '.join(at)}. Hold the other dimensions fixed.")
    down, across = (list(dict.fromkeys(at[axis] for at in cells)) for axis in range(2))
    ax = axes_for(ax, frame, f"Who wins, by {axes[0]} and {axes[1]}", 2.2 + 1.6 * len(across), 1.1 + 0.5 * len(down))
    lay_out_cells(ax, down, across)
    for (row_name, column_name), cell in cells.items():
        text, colour = f"{plain(cell['model'], 24)}\n{plain(cell['rule'], 24)}", model_colour(cell["model"])
        draw_cell(ax, down.index(row_name), across.index(column_name), text, tint(colour), colour)
    return ax.figure
