"""Ledgers on disk: JSON Lines, flat CSV or Parquet, and Rennet's `benchmarks.jsonl`. All are read in batches."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import BinaryIO, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from councilsim.errors import InputError, some
from councilsim.formats.export import write_csv, write_parquet
from councilsim.formats.files import TABLES, PathLike, cannot, named, not_utf8, replacing, suffix_of
from councilsim.formats.ledger_lines import json_batches, write_json_ledger
from councilsim.formats.lines import Lines, line_blocks
from councilsim.formats.tables import BLANK, Header, reading_parquet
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

    with reading_parquet(name):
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


def _csv_batches(stream: BinaryIO, name: str, wanted: Sequence[str]) -> Iterator[pd.DataFrame]:
    header = None

    def is_cut(last: bytes, earlier: Lines) -> bool:
        """Short of cells, or ending in the start of a name that earlier lines end in."""
        if header is None:
            return False
        separator = header.separator.encode()
        endings, end = (
            {line.rpartition(separator)[2].strip() for line in earlier.values()},
            last.rpartition(separator)[2].strip(),
        )
        short = last.count(b'"') % 2 or re.sub(b'"[^"]*"', b"", last).count(separator) < len(header.names) - 1
        return bool(short or (end[:1].isalpha() and end not in endings and any(e.startswith(end) for e in endings)))

    for lines in line_blocks(stream, name, is_cut):
        if header is None:
            header = Header.of(lines.items(), name)
            columns = list(columns_of(header.names, (*wanted, "model", "job", "seat"), name).values())
        rows = {number: line for number, line in lines.items() if number > header.line and line.strip(BLANK)}
        body = header.tight(b"\n".join(rows.values()))
        try:
            texts = body.decode().split("\n")
            table = header.parse(body, columns)
        except UnicodeDecodeError as error:
            raise not_utf8(name, list(rows)[body.count(b"\n", 0, error.start)]) from None
        except pa.ArrowInvalid:
            table = None
        starts = (
            list(rows)
            if table is not None and table.num_rows == len(rows)
            else header.row_lines(texts, list(rows), name)
        )
        if table is None or table.num_rows != len(starts):
            raise InputError(f"{name}, from line {min(rows)}: its quotes or line breaks are uneven. Write it again.")
        yield table.to_pandas().set_axis(pd.Index(np.array(starts, np.int64), name="line"))
    if header is None:
        raise InputError(f"{name}: the file is empty. Check that it was saved.")


def write_ledger(records: pd.DataFrame, path: PathLike) -> None:
    """Write the records of `Council.traces` or `Simulation.ledger`, as JSON Lines, CSV or Parquet by suffix."""
    writers = {".jsonl": write_json_ledger, ".csv": write_csv, ".parquet": write_parquet}
    if suffix_of(named(path)) not in writers:
        raise InputError(f"{path}: a ledger is written as {some(writers)}. End the name in one of them.")
    if not isinstance(records, pd.DataFrame):
        raise InputError(f"expected a frame of records, not {type(records).__name__}. Pass .ledger() or .traces().")
    with replacing(path) as stream:
        writers[suffix_of(path)]([records], stream)
