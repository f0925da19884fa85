"""CSV, JSON Lines and Parquet as frames of text, indexed by where each row is in its file."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
import pyarrow as pa
lazy from pyarrow import parquet

from councilsim.core import limits
from councilsim.core.encoding import frame_from_arrow
from councilsim.core.errors import MOST_PROBLEMS, InputError, Problems
from councilsim.core.file import TABLES, File
from councilsim.core.frames import text_index
from councilsim.core.nodes import repeated_key
from councilsim.core.tree import Keyed
from councilsim.core.words import clipped
from councilsim.io.buffers import for_arrow
from councilsim.io.csv_text import Body, read_header, read_rows
from councilsim.io.documents import parse_object
from councilsim.io.files import BYTE_ORDER_MARK

# A CSV file's header must end within this many bytes.
LONGEST_OPENING = limits.MEGABYTE


def read_table(file: File) -> pd.DataFrame:
    """A table in the format that the file's suffix names. Its `attrs` hold the `file`, its `sha256` and its `path`.

    Text may be categorical, and an empty cell may be missing.
    """
    readers = {".csv": _csv, ".tsv": _csv, ".jsonl": _json_lines, ".ndjson": _json_lines, ".parquet": _parquet}
    if file.suffix not in readers:
        raise InputError(f"{file.name}: expected a table, named {', '.join(TABLES)}.")
    table = readers[file.suffix](file)
    table.attrs = {"file": file.name, "sha256": file.origin.sha256, "path": file.path}
    return table


def _limit_rows(name: str, rows: int) -> None:
    limits.within(rows, limits.TABLE_ROWS, f"{name}: rows", "Split the table.")


def _refuse_unless_text(file: File) -> None:
    """Raise what `file.text()` would. Most large tables are plain ASCII, and need not be decoded to know."""
    is_plain = file.data.isascii() and b"\0" not in file.data and b"<" not in file.data
    if not is_plain or not file.data or file.data.isspace():
        file.text()


def _csv(file: File) -> pd.DataFrame:
    _refuse_unless_text(file)
    mark_length = len(BYTE_ORDER_MARK) if file.data.startswith(BYTE_ORDER_MARK) else 0
    opening_lines = file.data[mark_length:LONGEST_OPENING].splitlines(keepends=True)
    header = read_header(enumerate(opening_lines, 1), file.name)
    body_start = mark_length + sum(len(line) for line in opening_lines[: header.last_line])
    body = Body(file.data, body_start, header.last_line + 1)
    _limit_rows(file.name, body.line_count)
    frame = read_rows(header, body, file.name)
    # A spreadsheet often adds nameless, empty columns.
    is_used = [str(name).strip() != "" or bool(cells.notna().any()) for name, cells in frame.items()]
    return frame if all(is_used) else frame.loc[:, is_used]


def _json_lines(file: File) -> pd.DataFrame:
    _refuse_unless_text(file)
    data = file.data.removeprefix(BYTE_ORDER_MARK)
    line_count = data.count(b"\n")
    _limit_rows(file.name, line_count)
    columns: dict[str, list[Any]] = {}
    lines: list[int] = []
    for line, row in _json_rows(data, file.name):
        for key in row:
            if key not in columns:
                cells = line_count * (len(columns) + 1)
                limits.within(cells, limits.SWEEP_ROWS, f"{file.name}: cells", "Split the table.")
                columns[key] = [None] * len(lines)
        lines.append(line)
        for key, column in columns.items():
            value = row.get(key)
            # Rows mostly repeat a few values, which are then held once.
            column.append(sys.intern(value) if isinstance(value, str) else value)
    return pd.DataFrame(columns, index=pd.Index(lines, name="line"), columns=text_index(list(columns)), dtype=object)


def _json_rows(data: bytes, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each sound line's number and object. The faults of the others are raised together at the end."""
    problems = Problems()
    for number, line in enumerate(io.BytesIO(data), 1):
        if len(problems) > MOST_PROBLEMS:
            break
        if line.isspace():
            continue
        try:
            row = parse_object(line, name, number)
        except InputError as error:
            problems += error.problems
            continue
        if isinstance(row, Keyed):
            problems.append(f"{name}, line {number}: {repeated_key(row.repeats[0])}")
        else:
            yield number, row
    problems.raise_any()


def _parquet(file: File) -> pd.DataFrame:
    data = for_arrow(file.data)
    with reading_parquet(file.name):
        metadata = parquet.read_metadata(pa.BufferReader(data))
        _limit_rows(file.name, metadata.num_rows)
        flat_columns = [column.path for column in metadata.schema if "." not in column.path]
        table = parquet.ParquetFile(pa.BufferReader(data), read_dictionary=flat_columns).read()
        table.validate(full=True)
        # This is how pandas stores an index that has no name.
        kept = [name for name in table.column_names if not name.startswith("__index_level_")]
        frame = frame_from_arrow(table.select(kept), integer_object_nulls=True)
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))


@contextmanager
def reading_parquet(name: str) -> Iterator[None]:
    """Turn whatever Arrow raises for a damaged Parquet file into an `InputError`."""
    try:
        yield
    except InputError, MemoryError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        cause = clipped(str(error))
        raise InputError(f"{name}: this is not a readable Parquet file ({cause}). Write it again.") from None
