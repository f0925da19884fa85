"""CSV, JSON Lines and Parquet as frames of text, indexed by where each row is in its file."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from councilsim.core import limits
from councilsim.core.errors import MOST_PROBLEMS, InputError, Problems
from councilsim.core.file import TABLES, File
from councilsim.core.frames import text_index
from councilsim.core.nodes import Keyed
from councilsim.core.words import clipped
from councilsim.io.csv_header import CSV_BLOCK, Header
from councilsim.io.documents import parse_object
from councilsim.io.files import BYTE_ORDER_MARK


def read_table(file: File) -> pd.DataFrame:
    readers = {".csv": _csv, ".tsv": _csv, ".jsonl": _json_lines, ".ndjson": _json_lines, ".parquet": _parquet}
    if file.suffix not in readers:
        raise InputError(f"{file.name}: expected a table, named {', '.join(TABLES)}.")
    table = readers[file.suffix](file)
    table.attrs = {"file": file.name, "sha256": file.origin.sha256}
    return table


def _too_many(name: str, rows: int) -> None:
    limits.within(rows, limits.TABLE_ROWS, f"{name}: rows", "Split the table.")


def _without_blank_rows(frame: pd.DataFrame) -> pd.DataFrame:
    blank = np.ones(len(frame), bool)
    for _, column in frame.items():
        rest = column[blank]
        blank[np.flatnonzero(blank)] = (rest.str.isspace() | rest.eq("")).to_numpy()
    return frame[~blank] if blank.any() else frame


def _csv(file: File) -> pd.DataFrame:
    file.text()
    data = file.data.removeprefix(BYTE_ORDER_MARK)
    start = data[:CSV_BLOCK].splitlines(keepends=True)
    header = Header.of(enumerate(start, 1), file.name)
    body, first = header.tight(data[sum(map(len, start[: header.line])) :]), header.line + 1
    breaks = max(body.count(b"\n"), body.count(b"\r"))
    _too_many(file.name, breaks)

    def row_lines() -> list[int]:
        lines = io.TextIOWrapper(io.BytesIO(body), "utf-8", newline="")
        return header.row_lines(lines, range(first, sys.maxsize), file.name)

    try:
        table = header.parse(body)
    except pa.ArrowInvalid:
        row_lines()
        raise InputError(f"{file.name}: a row is too long, or a quote is never closed. Mend it.") from None
    one_line_each = body.count(b'"') % 2 == 0 and breaks + (body[-1:] not in b"\r\n") == table.num_rows
    lines = range(first, first + table.num_rows) if one_line_each else row_lines()
    if len(lines) != table.num_rows:
        raise InputError(f"{file.name}: its quotes or line breaks are uneven. Save it again as CSV.")
    frame = table.rename_columns(list(map(str, range(table.num_columns)))).to_pandas()
    frame = _without_blank_rows(frame.set_axis(header.names, axis=1).set_axis(pd.Index(lines, name="line")))
    # A spreadsheet often adds nameless, empty columns.
    return frame.loc[:, [bool(str(name).strip() or (cells != "").any()) for name, cells in frame.items()]]


def _json_lines(file: File) -> pd.DataFrame:
    file.text()
    count = file.data.count(b"\n")
    _too_many(file.name, count)
    lines = io.BytesIO(file.data.removeprefix(BYTE_ORDER_MARK))
    columns: dict[str, list[Any]] = {}
    numbers: list[int] = []
    problems = Problems()
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            row = parse_object(line, file.name, number)
            if isinstance(row, Keyed):
                raise InputError(f"{file.name}, line {number}: the key {row.repeats[0][0]!r} is repeated. Keep one.")
        except InputError as error:
            problems += error.problems
            if len(problems) > MOST_PROBLEMS:
                break
            continue
        for key in () if row.keys() <= columns.keys() else [key for key in row if key not in columns]:
            limits.within(count * (len(columns) + 1), limits.SWEEP_ROWS, f"{file.name}: cells", "Split the table.")
            columns[key] = [None] * len(numbers)
        numbers.append(number)
        for key, column in columns.items():
            # Rows mostly repeat a few values, which are then held once.
            column.append(sys.intern(value) if type(value := row.get(key)) is str else value)
    problems.raise_any()
    return pd.DataFrame(columns, index=pd.Index(numbers, name="line"), columns=text_index(list(columns)), dtype=object)


def _parquet(file: File) -> pd.DataFrame:
    from pyarrow import parquet

    with reading_parquet(file.name):
        metadata = parquet.read_metadata(pa.BufferReader(file.data))
        _too_many(file.name, metadata.num_rows)
        texts = [column.path for column in metadata.schema if "." not in column.path]
        table = parquet.ParquetFile(pa.BufferReader(file.data), read_dictionary=texts).read()
        table.validate(full=True)
        kept = [name for name in table.column_names if not name.startswith("__index_level_")]
        frame = table.select(kept).replace_schema_metadata().to_pandas(integer_object_nulls=True)
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))


@contextmanager
def reading_parquet(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise InputError(
            f"{name}: this is not a readable Parquet file ({clipped(str(error))}). Write it again."
        ) from None
