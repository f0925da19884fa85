"""A report's grid, and all that its script needs to show any host and explain any cell.

Python draws every cell and explanation that any host has, once. The script only puts them in place.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from councilsim.core.blocks import Grid, GridCell, Step, Why
from councilsim.core.board import Board, JobHeading
from councilsim.core.findings import DEFAULTS
from councilsim.review.cost.change import CostChange
from councilsim.review.cost.cost import Cost
from councilsim.review.grid import CostWords, grid_with_columns

# A larger grid would make a slow page. The jobs that are left out are in the report's lists.
MOST_CELLS = 2_000
MOST_ROWS = 400


class _Pool[Pooled: Hashable]:
    """Numbers each distinct value in the order in which it comes."""

    def __init__(self) -> None:
        self.numbers: dict[Pooled, int] = {}

    def add(self, value: Pooled) -> int:
        return self.numbers.setdefault(value, len(self.numbers))


class Stored(NamedTuple):
    """The `pieces` that a page draws once each, and the `data` that says by their numbers what each host has."""

    pieces: Sequence[GridCell | Why | Step]
    data: dict[str, Any]


@dataclass(frozen=True)
class Lookup:
    """The grid of a board, for the report's `section` of that title."""

    section: str
    board: Board
    cost: Cost | CostChange | None
    has_change: bool

    @cached_property
    def jobs(self) -> Sequence[JobHeading]:
        """The rows. If there is no room for all, those that change come first."""
        jobs = list(self.board.jobs(DEFAULTS))
        names = [job.name for job in jobs]
        room = min(MOST_ROWS, MOST_CELLS // len(self.board.columns_for_every_host(names[:MOST_ROWS])))
        if len(jobs) <= room:
            return jobs
        wanted = sorted(jobs, key=lambda job: (not self.board.is_changed(DEFAULTS, job.name), job.is_idle))
        chosen = set(wanted[: max(room, 1)])
        return [job for job in jobs if job in chosen]

    @cached_property
    def grid(self) -> Grid:
        """The grid with no overrides, which is what shows where no script runs."""
        board = self.board
        columns = board.columns_for_every_host([job.name for job in self.jobs])
        grid = grid_with_columns(board, DEFAULTS, self.jobs, columns, self.cost)
        return grid._replace(left_out=len(board.jobs(DEFAULTS)) - len(self.jobs))

    @cached_property
    def stored(self) -> Stored:
        """A *variant* is one cell with its explanation. A *profile* is what sets some hosts apart from no overrides."""
        places = [(job.name, column) for job in self.jobs for column in self.grid.columns]
        # By place and host: the first host that has the same cell and explanation.
        firsts = np.array([self.board.first_alike(*place) for place in places]).reshape(
            len(places), len(self.board.hosts)
        )
        pieces: _Pool[Any] = _Pool()
        variants = {}
        for first, place in sorted(
            {(first, place) for place, row in enumerate(firsts) for first in np.unique(row).tolist()}
        ):
            is_shared = first > 0 and int(np.count_nonzero(firsts[place] == first)) > 1
            variants[first, place] = [
                pieces.add((type(each), each)) for each in self._pieces(first, *places[place], is_shared)
            ]
        numbers = {key: number for number, key in enumerate(variants)}

        profiles: _Pool[tuple[Any, ...]] = _Pool()
        costs = None if self.cost is None else CostWords(self.cost)
        varying = np.flatnonzero(firsts.any(axis=1))
        profile_of_host = []
        for host, own in zip(self.board.hosts, firsts[varying].T.tolist()):
            cells = tuple((place, numbers[first, place]) for place, first in zip(varying.tolist(), own) if first)
            footer = () if costs is None else tuple(costs.of(host, list(self.grid.columns)).values())
            profile_of_host.append(profiles.add((cells, footer, self.board.about(host))))

        data = {
            "hosts": list(self.board.hosts),
            "noun": self.board.host_noun,
            "profileOfHost": profile_of_host,
            "profiles": list(profiles.numbers),
            "variants": list(variants.values()),
            "usual": [numbers[0, place] for place in range(len(places))],
            "idle": [job.name for job in self.jobs if job.is_idle],
            "changed": [job.name for job in self.jobs if self.board.is_changed(DEFAULTS, job.name)],
        }
        return Stored([piece for _, piece in pieces.numbers], data)

    def _pieces(self, host_code: int, job: str, column: str, is_shared: bool) -> list[GridCell | Why | Step]:
        host = self.board.hosts[host_code]
        why = self.board.why(host, job, column)
        steps = why.steps
        if is_shared:
            # Each of these hosts has a file of its own, so one's place would be wrong for the rest.
            usual_places = {step.where for step in self.board.why(DEFAULTS, job, column).steps}
            steps = [step if step.where in usual_places else step._replace(where="") for step in steps]
        return [self.board.cells(host, job, [column])[column], Why("", why.title, tuple(why.sentences), ()), *steps]
