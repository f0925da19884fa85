"""Figures of who gets which model."""

from collections import Counter

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from councilsim.core.answer import Answer
from councilsim.core.compare import differing_sides
from councilsim.core.frames import frame_with, one_of
from councilsim.core.grouping import Row, across_sets
from councilsim.core.words import pick_text
from councilsim.policies.council.rules.spec import SOURCES
from councilsim.policies.council.views.grid import grid_of
from councilsim.render.canvas import BLANK, FONT_SIZE, add_key, axes_for, draw_cell, lay_out_cells, plain
from councilsim.render.colours import GREY, layer_colour, model_colour, tint

MOST_CHANGES = 25
# A figure's caption holds a digest of its data. Of a long diff, only this many rows go into it.
DIGESTED_CHANGES = 1000
CROSSING_HATCH = "//"

SWEEP_COLUMNS = ("override_set", "scenario", "job", "model", "effort", "source")
CROSSING_COLUMNS = ("override_set", "scenario", "harness", "model", "really_crosses")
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
    grid = grid_of(frame, by=("job",))
    ax = axes_for(
        ax,
        frame,
        title=_with_set_name("Which layer wins", frame),
        width=3.6 + 1.85 * len(grid.columns),
        height=0.9 + 0.36 * max(len(grid.rows), 3),
    )
    lay_out_cells(ax, [job for (job,) in grid.rows], grid.columns)
    for row, cells in enumerate(grid.rows.values()):
        for scenario, cell in cells.items():
            lines = [pick_text(cell.model, cell.effort), ", ".join(cell.marks)]
            draw_cell(
                ax,
                row,
                grid.columns.index(scenario),
                text="\n".join(plain(line, 30) for line in lines if line),
                fill=tint(layer_colour(cell.layer or "")),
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
    """A bar for each scenario and harness, which counts its light jobs by model.

    A bar is hatched where its jobs *cross*, which is to run on another harness than the heavy job does.

    Args:
        frame: The rows of `Council.crossings()` for one set, or a result whose `.frame()` gives them.
        ax: The axes to draw on. By default, a new figure is made.

    Returns:
        The matplotlib figure.

    Example:
        >>> cs.figures.light_jobs(cs.load().crossings())
        <Figure: Light jobs by harness in defaults, data ...>
    """
    frame = frame_with(frame, CROSSING_COLUMNS, "one set's rows of council.crossings()")
    frame = one_of(frame, "override_set")
    bars = list(frame.groupby(["scenario", "harness"], observed=True))
    ax = axes_for(
        ax,
        frame,
        title=_with_set_name("Light jobs by harness", frame),
        width=9,
        height=1.4 + 0.5 * max(len(bars), 2),
    )
    for row, (_, jobs) in enumerate(bars):
        _draw_bar(ax, row, jobs)
    ax.set_yticks(range(len(bars)), [plain(f"{scenario}: {harness}") for (scenario, harness), _ in bars])
    ax.invert_yaxis()
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_xlabel("light jobs", fontsize=FONT_SIZE)

    key: dict[str, str | Patch] = {model: model_colour(model) for model in frame["model"].unique()}
    if frame["really_crosses"].any():
        key["apart from the heavy job"] = Patch(facecolor=GREY, edgecolor="white", hatch=CROSSING_HATCH)
    add_key(ax, key)
    return ax.figure


def _draw_bar(ax: Axes, row: int, jobs: pd.DataFrame) -> None:
    """One bar, with a part for each model."""
    hatch = CROSSING_HATCH if jobs["really_crosses"].any() else ""
    counts = jobs["model"].value_counts(sort=False)
    start = 0
    for model, count in counts[counts > 0].items():
        ax.barh(row, count, left=start, color=model_colour(str(model)), edgecolor="white", hatch=hatch)
        has_room_for_name = count > 2 and count >= len(jobs) / 5
        ax.text(
            start + count / 2,
            row,
            plain(f"{model} ({count})") if has_room_for_name else str(count),
            ha="center",
            va="center",
            fontsize=FONT_SIZE - 1,
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 1.5},
        )
        start += count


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
