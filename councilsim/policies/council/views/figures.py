"""Figures of who gets which model."""

from collections import Counter

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from councilsim.core.answer import Answer
from councilsim.core.compare import differing_sides
from councilsim.core.frames import frame_with, one_of
from councilsim.core.grouping import Row, across_sets
from councilsim.core.words import first_few, pick_text
from councilsim.policies.council.rules.spec import SOURCES
from councilsim.policies.council.views.grid import grid_of
from councilsim.render.canvas import BLANK, FONT_SIZE, add_key, axes_for, draw_cell, lay_out_cells, plain
from councilsim.render.colours import INK, layer_colour, model_colour, tint

MOST_CHANGES = 25
# A figure's caption holds a digest of its data. Of a long diff, only this many rows go into it.
DIGESTED_CHANGES = 1000

SWEEP_COLUMNS = ("override_set", "scenario", "job", "model", "effort", "source")
CROSSING_COLUMNS = ("override_set", "scenario", "harness", "model", "heavy_job", "heavy_harness", "really_crosses")
MOVE_COLUMNS = ("job", "scenario", "model_old", "effort_old", "model_new", "effort_new")
CHANGE_COLUMNS = ("override_set", "change", *MOVE_COLUMNS)


def precedence_grid(frame: pd.DataFrame | Answer, ax: Axes | None = None) -> Figure | SubFigure:
    """A grid of each model job's pick in each scenario, on the colour of the layer that decided it.

    Args:
        frame: The rows of `Council.sweep()` for one set, or a result whose `.frame()` gives them.
        ax: The axes to draw on. By default, a new figure is made.

    Returns:
        The matplotlib figure.

    Example:
        >>> sweep = cs.load().sweep()
        >>> cs.figures.precedence_grid(sweep[sweep["tier"] == "heavy"])
        <Figure: Which layer wins in defaults, data ...>
    """
    frame = frame_with(frame, SWEEP_COLUMNS, "one set's rows of council.sweep()")
    frame = one_of(frame, "override_set").dropna(subset="model")
    grid = grid_of(frame)
    columns = list(grid.columns)
    layers = dict(zip(zip(frame["job"], frame["scenario"]), frame["source"]))
    ax = axes_for(
        ax,
        frame,
        title=_with_set_name("Which layer wins", frame),
        width=3.6 + 1.85 * len(grid.columns),
        height=0.9 + 0.36 * max(len(grid.rows), 3),
    )
    lay_out_cells(ax, [job.name for job in grid.rows], columns)
    for row, job in enumerate(grid.rows):
        for scenario, cell in job.cells.items():
            lines = [pick_text(cell.model, cell.effort), ", ".join(cell.marks)]
            draw_cell(
                ax,
                row,
                columns.index(scenario),
                text="\n".join(plain(line, 30) for line in lines if line),
                fill=tint(layer_colour(layers[job.name, scenario])),
                stripe=model_colour(cell.model or ""),
            )
    layers_shown = set(frame["source"].unique())
    add_key(ax, {layer: tint(layer_colour(layer)) for layer in SOURCES if layer in layers_shown})
    return ax.figure


def _with_set_name(title: str, frame: pd.DataFrame) -> str:
    if frame.empty:
        return title
    return f"{title} in {frame['override_set'].iloc[0]}"


def light_jobs(frame: pd.DataFrame | Answer, ax: Axes | None = None) -> Figure | SubFigure:
    """A bar of each scenario's light jobs, by model.

    To the left are those that stay on the heavy job's harness, and to the right those that *cross* to another.

    Args:
        frame: The rows of `Council.crossings()` for one set, or a result whose `.frame()` gives them.
        ax: The axes to draw on. By default, a new figure is made.

    Returns:
        The matplotlib figure.

    Example:
        >>> cs.figures.light_jobs(cs.load().crossings(beside="lens-draft"))
        <Figure: Light jobs against the harness of lens-draft, data ...>
    """
    frame = frame_with(frame, CROSSING_COLUMNS, "one set's rows of council.crossings()")
    frame = one_of(frame, "override_set")
    bars = [jobs for _, jobs in frame.groupby("scenario", observed=True)]
    title = f"Light jobs against the harness of {frame['heavy_job'].iloc[0]}" if bars else "No light job can cross"
    ax = axes_for(ax, frame, title, width=9, height=1.0 + 0.6 * len(bars) if bars else 0.6)
    if not bars:
        ax.set_axis_off()
        return ax.figure

    for row, jobs in enumerate(bars):
        _draw_bar(ax, row, jobs[~jobs["really_crosses"]], direction=-1)
        _draw_bar(ax, row, jobs[jobs["really_crosses"]], direction=1)
    reach = 1.05 * max(map(len, bars))
    ax.set(xlim=(-reach, reach * 1.4), ylim=(len(bars) - 0.5, -0.95), xticks=[])
    labels = [
        f"{plain(jobs['scenario'].iloc[0])}\nheavy work on {plain(jobs['heavy_harness'].iloc[0])}" for jobs in bars
    ]
    ax.set_yticks(range(len(bars)), labels)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.axvline(0, color=INK, linewidth=1)
    ax.text(0, -0.7, "← stay with the heavy work  ", ha="right", va="center", fontsize=FONT_SIZE)
    ax.text(0, -0.7, "  cross to another harness →", va="center", fontsize=FONT_SIZE, fontweight="bold")
    add_key(ax, {model: model_colour(model) for model in sorted(frame["model"].unique())})
    return ax.figure


def _draw_bar(ax: Axes, row: int, jobs: pd.DataFrame, direction: int) -> None:
    """One side of a bar, with a part for each model."""
    counts = jobs["model"].value_counts(sort=False)
    start = 0
    for model, count in counts[counts > 0].items():
        ax.barh(row, direction * count, 0.62, left=direction * start, color=model_colour(str(model)), edgecolor="white")
        background = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
        middle = direction * (start + count / 2)
        ax.text(middle, row, str(count), ha="center", va="center", fontsize=FONT_SIZE - 1, bbox=background)
        start += count
    if direction > 0 and start:
        harnesses = first_few(jobs["harness"].unique().tolist(), 2)
        ax.text(start, row, plain(f" {start} on {harnesses}"), va="center", fontsize=FONT_SIZE, fontweight="bold")


def changes(frame: pd.DataFrame | Answer, ax: Axes | None = None) -> Figure | SubFigure:
    """A row for each distinct move from an old pick to a new one, with how many sets see it.

    Args:
        frame: The diff of two councils, or its `.frame()`.
        ax: The axes to draw on. By default, a new figure is made.

    Returns:
        The matplotlib figure.

    Example:
        >>> cs.figures.changes(cs.diff("data/model-council.ts", "data/model-council-proposed.ts"))
        <Figure: What the change moves, data ...>
    """
    frame = frame_with(frame, CHANGE_COLUMNS, "the diff of two councils, or its .frame()")
    # A frame that was saved and read back has plain text.
    frame = frame.astype(dict.fromkeys(CHANGE_COLUMNS, "category"))
    set_count = len(frame["override_set"].cat.categories)
    masked = frame[frame["change"] == "masked"]
    masking_sets = Counter(zip(masked["job"], masked["scenario"]))
    moved = frame[~frame["change"].isin(["masked", "flag"])]
    moved = moved[differing_sides(moved, ("model", "effort"))]

    moves = across_sets(moved, MOVE_COLUMNS, set_count)
    shown = moves[:MOST_CHANGES]
    ax = axes_for(
        ax,
        moved.head(DIGESTED_CHANGES),
        title=_changes_title(len(moves)),
        width=9.5,
        height=0.9 + 0.34 * len(shown),
    )
    headings = ("before", "after", "seen by") if shown else ()
    lay_out_cells(ax, [f"{move['job']} in {move['scenario']}" for move in shown], headings)
    for row, move in enumerate(shown):
        _draw_move(ax, row, move, set_count, masking_sets[move["job"], move["scenario"]])
    return ax.figure


def _changes_title(move_count: int) -> str:
    if move_count == 0:
        return "No pick changes"
    if move_count > MOST_CHANGES:
        return f"What the change moves (the first {MOST_CHANGES} of {move_count:,})"
    return "What the change moves"


def _draw_move(ax: Axes, row: int, move: Row, set_count: int, masked_in: int) -> None:
    _draw_pick(ax, row, 0, move["model_old"], move["effort_old"])
    _draw_pick(ax, row, 1, move["model_new"], move["effort_new"], prefix="→  ")
    seen_by = f"{move['count']:,} of {set_count:,} sets"
    if masked_in:
        seen_by += f", masked in {masked_in:,}"
    draw_cell(ax, row, 2, text=seen_by, fill=BLANK)


def _draw_pick(ax: Axes, row: int, column: int, model: str | None, effort: str | None, prefix: str = "") -> None:
    text = prefix + plain(pick_text(model, effort))
    if model is None:
        draw_cell(ax, row, column, text=text, fill=BLANK)
    else:
        draw_cell(ax, row, column, text=text, fill=tint(model_colour(model)), stripe=model_colour(model))
