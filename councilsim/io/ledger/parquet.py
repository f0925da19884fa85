"""Ledgers as Parquet, read a few row groups at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
lazy from pyarrow import parquet

from councilsim.core.frames import in_threads
from councilsim.io.ledger.columns import TEXT_COLUMNS, column_meant, headers_to_read
from councilsim.io.ledger.spend_logs import flat_frame
from councilsim.io.progress import progress
from councilsim.io.tables import reading_parquet

BATCH_ROWS = 2**20
PARTS_AT_ONCE = 16


class _Part(NamedTuple):
    """Row groups that are read together, the number of their first record, and how many records they hold."""

    groups: list[int]
    first_record: int
    records: int


def parquet_batches[T](name: str, wanted: Sequence[str], handle: Callable[[pd.DataFrame], T]) -> Iterator[T]:
    """`handle` done on each batch of the wanted columns, in order. Records are numbered from 1."""
    with reading_parquet(name):
        metadata = parquet.read_metadata(name)
        headers = headers_to_read([column.path for column in metadata.schema], wanted, name)
        text_headers = [header for header in headers if column_meant(header) in TEXT_COLUMNS]
        parts = _parts([metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)])

        def read_part(part: _Part) -> list[T]:
            # Each thread opens the file for itself.
            with parquet.ParquetFile(name, metadata=metadata, read_dictionary=text_headers) as file:
                batches = file.iter_batches(BATCH_ROWS, part.groups, headers, use_threads=False)
                if len(part.groups) > 1:
                    return [handle(_as_frame(batches, part.first_record))]
                first_record = part.first_record
                results = []
                for batch in batches:
                    results.append(handle(_as_frame([batch], first_record)))
                    first_record += batch.num_rows
                return results

        if not metadata.num_rows:
            yield handle(pd.DataFrame(columns=headers))
        with progress(metadata.num_rows, "records") as advance:
            for start in range(0, len(parts), PARTS_AT_ONCE):
                at_once = parts[start : start + PARTS_AT_ONCE]
                for results in in_threads(read_part, at_once, metadata.num_rows):
                    yield from results
                advance(sum(part.records for part in at_once))


def _parts(group_sizes: Sequence[int]) -> list[_Part]:
    """Small row groups are gathered into one batch, since a batch costs some milliseconds however short it is."""
    parts: list[_Part] = []
    first_record = 1
    for group, size in enumerate(group_sizes):
        if parts and parts[-1].records + size <= BATCH_ROWS:
            parts[-1].groups.append(group)
            parts[-1] = parts[-1]._replace(records=parts[-1].records + size)
        elif size:
            parts.append(_Part([group], first_record, size))
        first_record += size
    return parts


def _as_frame(batches: Iterable[pa.RecordBatch], first_record: int) -> pd.DataFrame:
    """Some batches as one flat table, indexed by record."""
    frame = flat_frame(pa.Table.from_batches(batches))
    return frame.set_axis(pd.RangeIndex(first_record, first_record + len(frame)))
