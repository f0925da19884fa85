"""Blocks as HTML that takes its text colour from the page, so that it suits any theme."""

import re
from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from html import escape
from pathlib import Path
from string import Template
from typing import NamedTuple

from councilsim.core.blocks import Block, Code, Format, Grid, GridCell, Heading, Items, Picture, Table, Text, Verdict
from councilsim.core.words import left_out, pick_text, printable
from councilsim.render.cells import cell_text, cells_of
from councilsim.render.colours import layer_colour, model_colour, tint

SHORT_CELL = 40


class _Column(NamedTuple):
    name: str
    is_number: bool = False
    format: Format | None = None


@cache
def stylesheet() -> str:
    return Path(__file__).with_name("style.css").read_text(encoding="utf-8").replace("\n", "")


def as_html(blocks: Iterable[Block]) -> str:
    # The two ignore classes keep Jupyter from reading dollar signs as mathematics.
    return f'<div class="cs tex2jax_ignore mathjax_ignore"><style>{stylesheet()}</style>\n{body_of(blocks)}</div>'


def as_page(title: str, blocks: Iterable[Block]) -> str:
    """A whole page that needs nothing else."""
    page = Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    return page.substitute(title=escape(title), style=stylesheet(), body=body_of(blocks))


def body_of(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_element, blocks))


def _safe(text: str) -> str:
    return escape(printable(text))


def _element(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"<h{level}>{_safe(text)}</h{level}>"
        case Text(text, tone):
            return f'<p class="verdict {tone}">{_safe(text)}</p>' if tone else f"<p>{_safe(text)}</p>"
        case Verdict(text, tone, following):
            reason, *compared = following
            details = "".join(map(_small, compared))
            return f'<p class="verdict {tone}">{_safe(text)}</p>\n<p>{_safe(reason)}{details}</p>'
        case Code(text):
            return "<pre>" + "\n".join(map(_safe, text.split("\n"))) + "</pre>"
        case Items(items, most):
            lines = (_safe(first) + "".join(map(_small, details)) for first, *details in items[:most])
            return (
                f"<ul>{''.join(f'<li>{line}</li>' for line in lines)}</ul>{_small(left_out(len(items), most, 'item'))}"
            )
        case Picture(draw, description):
            image = b64encode(draw().svg()).decode()
            return f'<p><img alt="{_safe(description)}" src="data:image/svg+xml;base64,{image}"></p>'
        case Table(frame, most):
            columns = [
                _Column(str(name), values.dtype.kind in "iuf", block.format_of(str(name)))
                for name, values in frame.items()
            ]
            rows = (map(_cell, columns, row) for row in cells_of(block, most))
            return _table(columns, rows, left_out(len(frame), most))
        case Grid(_, by, headings, cells, most):
            grid_rows = (
                [
                    *(_cell(_Column(""), cell_text(key)) for key in keys),
                    *(_grid_cell(row.get(name)) for name in headings),
                ]
                for keys, row in list(cells.items())[:most]
            )
            return _table([_Column(name) for name in (*by, *headings)], grid_rows, left_out(len(cells), most))


def _small(text: str, kind: str = "") -> str:
    return text and (f'<small class="{kind}">' if kind else "<small>") + f"{_safe(text)}</small>"


def _table(columns: list[_Column], rows: Iterable[Iterable[str]], note: str) -> str:
    def heading(name: str, is_number: bool) -> str:
        words = _safe(re.sub("^p_", "chance ", name).replace("_", " "))
        return f'<th class="number">{words}</th>' if is_number else f"<th>{words}</th>"

    head = "".join(heading(column.name, column.is_number) for column in columns)
    body = "\n".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    return (
        f'<div class="scroll"><table><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table></div>{_small(note)}'
    )


def _swatch(model: str) -> str:
    return f'<span style="color:{model_colour(model)}">■</span> '


def _cell(column: _Column, text: str) -> str:
    if column.is_number:
        return f'<td class="number">{_safe(text)}</td>'
    if text and column.format == "layer":
        return f'<td class="name" style="background:{tint(layer_colour(text))}">{_safe(text)}</td>'
    swatch = _swatch(text) if text and column.format == "model" else ""
    return (
        f'<td class="name">{swatch}{_safe(text)}</td>' if len(text) <= SHORT_CELL else f"<td>{swatch}{_safe(text)}</td>"
    )


def _grid_cell(cell: GridCell | None) -> str:
    if cell is None:
        return "<td></td>"
    marks = _small(", ".join(cell.marks), "broken" if cell.is_broken else "")
    if cell.model is None:
        return f"<td>{marks or _small('no model')}</td>"
    text = _swatch(cell.model) + _safe(pick_text(cell.model, cell.effort))
    return f'<td class="name" style="background:{tint(layer_colour(cell.layer or ""))}">{text}{marks}</td>'
