"""A CSV file's header, and the parsing of the rows below it. Tables and ledgers share it."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from councilsim.core import limits
from councilsim.core.errors import MOST_PROBLEMS, InputError, Problems
from councilsim.core.file import not_utf8
from councilsim.core.words import counted

SEPARATORS = ",;\t"
BLANK = b",;\t \r\n"
CSV_BLOCK = 4 * limits.MEGABYTE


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
