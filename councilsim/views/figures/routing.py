"""Figures of who gets which model."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from councilsim.compare import differing_sides
from councilsim.council.spec import SOURCES
from councilsim.errors import InputError, known
from councilsim.frames import records
from councilsim.views.blocks import Grid, cell_text, grid_marks, grid_rows, one_of, pick_text
from councilsim.views.colours import GREY, INK, layer_colour, model_colour, tint
from councilsim.views.figures.canvas import FONT_SIZE, add_key, axes_for, draw_cell, lay_out_cells, plain
from councilsim.views.grouping import across_sets

BLANK = "#F4F4F4"
MOST_CHANGES = 25


def precedence_grid(frame: pd.DataFrame, ax: Axes | None = None) -> Any:
    """One set's sweep: each model job's pick in each scenario, on the colour of the layer that won."""
    frame = one_of(frame, "override_set").dropna(subset="model")
    scenarios, rows = grid_rows(Grid(frame, ("job",)))
    title = "Which layer wins" + "".join(f" in {name}" for name in frame["override_set"].unique())
    ax = axes_for(ax, frame, title, 3.6 + 1.85 * len(scenarios), 0.9 + 0.36 * max(len(rows), 3))
    lay_out_cells(ax, (job for (job,) in rows), scenarios)
    for row, cells in enumerate(rows.values()):
        for scenario, cell in cells.items():
            lines = [pick_text(cell["model"], cell["effort"]), ", ".join(grid_marks(cell))]
            text, fill = ("\n".join(plain(line, 30) for line in lines if line), tint(layer_colour(cell["source"])))
            draw_cell(ax, row, scenarios.index(scenario), text, fill, model_colour(cell["model"]))
    add_key(ax, {layer: tint(layer_colour(layer)) for layer in SOURCES if (frame["source"] == layer).any()})
    return ax.figure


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


def light_jobs(frame: pd.DataFrame, ax: Axes | None = None) -> Any:
    """One set's crossings: light jobs by scenario and harness, by model, hatched where they really cross."""
    frame = one_of(frame, "override_set")
    bars = list(frame.groupby(["scenario", "harness"], observed=True))
    title = "Light jobs by harness" + "".join(f" in {name}" for name in frame["override_set"].unique())
    ax = axes_for(ax, frame, title, 9, 1.4 + 0.5 * max(len(bars), 2))
    for row, (_, jobs) in enumerate(bars):
        start, crosses = 0, bool(jobs["really_crosses"].any())
        for model, count in jobs["model"].value_counts(sort=False).loc[lambda counts: counts > 0].items():
            ax.barh(row, count, left=start, color=model_colour(str(model)), edgecolor="white", hatch="//" * crosses)
            label = plain(f"{model} ({count})") if count >= len(jobs) / 5 and count > 2 else str(count)
            box = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
            ax.text(start + count / 2, row, label, ha="center", va="center", fontsize=FONT_SIZE - 1, bbox=box)
            start += count
    ax.set_yticks(range(len(bars)), [plain(f"{scenario}: {harness}") for (scenario, harness), _ in bars])
    ax.invert_yaxis()
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_xlabel("light jobs", fontsize=FONT_SIZE)
    key: dict[str, Any] = {model: model_colour(model) for model in frame["model"].unique()}
    if frame["really_crosses"].any():
        key["apart from the heavy job"] = Patch(facecolor=GREY, edgecolor="white", hatch="//")
    add_key(ax, key)
    return ax.figure


def changes(frame: pd.DataFrame, ax: Axes | None = None) -> Any:
    """A council diff's frame: each distinct move from an old pick to a new one, and how many sets see it."""
    moves = frame[~frame["change"].isin(["masked", "flag"])]
    moves = moves[differing_sides(moves, ("model", "effort"))]
    total = len(frame["override_set"].cat.categories)
    rows = across_sets(moves, ["job", "scenario", "model_old", "effort_old", "model_new", "effort_new"], total)
    masked = frame[frame["change"] == "masked"].value_counts(["job", "scenario"]).to_dict()
    title = "What the change moves" + f" (the first {MOST_CHANGES} of {len(rows):,})" * (len(rows) > MOST_CHANGES)
    rows = rows[:MOST_CHANGES]
    ax = axes_for(ax, moves.head(1000), title if rows else "No pick changes", 9.5, 0.9 + 0.34 * len(rows))
    lay_out_cells(
        ax, (f"{row['job']} in {row['scenario']}" for row in rows), ("before", "after", "seen by") if rows else ()
    )
    for line, row in enumerate(rows):
        for column, side in enumerate(("old", "new")):
            model = row[f"model_{side}"]
            text = "→  " * column + plain(pick_text(model, row[f"effort_{side}"]))
            draw_cell(
                ax, line, column, text, tint(model_colour(model)) if model else BLANK, model and model_colour(model)
            )
        hidden = masked.get((row["job"], row["scenario"]), 0)
        draw_cell(ax, line, 2, f"{row['count']:,} of {total:,} sets" + f", masked in {hidden:,}" * bool(hidden), BLANK)
    return ax.figure


def winners(frame: pd.DataFrame, ax: Axes | None = None, *, rows: str | None = None, columns: str | None = None) -> Any:
    """A matrix's sweep over two dimensions, by default its first two columns: the rule and model in each cell."""
    inputs = list(frame.columns[: list(frame.columns).index("rule")])
    if len(inputs) < 2:
        raise InputError("this figure needs contexts with two dimensions. Make them with matrix.contexts().")
    axes = [known("dimension", name or default, inputs) for name, default in zip((rows, columns), inputs)]
    cells: dict[tuple[str, ...], dict[str, Any]] = {}
    for row in records(frame):
        at = tuple(cell_text(name, row[name]) or "(none)" for name in axes)
        if (cells.setdefault(at, row)["rule"], cells[at]["model"]) != (row["rule"], row["model"]):
            raise InputError(f"more than one rule wins at {' and '.join(at)}. Hold the other dimensions fixed.")
    down, across = (list(dict.fromkeys(at[axis] for at in cells)) for axis in range(2))
    ax = axes_for(ax, frame, f"Who wins, by {axes[0]} and {axes[1]}", 2.2 + 1.6 * len(across), 1.1 + 0.5 * len(down))
    lay_out_cells(ax, down, across)
    for (row_name, column_name), cell in cells.items():
        text, colour = f"{plain(cell['model'], 24)}\n{plain(cell['rule'], 24)}", model_colour(cell["model"])
        draw_cell(ax, down.index(row_name), across.index(column_name), text, tint(colour), colour)
    return ax.figure
