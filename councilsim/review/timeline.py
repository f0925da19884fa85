"""The figure of a history: which model each job had, from commit to commit."""

from itertools import groupby

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Patch

from councilsim.core.answer import Answer
from councilsim.core.errors import known_name
from councilsim.core.frames import frame_with, records
from councilsim.core.words import first_few
from councilsim.models.spelling import without_prefix
from councilsim.render.canvas import FONT_SIZE, add_key, axes_for, plain
from councilsim.render.colours import GREY, INK, model_colour, tint
from councilsim.review.history import UNREADABLE

MOST_ROWS = 24
MOST_DATES = 6
# About this many characters fit across all the bars.
CHARACTERS_ACROSS = 85

# A model and an effort, or None while the job is not there.
_Pick = tuple[str | None, str | None] | None


def timeline(frame: pd.DataFrame | Answer, ax: Axes | None = None, scenario: str | None = None) -> Figure | SubFigure:
    """Draw which model each job had, with a step across for each commit. Jobs that always fared alike share a row.

    Args:
        frame: A history, or its `.frame()`.
        ax: Where to draw. By default, in a new figure.
        scenario: The scenario to draw. By default, the one in which everything is available, unless only others moved.

    Returns:
        The matplotlib figure.

    Example:
        >>> cs.figures.timeline(cs.history("data/model-council.ts"))
        <Figure: Which model each job had, in both..., data ...>
    """
    rows = frame_with(frame, ("commit", "date", "job", "scenario", "change"), "a history, or its .frame()")
    scenarios = list(rows["scenario"].dropna().unique())
    with_moves = set(rows["scenario"][rows["change"] == "changed"])
    telling = min(scenarios, key=lambda name: name not in with_moves, default="")
    scenario = telling if scenario is None else known_name("scenario", scenario, scenarios)
    rows = rows[(rows["scenario"] == scenario) | (rows["change"] == UNREADABLE)]
    commits = records(rows.drop_duplicates("commit"))
    steps = {commit["commit"]: step for step, commit in enumerate(commits)}

    alike: dict[tuple[_Pick, ...], list[str]] = {}
    for job, own in _picks_by_job(rows, steps).items():
        alike.setdefault(tuple(own), []).append(job)
    shown = sorted(alike, key=lambda picks: -len(list(groupby(picks))))[:MOST_ROWS]
    title = f"Which model each job had, in {scenario}" if shown else "No job has a history"
    if len(alike) > len(shown):
        title += f" (the {len(shown)} of {len(alike):,} rows that moved most)"

    # The digest leaves out the commits, which a rebase or a squash would change.
    ax = axes_for(ax, pd.DataFrame({"picks": shown}), title, 10, 1.5 + 0.32 * len(shown))
    ax.set(xlim=(0, max(len(steps), 1)), ylim=(max(len(shown), 1) - 0.5, -0.5))
    ax.set_yticks(range(len(shown)), [plain(first_few(alike[picks], 1)) for picks in shown])
    ticks = range(0, len(commits), -(-len(commits) // MOST_DATES) or 1)
    ax.set_xticks(
        ticks, [f"{commits[step]['date']:%Y-%m-%d}\n{commits[step]['commit'][:7]}" for step in ticks], ha="left"
    )
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)

    key: dict[str, str | Patch] = {}
    for row, picks in enumerate(shown):
        key |= _draw_row(ax, row, picks)
    for step in (step for step, commit in enumerate(commits) if commit["change"] == UNREADABLE):
        key["cannot be read"] = ax.axvspan(step, step + 1, facecolor="white", edgecolor=GREY, hatch="///", zorder=4)
    add_key(ax, dict(list(key.items())[-MOST_ROWS:]))
    return ax.figure


def _picks_by_job(rows: pd.DataFrame, steps: dict[str, int]) -> dict[str, list[_Pick]]:
    """What each job had after each commit."""
    picks: dict[str, list[_Pick]] = {}
    for row in records(rows[rows["change"] != UNREADABLE]):
        first: _Pick = None if row["change"] == "added" else (row["model_old"], row["effort_old"])
        now: _Pick = None if row["change"] == "removed" else (row["model_new"], row["effort_new"])
        step = steps[row["commit"]]
        picks.setdefault(row["job"], [first] * len(steps))[step:] = [now] * (len(steps) - step)
    return picks


def _draw_row(ax: Axes, row: int, picks: tuple[_Pick, ...]) -> dict[str, str]:
    """It returns the colour of each model whose bar had no room for its name."""
    unnamed = {}
    bars: dict[str, list[tuple[int, int]]] = {}
    start = 0
    for pick, run in groupby(picks):
        length = len(list(run))
        if pick is not None:
            model, effort = pick
            name = without_prefix(model or "not served")
            colour = GREY if model is None else model_colour(model)
            bars.setdefault(colour, []).append((start, length))
            room = CHARACTERS_ACROSS * length / len(picks)
            labels = (f"{name} {effort or ''}", name, name.removeprefix("claude-"))
            label = next((text for text in labels if len(text) < room), None)
            if label is None:
                unnamed[name] = colour
            else:
                place = (start + len(picks) / 150, row)
                ax.text(*place, plain(label), va="center", fontsize=FONT_SIZE - 1, color=INK, zorder=5)
        start += length
    for colour, spans in bars.items():
        ax.broken_barh(spans, (row - 0.42, 0.84), facecolor=tint(colour), edgecolor="white", linewidth=1)
        ax.broken_barh(spans, (row + 0.3, 0.12), facecolor=colour, edgecolor="white", linewidth=0)
    starts = [start for spans in bars.values() for start, _ in spans]
    ax.vlines(starts, row - 0.42, row + 0.42, color=INK, linewidth=min(1.5, 60 / len(picks)))
    return unnamed
