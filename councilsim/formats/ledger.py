"""Ledgers on disk: JSON Lines, flat CSV or Parquet, and Rennet's `benchmarks.jsonl`. All are read in batches."""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, BinaryIO, TypeVar

import pandas as pd
import pyarrow as pa

from councilsim.errors import InputError, InputWarning, some
from councilsim.formats.export import write_csv, write_parquet
from councilsim.formats.files import TABLES, PathLike, cannot, named, not_utf8, replacing, suffix_of
from councilsim.formats.ledger_lines import json_batches, write_json_ledger
from councilsim.formats.tables import CSV_BLOCK, csv_options, is_blank, not_parquet
from councilsim.frames import in_threads
from councilsim.progress import progress
from councilsim.review.tally import TEXT, as_records, columns_of

T = TypeVar("T")
Ledger = PathLike | pd.DataFrame

BATCH_ROWS = 2**18
GROUPS_AT_ONCE = 8


def place_prefix(ledger: Ledger) -> str:
    """What goes before a record's label to say where it is."""
    if isinstance(ledger, pd.DataFrame):
        return "the DataFrame, row "
    return f"{named(ledger)}, {'line' if suffix_of(ledger) in ('.jsonl', '.ndjson') else 'record'} "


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
                yield from _parquet_batches(name, wanted, handle)
                return
            reader = _csv_batches if suffix_of(name) in (".csv", ".tsv") else json_batches
            with progress(os.fstat(stream.fileno()).st_size, "bytes") as advance:
                done = 0
                for table in reader(stream, name, wanted):
                    yield handle(table)
                    advance(stream.tell() - done)
                    done = stream.tell()
    except OSError as error:
        raise cannot("read", name, error) from None


def _framed(batch: pa.RecordBatch, first: int) -> pd.DataFrame:
    table = pa.Table.from_batches([batch]).flatten().replace_schema_metadata()
    frame = table.to_pandas(use_threads=False)
    return frame.set_axis(pd.RangeIndex(first, first + len(frame)))


def _parquet_batches(name: str, wanted: Sequence[str], handle: Callable[[pd.DataFrame], T]) -> Iterator[T]:
    from pyarrow import parquet

    try:
        metadata = parquet.read_metadata(name)
        headers = columns_of((column.path for column in metadata.schema), (*wanted, "model", "job", "seat"), name)
        texts = [header for column, header in headers.items() if column in TEXT]
        firsts = [1]
        for group in range(metadata.num_row_groups):
            firsts.append(firsts[-1] + metadata.row_group(group).num_rows)

        def read_group(group: int) -> list[T]:
            with parquet.ParquetFile(name, metadata=metadata, read_dictionary=texts) as file:
                first, results = firsts[group], []
                for batch in file.iter_batches(BATCH_ROWS, [group], list(headers.values()), use_threads=False):
                    results.append(handle(_framed(batch, first)))
                    first += batch.num_rows
                return results

        if not metadata.num_rows:
            yield handle(pd.DataFrame(columns=list(headers)))
        with progress(metadata.num_rows, "records") as advance:
            for start in range(0, metadata.num_row_groups, GROUPS_AT_ONCE):
                groups = range(start, min(start + GROUPS_AT_ONCE, metadata.num_row_groups))
                for results in in_threads(read_group, groups, metadata.num_rows):
                    yield from results
                advance(firsts[groups.stop] - firsts[start])
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise not_parquet(name, error) from None


def _csv_batches(stream: BinaryIO, name: str, wanted: Sequence[str]) -> Iterator[pd.DataFrame]:
    from pyarrow import csv

    start = stream.read(CSV_BLOCK).decode("utf-8-sig", "replace")
    if "\0" in start or "\ufffd" in start[:-1]:
        raise not_utf8(name, start.count("\n", 0, max(start.find("\ufffd"), 0)) + 1)
    stream.seek(max(stream.seek(0, os.SEEK_END) - CSV_BLOCK, 0))
    unfinished = stream.read().rpartition(b"\n")[2].decode(errors="replace")
    stream.seek(0)
    ragged: list[Any] = []

    def on_ragged(row: Any) -> str:
        if row.text == unfinished and row.actual_columns < row.expected_columns:
            warnings.warn(f"{name}: the last line is cut off, so it is left out.", InputWarning, stacklevel=1)
        elif not is_blank(row):
            ragged.append(row)
            return "error"
        return "skip"

    options = csv_options(start, name, on_ragged)
    headers = columns_of(options["read_options"].column_names, (*wanted, "model", "job", "seat"), name)
    options["convert_options"].include_columns = list(headers.values())
    first = 1
    yield pd.DataFrame(columns=list(headers))
    try:
        for batch in csv.open_csv(stream, **options):
            frame = _framed(batch, first)
            yield frame[(frame != "").any(axis=1)]
            first += batch.num_rows
    except pa.ArrowException as error:
        if ragged:
            row = ragged[0]
            problem = f"{row.actual_columns} cells, but the header has {row.expected_columns}. Mend or remove it."
            raise InputError(f"{name}, line {row.number}: {problem}") from None
        if "Empty CSV" not in str(error) and "file is too short" not in str(error):
            raise InputError(f"{name}, after record {first - 1}: this is not UTF-8 CSV. Write it again.") from None


def write_ledger(records: pd.DataFrame, path: PathLike) -> None:
    """Write the records of `Council.traces` or `Simulation.ledger`, as JSON Lines, CSV or Parquet by suffix."""
    writers = {".jsonl": write_json_ledger, ".csv": write_csv, ".parquet": write_parquet}
    if suffix_of(named(path)) not in writers:
        raise InputError(f"{path}: a ledger is written as {some(writers)}. End the name in one of them.")
    with replacing(path) as stream:
        writers[suffix_of(path)]([records], stream)
