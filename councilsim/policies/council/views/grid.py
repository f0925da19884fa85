"""One set's sweep or seats as a grid, with a column for each scenario."""

import pandas as pd

from councilsim.core.blocks import Grid, GridCell
from councilsim.core.frames import records
from councilsim.core.grouping import Row
from councilsim.policies.council.rules.spec import DEGRADED, FAILS, RUNS, SKIPPED

CANNOT_RUN = "cannot run"
BROKEN_MARKS = {CANNOT_RUN, FAILS, SKIPPED}
ORDINARY_LAYERS = (None, "council-table", DEGRADED)


def grid_of(frame: pd.DataFrame, by: tuple[str, ...] = ("job", "tier")) -> Grid:
    """The grid of one set's sweep or seats, with a row for each value of the columns `by`."""
    cells: dict[tuple[str, ...], dict[str, GridCell]] = {}
    rows = records(frame)
    for row in rows:
        heading = tuple(row[column] or "" for column in by)
        cells.setdefault(heading, {})[row["scenario"]] = _cell(row)
    scenarios = tuple(dict.fromkeys(row["scenario"] for row in rows))
    return Grid(frame=frame, by=by, columns=scenarios, rows=cells)


def _cell(row: Row) -> GridCell:
    marks = _marks(row)
    return GridCell(
        model=row["model"],
        effort=row["effort"],
        layer=row["source"],
        marks=marks,
        # Nothing is expected to run in `degraded`.
        is_broken=row["scenario"] != DEGRADED and not BROKEN_MARKS.isdisjoint(marks),
    )


def _marks(row: Row) -> tuple[str, ...]:
    """What is notable about a cell, in words, so that colour is never alone."""
    marks = []
    if row["source"] not in ORDINARY_LAYERS:
        marks.append(row["source"])
    if row.get("cross_harness"):
        marks.append("crosses")
    if row.get("runnable") is False and row["scenario"] != DEGRADED:
        marks.append(CANNOT_RUN)
    if row.get("second_opinion"):
        marks.append("second opinion")
    if row.get("status") not in (None, RUNS):
        marks.append(row["status"])
    return tuple(marks)
