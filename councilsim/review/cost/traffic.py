"""Traffic: how many calls each job makes in a month, and the tokens of one call."""

import math
import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from councilsim.core import limits
from councilsim.core.blocks import Block, Table, assumed
from councilsim.core.cases import origins_of, out_of_index, row_prefix, source_of
from councilsim.core.errors import InputError, Problems, unknown_name
from councilsim.core.file import FileSource, Origin, PathLike, as_path, suffix_of
from councilsim.core.frames import from_rows, plain_values, with_numbers
from councilsim.core.nodes import NUMBER
from councilsim.core.tokens import TOKEN_KINDS, Tokens
from councilsim.core.words import clipped
from councilsim.io.export import write_csv
from councilsim.io.sources import DISK
from councilsim.io.tables import read_table
from councilsim.io.usage import COUNT_OF_HEADER, COUNTS, folded, own_tokens
from councilsim.io.writing import refuse_overwrite, replacing
from councilsim.render.result import Result

COLUMN_OF_HEADER = {
    **COUNT_OF_HEADER,
    **dict.fromkeys(("job", "jobname", "task", "taskname", "usecase", "seat", "modelgroup"), "job"),
    **dict.fromkeys(("calls", "callspermonth", "callsamonth", "calls/month", "monthlycalls"), "calls"),
    "requests": "requests",
}
# A column that is not understood and has one of these in its header may hold calls or tokens.
TELLING = re.compile(r"call|token|cach|input|output")
REMARK = re.compile(r"note|comment|cost|price")
WITH_THOUSANDS = re.compile(r"[1-9]\d{0,2}([, \u00a0\u202f_']\d{3})+(\.\d+)?")
MAY_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
LARGEST_COUNT = 10**15
# No model takes a request this large, so such a figure is surely a whole month's.
LARGEST_REQUEST = 20_000_000


class JobTraffic(NamedTuple):
    """One job's `calls` in a month, the `tokens` of one of them if they are known, and `where` that is written."""

    calls: float
    tokens: Tokens | None
    where: str


@dataclass(frozen=True, repr=False)
class Traffic(Result):
    """A month's calls, by job. `cs.load_traffic` reads it from a table, and `cs.measure_traffic` from a ledger.

    Attributes:
        jobs: Each job's `calls`, and the `tokens` of one call.
        origins: The file that it was read from.
        assumptions: Sentences about how it was measured.
    """

    jobs: dict[str, JobTraffic]
    origins: tuple[Origin, ...] = field(default=(), compare=False)
    assumptions: tuple[str, ...] = field(default=(), compare=False)

    @property
    def name(self) -> str:
        """What messages call it."""
        return self.origins[0].name if self.origins else "the given traffic"

    def frame(self) -> pd.DataFrame:
        """`job`, `calls`, one call's `input`, `output`, `cache_read` and `cache_write`, and perhaps `requests`."""
        unknown = (*(math.nan for _ in TOKEN_KINDS), 1)
        rows = [(job, own.calls, *(own.tokens or unknown)) for job, own in self.jobs.items()]
        frame = from_rows(rows, ("job", "calls", *Tokens._fields))
        frame = with_numbers(frame, **dict.fromkeys(("calls", *TOKEN_KINDS), "float64"), requests="int64")
        return frame if (frame["requests"] > 1).any() else frame.drop(columns="requests")

    def blocks(self) -> list[Block]:
        return [Table(self.frame(), limits.TRAFFIC_JOBS), *assumed(self.assumptions)]

    def details(self) -> dict[str, object]:
        return {"assumptions": self.assumptions}

    def save(self, path: PathLike) -> None:
        """Write it as a CSV file at `path`, which `--traffic` and `cs.cost` read."""
        if suffix_of(as_path(path)) != ".csv":
            raise InputError(f"{path}: traffic is saved as CSV. End the name in .csv.")
        refuse_overwrite(path, [origin.path for origin in self.origins])
        with replacing(path) as stream:
            write_csv([self.frame()], stream)

    def refuse_other_jobs(self, known: Collection[str]) -> None:
        """Refuse a job that the policy lacks, since a misspelt one would cost nothing."""
        unknown = (job for job in self.jobs if job not in known)
        Problems(f"{self.jobs[job].where}: {unknown_name('job', job, known)}" for job in unknown).raise_any()


TrafficLike = Traffic | pd.DataFrame | PathLike


def as_traffic(given: TrafficLike, files: FileSource = DISK) -> Traffic:
    """Traffic, or that in a frame or a file."""
    if isinstance(given, str | os.PathLike):
        given = read_table(files.read(as_path(given)))
    if isinstance(given, pd.DataFrame):
        return _traffic_in(out_of_index(given, lambda name: folded(name) in COLUMN_OF_HEADER))
    if not isinstance(given, Traffic):
        raise InputError(f"traffic is a DataFrame or the path of a table, not {type(given).__name__}.")
    return given


def load_traffic(path: PathLike) -> Traffic:
    """Read a table of traffic.

    Args:
        path: A table with `job`, `calls` in a month, and one call's `input`, `output`, and perhaps `cache_read`,
            `cache_write` and `requests`. `input` leaves out the cached tokens.

    Example:
        >>> cs.load_traffic("data/router/traffic.csv").frame()["job"].tolist()[:2]
        ['chat', 'general']
    """
    return as_traffic(as_path(path))


def _traffic_in(table: pd.DataFrame) -> Traffic:
    source = source_of(table)
    limits.within(len(table), limits.TRAFFIC_JOBS, f"{source}: jobs", "Is this a ledger? Then measure it first.")
    cells = {column: plain_values(table.iloc[:, position]).tolist() for column, position in _columns(table).items()}
    places = [f"{row_prefix(table)}{label}" for label in table.index]

    problems = Problems()
    numbers = {column: np.full(len(table), np.nan) for column in ("calls", "requests", *COUNTS)}
    for column in filter(cells.__contains__, numbers):
        numbers[column][:] = [_count(cell, column, where, problems) for cell, where in zip(cells[column], places)]
    problems.raise_any()
    numbers |= own_tokens(numbers, places.__getitem__)

    jobs: dict[str, JobTraffic] = {}
    for row, (cell, where) in enumerate(zip(cells["job"], places)):
        job = "" if cell is None else str(cell).strip()
        figures = {column: float(values[row]) for column, values in numbers.items()}
        if not job and math.isnan(figures["calls"]):
            continue
        if job in jobs:
            problems.append(f"{where}: {job} already has a row, at {jobs[job].where}. Give one month, in one row.")
        problems.extend(f"{where}: {problem}" for problem in _faults(job, figures))
        jobs[job] = JobTraffic(figures["calls"], _tokens(figures), where)
    if not jobs:
        problems.append(f"{source}: there are no jobs below the header. Add a row for each.")
    problems.raise_any()
    return Traffic(jobs, origins_of(table))


def _columns(table: pd.DataFrame) -> dict[str, int]:
    """The position of each column that is there."""
    source = source_of(table)
    positions: dict[str, int] = {}
    problems = Problems()
    for position, header in enumerate(table.columns):
        name = folded(header)
        column = COLUMN_OF_HEADER.get(name) or COUNT_OF_HEADER.get(name.removesuffix("percall"))
        if column in positions:
            problems.append(f"{source}: the column {header!r} says the same as an earlier one. Keep one.")
        elif column is not None:
            positions[column] = position
        elif TELLING.search(name) and not REMARK.search(name):
            problems.append(
                f"{source}: the column {header!r} is not understood. Name it calls (in a month), or input, output, "
                "cache_read or cache_write (the tokens of one call). To keep it as it is, add the word note."
            )
    problems.raise_any()

    has_input = any(column in positions for column in ("input", "input_tokens", "prompt_tokens"))
    if not (has_input and {"job", "calls", "output"} <= positions.keys()):
        raise InputError(
            f"{source}: traffic needs the columns job, calls, input and output, in its first line. "
            "Remove any title above them. If this is a ledger, make traffic of it with: "
            "councilsim measure LEDGER --save traffic.csv"
        )
    return positions


def _count(cell: object, column: str, where: str, problems: Problems) -> float:
    text = "" if cell is None else str(cell).strip()
    if text in ("", "-"):
        return math.nan
    if isinstance(cell, str) and MAY_BE_THOUSANDS.fullmatch(text):
        problems.append(f"{where}: {column} is {text}, whose point may mark thousands. Write it with no separator.")
    if WITH_THOUSANDS.fullmatch(text):
        text = re.sub(r"[^\d.]", "", text)
    if NUMBER.fullmatch(text) and 0 <= float(text) <= LARGEST_COUNT:
        return float(text)
    problems.append(f"{where}: {column} is {clipped(text, 30)!r}. Give a number from 0, such as 1200000 or 0.5.")
    return math.nan


def _faults(job: str, figures: dict[str, float]) -> Iterator[str]:
    if not job:
        yield "this row names no job. Fill it in, or remove the row if it is a total."
    if math.isnan(figures["calls"]):
        yield "the calls are missing. Write 0 if there are none."
    if math.isnan(figures["input"]) and figures["output"] > 0:
        yield "the input is missing. Write 0 if there is none."
    requests = figures["requests"]
    if requests < 1 or (requests > 1 and not requests.is_integer()):
        yield "requests is how many make up one call. Give a whole number from 1."
    elif (tokens := _tokens(figures)) and sum(tokens.counts) > LARGEST_REQUEST * tokens.requests:
        yield "no request is this large. Give the tokens of one call, and its requests if it has many."


def _tokens(figures: dict[str, float]) -> Tokens | None:
    """A blank count is none. But no real call is free, so with no tokens at all they are not known."""
    counts = {kind: 0.0 if math.isnan(figures[kind]) else figures[kind] for kind in TOKEN_KINDS}
    requests = int(figures["requests"]) if figures["requests"] >= 1 else 1
    return Tokens.of(counts, requests) if any(counts.values()) else None
