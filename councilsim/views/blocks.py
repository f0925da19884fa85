"""The parts that every view is made of. They hold plain text; each format escapes it in its own way."""

from collections.abc import Callable, Sequence
from functools import singledispatch
from typing import Any, NamedTuple

import pandas as pd

from councilsim.errors import InputError, clipped, counted, printable
from councilsim.frames import records
from councilsim.matrix.rules import in_words

GOOD, WARN, BAD = "good", "warn", "bad"
ROWS = 40
CELL_WIDTH = 200


class Heading(NamedTuple):
    text: str
    level: int = 3


class Text(NamedTuple):
    """With a `tone` it is a verdict."""

    text: str
    tone: str = ""


class Verdict(NamedTuple):
    """A gate's answer. The `lines` follow it at once: its reason, then what was compared."""

    text: str
    tone: str
    lines: Sequence[str]


class Items(NamedTuple):
    """Each item is a line, then any lines of detail."""

    items: Sequence[Sequence[str]]
    most: int = ROWS


class Table(NamedTuple):
    frame: pd.DataFrame
    most: int = ROWS


class Grid(NamedTuple):
    """The sweep or seats of one set, with a row for each of `by` and a column for each scenario."""

    frame: pd.DataFrame
    by: tuple[str, ...] = ("job", "tier")
    most: int = 200


class Code(NamedTuple):
    text: str


class Picture(NamedTuple):
    """Drawn in HTML alone. A table beside it carries the same facts."""

    draw: Callable[[], Any]
    description: str


Block = Heading | Text | Verdict | Items | Table | Grid | Code | Picture


@singledispatch
def blocks_of(result: Any) -> list[Block]:
    return [Table(result.frame())]


def section(title: str, content: Table | Grid | Items) -> list[Block]:
    """A heading and its content, or nothing if that is empty."""
    return [Heading(title), content] if len(content[0]) else []


def left_out(total: int, shown: int, noun: str = "row") -> str:
    return f"{counted(total - shown, f'more {noun}')} left out. JSON output and .frame() have them all." * (
        total > shown
    )


def percent(chance: float) -> str:
    """Never 0% or 100% for what is only nearly so."""
    if 1e-12 < chance < 0.0005 or 0.9995 <= chance < 1 - 1e-12:
        return "<0.1%" if chance < 0.5 else ">99.9%"
    return f"{chance:.1%}".replace(".0%", "%")


def dollars(cost: float | None) -> str:
    if cost is None or cost != cost:
        return "unknown"
    return "<$0.01" if 0 < cost < 0.005 else f"${cost:,.2f}"


def cell_text(column: str, value: Any) -> str:
    if isinstance(value, str):
        return clipped(printable(value), CELL_WIDTH)
    if "cost" in column.split("_") and isinstance(value, float | None):
        return dollars(value)
    if value is None:
        return "none" if column == "ceiling" else ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        is_chance = column.startswith("p_") or column in ("share", "probability", "chance", "failure")
        return percent(value) if is_chance else f"{value:,.2f}".removesuffix(".00")
    if isinstance(value, int):
        return f"{value:,}"
    return cell_text(
        column,
        in_words(value)
        if isinstance(value, dict)
        else "|".join(map(str, value))
        if pd.api.types.is_list_like(value)
        else str(value),
    )


def cells_of(frame: pd.DataFrame, most: int) -> list[list[str]]:
    return [[cell_text(column, value) for column, value in row.items()] for row in records(frame.head(most))]


def pick_text(model: str | None, effort: str | None) -> str:
    return f"{model} {effort}" if model else "no model"


def grid_rows(grid: Grid) -> tuple[list[str], dict[tuple[str, ...], dict[str, dict[str, Any]]]]:
    """The grid's scenarios, and each row's cells by scenario."""
    rows: dict[tuple[str, ...], dict[str, dict[str, Any]]] = {}
    scenarios: dict[str, None] = {}
    for cell in records(grid.frame):
        rows.setdefault(tuple(cell_text(key, cell[key]) for key in grid.by), {})[cell["scenario"]] = cell
        scenarios[cell["scenario"]] = None
    return list(scenarios), rows


def grid_marks(cell: dict[str, Any]) -> list[str]:
    """What is notable about a cell, in words, so that colour is never alone."""
    marks = {
        cell["source"]: cell["source"] not in (None, "council-table", "degraded"),
        "crosses": cell.get("cross_harness"),
        "cannot run": cell.get("runnable") is False and cell["scenario"] != "degraded",
        "second opinion": cell.get("second_opinion"),
        cell.get("status"): cell.get("status") not in (None, "runs"),
    }
    return [str(mark) for mark, applies in marks.items() if applies]


def one_of(frame: pd.DataFrame, *columns: str) -> pd.DataFrame:
    for column in columns:
        if column in frame and frame[column].nunique(dropna=False) > 1:
            raise InputError(f"this view shows one {column}, and the frame has several. Filter it with .query() first.")
    return frame
