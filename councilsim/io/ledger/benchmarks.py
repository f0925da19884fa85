"""Rennet's `benchmarks.jsonl`, read as Rennet reads it: a run on each line, and the last line for an id wins."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from councilsim.core.errors import InputError
from councilsim.core.frames import from_rows, with_numbers
from councilsim.core.numbers import is_number
from councilsim.io.documents import parse_object
from councilsim.io.ledger.columns import TELLTALE_COLUMNS, TRACE_KEY, column_meant
from councilsim.io.ledger.lines import LineBlock
from councilsim.io.ledger.tally import (
    DAMAGED_LINE,
    NO_MODEL_RAN,
    OTHER_STAGE,
    UNKNOWN_VERSION,
    UNSEEN_CALLS,
)
from councilsim.io.ledger.times import no_times
from councilsim.io.usage import folded

FILE_NAME = "benchmarks.jsonl"
VERSION = 1
LENS_STAGES = ("lens-draft", "lens-repair")
LENS_SEATS = ("design", "sequence", "decisions", "noise")
# Past this, JavaScript does not count exactly, so no real time is as large.
MOST_MILLISECONDS = 2**53 - 1


class Stage(NamedTuple):
    """A stage as a ledger record. `set_aside` says why it cannot be compared, if it cannot."""

    seat: str | None = None
    job: str | None = None
    model: str | None = None
    harness: str | None = None
    set_aside: str | None = None
    started_ms: float | None = None


class Run(NamedTuple):
    """The run on one line. `fault` says why it is skipped, if it is. `latest_ms` is when its last part started."""

    line: int
    id: str | None = None
    stages: Sequence[Stage] = ()
    latest_ms: float | None = None
    fault: str | None = None


def holds_runs(opening: Iterable[LineBlock], name: str) -> bool:
    """Whether a file that starts with these blocks holds runs. Its first lines may be damaged, so any may tell."""
    has_an_object = False
    for _, line in (*block.each_line() for block in opening):
        record = _parsed(line) or {}
        is_a_call = any(column_meant(key) in TELLTALE_COLUMNS or folded(key) == TRACE_KEY for key in record)
        if is_a_call:
            return False
        if "stages" in record:
            return True
        if record:
            has_an_object = True
    # With no JSON at all, as in UTF-16, an error that says why is of more use than a count of damaged lines.
    return has_an_object and name.endswith(FILE_NAME)


def stage_records(blocks: Iterable[LineBlock], name: str, since: datetime | None) -> pd.DataFrame:
    """A record for each stage that started at `since` or later, and one for each line that is skipped."""
    runs = [_read_run(number, line) for block in blocks for number, line in block.each_line()]
    if since is not None:
        readable = [run for run in runs if run.fault is None]
        if readable and all(run.latest_ms is None for run in readable):
            raise no_times(name)
    # Lines are replaced before they are cut by time, so that a replaced line never comes back.
    last_lines = {run.id: run.line for run in runs}
    runs = [run for run in runs if run.id is None or run.line == last_lines[run.id]]
    calls_in_a_run = _mean_calls(runs)
    if since is not None:
        runs = list(_from_moment(runs, since.timestamp() * 1000))

    rows = []
    lines = []
    for run in runs:
        stages = [Stage(set_aside=run.fault)] if run.fault else run.stages
        unseen_calls = calls_in_a_run if run.fault else 0
        for stage in stages:
            rows.append((f"line {run.line}", unseen_calls, *stage))
            lines.append(run.line)
    records = from_rows(rows, ("run", UNSEEN_CALLS, *Stage._fields))
    records = with_numbers(records, started_ms="float64").rename(columns={"started_ms": "startedAtMs"})
    return records.set_axis(pd.Index(lines, name="line", dtype=np.int64))


def _mean_calls(runs: Iterable[Run]) -> int:
    """The calls that a skipped line is taken to hide: those of the mean run that made any, and at least one."""
    calls_by_run = [sum(stage.set_aside != NO_MODEL_RAN for stage in run.stages) for run in runs]
    with_calls = [calls for calls in calls_by_run if calls]
    return ceil(sum(with_calls) / len(with_calls)) if with_calls else 1


def _from_moment(runs: Sequence[Run], since_ms: float) -> Iterator[Run]:
    """The runs, less all that is known to be older."""
    # The file only grows, so a line with no time of its own is old if the dated lines on both sides of it are.
    times = pd.Series([run.latest_ms for run in runs], dtype=float)
    follows_old = times.ffill().fillna(0) < since_ms
    precedes_old = times.bfill() < since_ms
    for run, is_old in zip(runs, follows_old & precedes_old):
        if not is_old:
            stages = [stage for stage in run.stages if stage.started_ms is None or stage.started_ms >= since_ms]
            yield run._replace(stages=stages)


def _parsed(line: bytes) -> dict[str, Any] | None:
    try:
        return parse_object(line, "", 0)
    except InputError:
        return None


def _read_run(number: int, line: bytes) -> Run:
    run = _parsed(line)
    if run is None or run.get("version") is None:
        return Run(number, fault=DAMAGED_LINE)
    started_ms = _latest(run.get("startedAtMs"))
    # To Python, True equals 1.
    if run["version"] != VERSION or run["version"] is True:
        return Run(number, latest_ms=started_ms, fault=UNKNOWN_VERSION)
    if not _is_well_formed(run):
        return Run(number, latest_ms=started_ms, fault=DAMAGED_LINE)
    stages = [_read_stage(stage, run) for stage in run["stages"]]
    latest_ms = _latest(started_ms, *(stage.started_ms for stage in stages))
    return Run(number, id=run.get("id"), stages=stages, latest_ms=latest_ms)


def _is_well_formed(run: dict[str, Any]) -> bool:
    stages = run.get("stages")
    if not isinstance(stages, list) or not all(isinstance(stage, dict) for stage in stages):
        return False
    texts = [stage.get(key) for stage in stages for key in ("stage", "lens", "model", "harness")]
    return all(text is None or isinstance(text, str) for text in (run.get("id"), *texts))


def _read_stage(stage: dict[str, Any], run: dict[str, Any]) -> Stage:
    name = stage.get("stage") if run.get("kind") == "generation" else None
    lens = stage.get("lens")
    seat = None
    job = None
    if name == "report-classification":
        seat = "round-report"
    elif name in LENS_STAGES and lens in LENS_SEATS:
        seat = lens
    elif name in LENS_STAGES and lens == "flagged":
        job = "lens-draft-flagged"

    model = stage.get("model")
    harness = stage.get("harness")
    set_aside = None
    if model is None and harness is None:
        set_aside = NO_MODEL_RAN
    elif seat is None and job is None:
        set_aside = OTHER_STAGE
    started_ms = _latest(stage.get("startedAtMs"), run.get("startedAtMs"))
    return Stage(seat=seat, job=job, model=model, harness=harness, set_aside=set_aside, started_ms=started_ms)


def _latest(*values: object) -> float | None:
    """The latest of those values that are times, in milliseconds."""
    return max((value for value in values if is_number(value, 0, MOST_MILLISECONDS)), default=None)
