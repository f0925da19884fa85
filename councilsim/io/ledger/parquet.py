"""Ledgers as Parquet, read a few row groups at a time."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import TypeVar

import pandas as pd
import pyarrow as pa

from councilsim.core.frames import in_threads
from councilsim.io.ledger.columns import TEXT_COLUMNS, column_meant, headers_to_read
from councilsim.io.ledger.spend_logs import flat_frame
from councilsim.io.progress import progress
from councilsim.io.tables import reading_parquet

T = TypeVar("T")

BATCH_ROWS = 2**18
GROUPS_AT_ONCE = 8


def parquet_batches(name: str, wanted: Sequence[str], handle: Callable[[pd.DataFrame], T]) -> Iterator[T]:
    """`handle` done on each batch of the wanted columns, in order. Records are numbered from 1."""
    from pyarrow import parquet

    with reading_parquet(name):
        metadata = parquet.read_metadata(name)
        headers = headers_to_read([column.path for column in metadata.schema], wanted, name)
        text_headers = [header for header in headers if column_meant(header) in TEXT_COLUMNS]
        group_count = metadata.num_row_groups
        sizes = [metadata.row_group(group).num_rows for group in range(group_count)]
        first_record_of_group = list(accumulate(sizes, initial=1))

        def read_group(group: int) -> list[T]:
            # Each thread opens the file for itself.
            with parquet.ParquetFile(name, metadata=metadata, read_dictionary=text_headers) as file:
                first_record = first_record_of_group[group]
                results = []
                for batch in file.iter_batches(BATCH_ROWS, row_groups=[group], columns=headers, use_threads=False):
                    results.append(handle(_as_frame(batch, first_record)))
                    first_record += batch.num_rows
                return results

        if not metadata.num_rows:
            yield handle(pd.DataFrame(columns=headers))
        with progress(metadata.num_rows, "records") as advance:
            for start in range(0, group_count, GROUPS_AT_ONCE):
                groups = range(start, min(start + GROUPS_AT_ONCE, group_count))
                for results in in_threads(read_group, groups, metadata.num_rows):
                    yield from results
                advance(sum(sizes[group] for group in groups))


def _as_frame(batch: pa.RecordBatch, first_record: int) -> pd.DataFrame:
    """A batch as a flat table, indexed by record."""
    frame = flat_frame(pa.Table.from_batches([batch]))
    return frame.set_axis(pd.RangeIndex(first_record, first_record + len(frame)))
