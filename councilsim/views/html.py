"""Blocks as HTML that takes its text colour from the page, so that it suits any theme."""

import re
from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

from councilsim.errors import printable
from councilsim.views.blocks import (
    Block,
    Code,
    Grid,
    Heading,
    Items,
    Picture,
    Table,
    Text,
    Verdict,
    cells_of,
    grid_marks,
    grid_rows,
    left_out,
    pick_text,
)
from councilsim.views.colours import layer_colour, model_colour, tint

SHORT_CELL = 40


@cache
def stylesheet() -> str:
    return Path(__file__).with_name("style.css").read_text(encoding="utf-8").replace("\n", "")


def as_html(blocks: Iterable[Block]) -> str:
    # The two ignore classes keep Jupyter from reading dollar signs as mathematics.
    return f'<div class="cs tex2jax_ignore mathjax_ignore"><style>{stylesheet()}</style>\n{body_of(blocks)}</div>'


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
            columns = [(str(name), column.dtype.kind in "iuf") for name, column in frame.items()]
            rows = (map(_cell, columns, row) for row in cells_of(frame, most))
            return _table(columns, rows, left_out(len(frame), most))
        case Grid(_, by, most):
            scenarios, cells = grid_rows(block)
            lines_of_cells = (
                [*(_cell(("", False), key) for key in keys), *(_grid_cell(row.get(s)) for s in scenarios)]
                for keys, row in list(cells.items())[:most]
            )
            return _table([(name, False) for name in (*by, *scenarios)], lines_of_cells, left_out(len(cells), most))


def _small(text: str, kind: str = "") -> str:
    return text and (f'<small class="{kind}">' if kind else "<small>") + f"{_safe(text)}</small>"


def _table(columns: list[tuple[str, bool]], rows: Iterable[Iterable[str]], note: str) -> str:
    def heading(name: str, is_number: bool) -> str:
        words = _safe(re.sub("^p_", "chance ", name).replace("_", " "))
        return f'<th class="number">{words}</th>' if is_number else f"<th>{words}</th>"

    head = "".join(heading(*column) for column in columns)
    body = "\n".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    return (
        f'<div class="scroll"><table><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table></div>{_small(note)}'
    )


def _swatch(model: str) -> str:
    return f'<span style="color:{model_colour(model)}">■</span> '


def _cell(column: tuple[str, bool], text: str) -> str:
    (name, is_number), words = column, column[0].split("_")
    if is_number:
        return f'<td class="number">{_safe(text)}</td>'
    if text and ("source" in words or name == "layer"):
        return f'<td class="name" style="background:{tint(layer_colour(text))}">{_safe(text)}</td>'
    swatch = _swatch(text) if text and "model" in words else ""
    return (
        f'<td class="name">{swatch}{_safe(text)}</td>' if len(text) <= SHORT_CELL else f"<td>{swatch}{_safe(text)}</td>"
    )


def _grid_cell(cell: dict[str, Any] | None) -> str:
    if cell is None:
        return "<td></td>"
    words = grid_marks(cell)
    broken = cell["scenario"] != "degraded" and {"cannot run", "fails", "skipped"} & set(words)
    marks = _small(", ".join(words), "broken" * bool(broken))
    if cell["model"] is None:
        return f"<td>{marks or _small('no model')}</td>"
    text = _swatch(cell["model"]) + _safe(pick_text(cell["model"], cell["effort"]))
    return f'<td class="name" style="background:{tint(layer_colour(cell["source"]))}">{text}{marks}</td>'
