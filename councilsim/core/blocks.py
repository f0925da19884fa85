"""The parts that every view is made of. They hold plain text; each format escapes it in its own way."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import pandas as pd

# The tones that a verdict can have.
GOOD = "good"
WARN = "warn"
BAD = "bad"
# How many rows or items are shown, unless a block says otherwise.
ROWS = 40

# A `ceiling` is a number that is "none" where it is missing. A `model` and a `layer` come with their colours.
# An `uptime` is a chance whose nines all count.
# A `count` is rounded, and a `figure` is text that lines up as numbers do.
Format = Literal["chance", "uptime", "dollars", "count", "figure", "ceiling", "model", "layer"]


class Heading(NamedTuple):
    """A title. `level` 1 is the largest."""

    text: str
    level: int = 3


class Text(NamedTuple):
    """A paragraph. With a `tone`, it stands out as a verdict does."""

    text: str
    tone: str = ""


class Verdict(NamedTuple):
    """A gate's answer. The `lines` follow it at once: its reason, then what was compared."""

    text: str
    tone: str
    lines: Sequence[str]


class Items(NamedTuple):
    """A list, of which the first `most` items are shown. Each item is a line, then any lines of detail."""

    items: Sequence[Sequence[str]]
    most: int = ROWS


class Table(NamedTuple):
    """The first `most` rows of a frame.

    A column is shown plainly, unless `formats` or the frame's own `with_formats` gives it another format.
    """

    frame: pd.DataFrame
    most: int = ROWS
    formats: Mapping[str, Format] = {}

    def format_of(self, column: str) -> Format | None:
        """How a column is shown."""
        return self.formats.get(column) or formats_of(self.frame).get(column)


class GridCell(NamedTuple):
    """What one row of a grid gets in one column, and from which layer. `marks` say in words what is notable.

    It `is_broken` if the work fails or does not run.
    """

    model: str | None
    effort: str | None
    layer: str | None
    marks: tuple[str, ...] = ()
    is_broken: bool = False


class Grid(NamedTuple):
    """The picks of a `frame`, laid out. Each row has a value for each heading of `by`, and its cells by column."""

    frame: pd.DataFrame
    by: tuple[str, ...]
    columns: tuple[str, ...]
    rows: Mapping[tuple[str, ...], Mapping[str, GridCell]]
    most: int = 200


class Code(NamedTuple):
    """Lines that are shown as they are, in a fixed-width font."""

    text: str


class Picture(NamedTuple):
    """A figure, which `draw` makes. Only HTML shows it, so a table beside it carries the same facts."""

    draw: Callable[[], Any]
    description: str


Block = Heading | Text | Verdict | Items | Table | Grid | Code | Picture


def section(title: str, content: Table | Grid | Items) -> list[Block]:
    """A heading and its content, or nothing if that is empty."""
    entries = content.items if isinstance(content, Items) else content.frame
    if len(entries) == 0:
        return []
    return [Heading(title), content]


def assumed(assumptions: Iterable[str]) -> list[Block]:
    """The section that lists assumptions, or nothing if there are none."""
    return section("Assumptions", Items([[line] for line in assumptions]))


def with_formats(frame: pd.DataFrame, formats: Mapping[str, Format]) -> pd.DataFrame:
    """Have a frame remember how its columns are shown, so that it still knows when a user hands it to `cs.show`."""
    frame.attrs["formats"] = {column: format for column, format in formats.items() if column in frame}
    return frame


def formats_of(frame: pd.DataFrame) -> Mapping[str, Format]:
    """The formats that `with_formats` gave a frame."""
    formats: Mapping[str, Format] = frame.attrs.get("formats", {})
    return formats
