"""Ledgers as Parquet, read a few row groups at a time."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import pandas as pd
import pyarrow as pa

from councilsim.core.frames import in_threads
from councilsim.io.progress import progress
from councilsim.io.tables import reading_parquet
from councilsim.policies.council.ledger.read.columns import TEXT_COLUMNS, column_meant, headers_to_read

T = TypeVar("T")

BATCH_ROWS = 2**18
GROUPS_AT_ONCE = 8


def _framed(batch: pa.RecordBatch, first: int) -> pd.DataFrame:
    table = pa.Table.from_batches([batch]).flatten().replace_schema_metadata()
    frame: pd.DataFrame = table.to_pandas(use_threads=False)
    return frame.set_axis(pd.RangeIndex(first, first + len(frame)))


def parquet_batches(name: str, wanted: Sequence[str], handle: Callable[[pd.DataFrame], T]) -> Iterator[T]:
    """`handle` done on each batch of the wanted columns, in order. Records are numbered from 1."""
    from pyarrow import parquet

    with reading_parquet(name):
        metadata = parquet.read_metadata(name)
        headers = headers_to_read((column.path for column in metadata.schema), wanted, name)
        texts = [header for header in headers if column_meant(header) in TEXT_COLUMNS]
        firsts = [1]
        for group in range(metadata.num_row_groups):
            firsts.append(firsts[-1] + metadata.row_group(group).num_rows)

        def read_group(group: int) -> list[T]:
            with parquet.ParquetFile(name, metadata=metadata, read_dictionary=texts) as file:
                first = firsts[group]
                results = []
                for batch in file.iter_batches(BATCH_ROWS, [group], headers, use_threads=False):
                    results.append(handle(_framed(batch, first)))
                    first += batch.num_rows
                return results

        if not metadata.num_rows:
            yield handle(pd.DataFrame(columns=headers))
        with progress(metadata.num_rows, "records") as advance:
            for start in range(0, metadata.num_row_groups, GROUPS_AT_ONCE):
                groups = range(start, min(start + GROUPS_AT_ONCE, metadata.num_row_groups))
                for results in in_threads(read_group, groups, metadata.num_rows):
                    yield from results
                advance(firsts[groups.stop] - firsts[start])
