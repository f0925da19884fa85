"""Blocks as text: fitted to a terminal's width and coloured, or with neither, one line for each thing said."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat, zip_longest
from textwrap import wrap
from typing import NamedTuple

import click

from councilsim.core.blocks import BAD, GOOD, WARN, Block, Code, Fold, Heading, Items, Table, Text, Verdict
from councilsim.core.words import counted, left_out, printable
from councilsim.render.cells import cells_of
from councilsim.render.plain import in_plainer_blocks

COLOURS = {GOOD: "green", WARN: "yellow", BAD: "red"}
# A fold with no more rows than this is shown open.
SHORT_FOLD = 12
NARROWEST_COLUMN = 10
GAP = "  "


class Screen(NamedTuple):
    """Where text goes. With no `width`, nothing is wrapped. `opens_folds` shows every detail, however long."""

    width: int | None = None
    has_colour: bool = False
    opens_folds: bool = False

    def lines(self, text: str, first: str = "", rest: str = "") -> list[str]:
        """One paragraph. Its `first` line and the `rest` each start with their own margin."""
        text = printable(text)
        if self.width is None:
            return [(first + text).rstrip()]
        return wrap(text, self.width, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)

    def painted(self, lines: Iterable[str], tone: str = "", bold: bool = False, dim: bool = False) -> list[str]:
        """The same lines, in the colour of a tone."""
        if not self.has_colour or not (tone or bold or dim):
            return list(lines)
        return [click.style(line, fg=COLOURS.get(tone), bold=bold or None, dim=dim or None) for line in lines]


PIPE = Screen()


def as_text(blocks: Iterable[Block], screen: Screen = PIPE) -> str:
    """Text with a blank line between blocks, but none under a heading."""
    lines = []
    for block in in_plainer_blocks(_unfolded(blocks, screen)):
        block_lines = list(_lines_of(block, screen))
        lines += block_lines
        if block_lines and not isinstance(block, Heading):
            lines.append("")
    return "\n".join(lines).rstrip("\n") + "\n"


def _unfolded(blocks: Iterable[Block], screen: Screen) -> Iterator[Block]:
    closed = []
    for block in blocks:
        if not isinstance(block, Fold):
            yield block
        elif screen.opens_folds or block.row_count <= SHORT_FOLD:
            yield Heading(block.summary)
            yield from _unfolded(block.blocks, screen)
        else:
            closed.append(f"{block.summary.partition(':')[0]} ({counted(block.row_count, 'row')})")
    if closed:
        yield Text(f"Not shown: {'; '.join(closed)}. --details shows them, as does .render(details=True).")


def _lines_of(block: Block, screen: Screen) -> Iterable[str]:
    match block:
        case Heading(text):
            return screen.painted(screen.lines(text if text.endswith("?") else f"{text}:"), bold=True)
        case Text(text, tone):
            return screen.painted(screen.lines(text), tone, bold=bool(tone))
        case Verdict(text, tone, lines):
            return [
                *screen.painted(screen.lines(text), tone, bold=True),
                *(*screen.lines(line) for line in lines),
            ]
        case Code(text):
            # Lines that are to be pasted must stay whole.
            return [printable(line).rstrip() for line in text.split("\n")]
        case Items():
            return _list(block, screen)
        case Table():
            return _table(block, screen)
        case _:
            return []


def _list(block: Items, screen: Screen) -> Iterator[str]:
    for (first, *details), tone in zip(block.items[: block.most], block.tones or repeat("")):
        yield from screen.painted(screen.lines(first, "- ", "  "), tone)
        for detail in details:
            yield from screen.painted(screen.lines(detail, "    ", "    "), dim=True)
    if len(block.items) > block.most:
        yield from screen.lines(left_out(len(block.items), block.most, "item"))


def _table(table: Table, screen: Screen) -> Iterator[str]:
    header = [printable(str(name)) for name in table.frame.columns]
    rows = cells_of(table, table.most)
    widths = _fitted([max(map(len, column)) for column in zip(header, *rows)], screen.width)
    if widths is None:
        # Too many columns to stand side by side, so each row becomes a paragraph.
        for row in rows:
            yield from screen.lines(", ".join(f"{name}: {text}" for name, text in zip(header, row) if text), "- ", "  ")
    else:
        yield from screen.painted(_row_lines(header, widths), bold=True)
        yield GAP.join("-" * width for width in widths)
        for row in rows:
            yield from _row_lines(row, widths)
    if len(table.frame) > table.most:
        yield from screen.lines(table.rest or left_out(len(table.frame), table.most))


def _fitted(widths: list[int], room: int | None) -> list[int] | None:
    """The columns' widths with the widest narrowed until all fit, or None if they never would."""
    if room is None:
        return widths
    room -= len(GAP) * (len(widths) - 1)
    for most in range(max(widths, default=0), NARROWEST_COLUMN - 1, -1):
        if sum(min(width, most) for width in widths) <= room:
            return [min(width, most) for width in widths]
    return widths if sum(widths) <= room else None


def _row_lines(cells: Sequence[str], widths: Sequence[int]) -> Iterator[str]:
    parts = [[cell] if len(cell) <= width else wrap(cell, width) for cell, width in zip(cells, widths)]
    for line in zip_longest(*parts, fillvalue=""):
        yield GAP.join(map(str.ljust, line, widths, strict=False)).rstrip()
