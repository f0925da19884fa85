"""Blocks as Markdown, and the plainer blocks that it and a terminal need."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from councilsim.core.blocks import Block, Code, Fold, Grid, GridCell, Heading, Items, Table, Text, Tiles, Verdict, Why
from councilsim.core.frames import from_rows
from councilsim.core.words import clipped, counted, left_out, pick_text, printable
from councilsim.render.cells import cells_of

# GitHub takes 65,536 characters in a comment. The rest is room for whatever a workflow adds.
COMMENT_BYTES = 60_000
# The most rows that a table may keep, in each attempt to fit a comment.
COMMENT_ROWS = (None, 20, 10, 5, 2, 1, 0)
LINE_WIDTH = 2_000
ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
MARKUP = re.compile(
    r"""
      [<>&\\`*\[\]|~$]              # These are markup anywhere.
    | (?<![^\W_])_ | _(?![^\W_])    # An underscore is too, unless it is inside a word.
    | ^[\#+=-] | (?<=^\d)[.)]       # These would start a heading or a list.
    | (?<=\w):(?=//)                # This would make a link.
    """,
    re.VERBOSE,
)
# GitHub acts on these in any text, even if they are escaped: a mention, an issue, an emoji and a bare link.
LIVE = re.compile(r"(?<!\w)@|(?:(?<!&)#|\bGH-)(?=\d)|:(?=(?:[\w+-]|\\_)+:)|\bwww(?=\.)", re.IGNORECASE)


def in_plainer_blocks(blocks: Iterable[Block]) -> Iterator[Block]:
    """The same blocks, with those that need a layout turned into paragraphs, lists and tables."""
    for block in blocks:
        match block:
            case Grid():
                yield _as_table(block)
                if block.left_out:
                    yield Text(f"{counted(block.left_out, f'more {block.noun}')} left out.")
            case Why(context, title, sentences):
                yield Text(" ".join([f"{context}: {title}.", *sentences]))
                yield Table(block.frame())
            case Tiles(tiles):
                yield Items([[f"{label}: {value}" + (f" ({note})" if note else "")] for label, value, note, _ in tiles])
            case _:
                yield block


def _as_table(grid: Grid) -> Table:
    rows = [[row.name, *(_grid_text(row.cells.get(name)) for name in grid.columns)] for row in grid.rows]
    rows += [[heading, *(texts.get(name) for name in grid.columns)] for heading, texts in grid.footer.items()]
    return Table(from_rows(rows, [grid.noun, *grid.columns.values()]), len(rows))


def _grid_text(cell: GridCell | None) -> str | None:
    if cell is None:
        return None
    marks = ", ".join([*cell.marks, f"was {cell.was}"] if cell.was else cell.marks)
    if cell.model is None:
        return marks or "no model"
    pick = pick_text(cell.model, cell.effort)
    return f"{pick} ({marks})" if marks else pick


def as_markdown(blocks: Iterable[Block], most: int | None = None) -> str:
    """Markdown as GitHub reads it. With `most`, no table or list is longer than that."""
    parts = ["\n".join(_markdown_lines(block, most)) for block in in_plainer_blocks(blocks)]
    return "\n\n".join(part for part in parts if part) + "\n"


def as_comment(blocks: Sequence[Block]) -> str:
    """Markdown that fits in a pull-request comment: every table is shortened alike until it does."""
    for most in COMMENT_ROWS:
        text = as_markdown(blocks, most)
        if len(text.encode()) <= COMMENT_BYTES:
            break
    return text


def _escaped(text: str) -> str:
    """Text that Markdown shows as it is."""
    return _inert(MARKUP.sub(_escaped_mark, clipped(printable(text), LINE_WIDTH)))


def _inert(text: str) -> str:
    """A space of no width breaks up whatever GitHub would act on."""
    return LIVE.sub(r"\g<0>&#8203;", text)


def _escaped_mark(match: re.Match[str]) -> str:
    mark = match.group()
    return ENTITIES.get(mark, f"\\{mark}")


def _markdown_lines(block: Block, cap: int | None) -> Iterable[str]:
    match block:
        case Heading(text, level):
            return [f"{'#' * level} {_escaped(text)}"]
        case Text(text, tone):
            return [f"**{_escaped(text)}**" if tone else _escaped(text)]
        case Verdict(text, _, lines):
            # Two spaces at the end of a line break it.
            return ["  \n".join([f"**{_escaped(text)}**", *map(_escaped, lines)])]
        case Fold(summary, blocks):
            # GitHub reads no Markdown within a summary, and reads it again after a blank line.
            opening = f"<details><summary>{_inert(escape(printable(summary)))}</summary>"
            return [opening, "", as_markdown(blocks, cap), "</details>"]
        case Code(text):
            return [f"    {printable(line)}" for line in text.split("\n")]
        case Items():
            return _markdown_list(block, _capped(block.most, cap))
        case Table():
            return _markdown_table(block, _capped(block.most, cap))
        case _:
            return []


def _capped(most: int, cap: int | None) -> int:
    return most if cap is None else min(most, cap)


def _markdown_list(block: Items, most: int) -> Iterator[str]:
    for first, *details in block.items[:most]:
        yield f"- {_escaped(first)}"
        for detail in details:
            yield f"  - {_escaped(detail)}"
    if len(block.items) > most:
        yield ""
        yield left_out(len(block.items), most, "item")


def _markdown_table(table: Table, most: int) -> Iterator[str]:
    yield _markdown_row(_escaped(str(name)) for name in table.frame.columns)
    yield _markdown_row("---" for _ in table.frame.columns)
    for row in cells_of(table, most):
        yield _markdown_row(map(_escaped, row))
    if len(table.frame) > most:
        yield ""
        yield table.rest or left_out(len(table.frame), most)


def _markdown_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
