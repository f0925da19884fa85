"""A project at a glance: its grid, and the explanation of one cell."""

from collections.abc import Sequence

import pandas as pd

from councilsim.core.blocks import Grid, Text
from councilsim.core.board import Board
from councilsim.core.errors import InputError
from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import from_rows
from councilsim.core.policy import Run
from councilsim.core.words import counted
from councilsim.project.inputs import Inputs
from councilsim.render.result import Shown
from councilsim.review.cost.gate import cost_of
from councilsim.review.grid import Filter, grid_of

# A cell of each look has more to explain than those after it.
MOST_TELLING = ("notable", "broken", "plain", "quiet")
HOSTS_LOOKED_AT = 20


def project_grid(inputs: Inputs, host: str | None) -> Shown:
    """One host's live jobs in each scenario, above what a month costs."""
    run = inputs.policy.run(inputs.cases)
    board = _board_of(run, inputs)
    host = host or DEFAULTS
    grid = grid_of(board, host, Filter().jobs_of(board, host), cost_of(run, inputs.options))
    idle = sum(job.is_idle for job in board.jobs(host))
    note = [Text(f"Left out: {counted(idle, 'job')} that no feature asks for, or that no model does.")] if idle else []
    return Shown(_cells_of(grid), [grid, *note])


def project_why(inputs: Inputs, job: str | None, scenario: str | None, host: str | None) -> Shown:
    """One cell's explanation. With no job, it is a cell that has much to explain."""
    board = _board_of(inputs.policy.run(inputs.cases), inputs)
    if job is None:
        host, job, telling_scenario = _most_telling(board, [host] if host else board.hosts[:HOSTS_LOOKED_AT])
        scenario = scenario or telling_scenario
    host = host or DEFAULTS
    why = board.why(host, job, scenario or next(iter(board.columns(host, []))))
    return Shown(why.frame(), [why])


def _most_telling(board: Board, hosts: Sequence[str]) -> tuple[str, str, str]:
    """A host, a job and a scenario."""
    looks: dict[tuple[str, str, str], str] = {}
    for host in hosts:
        for row in grid_of(board, host, Filter().jobs_of(board, host) or board.jobs(host)).rows:
            looks |= {(host, row.name, column): cell.look for column, cell in row.cells.items()}
    return min(looks, key=lambda place: MOST_TELLING.index(looks[place]))


def _board_of(run: Run, inputs: Inputs) -> Board:
    board = run.board(None, inputs.options)
    if board is None:
        raise InputError(f"a {inputs.policy.kind} has no jobs, so it has no grid. Use its sweep() and explain().")
    return board


def _cells_of(grid: Grid) -> pd.DataFrame:
    rows = [(row.name, column, *cell[:3]) for row in grid.rows for column, cell in row.cells.items()]
    return from_rows(rows, ("job", "scenario", "model", "effort", "provider"))
