"""Ledgers on disk: JSON Lines, flat CSV or Parquet, and Rennet's `benchmarks.jsonl`. All are read in batches."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import pandas as pd

from councilsim.errors import InputError, some
from councilsim.formats.export import write_csv, write_parquet
from councilsim.formats.files import TABLES, PathLike, cannot, named, replacing, suffix_of
from councilsim.formats.ledger.csv import csv_batches
from councilsim.formats.ledger.json_lines import json_batches, write_json_ledger
from councilsim.formats.ledger.parquet import BATCH_ROWS, parquet_batches
from councilsim.frames import in_threads
from councilsim.progress import progress
from councilsim.review.tally import as_records

T = TypeVar("T")
Ledger = PathLike | pd.DataFrame


def place_prefix(ledger: Ledger) -> str:
    """What goes before a record's label to say where it is."""
    if isinstance(ledger, pd.DataFrame):
        return "the DataFrame, row "
    return f"{named(ledger)}, {'record' if suffix_of(ledger) == '.parquet' else 'line'} "


def each_batch(ledger: Ledger, wanted: Sequence[str], work: Callable[[pd.DataFrame], T]) -> Iterator[T]:
    """`work` done on the records, a batch at a time and in order. There is at least one batch."""

    def handle(table: pd.DataFrame) -> T:
        if not isinstance(ledger, pd.DataFrame):
            table.attrs = {"file": named(ledger)}
        return work(as_records(table, wanted))

    if isinstance(ledger, pd.DataFrame):
        starts = range(0, len(ledger) or 1, BATCH_ROWS)
        yield from in_threads(lambda start: handle(ledger.iloc[start : start + BATCH_ROWS]), starts, len(ledger))
        return
    name = named(ledger)
    if suffix_of(name) not in TABLES:
        raise InputError(f"{name}: a ledger is a file named {some(TABLES, 5)}.")
    try:
        with open(name, "rb") as stream:
            if suffix_of(name) == ".parquet":
                yield from parquet_batches(name, wanted, handle)
                return
            reader = csv_batches if suffix_of(name) in (".csv", ".tsv") else json_batches
            with progress(os.fstat(stream.fileno()).st_size, "bytes") as advance:
                done = 0
                for table in reader(stream, name, wanted):
                    yield handle(table)
                    advance(stream.tell() - done)
                    done = stream.tell()
    except OSError as error:
        raise cannot("read", name, error) from None


def write_ledger(records: pd.DataFrame, path: PathLike) -> None:
    """Write the records of `Council.traces` or `Simulation.ledger`, as JSON Lines, CSV or Parquet by suffix."""
    writers = {".jsonl": write_json_ledger, ".csv": write_csv, ".parquet": write_parquet}
    if suffix_of(named(path)) not in writers:
        raise InputError(f"{path}: a ledger is written as {some(writers)}. End the name in one of them.")
    if not isinstance(records, pd.DataFrame):
        raise InputError(f"expected a frame of records, not {type(records).__name__}. Pass .ledger() or .traces().")
    with replacing(path) as stream:
        writers[suffix_of(path)]([records], stream)
