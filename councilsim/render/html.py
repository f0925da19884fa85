"""Blocks as HTML that takes its text colour from the page, so that it suits any theme.

A *layer* is where a pick came from, such as a table or an override. Each has its colour.
"""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from functools import cache
from html import escape
from pathlib import Path
from string import Template
from typing import NamedTuple

from councilsim.core.blocks import Block, Code, Format, Grid, GridCell, Heading, Items, Picture, Table, Text, Verdict
from councilsim.core.words import left_out, pick_text, printable
from councilsim.render.cells import cell_text, cells_of
from councilsim.render.colours import layer_colour, model_colour, tint

# Text up to this long is kept on one line.
SHORT_CELL = 40


class _Column(NamedTuple):
    heading: str
    is_number: bool = False
    format: Format | None = None


@cache
def _stylesheet() -> str:
    return Path(__file__).with_name("style.css").read_text(encoding="utf-8").replace("\n", "")


def as_html(blocks: Iterable[Block]) -> str:
    """A fragment that carries its own styles, for a notebook or a widget."""
    # The two ignore classes keep Jupyter from reading dollar signs as mathematics.
    return f'<div class="cs tex2jax_ignore mathjax_ignore"><style>{_stylesheet()}</style>\n{_body(blocks)}</div>'


def as_page(title: str, blocks: Iterable[Block]) -> str:
    """A whole page that needs nothing else."""
    page = Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    return page.substitute(title=escape(title), style=_stylesheet(), body=_body(blocks))


def _body(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_element, blocks))


def _safe(text: str) -> str:
    return escape(printable(text))


def _element(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"<h{level}>{_safe(text)}</h{level}>"
        case Text(text, tone):
            return _paragraph(text, tone)
        case Verdict(text, tone, lines):
            return f"{_paragraph(text, tone)}\n<p>{_with_details(lines)}</p>"
        case Code(text):
            code = "\n".join(_safe(line) for line in text.split("\n"))
            return f"<pre>{code}</pre>"
        case Items():
            return _list(block)
        case Picture(draw, description):
            image = b64encode(draw().svg()).decode()
            return f'<p><img alt="{_safe(description)}" src="data:image/svg+xml;base64,{image}"></p>'
        case Table():
            return _table(block)
        case Grid():
            return _grid(block)


def _paragraph(text: str, tone: str) -> str:
    if tone:
        return f'<p class="verdict {tone}">{_safe(text)}</p>'
    return f"<p>{_safe(text)}</p>"


def _small(text: str, css_class: str = "") -> str:
    """A line of small print, or nothing if there is no text."""
    if not text:
        return ""
    if css_class:
        return f'<small class="{css_class}">{_safe(text)}</small>'
    return f"<small>{_safe(text)}</small>"


def _with_details(lines: Sequence[str]) -> str:
    """The first line, and the others in small print."""
    first, *details = lines
    return _safe(first) + "".join(_small(detail) for detail in details)


def _list(block: Items) -> str:
    items = "".join(f"<li>{_with_details(lines)}</li>" for lines in block.items[: block.most])
    note = left_out(len(block.items), block.most, "item")
    return f"<ul>{items}</ul>{_small(note)}"


def _table(table: Table) -> str:
    columns = []
    for name, dtype in table.frame.dtypes.items():
        format = table.format_of(str(name))
        columns.append(
            _Column(_in_words(str(name), format), is_number=dtype.kind in "iuf" or format == "figure", format=format)
        )
    rows = [[_cell(column, text) for column, text in zip(columns, row)] for row in cells_of(table, table.most)]
    return _table_element(columns, rows, note=left_out(len(table.frame), table.most))


def _in_words(column: str, format: Format | None) -> str:
    """A column's name with spaces, so that it can wrap. The `p_` of a chance is written out."""
    if format in ("chance", "uptime") and column.startswith("p_"):
        column = f"chance {column.removeprefix('p_')}"
    return column.replace("_", " ")


def _grid(grid: Grid) -> str:
    rows = []
    for keys, cells in list(grid.rows.items())[: grid.most]:
        labels = [_text_cell(cell_text(key)) for key in keys]
        picks = [_grid_cell(cells.get(name)) for name in grid.columns]
        rows.append(labels + picks)
    columns = [_Column(name) for name in (*grid.by, *grid.columns)]
    return _table_element(columns, rows, note=left_out(len(grid.rows), grid.most))


def _table_element(columns: Iterable[_Column], rows: Iterable[Iterable[str]], note: str) -> str:
    head = "".join(_column_heading(column) for column in columns)
    body = "\n".join(f"<tr>{''.join(cells)}</tr>" for cells in rows)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table>"
    return f'<div class="scroll">{table}</div>{_small(note)}'


def _column_heading(column: _Column) -> str:
    words = _safe(column.heading)
    return f'<th class="number">{words}</th>' if column.is_number else f"<th>{words}</th>"


def _cell(column: _Column, text: str) -> str:
    if column.is_number:
        return f'<td class="number">{_safe(text)}</td>'
    if text and column.format == "layer":
        return _layer_cell(text, _safe(text))
    if text and column.format == "model":
        return _text_cell(text, swatch=_swatch(text))
    return _text_cell(text)


def _text_cell(text: str, swatch: str = "") -> str:
    if len(text) <= SHORT_CELL:
        return f'<td class="one-line">{swatch}{_safe(text)}</td>'
    return f"<td>{swatch}{_safe(text)}</td>"


def _layer_cell(layer: str, html: str) -> str:
    return f'<td class="one-line" style="background:{tint(layer_colour(layer))}">{html}</td>'


def _swatch(model: str) -> str:
    return f'<span style="color:{model_colour(model)}">■</span> '


def _grid_cell(cell: GridCell | None) -> str:
    if cell is None:
        return "<td></td>"
    marks = _small(", ".join(cell.marks), "broken" if cell.is_broken else "")
    if cell.model is None:
        return f"<td>{marks or _small('no model')}</td>"
    pick = _swatch(cell.model) + _safe(pick_text(cell.model, cell.effort))
    return _layer_cell(cell.layer or "", pick + marks)
