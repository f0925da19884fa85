"""CSV as frames of text, indexed by line. Tables are read this way whole, and ledgers a block at a time."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
lazy from pyarrow import csv as arrow_csv

from councilsim.core import limits
from councilsim.core.encoding import frame_from_arrow
from councilsim.core.errors import MOST_PROBLEMS, InputError, Problems
from councilsim.core.file import not_utf8
from councilsim.core.frames import look_up
from councilsim.core.precedence import Flags
from councilsim.core.words import counted
from councilsim.io.buffers import for_arrow

SEPARATORS = ",;\t"
# A line of nothing but these is blank.
BLANK = b",;\t \r\n"
CSV_BLOCK = 4 * limits.MEGABYTE
SNIFFED_CHARACTERS = 10_000
MOST_HEADER_LINES = 50
OPENING_QUOTE = re.compile(rb'(^|[,;\t]) *"')
FEW_VALUES = 1_000
SHARE_THAT_IS_IDS = 0.9


class Header(NamedTuple):
    """The row that names a CSV file's columns, and its lines. A `spaced` file puts a space after each separator."""

    line: int
    last_line: int
    names: list[str]
    separator: str
    spaced: bool


@dataclass(frozen=True)
class Body:
    """Whole rows from below a header: the bytes of `data` from `start` on, which begin on `first_line`."""

    data: bytes
    start: int
    first_line: int

    @property
    def rows(self) -> memoryview:
        """The bytes themselves, not copied."""
        return memoryview(self.data)[self.start :]

    def count(self, byte: bytes) -> int:
        """How often a byte comes. Looking for one that is not there is ten times as fast as counting it."""
        first = self.data.find(byte, self.start)
        return 0 if first < 0 else self.data.count(byte, first)

    @cached_property
    def quote_count(self) -> int:
        """How many quotation marks there are. With none, no cell can hold a line break."""
        return self.count(b'"')

    @cached_property
    def line_count(self) -> int:
        """How many lines there are, whether they end as on Unix, Windows or an old Mac."""
        breaks = max(self.count(b"\n"), self.count(b"\r"))
        if self.rows and not self.data.endswith((b"\n", b"\r")):
            return breaks + 1
        return breaks


def read_header(lines: Iterable[tuple[int, bytes]], name: str) -> Header:
    """The first of some numbered lines that has anything on it, but for Excel's `sep=` line."""
    remaining = iter(lines)
    for number, line in remaining:
        if line.strip(BLANK) and not line.startswith(b"sep="):
            return _parse_header(*_with_its_other_lines(line, number, remaining), name)
    raise _not_a_header(name, 1)


def _with_its_other_lines(first: bytes, number: int, later: Iterator[tuple[int, bytes]]) -> tuple[bytes, int, int]:
    """A header whose quoted cells may hold line breaks, and the numbers of its first and last lines."""
    text = first
    last = number
    while _is_inside_quotes(text) and last - number < MOST_HEADER_LINES and (following := next(later, None)):
        last, line = following
        text += line
    return (first, number, number) if _is_inside_quotes(text) else (text, number, last)


def _is_inside_quotes(text: bytes) -> bool:
    return text.count(b'"') % 2 == 1 and OPENING_QUOTE.search(text) is not None


def _parse_header(line: bytes, number: int, last_line: int, name: str) -> Header:
    try:
        text = line.decode()
        separator = ","
        if any(candidate in text for candidate in SEPARATORS):
            separator = csv.Sniffer().sniff(text[:SNIFFED_CHARACTERS], SEPARATORS).delimiter
        names = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    except UnicodeDecodeError:
        raise not_utf8(name, number) from None
    except csv.Error:
        raise _not_a_header(name, number) from None
    spaced = separator in text and text.count(separator) == text.count(f"{separator} ")
    return Header(number, last_line, names, separator, spaced)


def _not_a_header(name: str, line: int) -> InputError:
    return InputError(f"{name}, line {line}: this is not a header. The first line must name the columns.")


def read_rows(header: Header, body: Body, name: str, columns: Sequence[str] = ()) -> pd.DataFrame:
    """The rows that are not blank, indexed by the line on which each starts.

    Every cell is text, or missing if it is empty. A column whose values repeat is categorical.

    Args:
        header: The file's header.
        body: The rows, which must be UTF-8.
        name: What messages call the file.
        columns: The columns to keep. By default, all of them.
    """
    if header.spaced:
        body = _without_separator_spaces(body, header.separator)
    try:
        table = _parse(header, body, columns)
    except pa.ArrowInvalid:
        # Python's reader raises a better error if it can, with the line.
        _row_starts(header, body, name)
        raise InputError(f"{name}: a row is too long, or a quote is never closed. Mend it.") from None
    frame = _as_frame(table)
    frame.index = _line_index(header, body, len(frame), name)

    is_blank = _blank_rows(frame)
    if columns and is_blank.any():
        # Such a row may have something in a column that was not kept.
        is_blank = _blank_rows(_as_frame(_parse(header, body)))
    return frame[~is_blank] if is_blank.any() else frame


def _without_separator_spaces(body: Body, separator: str) -> Body:
    quoted_cell_or_separator = b'("[^"]*")|(%s) +' % separator.encode()
    return Body(re.sub(quoted_cell_or_separator, rb"\1\2", bytes(body.rows)), 0, body.first_line)


def _parse(header: Header, body: Body, columns: Sequence[str] = ()) -> pa.Table:
    """The rows as text. Raises `pa.ArrowInvalid` for one with too many cells or too few, unless it is blank."""

    def on_ragged_row(row: arrow_csv.InvalidRow) -> str:
        return "error" if row.text.encode().strip(BLANK) else "skip"

    return arrow_csv.read_csv(
        for_arrow(body.rows or b"\n"),
        arrow_csv.ReadOptions(column_names=header.names, block_size=CSV_BLOCK, use_threads=len(body.rows) > CSV_BLOCK),
        arrow_csv.ParseOptions(
            delimiter=header.separator,
            newlines_in_values=body.quote_count > 0,
            invalid_row_handler=on_ragged_row,
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(header.names, pa.dictionary(pa.int32(), pa.large_string())),
            include_columns=columns,
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )


def _as_frame(table: pa.Table) -> pd.DataFrame:
    columns = [column.cast(pa.large_string()) if _holds_ids(column) else column for column in table.columns]
    return frame_from_arrow(pa.table(columns, table.column_names))


def _holds_ids(column: pa.ChunkedArray) -> bool:
    """Whether a long column's first cells nearly all differ, so that categories would only cost time and memory."""
    if len(column) == 0:
        return False
    cells = column.chunk(0)
    return len(cells.dictionary) > max(FEW_VALUES, SHARE_THAT_IS_IDS * len(cells))


def _line_index(header: Header, body: Body, rows: int, name: str) -> pd.Index[Any]:
    """The line on which each row starts, which Arrow does not tell."""
    quotes_are_paired = body.quote_count % 2 == 0
    if quotes_are_paired and body.line_count == rows:
        return pd.RangeIndex(body.first_line, body.first_line + rows, name="line")
    starts = _row_starts(header, body, name)
    if len(starts) != rows:
        problem = "its quotes or line breaks are uneven. Save it again as CSV."
        raise InputError(f"{name}, from line {body.first_line}: {problem}")
    return pd.Index(np.array(starts, np.int64), name="line")


def _row_starts(header: Header, body: Body, name: str) -> list[int]:
    """The same lines, found by reading the rows again with Python's slower reader. A ragged row is an error."""
    text = io.TextIOWrapper(io.BytesIO(body.rows), "utf-8", newline="")
    reader = csv.reader(text, delimiter=header.separator, strict=True)
    problems = Problems()
    starts = []
    line = body.first_line
    try:
        for cells in reader:
            if len(cells) == len(header.names):
                starts.append(line)
            elif "".join(cells).encode().strip(BLANK) and len(problems) <= MOST_PROBLEMS:
                if len(header.names) == 1:
                    raise InputError(
                        f"{name}, line {header.line}: this looks like a title above the header. Remove it."
                    )
                problems.append(
                    f"{name}, line {line}: {counted(len(cells), 'cell')}, but the header on line {header.line} has "
                    f"{len(header.names)}. Give every column a cell, and quote text that holds the separator."
                )
            line = body.first_line + reader.line_num
    except csv.Error as error:
        problems.append(f"{name}, line {line}: a quote is not closed properly ({error}). Mend it.")
    problems.raise_any()
    return starts


def _blank_rows(frame: pd.DataFrame) -> Flags:
    is_blank = np.ones(len(frame), bool)
    for _, cells in frame.items():
        if not is_blank.any():
            break
        values = cells.array
        if isinstance(values, pd.Categorical):
            is_blank &= look_up(np.asarray(values.categories.str.isspace(), bool), values.codes, True)
        else:
            is_blank &= (cells.isna() | cells.str.isspace()).to_numpy(bool)
    return is_blank
