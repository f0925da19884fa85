"""What changes between two matrices, or two chains."""

import numpy as np
import pandas as pd

from councilsim.chain.change import ChainChange
from councilsim.frames import grouped, records
from councilsim.matrix.change import MatrixChange
from councilsim.views.blocks import Block, Table, blocks_of

ROWS = 60


@blocks_of.register
def _(change: MatrixChange) -> list[Block]:
    if change.frame().empty:
        return []
    if change.contexts is None:
        return [Table(change.frame(), ROWS)]
    return [_by_outcome(change.frame(), ("rule", "model", *change.tuning), len(change.contexts))]


@blocks_of.register
def _(change: ChainChange) -> list[Block]:
    if change.frame().empty:
        return []
    fields = ("model", "engine", "mismatch")
    return [_by_outcome(change.frame(), fields, len(change.after.requests), "change", "profile")]


def _by_outcome(frame: pd.DataFrame, fields: tuple[str, ...], total: int, *more: str) -> Table:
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
