"""A CSV file, edited in place: only the cells that change are written anew."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from councilsim.core.errors import InputError
from councilsim.core.file import CSV_SUFFIXES, File
from councilsim.io.csv_text import read_header
from councilsim.io.files import BYTE_ORDER_MARK

LINE_BREAK = re.compile(r"\r\n|\n|\r")


@dataclass
class _Row:
    """Its cells as they are written, quotes and all, and what ends its last line."""

    cells: list[str]
    ending: str


class Sheet:
    """A sound table. Its rows go by the line that each starts on, as in a frame from `read_table`."""

    def __init__(self, file: File) -> None:
        if file.suffix not in CSV_SUFFIXES:
            raise InputError(f"{file.name}: of tables, only CSV and TSV can be edited so. Make the edit by hand.")
        self.file = file
        text = file.text()
        self.header = read_header(enumerate(text.encode().splitlines(keepends=True), 1), file.name)
        separator = re.escape(self.header.separator)
        cell = re.compile(rf'( *"(?:[^"]|"")*"[^{separator}\r\n]*|[^{separator}\r\n]*)({separator}|\r\n|\n|\r|\Z)')
        # What stands where each line's row did: that row, or none, or several.
        self._rows: dict[int, list[_Row]] = {}
        line = 1
        cells: list[str] = []
        for written, ending in cell.findall(text):
            cells.append(written)
            if ending != self.header.separator and (ending or any(cells) or len(cells) > 1):
                self._rows[line] = [_Row(cells, ending)]
                line += 1 + len(LINE_BREAK.findall("".join(cells)))
                cells = []
        self._newline = self._rows[self.header.line][0].ending or "\n"
        self._endings = {line: row.ending for line, (row,) in self._rows.items()}
        self._as_read = {line: list(row.cells) for line, (row,) in self._rows.items()}

    @property
    def data(self) -> bytes:
        """The file as it would be saved."""
        *rows, last = (*own for own in self._rows.values())
        lines = [self.header.separator.join(row.cells) + (row.ending or self._newline) for row in rows]
        mark = BYTE_ORDER_MARK if self.file.data.startswith(BYTE_ORDER_MARK) else b""
        return mark + "".join([*lines, self.header.separator.join(last.cells), last.ending]).encode()

    @property
    def lines(self) -> list[int]:
        """The line of each row below the header."""
        return [line for line, cells in self._as_read.items() if line > self.header.line and "".join(cells).strip()]

    def column(self, name: str) -> int:
        """The position of the column with this header, whatever its letter case."""
        names = [re.sub(r"[\s-]+", "_", each.strip().casefold()) for each in self.header.names]
        if name not in names:
            raise InputError(f"{self.file.name}: this edit needs a column {name}. Add it.")
        return names.index(name)

    def get(self, line: int, column: int) -> str:
        """The text that a cell had when the file was read."""
        written = self._as_read[line][column].strip()
        return written[1:-1].replace('""', '"').strip() if written.startswith('"') else written

    def set(self, line: int, values: Mapping[int, str], like: int | None = None) -> None:
        """Give some cells of a row new text. The others become those of the row that was at the line `like`."""
        row = self._rows[line][0]
        row.cells = self._with(row.cells if like is None else self._as_read[like], values)

    def add(self, after: int, values: Mapping[int, str], like: int | None = None) -> None:
        """Add a row below a line. Its other cells are blank, or those of the row that was at the line `like`."""
        cells = [""] * len(self.header.names) if like is None else self._as_read[like]
        self._rows[after].append(_Row(self._with(cells, values), self._endings[after]))

    def remove(self, line: int) -> None:
        """Take out a row."""
        del self._rows[line][0]

    def _with(self, cells: list[str], values: Mapping[int, str]) -> list[str]:
        return [
            self._written(values[place], cell, place) if place in values else cell for place, cell in enumerate(cells)
        ]

    def _written(self, text: str, old: str, place: int) -> str:
        if old.strip() == text:
            return old
        if old.lstrip().startswith('"') or any(mark in text for mark in ('"', "\r", "\n", self.header.separator)):
            text = '"' + text.replace('"', '""') + '"'
        return f" {text}" if self.header.spaced and place else text
