"""One set's crossings, as a person is shown them."""

import pandas as pd

from councilsim.core.blocks import GOOD, WARN, Grid, GridCell, GridRow, Verdict
from councilsim.core.frames import records
from councilsim.core.words import counted, with_and
from councilsim.policies.council.rules.spec import Spec
from councilsim.policies.council.rules.words import scenario_words

NOTHING_CAN_CROSS = "Nothing can cross"
MOST_ROWS = 200


def crossing_summary(council: Spec, frame: pd.DataFrame) -> Verdict:
    """How many light jobs cross, and how often the trace's flag is wrong about that."""
    if frame.empty:
        return Verdict(NOTHING_CAN_CROSS, GOOD, ["That takes both a light job and a heavy one."])
    crossing = frame[frame["really_crosses"]]
    heavy_job = frame["heavy_job"].iloc[0]
    if crossing.empty:
        headline = f"Every light job runs on the harness of {heavy_job}"
    else:
        scenarios = with_and([scenario_words(council, name) for name in crossing["scenario"].unique()])
        share = f"{crossing['job'].nunique():,} of {counted(frame['job'].nunique(), 'light job')}"
        headline = f"Apart from {heavy_job}: {share}, with {scenarios}"
    wrong = int(frame["disagrees"].sum())
    about_the_flag = (
        f"Of {counted(len(frame), 'cell')}, {len(crossing):,} really cross and the trace flags "
        f"{int(frame['cross_harness'].sum()):,}. They disagree on {wrong:,}."
    )
    return Verdict(headline, WARN if wrong else "", [about_the_flag])


def crossing_grid(council: Spec, frame: pd.DataFrame) -> Grid:
    """The harness of the heavy job in each scenario, above the light jobs. The live ones come first."""
    provider_on = {harness: provider for provider, harness in reversed(list(council.providers.items()))}
    rows = records(frame.sort_values("live", ascending=False, kind="stable"))
    heavy = {
        row["scenario"]: GridCell(row["heavy_harness"], provider=provider_on[row["heavy_harness"]]) for row in rows
    }
    light: dict[str, dict[str, GridCell]] = {}
    for row in rows:
        marks = [f"↔ crosses to {row['harness']}"] if row["really_crosses"] else []
        if row["disagrees"]:
            marks.append("flagged, wrongly" if row["cross_harness"] else "not flagged")
        cell = GridCell(row["model"], None, council.models[row["model"]], tuple(marks), "plain" if marks else "quiet")
        light.setdefault(row["job"], {})[row["scenario"]] = cell._replace(look="notable") if row["disagrees"] else cell

    grid_rows = [GridRow(rows[0]["heavy_job"], heavy, group="The heavy work runs on")]
    for job, cells in list(light.items())[:MOST_ROWS]:
        grid_rows.append(
            GridRow(job, cells, group="Live light jobs" if job in council.live_jobs else "Other light jobs")
        )
    columns = {name: scenario_words(council, name) for name in council.scenarios if name in heavy}
    return Grid("job", columns, grid_rows, list(council.providers), left_out=max(len(light) - MOST_ROWS, 0))
