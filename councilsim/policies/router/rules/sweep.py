"""Every job in every scenario under every set, as a frame."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from councilsim.core import limits
from councilsim.core.blocks import Format, with_formats
from councilsim.core.frames import (
    categorical,
    code_type,
    frame_of,
    in_threads,
    pooled,
    positions,
    text_index,
    text_type,
)
from councilsim.models.efforts import EFFORTS
from councilsim.policies.router.rules.candidates import Candidates
from councilsim.policies.router.rules.lists import Jobs
from councilsim.policies.router.rules.serving import Packed, Served

FORMATS: dict[str, Format] = {"model": "model", "share": "chance"}
# This many cells are resolved at a time. With a fifth as many, threads wait for each other and take twice as long.
BLOCK_CELLS = 500_000


def effort_type(efforts: Iterable[str | None]) -> pd.CategoricalDtype:
    """The type of a column of efforts. It is ordered, unless one of them is not a usual one."""
    others = sorted({effort for effort in efforts if effort is not None and effort not in EFFORTS})
    return pd.CategoricalDtype(text_index([*EFFORTS, *others]), ordered=not others)


class _Block(NamedTuple):
    """Some neighbouring rows of a sweep: some scenarios of one set, or all the scenarios of some sets."""

    sets: range
    scenarios: range


class Sweeper:
    """The lists of some sets, packed once to be swept in any scenarios. Every set has the same jobs."""

    def __init__(self, sets: Mapping[str, Jobs]) -> None:
        jobs = list(next(iter(sets.values())))
        # Most of a set's lists are the very lists of the defaults, and are packed once.
        numbers: dict[int, int] = {}
        lists: list[Candidates] = []
        list_numbers = []
        for lists_by_job in sets.values():
            for candidates in lists_by_job.values():
                key = id(candidates)
                if key not in numbers:
                    numbers[key] = len(lists)
                    lists.append(candidates)
                list_numbers.append(numbers[key])
        self._lists = np.array(list_numbers, np.intp).reshape(len(sets), len(jobs))  # [set, job]
        self._packed = Packed(lists)

        entries = self._packed.entries
        self._types = {"override_set": text_type(list(sets)), "job": text_type(jobs)}
        # What each column holds for each entry.
        ranks = [entry.rank if entry else 0 for entry in entries]
        self._values: dict[str, NDArray[Any]] = {"rank": np.array(ranks, code_type(max(ranks, default=0)))}
        for column in ("provider", "model", "effort"):
            names = [getattr(entry, column, None) for entry in entries]
            distinct = sorted({name for name in names if name is not None})
            self._types[column] = effort_type(distinct) if column == "effort" else text_type(distinct)
            self._values[column] = positions(names, self._types[column].categories.tolist())
        # Most routers have no efforts at all.
        self._constant = {column for column, values in self._values.items() if len(np.unique(values)) == 1}

    def sweep(self, scenarios: Mapping[str, Collection[str]]) -> pd.DataFrame:
        """A row for each candidate that serves, and one for each job that is not served."""
        cell_count = self._lists.size * len(scenarios)
        most_rows = int(self._packed.largest_turn[self._lists].sum()) * len(scenarios)
        limits.within(most_rows, limits.SWEEP_ROWS // 2, "rows of a sweep", "Sweep fewer outages or sets at a time.")
        is_up = self._packed.which_are_up(list(scenarios.values()))

        def serve(block: _Block) -> Served:
            lists = self._lists[block.sets.start : block.sets.stop]
            return self._packed.serve(lists, is_up[:, block.scenarios.start : block.scenarios.stop])

        blocks = list(self._blocks(len(scenarios))) if cell_count else []
        if self._packed.shares_a_turn:
            served = in_threads(serve, blocks, cell_count)
            row_counts = [len(part.entries) for part in served]
        else:
            # There is a row for each cell, so a block can be resolved as it is filled, while it is in the cache.
            served = []
            row_counts = [len(block.sets) * len(block.scenarios) * self._lists.shape[1] for block in blocks]
        starts = [0, *accumulate(row_counts)]
        dtypes: dict[str, DTypeLike] = {
            "override_set": code_type(len(self._lists)),
            "scenario": code_type(len(scenarios)),
        }
        dtypes |= {column: values.dtype.type for column, values in self._values.items()}
        dtypes |= {
            "job": code_type(self._lists.shape[1]),
            "share": np.float64,
            "runnable": np.bool_,
            "no rank": np.bool_,
        }
        columns = {column: pooled((starts[-1],), dtype) for column, dtype in dtypes.items()}

        def fill(number: int) -> None:
            block = blocks[number]
            rows = slice(starts[number], starts[number + 1])
            self._fill(
                {name: column[rows] for name, column in columns.items()},
                block,
                served[number] if served else serve(block),
            )

        in_threads(fill, range(len(blocks)), cell_count)
        return self._frame(columns, text_type(list(scenarios)))

    def _blocks(self, scenario_count: int) -> Iterator[_Block]:
        set_count, job_count = self._lists.shape
        scenario_step = max(BLOCK_CELLS // job_count, 1)
        set_step = max(scenario_step // scenario_count, 1)
        for first_set in range(0, set_count, set_step):
            sets = range(first_set, min(first_set + set_step, set_count))
            for first in range(0, scenario_count, scenario_step):
                yield _Block(sets, range(first, min(first + scenario_step, scenario_count)))

    def _fill(self, columns: Mapping[str, NDArray[Any]], block: _Block, served: Served) -> None:
        entries = served.entries.astype(np.intp)
        for column, values in self._values.items():
            if column in self._constant:
                columns[column].fill(values[0])
            else:
                # With any other mode, NumPy fills a copy first.
                values.take(entries, out=columns[column], mode="wrap")
        is_unserved = np.equal(columns["rank"], 0, out=columns["no rank"])
        np.logical_not(is_unserved, out=columns["runnable"])
        columns["share"][:] = 1.0 if served.shares is None else served.shares
        columns["share"][is_unserved] = np.nan

        shape = (len(block.sets), len(block.scenarios), self._lists.shape[1])
        keys = {
            "override_set": np.array(block.sets)[:, None, None],
            "scenario": np.array(block.scenarios)[:, None],
            "job": np.arange(shape[2]),
        }
        for column, codes in keys.items():
            by_cell = np.broadcast_to(codes.astype(columns[column].dtype), shape)
            if served.cells is None:
                columns[column].reshape(shape)[:] = by_cell
            else:
                columns[column][:] = by_cell.ravel()[served.cells]

    def _frame(self, columns: Mapping[str, NDArray[Any]], scenario_type: pd.CategoricalDtype) -> pd.DataFrame:
        types = {**self._types, "scenario": scenario_type}
        finished: dict[str, object] = dict(columns)
        finished |= {column: categorical(columns[column], dtype) for column, dtype in types.items()}
        finished["rank"] = pd.arrays.IntegerArray(columns["rank"], columns["no rank"])
        order = ("override_set", "scenario", "job", "rank", "provider", "model", "effort", "share", "runnable")
        return with_formats(frame_of({column: finished[column] for column in order}), FORMATS)
