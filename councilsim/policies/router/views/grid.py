"""A router's cells, and one set's rows of its sweep as a grid."""

import re
from collections.abc import Sequence

import pandas as pd

from councilsim.core.blocks import Grid, GridCell, GridRow, Look
from councilsim.core.frames import records
from councilsim.core.words import counted
from councilsim.policies.router.rules.candidates import Candidate

NOT_SERVED = "not served"
# As in Bedrock's `us.anthropic.claude-sonnet-4-6`.
REGION_AND_MAKER = re.compile(r"^([a-z]+\.)+(?=[a-z]{4,})")


def short_name(model: str) -> str:
    """A model's name without its provider's prefix. A wildcard is nothing without it."""
    rest = REGION_AND_MAKER.sub("", model.partition("/")[2])
    return rest if rest.strip("*") else model


def same_picks(some: Sequence[Candidate], others: Sequence[Candidate]) -> bool:
    """Whether the same models serve on the same providers, at the same efforts."""
    return {each.pick for each in some} == {each.pick for each in others}


def cell_of(serving: Sequence[Candidate], usual: Sequence[Candidate] | None) -> GridCell:
    """The cell of the candidates that serve. `usual` are those of the first column, or None for that column itself."""
    if not serving:
        return GridCell(None, marks=(NOT_SERVED,), look="broken")
    first, *others = serving
    if usual is not None and same_picks(serving, usual):
        return GridCell(short_name(first.model), provider=first.provider, look="quiet")
    marks = [first.provider]
    look: Look = "plain" if usual is None else "notable"
    if others:
        marks.append(f"shares with {counted(len(others), 'other')}")
    if first.rank > 1:
        marks.insert(0, f"↳ fallback {first.rank - 1}")
    return GridCell(short_name(first.model), first.effort, first.provider, tuple(marks), look)


def grid_of(frame: pd.DataFrame) -> Grid:
    """The grid of one set's rows of a sweep."""
    serving: dict[str, dict[str, list[Candidate]]] = {}
    rows = records(frame)
    for row in rows:
        candidates = serving.setdefault(row["job"], {}).setdefault(row["scenario"], [])
        if row["model"] is not None:
            candidates.append(Candidate(row.get("rank") or 1, row["provider"], row["model"], row["effort"]))

    grid_rows = []
    for job, by_scenario in serving.items():
        usual = next(iter(by_scenario.values()))
        cells = {name: cell_of(own, None if own is usual else usual) for name, own in by_scenario.items()}
        grid_rows.append(GridRow(job, cells))
    providers = sorted({row["provider"] for row in rows if row["provider"]})
    return Grid("job", {row["scenario"]: row["scenario"] for row in rows}, grid_rows, providers)
