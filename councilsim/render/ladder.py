"""The figure of a ladder, for any kind whose explanation has one."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from councilsim.core.frames import records
from councilsim.render.canvas import BLANK, axes_for, draw_cell, lay_out_cells, plain
from councilsim.render.colours import INK, layer_colour, model_colour, tint


def ladder(frame: pd.DataFrame, ax: Axes | None = None) -> Any:
    """An explanation's frame: what each layer offered each field, highest layer first."""
    fields = frame["field"].unique().tolist()
    rungs = [records(frame[frame["field"] == field]) for field in fields]
    ax = axes_for(ax, frame, "The highest offer wins", 3.6 * len(fields), 0.9 + 0.5 * max(map(len, rungs)))
    lay_out_cells(ax, [""] * max(map(len, rungs)), fields)
    for column, offers in enumerate(rungs):
        for row, rung in enumerate(offers):
            offer = f"{rung['offered']} ({rung['outcome']})" if rung["offered"] else rung["outcome"]
            won, text = rung["outcome"] == "won", f"{rung['layer']}\n{plain(offer)}"
            fill = tint(layer_colour(rung["layer"])) if rung["offered"] else BLANK
            stripe = model_colour(rung["offered"]) if rung["offered"] and rung["field"] == "model" else None
            draw_cell(
                ax, row, column, text, fill, stripe, weight="bold" if won else "normal", color=INK if won else "#666666"
            )
    return ax.figure
