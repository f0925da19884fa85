"""Blocks as terminal text and as Markdown."""

import re
from collections.abc import Iterable, Iterator

from councilsim.core.blocks import Block, Code, Grid, GridCell, Heading, Items, Table, Text, Verdict
from councilsim.core.frames import from_rows
from councilsim.core.words import clipped, left_out, pick_text, printable
from councilsim.render.cells import cells_of

# GitHub takes 65,536 characters in a comment. The rest is room for whatever a workflow adds.
COMMENT_BYTES = 60_000
LINE_WIDTH = 2_000
ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
MARKUP = re.compile(r"[<>&\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=^\d)[.)]|(?<=\w):(?=//)")


def _as_table(block: Table | Grid) -> Table:
    if isinstance(block, Table):
        return block

    def text(cell: GridCell | None) -> str | None:
        if cell is None:
            return None
        pick = pick_text(cell.model, cell.effort)
        return f"{pick} ({', '.join(cell.marks)})" if cell.marks else pick

    lines = ([*keys, *(text(cells.get(name)) for name in block.columns)] for keys, cells in block.rows.items())
    return Table(from_rows(lines, [*block.by, *block.columns]), block.most)


def as_text(blocks: Iterable[Block]) -> str:
    text = ""
    for block in blocks:
        if lines := [printable(line).rstrip() for line in _text_lines(block)]:
            text += "\n".join(lines) + ("\n" if isinstance(block, Heading) else "\n\n")
    return text.rstrip("\n") + "\n"


def _text_lines(block: Block) -> Iterator[str]:
    if isinstance(block, Heading | Text):
        yield block.text + ":" * isinstance(block, Heading)
    elif isinstance(block, Verdict):
        yield block.text
        yield from block.lines
    elif isinstance(block, Code):
        yield from block.text.split("\n")
    elif isinstance(block, Items):
        for first, *details in block.items[: block.most]:
            yield from [f"- {first}", *(f"    {line}" for line in details)]
        yield from filter(None, [left_out(len(block.items), block.most, "item")])
    elif isinstance(block, Table | Grid):
        table = _as_table(block)
        frame = table.frame
        most = table.most
        rows = [[printable(str(name)) for name in frame.columns], *cells_of(table, most)]
        widths = [max(map(len, column)) for column in zip(*rows)]
        rows.insert(1, ["-" * width for width in widths])
        yield from ("  ".join(map(str.ljust, row, widths)) for row in rows)
        yield from filter(None, [left_out(len(frame), most)])


def escaped(text: str) -> str:
    text = MARKUP.sub(lambda mark: ENTITIES.get(mark[0], f"\\{mark[0]}"), clipped(printable(text), LINE_WIDTH))
    # On GitHub, @name would notify someone.
    return re.sub(r"(?<!\w)@", "@&#8203;", text)


def as_markdown(blocks: Iterable[Block], most: int | None = None) -> str:
    parts = ("\n".join(_markdown_lines(block, most)) for block in blocks)
    return "\n\n".join(filter(None, parts)) + "\n"


def as_comment(blocks: list[Block]) -> str:
    """Markdown that fits in a pull-request comment: every table is shortened alike until it does."""
    for most in (None, 20, 10, 5, 2, 1, 0):
        if len((text := as_markdown(blocks, most)).encode()) <= COMMENT_BYTES:
            break
    return text


def _markdown_lines(block: Block, cap: int | None) -> Iterator[str]:
    if isinstance(block, Heading):
        yield f"{'#' * block.level} {escaped(block.text)}"
    elif isinstance(block, Text):
        yield f"**{escaped(block.text)}**" if block.tone else escaped(block.text)
    elif isinstance(block, Verdict):
        # Two spaces at the end of a line break it.
        yield "  \n".join([f"**{escaped(block.text)}**", *map(escaped, block.lines)])
    elif isinstance(block, Code):
        yield from (f"    {printable(line)}" for line in block.text.split("\n"))
    elif isinstance(block, Items):
        most = block.most if cap is None else min(block.most, cap)
        for first, *details in block.items[:most]:
            yield from [f"- {escaped(first)}", *(f"  - {escaped(line)}" for line in details)]
        if note := left_out(len(block.items), most, "item"):
            yield f"\n{note}"
    elif isinstance(block, Table | Grid):
        table = _as_table(block)
        frame = table.frame
        most = table.most
        most = most if cap is None else min(most, cap)
        rows = [list(map(escaped, row)) for row in (map(str, frame.columns), *cells_of(table, most))]
        rows.insert(1, ["---"] * frame.shape[1])
        yield from (f"| {' | '.join(row)} |" for row in rows)
        if note := left_out(len(frame), most):
            yield f"\n{note}"
