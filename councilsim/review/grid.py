"""A board as a grid: the rows that were asked for, above what a month costs in each column."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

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
    rows = [GridRow(job.name, board.cells(host, job.name, list(columns)), job.note, job.group) for job in shown]
    footer = {} if cost is None else {COST: costs_in_words(cost, host, list(columns))}
    return Grid("job", columns, rows, board.providers, footer, left_out=len(jobs) - len(shown))


def costs_in_words(cost: Cost | CostChange, host: str, columns: Sequence[str]) -> Mapping[str, str]:
    """What one host's month costs in each scenario, and what it cost before if that differs."""
    after = cost.after if isinstance(cost, CostChange) else cost
    texts = {}
    for column in filter(after.bill.service.scenarios.__contains__, columns):
        text, unserved = _total(after, host, column)
        if isinstance(cost, CostChange) and (before := _total(cost.before, host, column)[0]) != text:
            text = f"{before} → {text}"
        # Work that stops must not pass for a saving.
        texts[column] = f"{text}, {calls_in_words(unserved)} unserved" if unserved else text
    return texts


def _total(cost: Cost, host: str, scenario: str) -> tuple[str, float]:
    """The cost in words, and the calls that are not served."""
    bill = cost.bill
    place = (bill.set_code(host), bill.scenario_names.index(scenario))
    words = cost_in_words(bill.priced_cost[place].sum(), bill.unpriced_calls[place].sum())
    return words, bill.unserved_calls[place].sum()
