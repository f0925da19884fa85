"""The figure of a ladder, for any kind whose explanation has one.

A *ladder* lists the layers that could give a field its value, the highest first. Each is a *rung*.
"""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from councilsim.core.answer import Answer
from councilsim.core.errors import InputError
from councilsim.core.frames import frame_with, records
from councilsim.render.canvas import BLANK, axes_for, draw_cell, lay_out_cells, plain
from councilsim.render.colours import FAINT_INK, INK, layer_colour, model_colour, tint

COLUMNS = ("field", "layer", "offered", "outcome")
WHAT_TO_PASS = "what explain(...) gives for a policy with layers, or its frame"


def ladder(frame: pd.DataFrame | Answer, ax: Axes | None = None) -> Figure | SubFigure:
    """Draw what each layer offered each field, the highest layer first, and which offer won.

    Args:
        frame: What a council's or a chain's `explain` gives, or its frame.
        ax: The matplotlib axes to draw on. By default, those of a new figure.

    Returns:
        The matplotlib figure.

    Example:
        >>> cs.figures.ladder(cs.load().explain("lens-draft", "both"))
        <Figure: The highest offer wins, data ...>
    """
    rungs = frame_with(frame, COLUMNS, WHAT_TO_PASS)
    if rungs.empty:
        raise InputError(f"the frame has no rows. Pass {WHAT_TO_PASS}.")
    by_field: dict[str, list[dict[str, Any]]] = {}
    for rung in records(rungs):
        by_field.setdefault(rung["field"], []).append(rung)
    longest = max(len(field_rungs) for field_rungs in by_field.values())

    ax = axes_for(ax, rungs, "The highest offer wins", width=3.6 * len(by_field), height=0.9 + 0.5 * longest)
    lay_out_cells(ax, rows=[""] * longest, columns=by_field)
    for column, field_rungs in enumerate(by_field.values()):
        for row, rung in enumerate(field_rungs):
            _draw_rung(ax, row, column, rung)
    return ax.figure


def _draw_rung(ax: Axes, row: int, column: int, rung: Mapping[str, Any]) -> None:
    label = rung["outcome"]
    fill = BLANK
    stripe = None
    if rung["offered"]:
        label = f"{rung['offered']} ({rung['outcome']})"
        fill = tint(layer_colour(rung["layer"]))
        if rung["field"] == "model":
            stripe = model_colour(rung["offered"])
    won = rung["outcome"] == "won"
    draw_cell(
        ax,
        row,
        column,
        text=f"{plain(rung['layer'])}\n{plain(label)}",
        fill=fill,
        stripe=stripe,
        weight="bold" if won else "normal",
        color=INK if won else FAINT_INK,
    )
