"""CSV as frames of text, indexed by line. Tables are read this way whole, and ledgers a block at a time."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from councilsim.core import limits
from councilsim.core.errors import MOST_PROBLEMS, InputError, Problems
from councilsim.core.file import line_at, not_utf8
from councilsim.core.precedence import Flags
from councilsim.core.words import counted

SEPARATORS = ",;\t"
# A line of nothing but these is blank.
BLANK = b",;\t \r\n"
CSV_BLOCK = 4 * limits.MEGABYTE
SNIFFED_CHARACTERS = 10_000


class Header(NamedTuple):
    """The line that names a CSV file's columns. A `spaced` file puts a space after each separator."""

    line: int
    names: list[str]
    separator: str
    spaced: bool


@dataclass(frozen=True)
class Body:
    """Whole rows from below a header, as bytes, and the number of the line that they start on."""

    data: bytes
    first_line: int

    @cached_property
    def line_count(self) -> int:
        """How many lines there are, whether they end as on Unix, Windows or an old Mac."""
        breaks = max(self.data.count(b"\n"), self.data.count(b"\r"))
        if self.data and not self.data.endswith((b"\n", b"\r")):
            return breaks + 1
        return breaks


def read_header(lines: Iterable[tuple[int, bytes]], name: str) -> Header:
    """The first of some numbered lines that has anything on it, but for Excel's `sep=` line."""
    for number, line in lines:
        if line.strip(BLANK) and not line.startswith(b"sep="):
            return _parse_header(line, number, name)
    raise _not_a_header(name, 1)


def _parse_header(line: bytes, number: int, name: str) -> Header:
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
    return Header(number, names, separator, spaced)


def _not_a_header(name: str, line: int) -> InputError:
    return InputError(f"{name}, line {line}: this is not a header. The first line must name the columns.")


def read_rows(header: Header, body: Body, name: str, columns: Sequence[str] = ()) -> pd.DataFrame:
    """The rows that are not blank, as text, indexed by the line on which each starts.

    Args:
        header: The file's header.
        body: The rows.
        name: What messages call the file.
        columns: The columns to keep. By default, all of them.
    """
    _refuse_other_encodings(body, name)
    if header.spaced:
        body = _without_separator_spaces(body, header.separator)
    try:
        table = _parse(header, body, columns)
    except pa.ArrowInvalid:
        # Python's reader raises a better error if it can, with the line.
        _row_starts(header, body, name)
        raise InputError(f"{name}: a row is too long, or a quote is never closed. Mend it.") from None
    lines = _line_index(header, body, table.num_rows, name)

    is_blank = _blank_rows(table)
    if columns and is_blank.any():
        # Such a row may have something in a column that was not kept.
        is_blank = _blank_rows(_parse(header, body))
    if is_blank.any():
        table = table.filter(~is_blank)
        lines = lines[~is_blank]

    # Arrow converts columns by name, and a name may be repeated.
    numbered = table.rename_columns([str(position) for position in range(table.num_columns)])
    frame: pd.DataFrame = numbered.to_pandas()
    frame.columns = pd.Index(table.column_names)
    frame.index = lines
    return frame


def _refuse_other_encodings(body: Body, name: str) -> None:
    if body.data.isascii():
        return
    try:
        body.data.decode()
    except UnicodeDecodeError as error:
        raise not_utf8(name, line_at(body.data, error.start, body.first_line)) from None


def _without_separator_spaces(body: Body, separator: str) -> Body:
    quoted_cell_or_separator = b'("[^"]*")|(%s) +' % separator.encode()
    return Body(re.sub(quoted_cell_or_separator, rb"\1\2", body.data), body.first_line)


def _parse(header: Header, body: Body, columns: Sequence[str] = ()) -> pa.Table:
    """The rows as text. Raises `pa.ArrowInvalid` for one with too many cells or too few, unless it is blank."""
    from pyarrow import csv as arrow_csv

    def on_ragged_row(row: arrow_csv.InvalidRow) -> str:
        return "error" if row.text.encode().strip(BLANK) else "skip"

    return arrow_csv.read_csv(
        pa.py_buffer(body.data or b"\n"),
        arrow_csv.ReadOptions(column_names=header.names, block_size=CSV_BLOCK),
        arrow_csv.ParseOptions(
            delimiter=header.separator,
            newlines_in_values=True,
            invalid_row_handler=on_ragged_row,
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(header.names, pa.large_string()),
            include_columns=columns,
        ),
    )


def _line_index(header: Header, body: Body, rows: int, name: str) -> "pd.Index[Any]":
    """The line on which each row starts, which Arrow does not tell."""
    quotes_are_paired = b'"' not in body.data or body.data.count(b'"') % 2 == 0
    if quotes_are_paired and body.line_count == rows:
        return pd.RangeIndex(body.first_line, body.first_line + rows, name="line")
    starts = _row_starts(header, body, name)
    if len(starts) != rows:
        problem = "its quotes or line breaks are uneven. Save it again as CSV."
        raise InputError(f"{name}, from line {body.first_line}: {problem}")
    return pd.Index(np.array(starts, np.int64), name="line")


def _row_starts(header: Header, body: Body, name: str) -> list[int]:
    """The same lines, found by reading the rows again with Python's slower reader. A ragged row is an error."""
    text = io.TextIOWrapper(io.BytesIO(body.data), "utf-8", newline="")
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


def _blank_rows(table: pa.Table) -> Flags:
    is_blank = np.ones(table.num_rows, bool)
    for column in table.columns:
        if not is_blank.any():
            break
        # Only the rows that are blank so far are looked at.
        cells = column if is_blank.all() else column.filter(is_blank)
        is_blank[is_blank] = pc.or_(pc.equal(cells, ""), pc.utf8_is_space(cells)).to_numpy()
    return is_blank
