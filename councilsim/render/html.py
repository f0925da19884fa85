"""Blocks as HTML that takes its text colour from the page, so that it suits any theme.

The markup is in `templates/`, which escapes every value. It reads well with no styles at all, as on GitHub.
"""

from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import css_inline
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from councilsim.core.blocks import Block, Format, GridCell, Picture, Table
from councilsim.core.words import clipped, counted, left_out, printable
from councilsim.render.cells import cells_of
from councilsim.render.colours import hues_of, layer_colour, model_colour, translucent

TEMPLATES = Path(__file__).with_name("templates")
# How strongly a cell of a grid is filled with its model's colour.
FILLS = {"quiet": 0.0, "plain": 0.16, "notable": 0.36}


class _Column(NamedTuple):
    heading: str
    is_number: bool
    format: Format | None


@cache
def asset(name: str) -> str:
    """The text of a stylesheet or a script in `templates/`."""
    return (TEMPLATES / name).read_text(encoding="utf-8")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        finalize=_spelt_out,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    helpers = (clipped, counted, left_out, cells_of, hues_of, layer_colour, model_colour, translucent)
    environment.globals |= {helper.__name__: helper for helper in helpers}
    environment.globals |= {"columns_of": _columns_of, "cell_style": _cell_style, "image_of": _image_of}
    # The same data gives the same bytes, and no more of them than it needs.
    environment.policies["json.dumps_kwargs"] = {"sort_keys": True, "separators": (",", ":"), "ensure_ascii": False}
    environment.globals["asset"] = lambda name: Markup(asset(name))
    return environment


def _spelt_out(value: object) -> object:
    """Every value that a template prints passes through here, so that no character is invisible."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def macros(template: str) -> Any:
    """The macros of one of the templates, to be called from Python."""
    return _environment().get_template(template).module


def filled_in(template: str, **values: object) -> str:
    """A whole template, with these values."""
    return _environment().get_template(template).render(values)


def as_html(blocks: Iterable[Block]) -> str:
    """A fragment for a notebook. Its styles are inline, since a notebook that is not trusted loses any other."""
    fragment = str(macros("blocks.html").fragment(blocks))
    return css_inline.inline_fragment(fragment, asset("blocks.css"))


def _columns_of(table: Table) -> list[_Column]:
    columns = []
    for name, dtype in table.frame.dtypes.items():
        format = table.format_of(str(name))
        is_number = dtype.kind in "iuf" or format == "figure"
        columns.append(_Column(_in_words(str(name), format), is_number, format))
    return columns


def _in_words(column: str, format: Format | None) -> str:
    """A column's name with spaces, so that it can wrap. The `p_` of a chance is written out."""
    if format in ("chance", "uptime") and column.startswith("p_"):
        column = f"chance {column.removeprefix('p_')}"
    return column.replace("_", " ")


def _cell_style(cell: GridCell, hues: dict[str, str]) -> str:
    if cell.model is None or cell.look == "broken":
        return ""
    colour = model_colour(cell.model, hues.get(cell.provider or ""))
    stripe = translucent(colour, 0.45) if cell.look == "quiet" else colour
    return f"border-left-color:{stripe};background-color:{translucent(colour, FILLS[cell.look])}"


def _image_of(picture: Picture) -> str:
    return "data:image/svg+xml;base64," + b64encode(picture.draw().svg()).decode()
