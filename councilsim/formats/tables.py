"""CSV, JSON Lines and Parquet as frames of text, indexed by where each row is in its file."""

import csv
import io
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from councilsim import limits
from councilsim.document import Keyed
from councilsim.errors import MOST_PROBLEMS, InputError, Problems, clipped, counted
from councilsim.formats.documents import parse_object
from councilsim.formats.files import BYTE_ORDER_MARK, TABLES, File, not_utf8
from councilsim.frames import text_index

SEPARATORS = ",;\t"
BLANK = b",;\t \r\n"
CSV_BLOCK = 4 * limits.MEGABYTE


def read_table(file: File) -> pd.DataFrame:
    readers = {".csv": _csv, ".tsv": _csv, ".jsonl": _json_lines, ".ndjson": _json_lines, ".parquet": _parquet}
    if file.suffix not in readers:
        raise InputError(f"{file.name}: expected a table, named {', '.join(TABLES)}.")
    table = readers[file.suffix](file)
    table.attrs = {"file": file.name, "sha256": file.origin.sha256}
    return table


def _too_many(name: str, rows: int) -> None:
    limits.within(rows, limits.TABLE_ROWS, f"{name}: rows", "Split the table.")


class Header(NamedTuple):
    """The first line of a CSV file that has anything on it. `spaced` files put a space after each separator."""

    line: int
    names: list[str]
    separator: str
    spaced: bool

    @classmethod
    def of(cls, lines: Iterable[tuple[int, bytes]], name: str) -> "Header":
        line, data = next(((n, data) for n, data in lines if data.strip(BLANK) and data[:4] != b"sep="), (1, b""))
        try:
            text = data.decode()
            found = any(separator in text for separator in SEPARATORS)
            separator = csv.Sniffer().sniff(text[:10_000], SEPARATORS).delimiter if found else ","
            names = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
        except UnicodeDecodeError:
            raise not_utf8(name, line) from None
        except csv.Error:
            names = []
        if not names:
            raise InputError(f"{name}, line {line}: this is not a header. The first line must name the columns.")
        return cls(line, names, separator, found and text.count(separator) == text.count(f"{separator} "))

    def tight(self, data: bytes) -> bytes:
        """Without the spaces that are only part of the separator."""
        return re.sub(b'("[^"]*")|(%s) +' % self.separator.encode(), rb"\1\2", data) if self.spaced else data

    def parse(self, body: bytes, columns: Sequence[str] = ()) -> pa.Table:
        """The rows below the header, as text. Raises `pa.ArrowInvalid` for a ragged one."""
        from pyarrow import csv as arrow_csv

        def on_ragged(row: Any) -> str:
            return "error" if row.text.encode().strip(BLANK) else "skip"

        return arrow_csv.read_csv(
            pa.py_buffer(body or b"\n"),
            arrow_csv.ReadOptions(column_names=self.names, block_size=CSV_BLOCK),
            arrow_csv.ParseOptions(delimiter=self.separator, newlines_in_values=True, invalid_row_handler=on_ragged),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(self.names, pa.large_string()), include_columns=columns
            ),
        )

    def row_lines(self, lines: Iterable[str], numbers: Sequence[int], name: str) -> list[int]:
        """The line on which each row starts, which Arrow does not tell. A ragged row is an error."""
        reader, starts, problems, read = csv.reader(lines, delimiter=self.separator, strict=True), [], Problems(), 0
        try:
            for cells in reader:
                if len(cells) == len(self.names):
                    starts.append(numbers[read])
                elif "".join(cells).encode().strip(BLANK) and len(problems) <= MOST_PROBLEMS:
                    if len(self.names) == 1:
                        raise InputError(
                            f"{name}, line {self.line}: this looks like a title above the header. Remove it."
                        )
                    problems.append(
                        f"{name}, line {numbers[read]}: {counted(len(cells), 'cell')}, but the header on "
                        f"line {self.line} has {len(self.names)}. "
                        "Give every column a cell, and quote text that holds the separator."
                    )
                read = reader.line_num
        except csv.Error as error:
            problems.append(f"{name}, line {numbers[read]}: a quote is not closed properly ({error}). Mend it.")
        problems.raise_any()
        return starts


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
