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
    """A matplotlib figure that displays itself in a notebook.

    Its repr has a digest of its data, because nbval does not compare pictures.
    """

    caption = ""

    def __repr__(self) -> str:
        return f"<Figure: {self.caption}>"

    def png(self) -> bytes:
        """The figure as PNG."""
        return self._saved(format="png", dpi=100, metadata={"Software": None})

    def svg(self) -> bytes:
        """The figure as SVG, with the same bytes for the same data."""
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
    """The given axes, or else those of a new figure of the frame, sized in inches. Either way they get the title."""
    if ax is None:
        figure = Figure(figsize=(width, height), layout="constrained", facecolor="white")
        figure.caption = f"{title}, data {_digest(frame)}"
        ax = figure.add_subplot()
    ax.set_title(plain(title, 90), loc="left", fontsize=FONT_SIZE + 2, fontweight="bold", pad=10)
    ax.tick_params(labelsize=FONT_SIZE)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _digest(frame: pd.DataFrame) -> str:
    """Six hexadecimal digits that follow a frame's values, but not their last decimals."""
    text = frame.round(6).map(str)
    total = int(pd.util.hash_pandas_object(text, index=False).sum())
    return f"{total % 16**6:06x}"


def lay_out_cells(ax: Axes, rows: Iterable[object], columns: Iterable[object]) -> None:
    """Make room for a unit square for each row and column, the first row on top."""
    row_labels = [plain(row) for row in rows]
    column_labels = [plain(column, 24) for column in columns]
    limits.within(len(row_labels) * len(column_labels), MOST_CELLS, "cells in one figure", "Filter the frame first.")
    right = max(len(column_labels), 1) - 0.5
    bottom = max(len(row_labels), 1) - 0.5
    ax.set(xlim=(-0.5, right), ylim=(bottom, -0.5))
    ax.set_yticks(range(len(row_labels)), row_labels)
    ax.set_xticks(range(len(column_labels)), column_labels)
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)


def draw_cell(
    ax: Axes,
    row: float,
    column: float,
    text: str,
    fill: str,
    stripe: str | None = None,
    **font: Any,
) -> None:
    """Fill one square of `lay_out_cells` and label it. `stripe` is the colour of a band down its left edge."""
    corner = (column - 0.49, row - 0.45)
    ax.add_patch(Rectangle(corner, width=0.98, height=0.9, facecolor=fill, linewidth=0))
    if stripe:
        ax.add_patch(Rectangle(corner, width=0.035, height=0.9, facecolor=stripe, linewidth=0))
    ax.text(column - 0.43, row, text, va="center", fontsize=FONT_SIZE - 1, clip_on=True, **font)


def add_key(ax: Axes, colours: Mapping[str, str | Patch]) -> None:
    """Put a legend beside the axes, with a colour or a patch for each name."""
    handles = [Patch(facecolor=colour) if isinstance(colour, str) else colour for colour in colours.values()]
    labels = [plain(name) for name in colours]
    if handles:
        ax.legend(handles, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=FONT_SIZE)
