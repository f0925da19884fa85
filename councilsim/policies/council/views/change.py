"""What changes between two councils, as a person is shown it."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from councilsim.core.blocks import Block, Items, Table, section
from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import records
from councilsim.core.words import counted, first_few, pick_text
from councilsim.policies.council.review.change import COMPARED, PICK_COMPARED, CouncilSides
from councilsim.policies.council.rules.spec import DEGRADED
from councilsim.policies.council.views.grouping import across_sets, joined, table_of

Row = dict[str, Any]
ROWS = 60


def change_blocks(change: CouncilSides) -> list[Block]:
    """What moves, what is added, removed or masked, and what that does to the seats."""
    frame, total = change.frame(), change.after.layers.set_count
    live = {*change.new.live_jobs, *change.old.live_jobs}
    order = {job: (job not in live, code) for code, job in enumerate(change.after.layers.names.jobs)}

    def by_job(rows: pd.DataFrame, fields: tuple[str, ...]) -> list[Row]:
        found = across_sets(
            rows, ["job", "scenario", *(f"{f}_{side}" for f in fields for side in ("old", "new"))], total
        )
        found.sort(key=lambda row: (order[row["job"]][0], row["first"] > 0, order[row["job"]]))
        return [row | {"live": row["job"] in live} for row in found]

    def table(rows: list[Row], *columns: str) -> Table:
        kept = [{column: row[column] for column in (*columns, "sets")} for row in rows]
        return Table(table_of(joined(kept, "scenario"), *columns, "sets", one_set=total == 1), ROWS)

    picks = [row | _before_and_after(row) for row in by_job(frame[frame["change"] == "changed"], COMPARED)]
    flips = [
        {"scenario": row["scenario"], "now crosses": row["cross_harness_new"], "jobs": row["job"], "sets": row["sets"]}
        for row in by_job(frame[frame["change"] == "flag"], ("cross_harness",))
    ]
    masked = [
        row | {"stays on": pick_text(row["model_new"], row["effort_new"])}
        for row in by_job(frame[frame["change"] == "masked"], ("model", "effort"))
    ]
    new_sets, removed_sets = change.added_and_removed()["set"]
    in_new_sets = frame[
        frame["override_set"].isin(new_sets) & frame["source_new"].isin(["task-override", "tier-override"])
    ]
    brought = [row | {"runs": _described(row, "new")} for row in by_job(in_new_sets, PICK_COMPARED)]
    flipped = table_of(joined(flips, "jobs"), "scenario", "now crosses", "jobs", "sets", one_set=total == 1)
    return [
        *section("Changed", table(picks, "job", "live", "scenario", "before", "after")),
        *section("Added and removed", Items(list(_added_and_removed(change, frame)))),
        *section("What the added sets override", table(brought, "job", "live", "scenario", "runs")),
        *section("Masked: these sets will not see the change", table(masked, "job", "live", "scenario", "stays on")),
        *seat_changes(change.seats, total, [*new_sets, *removed_sets]),
        *section("Cross-harness flags that flip because the anchor moved", Table(flipped)),
    ]


def _described(row: Row, side: str) -> str:
    stuck = row[f"runnable_{side}"] is False and row["scenario"] != DEGRADED
    return pick_text(row[f"model_{side}"], row[f"effort_{side}"]) + " (cannot run)" * stuck


def _before_and_after(row: Row) -> Row:
    def text(side: str) -> str:
        same_model = row["model_old"] == row["model_new"]
        marks = [row[f"tier_{side}"]] * (row["tier_old"] != row["tier_new"])
        marks += [f"on {row[f'harness_{side}']}"] * (same_model and row["harness_old"] != row["harness_new"])
        marks += ["crosses"] * (row[f"cross_harness_{side}"] and row["cross_harness_old"] != row["cross_harness_new"])
        return ", ".join([_described(row, side), *marks])

    return {"before": text("old"), "after": text("new")}


def _added_and_removed(change: CouncilSides, frame: pd.DataFrame) -> Iterator[list[str]]:
    own = frame[(frame["override_set"] == DEFAULTS) & (frame["change"] == "added") & (frame["scenario"] != DEGRADED)]
    picks: dict[str, list[str]] = {}
    for row in records(own):
        picks.setdefault(row["job"], []).append(f"{row['scenario']}: {_described(row, 'new')}")
    for kind, (added, removed) in change.added_and_removed().items():
        if kind == "job":
            yield from ([f"Added the {change.new.jobs[job].tier} job {job}.", "; ".join(picks[job])] for job in added)
        elif added:
            yield [f"Added {counted(len(added), kind)}: {first_few(added, 8)}."]
        if removed:
            yield [f"Removed {counted(len(removed), kind)}: {first_few(removed, 20)}."]


def seat_changes(seats: pd.DataFrame, total: int, on_one_side: Sequence[str] = ()) -> list[Block]:
    """Those that break come first. The sets that are `on_one_side` alone are left out."""

    def text(row: Row, side: str) -> str:
        status, model = row[f"status_{side}"], row[f"model_{side}"]
        marks = [status] * (status != "runs") + ["second opinion"] * bool(row[f"second_opinion_{side}"])
        return ", ".join([pick_text(model, row[f"effort_{side}"])] * bool(model) + marks) if status else "no seat"

    fields = [f"{field}_{side}" for field in ("model", "effort", "status", "second_opinion") for side in ("old", "new")]
    told = ~seats["override_set"].isin(on_one_side)
    rows = [
        {"seat": row["seat"], "scenario": row["scenario"], "before": text(row, "old"), "after": text(row, "new")}
        | {"sets": row["sets"], "breaks": row["status_old"] == "runs" and row["status_new"] != "runs"}
        for row in across_sets(seats[told & (seats["scenario"] != DEGRADED)], ["seat", "scenario", *fields], total)
    ]
    rows = sorted(joined(joined(rows, "scenario"), "seat"), key=lambda row: not row["breaks"])
    columns = ("seat", "scenario", "before", "after", *["breaks"] * any(row["breaks"] for row in rows), "sets")
    return section("Seats", Table(table_of(rows, *columns, one_set=total == 1)))
