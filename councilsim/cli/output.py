"""Printing an answer in the format that was asked for."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from io import BytesIO
from itertools import chain
from typing import BinaryIO

import pandas as pd

from councilsim.core.answer import Answer
from councilsim.core.blocks import Block, Table, Text, formats_of
from councilsim.core.errors import InputError
from councilsim.core.file import suffix_of
from councilsim.core.words import left_out, printable
from councilsim.io import export
from councilsim.io.files import cannot
from councilsim.io.writing import replacing
from councilsim.render.plain import as_comment, as_markdown
from councilsim.render.terminal import Screen, as_text
lazy from councilsim.cli.github import on_a_gate

BY_SUFFIX = {".md": "markdown", ".json": "json", ".csv": "csv", ".jsonl": "jsonl", ".parquet": "parquet"}
TABLE_WRITERS = {"csv": export.write_csv, "jsonl": export.write_json_lines, "parquet": export.write_parquet}
FORMATS_FOR_PEOPLE = ("text", "markdown")
OTHER_FORMATS = (".xlsx", ".xls", ".tsv", ".html", ".pdf", ".png", ".svg")
NARROWEST_TERMINAL = 20
PRINTED_ROWS = 20_000

# One frame, or at least one batch of a large one.
Rows = pd.DataFrame | Iterator[pd.DataFrame]


class Printer:
    """Writes to standard output, or to the file at `path`, whose suffix is the default format."""

    def __init__(self, format: str | None, path: str | None, shows_details: bool = False) -> None:
        suffix = suffix_of(path or "")
        if format is None and suffix in OTHER_FORMATS:
            raise InputError(f"{path}: this command does not write that format. Use .txt, {', '.join(BY_SUFFIX)}.")
        self.path = path
        self.format = format or BY_SUFFIX.get(suffix, "text")
        self.screen = (Screen() if path else terminal())._replace(opens_folds=shows_details)

    @property
    def is_table(self) -> bool:
        """Whether the format holds rows and nothing else."""
        return self.format in TABLE_WRITERS

    def print(self, answer: Answer | Rows, details: Mapping[str, object], note: str) -> None:
        """Write an answer, or bare rows. For those, JSON has the `details` first, and people see the `note` last."""
        if self.format in FORMATS_FOR_PEOPLE:
            self.write(self._for_people(answer, note))
            return
        if self.format == "github":
            self.write(on_a_gate(answer))
            return
        frames = _batches(answer.frame() if isinstance(answer, Answer) else answer)
        if self.is_table:
            self._send(lambda stream: TABLE_WRITERS[self.format](frames, stream))
        elif isinstance(answer, Answer):
            self._send_json({**answer.details(), answer.rows_key: frames})
        else:
            self._send_json({**details, "rows": frames})

    def write(self, text: str) -> None:
        """Write text as it is."""
        self._send(lambda stream: stream.write(text.encode(errors="backslashreplace")))

    def _for_people(self, answer: Answer | Rows, note: str) -> str:
        if isinstance(answer, Answer):
            return as_text(answer.blocks(), self.screen) if self.format == "text" else as_comment(answer.blocks())
        blocks = _table_blocks(_batches(answer), note)
        return as_text(blocks, self.screen) if self.format == "text" else as_markdown(blocks)

    def _send_json(self, members: Mapping[str, object]) -> None:
        self._send(lambda stream: export.write_json(members, stream))

    def _open(self) -> AbstractContextManager[BinaryIO]:
        if self.path is None:
            return _to_a_terminal() if sys.stdout.isatty() and self.format != "text" else nullcontext(sys.stdout.buffer)
        return replacing(self.path)

    def _send(self, write: Callable[[BinaryIO], object]) -> None:
        try:
            with self._open() as stream:
                write(stream)
                stream.flush()
        except OSError as error:
            # Nothing more can be written, and Python must not try again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if not isinstance(error, BrokenPipeError):
                raise cannot("write", "standard output", error) from None


@contextmanager
def _to_a_terminal() -> Iterator[BinaryIO]:
    """A file keeps a name's control characters. A terminal would act on them, so there they are spelt out."""
    with BytesIO() as stream:
        yield stream
        lines = stream.getvalue().decode(errors="backslashreplace").split("\n")
    sys.stdout.buffer.write("\n".join(map(printable, lines)).encode())
    sys.stdout.flush()


def terminal() -> Screen:
    """What standard output is. Text for a pipe is neither wrapped nor coloured, so that it can be searched."""
    if not sys.stdout.isatty():
        return Screen()
    has_colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Screen(max(shutil.get_terminal_size().columns, NARROWEST_TERMINAL), has_colour)


def _batches(rows: Rows) -> Iterator[pd.DataFrame]:
    if isinstance(rows, pd.DataFrame):
        return iter([rows])
    # Bad input shows in the first batch, so that is made before anything is written.
    first = next(rows)
    return chain([first], rows)


def _table_blocks(batches: Iterable[pd.DataFrame], note: str) -> list[Block]:
    """One table of the first rows, in the formats of the first batch, and then any notes."""
    shown = []
    total = 0
    for batch in batches:
        if total < PRINTED_ROWS:
            shown.append(batch.head(PRINTED_ROWS - total))
        total += len(batch)
    blocks: list[Block] = [Table(pd.concat(shown), PRINTED_ROWS, formats_of(shown[0]))]
    blocks += [Text(text) for text in (left_out(total, PRINTED_ROWS), note) if text]
    return blocks
