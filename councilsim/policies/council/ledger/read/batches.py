"""Ledgers on disk: JSON Lines, flat CSV or Parquet, and Rennet's `benchmarks.jsonl`. All are read in batches."""

import os
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import chain, islice
from typing import BinaryIO, TypeVar

import pandas as pd

from councilsim.core.cases import out_of_index
from councilsim.core.errors import InputError
from councilsim.core.file import TABLES, PathLike, as_path, suffix_of
from councilsim.core.frames import in_threads
from councilsim.core.words import first_few
from councilsim.io.export import write_csv, write_parquet
from councilsim.io.files import cannot, replacing
from councilsim.io.progress import progress
from councilsim.policies.council.ledger.read.benchmarks import holds_runs, stage_records
from councilsim.policies.council.ledger.read.columns import as_records, column_meant, flattened
from councilsim.policies.council.ledger.read.csv import csv_batches
from councilsim.policies.council.ledger.read.json_lines import json_batches
from councilsim.policies.council.ledger.read.json_writer import write_json_ledger
from councilsim.policies.council.ledger.read.lines import line_blocks
from councilsim.policies.council.ledger.read.parquet import BATCH_ROWS, parquet_batches
from councilsim.policies.council.ledger.read.times import no_times

T = TypeVar("T")
Ledger = PathLike | pd.DataFrame

CSV_SUFFIXES = (".csv", ".tsv")


def ledger_name(ledger: Ledger) -> str:
    """What messages call a ledger."""
    return "the DataFrame" if isinstance(ledger, pd.DataFrame) else as_path(ledger)


def place_prefix(ledger: Ledger) -> str:
    """What goes before a record's label to say where it is."""
    if isinstance(ledger, pd.DataFrame):
        return "the DataFrame, row "
    unit = "record" if suffix_of(ledger) == ".parquet" else "line"
    return f"{as_path(ledger)}, {unit} "


def each_batch(
    ledger: Ledger,
    wanted: Sequence[str],
    work: Callable[[pd.DataFrame], T],
    since: datetime | None = None,
) -> Iterator[T]:
    """`work` done on the `wanted` columns of the records, a batch at a time and in order. There is at least one batch.

    With `since`, what started earlier is left out, and a ledger with no times is an error.
    """
    if not isinstance(ledger, pd.DataFrame):
        return _each_batch_of_file(as_path(ledger), wanted, work, since)
    if since is not None:
        raise no_times(ledger_name(ledger))
    ledger = out_of_index(ledger, lambda name: column_meant(name) is not None)
    # An empty frame is one empty batch.
    starts = range(0, max(len(ledger), 1), BATCH_ROWS)
    parts = [ledger.iloc[start : start + BATCH_ROWS] for start in starts]
    return iter(in_threads(lambda part: work(as_records(flattened(part), wanted)), parts, len(ledger)))


def _each_batch_of_file(
    name: str,
    wanted: Sequence[str],
    work: Callable[[pd.DataFrame], T],
    since: datetime | None,
) -> Iterator[T]:
    def handle(table: pd.DataFrame) -> T:
        # Errors about the table then name the file.
        table.attrs = {"file": name}
        return work(as_records(table, wanted))

    suffix = suffix_of(name)
    if suffix not in TABLES:
        raise InputError(f"{name}: a ledger is a file named {first_few(TABLES, 5)}.")
    try:
        with open(name, "rb") as stream:
            if since is not None and suffix in (".parquet", *CSV_SUFFIXES):
                raise no_times(name)
            if suffix == ".parquet":
                yield from parquet_batches(name, wanted, handle)
            elif suffix in CSV_SUFFIXES:
                yield from map(handle, _with_progress(csv_batches(stream, name, wanted), stream))
            else:
                yield from map(handle, _with_progress(_json_tables(stream, name, since), stream))
    except OSError as error:
        raise cannot("read", name, error) from None


def _json_tables(stream: BinaryIO, name: str, since: datetime | None) -> Iterator[pd.DataFrame]:
    """The records of either kind of JSON Lines: a call on each line, or a run."""
    blocks = line_blocks(stream, name)
    # The second block may be the only sound line, if it is the last and has no line break.
    opening = list(islice(blocks, 2))
    if holds_runs(opening, name):
        yield stage_records(chain(opening, blocks), name, since)
    elif since is not None:
        raise no_times(name)
    else:
        yield from json_batches(chain(opening, blocks), name)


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
