"""The figure of where a change moves work, from model to model."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Rectangle

from councilsim.core.answer import Answer
from councilsim.core.frames import frame_with
from councilsim.core.words import counted, first_few
from councilsim.render.canvas import FONT_SIZE, axes_for, plain
from councilsim.render.colours import FAINT_INK, GREY, INK, RED, model_colour, tint
from councilsim.review.moves import Move, moves_in

MOST_MOVES = 14
# Across the figure: where the old models end, where the new ones start, and where those end.
OLD_EDGE = 0.2
NEW_START = 0.42
NEW_EDGE = 0.62
GAP = 0.35


class _Band(NamedTuple):
    top: float
    bottom: float


def moves(frame: pd.DataFrame | Answer, ax: Axes | None = None) -> Figure | SubFigure:
    """Draw where a change moves work: a band from each old model to each new one, as thick as its count of jobs.

    A band is faint if it holds only in an outage, and red if its work stops.

    Args:
        frame: A diff, or its `.frame()`.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The matplotlib figure.

    Example:
        >>> cs.figures.moves(cs.diff("data/model-council.ts", "data/model-council-proposed.ts"))
        <Figure: Where the change moves work, data ...>
    """
    found = moves_in(frame_with(frame, ("model_old", "model_new"), "a diff, or its .frame()"))
    shown = found[:MOST_MOVES]
    title = "Where the change moves work" if shown else "The change moves no work"
    if len(found) > len(shown):
        title += f" (the largest {len(shown)} of {len(found):,} moves)"
    # The thinnest band must still have room for its words, and a few bands need little height.
    least = sum(len(move.names) for move in shown) / min(2 * len(shown) + 1, 16)
    thickness = {move: max(len(move.names) / max(least, 1), 1) for move in shown}
    left = _stacked(sorted(shown, key=lambda move: (move.old, move.new)), "old", thickness)
    right = _stacked(sorted(shown, key=lambda move: (move.stops, move.new, move.old)), "new", thickness)
    height = max((band.bottom for band in (*left.values(), *right.values())), default=0.1)

    data = pd.DataFrame([(move.old, move.new, move.names) for move in shown])
    ax = axes_for(ax, data, title, 9.5, 0.75 + 0.4 * height)
    ax.set(xlim=(0, 1), ylim=(height, -0.6))
    ax.set_axis_off()
    for move in shown:
        _draw_band(ax, move, left[move], right[move])
    _draw_models(ax, left, "old", 0, OLD_EDGE)
    _draw_models(ax, right, "new", NEW_START, NEW_EDGE)
    for place, heading in ((0, "before"), (NEW_START, "after")) if shown else ():
        ax.text(place, -0.2, heading, fontsize=FONT_SIZE - 1, color=FAINT_INK)
    return ax.figure


def _stacked(in_order: Iterable[Move], side: str, thickness: dict[Move, float]) -> dict[Move, _Band]:
    """Each move's place down one side, with a gap between models."""
    bands: dict[Move, _Band] = {}
    top = 0.0
    for move in in_order:
        if bands and getattr(move, side) != getattr(list(bands)[-1], side):
            top += GAP
        bands[move] = _Band(top, top + thickness[move])
        top += thickness[move]
    return bands


def _colour_of(move: Move, side: str) -> str:
    model = move.old_model if side == "old" else move.new_model
    if side == "new" and move.stops:
        return RED
    return GREY if model is None else model_colour(model)


def _draw_band(ax: Axes, move: Move, left: _Band, right: _Band) -> None:
    along = np.linspace(0, 1, 40)
    ease = along * along * (3 - 2 * along)
    top, bottom = (start + (end - start) * ease for start, end in zip(left, right))
    across = OLD_EDGE + (NEW_START - OLD_EDGE) * along
    opacity = 0.2 if move.in_outage else 0.5
    ax.fill_between(across, top + 0.04, bottom - 0.04, color=_colour_of(move, "new"), alpha=opacity, linewidth=0)

    names = "" if move.noun == "case" else f": {first_few(move.names, 2)}"
    when = ", in an outage" if move.in_outage else ""
    text = plain(f"{counted(len(move.names), move.noun)}{when}{names}", 62)
    ax.text(
        NEW_EDGE + 0.01, sum(right) / 2, text, va="center", fontsize=FONT_SIZE - 1, color=RED if move.stops else INK
    )


def _draw_models(ax: Axes, bands: dict[Move, _Band], side: str, start: float, end: float) -> None:
    for name in dict.fromkeys(getattr(move, side) for move in bands):
        own = [move for move in bands if getattr(move, side) == name]
        top = bands[own[0]].top
        bottom = bands[own[-1]].bottom
        colour = _colour_of(own[0], side)
        ax.add_patch(Rectangle((start, top), end - start, bottom - top, facecolor=tint(colour), linewidth=0))
        ax.add_patch(Rectangle((start, top), 0.005, bottom - top, facecolor=colour, linewidth=0))
        ax.text(start + 0.012, (top + bottom) / 2, plain(name, 29), va="center", fontsize=FONT_SIZE - 1, color=INK)
