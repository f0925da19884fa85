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
ASSUMPTIONS = "Assumptions"

# A `ceiling` is a number that is "none" where it is missing. A `model` and a `layer` come with their colours.
# An `uptime` is a chance whose nines all count.
# A `count` is rounded, and a `figure` is text that lines up as numbers do.
Format = Literal["chance", "uptime", "dollars", "count", "figure", "ceiling", "model", "layer"]


# What is ordinary is `quiet` or `plain`. What is overridden or falls back is `notable`, and what fails is `broken`.
Look = Literal["quiet", "plain", "notable", "broken"]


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
    """A list, of which the first `most` items are shown. Each item is a line, then any lines of detail.

    With `tones`, each item stands out as a verdict of its tone does.
    """

    items: Sequence[Sequence[str]]
    most: int = ROWS
    tones: Sequence[str] = ()


class Table(NamedTuple):
    """The first `most` rows of a frame.

    A column is shown plainly, unless `formats` or the frame's own `with_formats` gives it another format.
    `rest` says where the other rows are to be found, if they cannot be shown here.
    """

    frame: pd.DataFrame
    most: int = ROWS
    formats: Mapping[str, Format] = {}
    rest: str = ""

    def format_of(self, column: str) -> Format | None:
        """How a column is shown."""
        return self.formats.get(column) or formats_of(self.frame).get(column)


class GridCell(NamedTuple):
    """What one row of a grid gets in one column.

    Attributes:
        provider: Where the model runs, which gives the cell its hue.
        marks: What is notable about it, in words, so that colour is never alone.
        look: How much it stands out.
        was: What it got before a change, if that was something else.
        effort_level: Its effort's place on the scale, from above 0 to 1.
    """

    model: str | None
    effort: str | None = None
    provider: str | None = None
    marks: tuple[str, ...] = ()
    look: Look = "plain"
    was: str | None = None
    effort_level: float | None = None


class GridRow(NamedTuple):
    """A job or a seat, with its cells by column. A `note` stands under its name, and a `group` heads its neighbours."""

    name: str
    cells: Mapping[str, GridCell]
    note: str = ""
    group: str = ""


class Grid(NamedTuple):
    """Who runs what: a row for each job, and a column for each scenario.

    Attributes:
        noun: What a row is, such as `job`.
        columns: Each column's heading, by its name.
        providers: Every provider of the policy, so that each keeps its hue whichever rows are shown.
        footer: Further rows of text, by their headings and then by column.
        left_out: How many more rows there was no room for.
    """

    noun: str
    columns: Mapping[str, str]
    rows: Sequence[GridRow]
    providers: Sequence[str] = ()
    footer: Mapping[str, Mapping[str, str]] = {}
    left_out: int = 0


class Step(NamedTuple):
    """One place that a pick could have come from, what it offered (`text`), and what became of that (`status`)."""

    title: str
    status: str
    text: str = ""
    where: str = ""
    look: Look = "quiet"


class Why(NamedTuple):
    """One cell of a grid, explained: which it is, what it gets, why, and the steps from the strongest down."""

    context: str
    title: str
    sentences: Sequence[str]
    steps: Sequence[Step]

    def frame(self) -> pd.DataFrame:
        """The steps as a table."""
        rows = [(step.title, step.text, step.status, step.where) for step in self.steps]
        return pd.DataFrame(rows, columns=["from", "offered", "outcome", "where"])


class Tile(NamedTuple):
    """A number that matters, between what it counts and a word about it."""

    label: str
    value: str
    note: str = ""
    tone: str = ""


class Tiles(NamedTuple):
    """A few numbers side by side."""

    tiles: Sequence[Tile]


class Code(NamedTuple):
    """Lines that are shown as they are, in a fixed-width font."""

    text: str


class Picture(NamedTuple):
    """A figure, which `draw` makes. Only HTML shows it, so a table beside it carries the same facts."""

    draw: Callable[[], Any]
    description: str


class Fold(NamedTuple):
    """Detail that is folded away under a `summary`. In text, it is shown if it is short or if it is asked for."""

    summary: str
    blocks: Sequence[Any]

    @property
    def row_count(self) -> int:
        """How many rows and items it holds."""
        tables = sum(len(block.frame) for block in self.blocks if isinstance(block, Table))
        return tables + sum(len(block.items) for block in self.blocks if isinstance(block, Items))


Block = Fold | Heading | Text | Verdict | Items | Table | Grid | Why | Tiles | Code | Picture


def section(title: str, content: Table | Grid | Items) -> list[Block]:
    """A heading and its content, or nothing if that is empty."""
    if isinstance(content, Grid):
        count = len(content.rows)
    else:
        count = len(content.items if isinstance(content, Items) else content.frame)
    if count == 0:
        return []
    return [Heading(title), content]


def assumed(assumptions: Iterable[str]) -> list[Block]:
    """The section that lists assumptions, or nothing if there are none."""
    return section(ASSUMPTIONS, Items([[line] for line in assumptions]))


def with_formats(frame: pd.DataFrame, formats: Mapping[str, Format]) -> pd.DataFrame:
    """Have a frame remember how its columns are shown, so that it still knows when a user hands it to `cs.show`."""
    frame.attrs["formats"] = {column: format for column, format in formats.items() if column in frame}
    return frame


def formats_of(frame: pd.DataFrame) -> Mapping[str, Format]:
    """The formats that `with_formats` gave a frame."""
    formats: Mapping[str, Format] = frame.attrs.get("formats", {})
    return formats
