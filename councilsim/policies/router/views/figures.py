"""A router's figure."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from councilsim.core.frames import frame_with, one_of, records
from councilsim.core.words import pick_text
from councilsim.models.spelling import without_prefix
from councilsim.render.canvas import BLANK, axes_for, draw_cell, lay_out_cells, plain
from councilsim.render.colours import FAINT_INK, INK, RED, hues_of, model_colour, tint

NEEDED = ("scenario", "job", "provider", "model", "effort")
LABEL_WIDTH = 25

Rows = list[dict[str, Any]]


def outages(frame: pd.DataFrame, ax: Axes | None = None) -> Figure | SubFigure:
    """Draw who serves each job as providers go down.

    A cell has its provider's colour where it differs from the first scenario, and is red where nothing serves.

    Args:
        frame: One set's rows of a router's sweep.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The matplotlib figure.

    Example:
        >>> cs.figures.outages(cs.load("data/router/litellm.yaml").sweep())
        <Figure: Who serves each job as providers go down, data ...>
    """
    swept = one_of(frame_with(frame, NEEDED, "one set's rows of a router's sweep()"), "override_set")
    jobs = swept["job"].drop_duplicates().tolist()
    scenarios = swept["scenario"].drop_duplicates().tolist()
    width = 2.2 + 1.85 * len(scenarios)
    height = 1.3 + 0.44 * len(jobs)
    ax = axes_for(ax, swept[list(NEEDED)], "Who serves each job as providers go down", width, height)
    lay_out_cells(ax, jobs, scenarios)

    cells: dict[tuple[str, str], Rows] = {}
    for row in records(swept):
        cells.setdefault((row["job"], row["scenario"]), []).append(row)
    hues = hues_of(sorted(swept["provider"].dropna().unique().tolist()))
    for (job, scenario), rows in cells.items():
        place = (ax, jobs.index(job), scenarios.index(scenario))
        usual = cells.get((job, scenarios[0]), [])
        if rows[0]["model"] is None:
            draw_cell(*place, "not served", RED, color="white", fontweight="bold")
        elif scenario != scenarios[0] and _picks(rows) == _picks(usual):
            draw_cell(*place, "same", BLANK, color=FAINT_INK)
        else:
            colour = model_colour(rows[0]["model"], hues[rows[0]["provider"]])
            draw_cell(*place, _label(rows), tint(colour), colour, color=INK)
    return ax.figure


def _picks(rows: Rows) -> set[tuple[str, str, str | None]]:
    return {(row["provider"], row["model"], row["effort"]) for row in rows}


def _label(rows: Rows) -> str:
    """The model without its prefix, above the providers that serve."""
    models = list(dict.fromkeys(pick_text(without_prefix(row["model"]), row["effort"]) for row in rows))
    providers = list(dict.fromkeys(row["provider"] for row in rows))
    return f"{_first_of(models)}\n{_first_of(providers)}"


def _first_of(names: list[str]) -> str:
    more = f" +{len(names) - 1}" if len(names) > 1 else ""
    return plain(names[0], LABEL_WIDTH - len(more)) + more
