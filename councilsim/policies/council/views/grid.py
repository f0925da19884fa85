"""One set's sweep or seats as a grid, with a column for each scenario."""

from typing import Any

import pandas as pd

from councilsim.core.blocks import Grid, GridCell
from councilsim.core.frames import records
from councilsim.policies.council.rules.spec import DEGRADED, FAILS, RUNS, SKIPPED

BROKEN_MARKS = {"cannot run", FAILS, SKIPPED}


def grid_of(frame: pd.DataFrame, by: tuple[str, ...] = ("job", "tier")) -> Grid:
    """A row for each value of the columns `by`."""
    rows: dict[tuple[str, ...], dict[str, GridCell]] = {}
    scenarios: dict[str, None] = {}
    for row in records(frame):
        marks = _marks(row)
        is_broken = row["scenario"] != DEGRADED and not BROKEN_MARKS.isdisjoint(marks)
        key = tuple(row[column] or "" for column in by)
        rows.setdefault(key, {})[row["scenario"]] = GridCell(
            row["model"], row["effort"], row["source"], marks, is_broken
        )
        scenarios[row["scenario"]] = None
    return Grid(frame, by, tuple(scenarios), rows)


def _marks(row: dict[str, Any]) -> tuple[str, ...]:
    """What is notable about a cell, in words, so that colour is never alone."""
    marks = []
    if row["source"] not in (None, "council-table", DEGRADED):
        marks.append(row["source"])
    if row.get("cross_harness"):
        marks.append("crosses")
    if row.get("runnable") is False and row["scenario"] != DEGRADED:
        marks.append("cannot run")
    if row.get("second_opinion"):
        marks.append("second opinion")
    if row.get("status") not in (None, RUNS):
        marks.append(row["status"])
    return tuple(marks)
