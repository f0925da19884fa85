"""Flat records, written as Rennet's provenance records in JSON Lines."""

from collections.abc import Iterable
from typing import Any, BinaryIO

import pandas as pd

from councilsim.core.frames import grouped, records
from councilsim.io.export import json_text

TOKENS = {"input": "input", "output": "output", "cacheRead": "cache_read", "cacheWrite": "cache_write"}
TRACE = {
    "jobId": "job",
    "tier": "tier",
    "scenario": "trace_scenario",
    "source": "source",
    "summary": "summary",
    "crossHarness": "cross_harness",
    "row": "row",
}


def write_json_ledger(frames: Iterable[pd.DataFrame], stream: BinaryIO) -> None:
    """Write a line for each record. Records that differ only in their run are encoded once."""
    for frame in frames:
        if frame.empty:
            # A ledger with no calls is a blank line, since an empty file is taken for one that was not saved.
            stream.write(b"\n")
        group, first = grouped(frame, (column for column in frame.columns if column != "run"))
        bodies = [json_text(_nested(row))[1:] + "\n" for row in records(frame.take(first))]
        runs = pd.Categorical(frame["run"] if "run" in frame else [None] * len(frame))
        openings = [f'{{"run": {json_text(run)}, ' for run in runs.categories.tolist()] + ["{"]
        stream.writelines(
            (openings[run] + bodies[body]).encode() for run, body in zip(runs.codes.tolist(), group.tolist())
        )


def _nested(row: dict[str, Any]) -> dict[str, Any]:
    def given(keys: dict[str, str]) -> dict[str, Any]:
        return {key: row[column] for key, column in keys.items() if row.get(column) is not None}

    own = {key: key for key in ("step", "seat", "scenario")} | {"overrideSet": "override_set"}
    record = given(own | {key: key for key in ("model", "effort", "harness", "failed")})
    trace = {key: value for key, value in given(TRACE).items() if value is not False}
    return record | {key: part for key, part in (("tokens", given(TOKENS)), ("resolutionTrace", trace)) if part}
