"""One set's crossings, as a person is shown them."""

import pandas as pd

from councilsim.core.blocks import GOOD, WARN, Block, Table, Text
from councilsim.core.words import counted


def crossing_blocks(frame: pd.DataFrame) -> list[Block]:
    """One set's crossings, those where the flag is wrong first."""
    flagged, real, wrong = (int(frame[column].sum()) for column in ("cross_harness", "really_crosses", "disagrees"))
    text = f"Of {counted(len(frame), 'row')}, the trace flags {flagged:,} and {real:,} really cross. "
    text += f"They disagree on {wrong:,}."
    rows = frame.sort_values(["disagrees", "really_crosses", "live"], ascending=False, kind="stable")
    return [Text(text, WARN if wrong else GOOD), Table(rows.drop(columns=["override_set", "heavy_job"]), 200)]
