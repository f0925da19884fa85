"""A table of cases, as a diff and a report show it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from councilsim.core.blocks import Table
from councilsim.core.frames import grouped, records
from councilsim.core.words import counted, first_few, percent

ROWS = 60


def by_outcome(frame: pd.DataFrame, fields: tuple[str, ...], total: int, *more: str) -> Table:
    """Changed cases, grouped by their old and new outcomes, commonest first."""
    by = [column for column in more if column in frame] + [
        f"{field}_{side}" for field in fields for side in ("old", "new")
    ]
    group, first = grouped(frame, by)
    count = np.bincount(group)
    inputs = frame.columns[: list(frame.columns).index("change")]
    examples = [
        {key: v if isinstance(v, list) else str(v) for key, v in row.items() if v is not None}
        for row in records(frame[inputs].take(first))
    ]
    rows = frame[by].take(first).assign(count=count, share=count / total, example=np.array(examples, object))
    return Table(rows.sort_values("count", ascending=False, kind="stable"), ROWS)


def assignments(swept: pd.DataFrame, outcomes: Sequence[str], noun: str) -> Table:
    """How many cases get each outcome, commonest first."""
    counts = (
        swept.groupby(list(outcomes), observed=True, dropna=False).size().sort_values(ascending=False, kind="stable")
    )
    return Table(counts.reset_index(name=f"{noun}s").assign(share=(counts / len(swept)).to_numpy()))


def model_shares(swept: pd.DataFrame, noun: str) -> str:
    """A sentence on which models the cases get."""
    shares = swept["model"].value_counts(normalize=True)
    leaders = first_few((f"{model} ({percent(share)})" for model, share in shares[shares > 0].items()), 5)
    return f"Of {counted(len(swept), noun)}, the models get: {leaders or 'none'}."
