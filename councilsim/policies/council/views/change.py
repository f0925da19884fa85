"""What changes between two councils, as a person is shown it."""

from collections.abc import Sequence

import pandas as pd

from councilsim.core.blocks import Block, Items, Table, section
from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import records
from councilsim.core.grouping import Row, across_sets, joined, table_of
from councilsim.core.words import counted, first_few, pick_text
from councilsim.policies.council.review.change import CouncilSides
from councilsim.policies.council.review.changed_rows import PICK_COMPARED
from councilsim.policies.council.rules.spec import DEGRADED, RUNS

MOST_ROWS = 60
OVERRIDE_LAYERS = ("task-override", "tier-override")


def change_blocks(change: CouncilSides) -> list[Block]:
    """What moves, what is added, removed or masked, and what that does to the seats."""
    sets = change.turnover["set"]
    return [
        *_changed(change),
        *section("Added and removed", Items(_added_and_removed(change))),
        *_overrides_of_added_sets(change),
        *_masked(change),
        *seat_blocks(change.seat_blocks.frame, change.after.layers.set_count, [*sets.added, *sets.removed]),
        *_flipped_flags(change),
    ]


def _changed(change: CouncilSides) -> list[Block]:
    rows = _by_job(change, change.pick_changes["change"] == "changed", (*PICK_COMPARED, "cross_harness"))
    for row in rows:
        row["before"] = _pick_with_differences(row, "old")
        row["after"] = _pick_with_differences(row, "new")
    return _job_section("Changed", change, rows, ["before", "after"])


def _masked(change: CouncilSides) -> list[Block]:
    rows = _by_job(change, change.pick_changes["change"] == "masked", ("model", "effort"))
    for row in rows:
        row["stays on"] = pick_text(row["model_new"], row["effort_new"])
    return _job_section("Masked: these sets will not see the change", change, rows, ["stays on"])


def _overrides_of_added_sets(change: CouncilSides) -> list[Block]:
    added_sets = change.turnover["set"].added
    if not added_sets:
        return []
    is_in_added_set = change.pick_changes["override_set"].isin(added_sets)
    is_overridden = change.pick_changes["source_new"].isin(OVERRIDE_LAYERS)
    rows = _by_job(change, is_in_added_set & is_overridden, PICK_COMPARED)
    for row in rows:
        row["runs"] = _pick(row, "new")
    return _job_section("What the added sets override", change, rows, ["runs"])


def _flipped_flags(change: CouncilSides) -> list[Block]:
    rows = [
        {"scenario": row["scenario"], "now crosses": row["cross_harness_new"], "jobs": row["job"], "sets": row["sets"]}
        for row in _by_job(change, change.pick_changes["change"] == "flag", ("cross_harness",))
    ]
    if not rows:
        return []
    one_set = change.after.layers.set_count == 1
    frame = table_of(joined(rows, "jobs"), "scenario", "now crosses", "jobs", "sets", one_set=one_set)
    return section("Cross-harness flags that flip because the anchor moved", Table(frame))


def _both_sides(fields: Sequence[str]) -> list[str]:
    return [f"{field}_{side}" for field in fields for side in ("old", "new")]


def _by_job(change: CouncilSides, is_chosen: pd.Series[bool], fields: Sequence[str]) -> list[Row]:
    """The chosen changes that are distinct in these fields: live jobs first, and there `defaults` before the sets."""
    if not is_chosen.any():
        return []
    columns = ["job", "scenario", *_both_sides(fields)]
    chosen = change.pick_changes[["override_set", *columns]][is_chosen]
    job_codes = {job: code for code, job in enumerate(change.after.layers.names.jobs)}

    def order(row: Row) -> tuple[bool, bool, int]:
        is_idle = row["job"] not in change.live_jobs
        is_only_in_sets = row["first"] > 0
        return is_idle, is_only_in_sets, job_codes[row["job"]]

    return sorted(across_sets(chosen, columns, change.after.layers.set_count), key=order)


def _job_section(title: str, change: CouncilSides, rows: list[Row], outcomes: list[str]) -> list[Block]:
    """A table of jobs with these further columns, in which scenarios that fare alike share a row."""
    if not rows:
        return []
    columns = ["job", "live", "scenario", *outcomes, "sets"]
    shown = []
    for row in rows:
        with_live = row | {"live": row["job"] in change.live_jobs}
        shown.append({column: with_live[column] for column in columns})
    frame = table_of(joined(shown, "scenario"), *columns, one_set=change.after.layers.set_count == 1)
    return section(title, Table(frame, MOST_ROWS))


def _pick(row: Row, side: str) -> str:
    """One side's model and effort. Nothing can run in `degraded`, so that is not worth saying there."""
    text = pick_text(row[f"model_{side}"], row[f"effort_{side}"])
    if row[f"runnable_{side}"] is False and row["scenario"] != DEGRADED:
        text += " (cannot run)"
    return text


def _pick_with_differences(row: Row, side: str) -> str:
    """One side's pick, and whatever else about it is not as on the other side."""

    def differs(field: str) -> bool:
        return bool(row[f"{field}_old"] != row[f"{field}_new"])

    parts = [_pick(row, side)]
    if differs("tier"):
        parts.append(row[f"tier_{side}"])
    if differs("harness") and not differs("model"):
        parts.append(f"on {row[f'harness_{side}']}")
    if differs("cross_harness") and row[f"cross_harness_{side}"]:
        parts.append("crosses")
    return ", ".join(parts)


def _added_and_removed(change: CouncilSides) -> list[list[str]]:
    items = []
    for noun, (added, removed) in change.turnover.items():
        if added and noun == "job":
            items += _added_jobs(change, added)
        elif added:
            items.append([f"Added {counted(len(added), noun)}: {first_few(added, 8)}."])
        if removed:
            items.append([f"Removed {counted(len(removed), noun)}: {first_few(removed, 20)}."])
    return items


def _added_jobs(change: CouncilSides, jobs: list[str]) -> list[list[str]]:
    """An item for each job, with what the tables give it."""
    frame = change.pick_changes
    is_a_table_row = (frame["override_set"] == DEFAULTS) & (frame["scenario"] != DEGRADED)
    picks: dict[str, list[str]] = {}
    for row in records(frame[is_a_table_row & (frame["change"] == "added")]):
        picks.setdefault(row["job"], []).append(f"{row['scenario']}: {_pick(row, 'new')}")
    return [[f"Added the {change.new.jobs[job].tier} job {job}.", "; ".join(picks[job])] for job in jobs]


def seat_blocks(seats: pd.DataFrame, total: int, on_one_side: Sequence[str] = ()) -> list[Block]:
    """The changed seats of `total` sets, those that break first. The sets that are `on_one_side` alone are left out."""
    is_shown = (seats["scenario"] != DEGRADED) & ~seats["override_set"].isin(on_one_side)
    distinct_by = ["seat", "scenario", *_both_sides(("model", "effort", "status", "second_opinion"))]
    rows = [
        {
            "seat": row["seat"],
            "scenario": row["scenario"],
            "before": _seat(row, "old"),
            "after": _seat(row, "new"),
            "breaks": row["status_old"] == RUNS and row["status_new"] != RUNS,
            "sets": row["sets"],
        }
        for row in across_sets(seats[["override_set", *distinct_by]][is_shown], distinct_by, total)
    ]
    rows = joined(joined(rows, "scenario"), "seat")
    rows.sort(key=lambda row: not row["breaks"])

    columns = ["seat", "scenario", "before", "after"]
    if any(row["breaks"] for row in rows):
        columns.append("breaks")
    return section("Seats", Table(table_of(rows, *columns, "sets", one_set=total == 1)))


def _seat(row: Row, side: str) -> str:
    """What one side runs in a seat, and what is notable about it."""
    status = row[f"status_{side}"]
    if status is None:
        return "no seat"
    parts = []
    if row[f"model_{side}"]:
        parts.append(pick_text(row[f"model_{side}"], row[f"effort_{side}"]))
    if status != RUNS:
        parts.append(status)
    if row[f"second_opinion_{side}"]:
        parts.append("second opinion")
    return ", ".join(parts)
