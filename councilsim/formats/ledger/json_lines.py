"""Ledgers as JSON Lines: Rennet's provenance records, and the runs of its `benchmarks.jsonl`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa

from councilsim import limits
from councilsim.document import Keyed
from councilsim.errors import InputError
from councilsim.formats.documents import parse_object
from councilsim.formats.export import json_text
from councilsim.formats.ledger.lines import Lines, line_blocks
from councilsim.frames import from_rows, grouped, records

TEXT = pa.large_string()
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
SCHEMA = pa.schema(
    {
        **dict.fromkeys(("model", "effort", "harness", "seat", "scenario", "overrideSet", "step", "run"), TEXT),
        "failed": pa.bool_(),
        "tokens": pa.struct(dict.fromkeys(TOKENS, pa.float64())),
        "resolutionTrace": pa.struct({"jobId": TEXT, "scenario": TEXT}),
    }
)
KINDS = {TEXT: (str, "text"), pa.bool_(): (bool, "true or false"), pa.float64(): (int | float, "a number")}

STAGE_COLUMNS = ("run", "seat", "job", "other_stage", "model", "harness")
LENS_STAGES = ("lens-draft", "lens-repair")
LENS_SEATS = ("design", "sequence", "decisions", "noise")


def json_batches(stream: BinaryIO, name: str, wanted: Sequence[str]) -> Iterator[pd.DataFrame]:
    reader = None
    for lines in line_blocks(stream, name, _is_cut):
        if reader is None:
            first = parse_object(lines[min(lines)], name, min(lines))
            if not first.keys() & {"stages", "model", "resolutionTrace", "seat"}:
                raise InputError(f"{name}, line {min(lines)}: this is not a ledger record. It has no model or stages.")
            reader = _stages if "stages" in first else _calls
        yield reader(lines, name)
    if reader is None:
        yield pd.DataFrame(columns=["model", "job"])


def _is_cut(last: bytes, earlier: Lines) -> bool:
    with suppress(InputError):
        parse_object(last, "", 0)
        return False
    return last.lstrip().startswith(b"{") and (last.count(b"{") > last.count(b"}") or not last.rstrip().endswith(b"}"))


def _calls(lines: Lines, name: str) -> pd.DataFrame:
    from pyarrow import json as arrow_json

    options = arrow_json.ParseOptions(explicit_schema=SCHEMA, unexpected_field_behavior="ignore")
    blocks = arrow_json.ReadOptions(block_size=limits.LEDGER_LINE_BYTES)
    try:
        if not all(line.lstrip().startswith(b"{") for line in lines.values()):
            raise ValueError
        table = arrow_json.read_json(pa.py_buffer(b"\n".join(lines.values())), blocks, options)
        table.validate(full=True)
        if table.num_rows != len(lines):
            raise ValueError
    except (pa.ArrowException, ValueError):
        # Arrow does not say which line is at fault, and refuses a run numbered instead of named.
        checked = [_checked(parse_object(line, name, n), SCHEMA, f"{name}, line {n}") for n, line in lines.items()]
        table = pa.Table.from_pylist(checked, SCHEMA)
    return table.flatten().to_pandas().set_axis(pd.Index(np.fromiter(lines, np.int64), name="line"))


def _checked(record: Any, fields: Iterable[pa.Field], where: str) -> dict[str, Any]:
    checked = {}
    for field in fields:
        value = record.get(field.name)
        if isinstance(record, Keyed) and (field.name, None) in record.repeats:
            raise InputError(f"{where}: the key {field.name!r} is repeated. Keep one.")
        if value is None:
            continue
        value = str(value) if field.name == "run" and type(value) is int else value
        kind, words = KINDS.get(field.type, (dict, "an object"))
        try:
            if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
                raise ValueError
            checked[field.name] = (
                _checked(value, field.type, where) if kind is dict else pa.scalar(value, field.type).as_py()
            )
        except InputError:
            raise
        except (ValueError, OverflowError, pa.ArrowException):
            raise InputError(f"{where}: {field.name} must be {words}.") from None
    return checked


def _stages(lines: Lines, name: str) -> pd.DataFrame:
    rows, numbers = [], []
    for number, line in lines.items():
        run = parse_object(line, name, number)
        stages = run.get("stages")
        if run.get("version") != 1 or not isinstance(stages, list) or not all(isinstance(s, dict) for s in stages):
            raise InputError(f'{name}, line {number}: a run needs "version": 1 and a list of stages.')
        for stage in stages:
            kind, lens, model, harness = texts = [stage.get(key) for key in ("stage", "lens", "model", "harness")]
            if not all(isinstance(text, str | None) for text in texts):
                raise InputError(f"{name}, line {number}: a stage's name, lens, model and harness must be text.")
            drafts = run.get("kind") == "generation" and kind in LENS_STAGES
            reports = run.get("kind") == "generation" and kind == "report-classification"
            seat = lens if drafts and lens in LENS_SEATS else "round-report" if reports else None
            job = "lens-draft-flagged" if drafts and lens == "flagged" else None
            rows.append((f"line {number}", seat, job, None if seat or job else kind or "unnamed", model, harness))
            numbers.append(number)
    return from_rows(rows, STAGE_COLUMNS).set_axis(pd.Index(numbers, name="line", dtype=np.int64))


def write_json_ledger(frames: Iterable[pd.DataFrame], stream: BinaryIO) -> None:
    for frame in frames:
        # A ledger with no calls is a blank line, since an empty file is taken for one that was not saved.
        stream.write(b"\n" * frame.empty)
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
