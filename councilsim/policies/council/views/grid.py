"""One set's rows of a sweep or of seats as a grid, from the frame alone."""

import pandas as pd

from councilsim.core.blocks import Grid, GridCell, GridRow, Look
from councilsim.core.frames import records
from councilsim.core.grouping import Row
from councilsim.policies.council.rules.spec import DEGRADED, FAILS, RUNS, SKIPPED

CANNOT_RUN = "cannot run"
BROKEN_MARKS = {CANNOT_RUN, FAILS, SKIPPED}
ORDINARY_LAYERS = (None, "council-table", DEGRADED)


def grid_of(frame: pd.DataFrame) -> Grid:
    """The grid of one set's sweep or seats."""
    noun = "seat" if "seat" in frame else "job"
    efforts = frame["effort"].cat.categories.tolist() if frame["effort"].dtype == "category" else []
    rows = records(frame)
    cells: dict[str, dict[str, GridCell]] = {}
    for row in rows:
        cells.setdefault(row[noun], {})[row["scenario"]] = _cell(row, efforts)
    tiers = {row[noun]: row.get("tier") or "" for row in rows}
    return Grid(
        noun,
        columns={row["scenario"]: row["scenario"] for row in rows},
        rows=[GridRow(name, own, note=tiers[name]) for name, own in cells.items()],
        providers=sorted({row["harness"] for row in rows if row.get("harness")}),
    )


def _cell(row: Row, efforts: list[str]) -> GridCell:
    marks = _marks(row)
    look: Look = "plain"
    if row["scenario"] == DEGRADED:
        # Nothing is expected to run there.
        look = "quiet"
    elif not BROKEN_MARKS.isdisjoint(marks):
        look = "broken"
    elif row["source"] not in ORDINARY_LAYERS:
        look = "notable"
    level = (efforts.index(row["effort"]) + 1) / len(efforts) if row["effort"] in efforts else None
    return GridCell(row["model"], row["effort"], row.get("harness"), marks, look, effort_level=level)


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
