"""Ledgers on disk: JSON Lines, JSON, flat CSV or Parquet, and Rennet's `benchmarks.jsonl`. All are read in batches."""

import os
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import chain, islice
from typing import BinaryIO

import pandas as pd

from councilsim.core.cases import out_of_index
from councilsim.core.errors import InputError
from councilsim.core.file import CSV_SUFFIXES, TABLES, PathLike, as_path, suffix_of
from councilsim.core.frames import in_threads
from councilsim.core.ledger import Ledger
from councilsim.core.words import first_few
from councilsim.io.export import write_csv, write_parquet
from councilsim.io.files import READ_PATHS, cannot
from councilsim.io.ledger.benchmarks import holds_runs, stage_records
from councilsim.io.ledger.columns import as_records, column_meant, flattened
from councilsim.io.ledger.csv import csv_batches
from councilsim.io.ledger.json_array import record_blocks
from councilsim.io.ledger.json_lines import json_batches
from councilsim.io.ledger.json_writer import write_json_ledger
from councilsim.io.ledger.lines import line_blocks
from councilsim.io.ledger.parquet import BATCH_ROWS, parquet_batches
from councilsim.io.ledger.tally import UNSEEN_CALLS, merged, tally
from councilsim.io.ledger.times import no_times
from councilsim.io.progress import progress
from councilsim.io.writing import replacing

SUFFIXES = (*TABLES, ".json")


def ledger_name(ledger: Ledger) -> str:
    """What messages call a ledger."""
    return "the DataFrame" if isinstance(ledger, pd.DataFrame) else as_path(ledger)


def place_prefix(ledger: Ledger) -> str:
    """What goes before a record's label to say where it is."""
    if isinstance(ledger, pd.DataFrame):
        return "the DataFrame, row "
    unit = "record" if suffix_of(ledger) in (".parquet", ".json") else "line"
    return f"{as_path(ledger)}, {unit} "


def tallied(
    ledger: Ledger, keys: Sequence[str], amounts: Sequence[str] = (), since: datetime | None = None
) -> pd.DataFrame:
    """A row for each kind of call in a whole ledger, as `tally` gives it. `amounts` may be the tokens."""
    return merged(each_batch(ledger, (*keys, *amounts), lambda records: tally(records, keys), since))


def each_batch[T](
    ledger: Ledger,
    wanted: Sequence[str],
    work: Callable[[pd.DataFrame], T],
    since: datetime | None = None,
) -> Iterator[T]:
    """`work` done on the `wanted` columns of the records, a batch at a time and in order. There is at least one batch.

    With `since`, what started earlier is left out, and a ledger with no times is an error.
    """
    name = ledger_name(ledger)
    needed = wanted if since is None else (*wanted, "time")

    def handle(table: pd.DataFrame) -> T:
        if not isinstance(ledger, pd.DataFrame):
            # Errors about the table then name the file.
            table.attrs = {"file": name}
        records = as_records(table, needed)
        return work(records if since is None else _from_moment(records, since, name))

    if not isinstance(ledger, pd.DataFrame):
        return _each_batch_of_file(name, needed, handle, since)
    frame = out_of_index(ledger, lambda name: column_meant(name) is not None)
    # An empty frame is one empty batch.
    starts = range(0, max(len(frame), 1), BATCH_ROWS)
    parts = [frame.iloc[start : start + BATCH_ROWS] for start in starts]
    return iter(in_threads(lambda part: handle(flattened(part)), parts, len(frame)))


def _from_moment(records: pd.DataFrame, since: datetime, name: str) -> pd.DataFrame:
    """The records, less those that are known to be older. Rennet's runs were cut already, as they were read."""
    if UNSEEN_CALLS in records:
        return records
    if len(records) and records["time"].isna().all():
        raise no_times(name)
    return records[~(records["time"] < since.timestamp())]


def _each_batch_of_file[T](
    name: str,
    wanted: Sequence[str],
    handle: Callable[[pd.DataFrame], T],
    since: datetime | None,
) -> Iterator[T]:
    suffix = suffix_of(name)
    if suffix not in SUFFIXES:
        raise InputError(f"{name}: a ledger is a file named {', '.join(SUFFIXES)}.")
    READ_PATHS.add(name)
    try:
        with open(name, "rb") as stream:
            if suffix == ".parquet":
                yield from parquet_batches(name, wanted, handle)
                return
            if suffix in CSV_SUFFIXES:
                tables = csv_batches(stream, name, wanted)
            elif suffix == ".json":
                tables = json_batches(record_blocks(stream, name), name, wanted)
            else:
                tables = _json_tables(stream, name, wanted, since)
            yield from map(handle, _with_progress(tables, stream))
    except OSError as error:
        raise cannot("read", name, error) from None


def _json_tables(stream: BinaryIO, name: str, wanted: Sequence[str], since: datetime | None) -> Iterator[pd.DataFrame]:
    """The records of either kind of JSON Lines: a call on each line, or a run."""
    blocks = line_blocks(stream, name)
    # The second block may be the only sound line, if it is the last and has no line break.
    opening = list(islice(blocks, 2))
    if holds_runs(opening, name):
        yield stage_records(chain(opening, blocks), name, since)
    else:
        yield from json_batches(chain(opening, blocks), name, wanted)


def _with_progress(tables: Iterator[pd.DataFrame], stream: BinaryIO) -> Iterator[pd.DataFrame]:
    """The same tables, with a progress bar that follows the stream that they are read from."""
    with progress(os.fstat(stream.fileno()).st_size, "bytes") as advance:
        done = 0
        for table in tables:
            yield table
            advance(stream.tell() - done)
            done = stream.tell()


def write_ledger(records: pd.DataFrame, path: PathLike) -> None:
    """Write calls as a ledger, which `cs.replay` and `cs.measure` read.

    Args:
        records: The calls, from a council's `traces()` or a simulation's `ledger()`.
        path: The file. Its suffix chooses the format: `.jsonl`, `.csv` or `.parquet`.

    Example:
        >>> cs.write_ledger(cs.load().traces(), "calls.jsonl")
        >>> cs.replay("calls.jsonl").outcome
        'safe'
    """
    writers = {".jsonl": write_json_ledger, ".csv": write_csv, ".parquet": write_parquet}
    suffix = suffix_of(as_path(path))
    if suffix not in writers:
        raise InputError(f"{path}: a ledger is written as {first_few(writers)}. End the name in one of them.")
    if not isinstance(records, pd.DataFrame):
        raise InputError(f"expected a frame of records, not {type(records).__name__}. Pass .ledger() or .traces().")
    with replacing(path) as stream:
        writers[suffix]([records], stream)
