"""A board as a grid: the rows that were asked for, above what a month costs in each column."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

from councilsim.core.blocks import Grid, GridRow
from councilsim.core.board import Board, JobHeading
from councilsim.review.cost.change import CostChange
from councilsim.review.cost.cost import Cost
from councilsim.review.cost.words import calls_in_words, cost_in_words

MOST_ROWS = 100
COST = "Cost a month"


class Filter(NamedTuple):
    """Which jobs are shown. Each word of `search` must be in a job's name, its note, or one of its models."""

    search: str = ""
    changed_only: bool = False
    live_only: bool = True

    def jobs_of(self, board: Board, host: str) -> list[JobHeading]:
        """The jobs that pass."""
        jobs = [job for job in board.jobs(host) if not (self.live_only and job.is_idle)]
        if self.changed_only:
            jobs = [job for job in jobs if board.is_changed(host, job.name)]
        if words := self.search.casefold().split():
            texts = (" ".join([*job[:3], *board.models_of(host, job.name)]).casefold() for job in jobs)
            jobs = [job for job, text in zip(jobs, texts) if all(word in text for word in words)]
        return jobs


def grid_of(
    board: Board, host: str, jobs: Sequence[JobHeading], cost: Cost | CostChange | None = None, most: int = MOST_ROWS
) -> Grid:
    """One host's grid of the first of some jobs."""
    shown = jobs[:most]
    columns = board.columns(host, [job.name for job in shown])
    return grid_with_columns(board, host, shown, columns, cost)._replace(left_out=len(jobs) - len(shown))


def grid_with_columns(
    board: Board, host: str, jobs: Sequence[JobHeading], columns: Mapping[str, str], cost: Cost | CostChange | None
) -> Grid:
    """One host's grid of exactly these jobs and columns."""
    rows = [GridRow(job.name, board.cells(host, job.name, list(columns)), job.note, job.group) for job in jobs]
    footer = {} if cost is None else {COST: CostWords(cost).of(host, list(columns))}
    return Grid("job", columns, rows, board.providers, footer)


class CostWords:
    """What any host's month costs in each scenario, and what it cost before if that differs."""

    def __init__(self, cost: Cost | CostChange) -> None:
        bills = [cost.before.bill, cost.after.bill] if isinstance(cost, CostChange) else [cost.bill]
        self._sets = bills[-1].service.sets.categories
        self._scenarios = {name: code for code, name in enumerate(bills[-1].scenario_names)}
        # Each is by set and scenario.
        self._totals = [(bill.priced_cost.sum(axis=2), bill.unpriced_calls.sum(axis=2)) for bill in bills]
        self._unserved = bills[-1].unserved_calls.sum(axis=2)

    def of(self, host: str, columns: Sequence[str]) -> dict[str, str]:
        """The words for one host, by column."""
        set_code = cast(int, self._sets.get_loc(host))
        texts = dict.fromkeys(columns, "")
        for column in filter(self._scenarios.__contains__, columns):
            place = (set_code, self._scenarios[column])
            sums = (cost_in_words(priced[place], unpriced[place]) for priced, unpriced in self._totals)
            texts[column] = " → ".join(dict.fromkeys(sums))
            # Work that stops must not pass for a saving.
            if self._unserved[place]:
                texts[column] += f", {calls_in_words(self._unserved[place])} unserved"
        return texts
