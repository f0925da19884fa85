"""Answers that display themselves."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from councilsim.core.answer import Answer
from councilsim.core.blocks import Block, Table
from councilsim.core.cases import out_of_index
from councilsim.core.errors import known_name
from councilsim.core.frames import frame_with
from councilsim.render.plain import as_comment, as_markdown
from councilsim.render.terminal import Screen, as_text
lazy from councilsim.render.html import as_html


class Result(Answer):
    """An answer that shows itself in a terminal and in a notebook."""

    def render(self, format: str = "text", details: bool = False) -> str:
        """This answer, written out for a person.

        Args:
            format: `text`, `markdown` or `html`. The Markdown is shortened to fit a pull-request comment.
            details: Whether text shows the long tables that the other formats fold away.

        Returns:
            The text.
        """
        if known_name("format", format, ("text", "markdown", "html")) == "html":
            return as_html(self.blocks())
        return as_text(self.blocks(), Screen(opens_folds=details)) if format == "text" else as_comment(self.blocks())

    def __repr__(self) -> str:
        return self.render().rstrip("\n")

    def _repr_html_(self) -> str:
        return self.render("html")


class Gate(Result):
    """A result that passes or fails."""

    @property
    @abstractmethod
    def ok(self) -> bool:
        """True when it passes."""

    def __bool__(self) -> bool:
        # Python would take any result for true, so `assert cs.check(broken)` would pass.
        name = type(self).__name__
        raise TypeError(f"{name} is neither true nor false. Use .ok to learn whether it passed.")


@dataclass(frozen=True, repr=False, eq=False)
class Shown(Result):
    """Some blocks that show one frame, as a result that displays itself."""

    rows: pd.DataFrame
    content: Sequence[Block]

    def frame(self) -> pd.DataFrame:
        """The frame that is on show."""
        return self.rows

    def blocks(self) -> list[Block]:
        return list(self.content)

    def render(self, format: str = "text", details: bool = False) -> str:
        """The table as `text`, `markdown` or `html`, with as many rows as were asked for."""
        return as_markdown(self.blocks()) if format == "markdown" else super().render(format, details)


def show(frame: pd.DataFrame | Answer, most: int = 100) -> Shown:
    """Show a frame as a table, with councilsim's colours and number formats, and with its text kept as text.

    Args:
        frame: Any DataFrame, or a result, whose `.frame()` is then shown.
        most: How many rows to show.

    Returns:
        A result that displays itself in a notebook or a terminal. Its `.frame()` is the whole frame.

    Example:
        >>> cs.show(cs.load().sweep().query("job == 'lens-draft'")[["scenario", "model"]], most=1)
        scenario  model
        --------  --------
        both      opus-4.8
        3 more rows left out. JSON output and .frame() have them all.
    """
    given = frame_with(frame, (), "a frame, or a result that has .frame()")
    labelled = _with_row_labels(given)
    return Shown(labelled, [Table(labelled, most)])


def _with_row_labels(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its index as columns, where that says more than which row is which."""
    if frame.index.names == [None] and frame.index.dtype.kind not in "iu":
        return frame.reset_index(names="", allow_duplicates=True)
    # The lines of a file are only numbers too.
    return out_of_index(frame, lambda name: name != "line")
