"""Flat records, written as Rennet's provenance records in JSON Lines."""

from collections.abc import Iterable, Iterator, Mapping
from typing import BinaryIO

import pandas as pd

from councilsim.core.frames import grouped, missing, records
from councilsim.io.export import json_text

# For each object in a record: its keys, in order, with the column that each one comes from.
RECORD_KEYS = {
    "step": "step",
    "seat": "seat",
    "scenario": "scenario",
    "overrideSet": "override_set",
    "model": "model",
    "effort": "effort",
    "harness": "harness",
    "failed": "failed",
}
TOKEN_KEYS = {"input": "input", "output": "output", "cacheRead": "cache_read", "cacheWrite": "cache_write"}
TRACE_KEYS = {
    "jobId": "job",
    "tier": "tier",
    "scenario": "trace_scenario",
    "source": "source",
    "summary": "summary",
    "crossHarness": "cross_harness",
    "row": "row",
}


def write_json_ledger(frames: Iterable[pd.DataFrame], stream: BinaryIO) -> None:
    """Write a line for each record."""
    for frame in frames:
        if frame.empty:
            # A ledger with no calls is a blank line, since an empty file is taken for one that was not saved.
            stream.write(b"\n")
        stream.writelines(_lines(frame))


def _lines(frame: pd.DataFrame) -> Iterator[bytes]:
    """Each line is an opening, which names the run, and a body. Runs repeat few bodies, so each is encoded once."""
    body_of_record, first_records = grouped(frame, (column for column in frame.columns if column != "run"))
    bodies = [json_text(_nested(row)).removeprefix("{") + "\n" for row in records(frame.take(first_records))]
    runs = pd.Categorical(frame["run"]) if "run" in frame else missing(len(frame))
    openings = [f'{{"run": {json_text(run)}, ' for run in runs.categories.tolist()]
    # A record with no run has the code -1, and so this last opening.
    openings.append("{")
    for run, body in zip(runs.codes.tolist(), body_of_record.tolist()):
        yield (openings[run] + bodies[body]).encode()


def _nested(row: Mapping[str, object]) -> dict[str, object]:
    """A flat record in Rennet's shape, less what is missing."""

    def present(keys: Mapping[str, str]) -> dict[str, object]:
        return {key: row[column] for key, column in keys.items() if row.get(column) is not None}

    record = present(RECORD_KEYS)
    tokens = present(TOKEN_KEYS)
    if tokens:
        record["tokens"] = tokens
    # Rennet writes a trace's flag only when it is true.
    trace = {key: value for key, value in present(TRACE_KEYS).items() if value is not False}
    if trace:
        record["resolutionTrace"] = trace
    return record
