"""Any result in any format."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

# Importing a view registers its results with blocks_of.
import councilsim.views.case_changes
import councilsim.views.explanations
import councilsim.views.replay  # noqa: F401
from councilsim.errors import known
from councilsim.result import Result
from councilsim.views.blocks import Block, Grid, Table, blocks_of, one_of
from councilsim.views.html import as_html
from councilsim.views.plain import as_comment, as_markdown, as_text

__all__ = ["Shown", "blocks_of", "render", "show", "show_grid"]


@dataclass(frozen=True, repr=False, eq=False)
class Shown(Result):
    block: Table | Grid

    def frame(self) -> pd.DataFrame:
        return self.block.frame


@blocks_of.register
def _(shown: Shown) -> list[Block]:
    return [shown.block]


def render(result: Any, format: str) -> str:
    formats = {"text": as_text, "markdown": as_markdown if isinstance(result, Shown) else as_comment, "html": as_html}
    return formats[known("format", format, formats)](blocks_of(result))


def show(frame: pd.DataFrame, most: int = 100) -> Shown:
    """A frame as a table with the kit's colours, every row up to `most`, and its text left as text."""
    return Shown(Table(frame, most))


def show_grid(frame: pd.DataFrame) -> Shown:
    """One set's sweep or seats, with a row for each job or seat and a column for each scenario."""
    by = ("seat",) if "seat" in frame else ("job", "tier")
    return Shown(Grid(one_of(frame, "override_set"), by))
