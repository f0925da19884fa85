"""A CSV file, edited in place: only the cells that change are written anew."""

import csv
import io
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from councilsim.core.errors import InputError
from councilsim.core.file import CSV_SUFFIXES, File
from councilsim.core.tree import differences
from councilsim.io.csv_text import read_header
from councilsim.io.editing.masks import MASK
from councilsim.io.editing.rewrite import Mask, Rewrite, refuse_other_changes
from councilsim.io.export import may_be_a_formula

LINE_BREAK = re.compile(r"\r\n|\n|\r")


class Cell(NamedTuple):
    """A cell's `text`, and how it is `written`, quotes and all."""

    text: str
    written: str


@dataclass
class _Row:
    """Its cells, and what ends its last line."""

    cells: list[Cell]
    ending: str


class Sheet:
    """A sound table. Its rows go by the line that each starts on, as in a frame from `read_table`.

    `names` are its headers. `rewrite` gives the file with the edits.
    """

    def __init__(self, file: File) -> None:
        if file.suffix not in CSV_SUFFIXES:
            raise InputError(f"{file.name}: of tables, only CSV and TSV can be edited so. Make the edit by hand.")
        self.file = file
        text = file.text()
        self._header = read_header(enumerate(text.encode().splitlines(keepends=True), 1), file.name)
        self.names = list(self._header.names)
        separator = re.escape(self._header.separator)
        cell = re.compile(rf'( *"(?:[^"]|"")*"[^{separator}\r\n]*|[^{separator}\r\n]*)({separator}|\r\n|\n|\r|\Z)')
        # What stands where each line's row did: that row, or none, or several.
        self._rows: dict[int, list[_Row]] = {}
        texts_by_row = iter(self._parsed(text))
        line = 1
        cells: list[str] = []
        for written, ending in cell.findall(text):
            cells.append(written)
            if ending != self._header.separator and (ending or any(cells) or len(cells) > 1):
                self._rows[line] = [_Row(list(map(Cell, next(texts_by_row, ()), cells)), ending)]
                line += 1 + len(LINE_BREAK.findall("".join(cells)))
                cells = []
        self._newline = self._rows[self._header.line][0].ending or "\n"
        self._as_read = {line: _Row(row.cells, row.ending) for line, (row,) in self._rows.items()}
        # The line of each row below the header.
        self.lines = [
            line
            for line, row in self._as_read.items()
            if line > self._header.line and any(cell.text.strip() for cell in row.cells)
        ]

    def _parsed(self, text: str) -> list[list[str]]:
        """The text of each cell, by a parser that knows nothing of how they were edited."""
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=self._header.separator, skipinitialspace=True)
        try:
            return [row or [""] for row in rows]
        except csv.Error as error:
            raise InputError(f"{self.file.name}, line {rows.line_num}: {error}. Make the edit by hand.") from None

    def rewrite(self, mask: Mask) -> Rewrite:
        """The file with the edits. It is read again, and refused unless exactly the intended cells differ."""
        text = self._text()
        lines, intended = zip(*((line, row.cells) for line, rows in self._rows.items() for row in rows))
        unintended = next(differences([[cell.text for cell in row] for row in intended], self._parsed(text)), None)
        refuse_other_changes(unintended, lambda path: f"{self.file.name}, line {lines[int(path[0]) if path else 0]}")
        return Rewrite.of_text(self.file, text, mask)

    def masked(self, shown: Collection[int]) -> str:
        """The text with an ellipsis for every cell below the header, but for those in the `shown` columns."""
        for line in self.lines:
            (row,) = self._rows[line]
            hidden = (place for place, cell in enumerate(row.cells) if place not in shown and cell.text.strip())
            self.set(line, dict.fromkeys(hidden, MASK))
        return self._text()

    def _text(self) -> str:
        *rows, last = (*own for own in self._rows.values())
        endings = [*(row.ending or self._newline for row in rows), self._as_read[max(self._as_read)].ending]
        lines = (self._header.separator.join(cell.written for cell in row.cells) for row in (*rows, last))
        return "".join(line + ending for line, ending in zip(lines, endings))

    def column(self, name: str) -> int:
        """The position of the column with this header, whatever its letter case. It is added if there is none."""
        names = [as_a_name(each) for each in self.names]
        return names.index(as_a_name(name)) if as_a_name(name) in names else self.add_column(name)

    def add_column(self, name: str) -> int:
        """Add a last column, and give its position."""
        position = len(self.names)
        self.names.append(name.capitalize() if any(each[:1].isupper() for each in self.names) else name)
        for line, rows in self._rows.items():
            for row in rows if line >= self._header.line else ():
                if len(row.cells) > 1:
                    row.cells = self._with(row.cells, {position: self.names[-1] if line == self._header.line else ""})
        return position

    def get(self, line: int, column: int) -> str:
        """The text that a cell had when the file was read."""
        cells = self._as_read[line].cells
        return cells[column].text.strip() if column < len(cells) else ""

    def set(self, line: int, texts: Mapping[int, str], like: int | None = None) -> None:
        """Give some cells of a row new text. The others become those of the row that was at the line `like`."""
        row = self._rows[line][0]
        row.cells = self._with(row.cells if like is None else self._as_read[like].cells, texts)

    def add(self, after: int, texts: Mapping[int, str], like: int | None = None) -> None:
        """Add a row below a line. Its other cells are blank, or those of the row that was at the line `like`."""
        cells = [] if like is None else self._as_read[like].cells
        self._rows[after].append(_Row(self._with(cells, texts), self._as_read[after].ending))

    def remove(self, line: int) -> None:
        """Take out a row."""
        del self._rows[line][0]

    def _with(self, cells: list[Cell], texts: Mapping[int, str]) -> list[Cell]:
        cells = [*cells, *[Cell("", "")] * (len(self.names) - len(cells))]
        return [self._cell(texts[place], old, place) if place in texts else old for place, old in enumerate(cells)]

    def _cell(self, text: str, old: Cell, place: int) -> Cell:
        if old.text.strip() == text:
            return old
        if len(text) > 2 and may_be_a_formula(text):
            raise InputError(
                f"{self.file.name}: a spreadsheet would run {text!r} as a formula. Start it with a letter."
            )
        written = text
        if old.written.lstrip().startswith('"') or any(
            mark in text for mark in ('"', "\r", "\n", self._header.separator)
        ):
            written = '"' + text.replace('"', '""') + '"'
        return Cell(text, f" {written}" if self._header.spaced and place else written)


def as_a_name(header: str) -> str:
    """A header in lower case, with underscores between its words."""
    return re.sub(r"[\s-]+", "_", header.strip().casefold())
