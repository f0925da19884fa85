"""One set's crossings, as a person is shown them."""

import pandas as pd

from councilsim.core.blocks import GOOD, WARN, Block, Table, Text
from councilsim.core.words import counted

MOST_ROWS = 200


def crossing_blocks(frame: pd.DataFrame) -> list[Block]:
    """One set's crossings, those where the flag is wrong first."""
    flagged = int(frame["cross_harness"].sum())
    crossing = int(frame["really_crosses"].sum())
    wrong = int(frame["disagrees"].sum())
    summary = (
        f"Of {counted(len(frame), 'row')}, the trace flags {flagged:,} and {crossing:,} really cross. "
        f"They disagree on {wrong:,}."
    )
    rows = frame.sort_values(["disagrees", "really_crosses", "live"], ascending=False, kind="stable")
    return [
        Text(summary, WARN if wrong else GOOD),
        Table(rows.drop(columns=["override_set", "heavy_job"]), MOST_ROWS, formats={"model": "model"}),
    ]
