"""Figures of who gets which model."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from councilsim.core.compare import differing_sides
from councilsim.core.frames import one_of
from councilsim.core.words import pick_text
from councilsim.policies.council.rules.spec import SOURCES
from councilsim.policies.council.views.grid import grid_of
from councilsim.policies.council.views.grouping import across_sets
from councilsim.render.canvas import BLANK, FONT_SIZE, add_key, axes_for, draw_cell, lay_out_cells, plain
from councilsim.render.colours import GREY, layer_colour, model_colour, tint

MOST_CHANGES = 25


def precedence_grid(frame: pd.DataFrame, ax: Axes | None = None) -> Any:
    """One set's sweep: each model job's pick in each scenario, on the colour of the layer that won."""
    frame = one_of(frame, "override_set").dropna(subset="model")
    grid = grid_of(frame, ("job",))
    scenarios = grid.columns
    rows = grid.rows
    title = "Which layer wins" + "".join(f" in {name}" for name in frame["override_set"].unique())
    ax = axes_for(ax, frame, title, 3.6 + 1.85 * len(scenarios), 0.9 + 0.36 * max(len(rows), 3))
    lay_out_cells(ax, (job for (job,) in rows), scenarios)
    for row, cells in enumerate(rows.values()):
        for scenario, cell in cells.items():
            lines = [pick_text(cell.model, cell.effort), ", ".join(cell.marks)]
            text = "\n".join(plain(line, 30) for line in lines if line)
            fill = tint(layer_colour(cell.layer or ""))
            draw_cell(ax, row, scenarios.index(scenario), text, fill, model_colour(cell.model or ""))
    add_key(ax, {layer: tint(layer_colour(layer)) for layer in SOURCES if (frame["source"] == layer).any()})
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
