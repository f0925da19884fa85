"""What the figures share: a figure that needs no pyplot, and labels that stay text."""

import warnings
from collections.abc import Iterable, Mapping
from io import BytesIO
from typing import Any

import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure as MatplotlibFigure
from matplotlib.patches import Patch, Rectangle

from councilsim.core import limits
from councilsim.core.words import clipped, printable

BLANK = "#F4F4F4"
FONT_SIZE = 9
MOST_CELLS = 2_000


class Figure(MatplotlibFigure):
    """Displays itself in a notebook. Its repr has a digest of the data, because nbval does not compare pictures."""

    caption = ""

    def __repr__(self) -> str:
        return f"<Figure: {self.caption}>"

    def png(self) -> bytes:
        return self._saved(format="png", dpi=100, metadata={"Software": None})

    def svg(self) -> bytes:
        """The same bytes for the same data."""
        with rc_context({"svg.hashsalt": "councilsim", "svg.fonttype": "none"}):
            return self._saved(format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))

    _repr_png_ = png

    def _saved(self, **options: Any) -> bytes:
        with BytesIO() as stream, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            self.savefig(stream, **options)
            return stream.getvalue()


def plain(text: object, width: int = 44) -> str:
    """Text that matplotlib will not take for mathematics."""
    return clipped(printable(str(text)), width).replace("$", r"\$")


def axes_for(ax: Axes | None, frame: pd.DataFrame, title: str, width: float, height: float) -> Axes:
    if ax is None:
        figure = Figure(figsize=(width, height), layout="constrained", facecolor="white")
        text = frame.round(6).map(str)
        figure.caption = f"{title}, data {int(pd.util.hash_pandas_object(text, index=False).sum()) % 16**6:06x}"
        ax = figure.add_subplot()
    ax.set_title(plain(title, 90), loc="left", fontsize=FONT_SIZE + 2, fontweight="bold", pad=10)
    ax.tick_params(labelsize=FONT_SIZE)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def lay_out_cells(ax: Axes, rows: Iterable[object], columns: Iterable[object]) -> None:
    """A unit square for each row and column, the first row on top."""
    down, across = [plain(row) for row in rows], [plain(column, 24) for column in columns]
    limits.within(len(down) * len(across), MOST_CELLS, "cells in one figure", "Filter the frame first.")
    ax.set(xlim=(-0.5, max(len(across), 1) - 0.5), ylim=(max(len(down), 1) - 0.5, -0.5))
    ax.set_yticks(range(len(down)), down)
    ax.set_xticks(range(len(across)), across)
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)


def draw_cell(
    ax: Axes, row: float, column: float, text: str, fill: str, stripe: str | None = None, **font: Any
) -> None:
    ax.add_patch(Rectangle((column - 0.49, row - 0.45), 0.98, 0.9, facecolor=fill, linewidth=0))
    if stripe:
        ax.add_patch(Rectangle((column - 0.49, row - 0.45), 0.035, 0.9, facecolor=stripe, linewidth=0))
    ax.text(column - 0.43, row, text, va="center", fontsize=FONT_SIZE - 1, clip_on=True, **font)


def add_key(ax: Axes, colours: Mapping[str, str | Patch]) -> None:
    handles = [Patch(facecolor=colour) if isinstance(colour, str) else colour for colour in colours.values()]
    labels = [plain(name) for name in colours]
    if handles:
        ax.legend(handles, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=FONT_SIZE)
