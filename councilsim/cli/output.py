"""Printing an answer in the format that was asked for."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from typing import Any, BinaryIO

import pandas as pd

from councilsim.core.answer import Answer
from councilsim.core.blocks import Table, Text
from councilsim.core.errors import InputError
from councilsim.core.file import suffix_of
from councilsim.core.words import left_out
from councilsim.io import export
from councilsim.io.files import cannot, replacing
from councilsim.render.plain import as_comment, as_markdown, as_text

BY_SUFFIX = {".md": "markdown", ".json": "json", ".csv": "csv", ".jsonl": "jsonl", ".parquet": "parquet"}
TABLE_WRITERS = {"csv": export.write_csv, "jsonl": export.write_json_lines, "parquet": export.write_parquet}
VIEWS: dict[str, Callable[[Any], str]] = {"text": as_text, "markdown": as_markdown}
OTHER_FORMATS = (".xlsx", ".xls", ".tsv", ".html", ".pdf")
PRINTED_ROWS = 20_000


class Printer:
    """Writes to standard output, or to the file at `path`, whose suffix is the default format."""

    def __init__(self, format: str | None, path: str | None) -> None:
        self.path = path
        self.format = format or BY_SUFFIX.get(suffix_of(path or ""), "text")
        if format is None and suffix_of(path or "") in OTHER_FORMATS:
            raise InputError(f"{path}: this command does not write that format. Use .txt, {', '.join(BY_SUFFIX)}.")

    @property
    def is_table(self) -> bool:
        return self.format in TABLE_WRITERS

    def print(
        self, answer: Answer | pd.DataFrame | Iterator[pd.DataFrame], details: Mapping[str, object], note: str
    ) -> None:
        """For a bare table, JSON has the `details` before the rows, and people see the `note` under them."""
        if self.format in VIEWS:
            self.write(self._view(answer) if isinstance(answer, Answer) else self._table(answer, note))
            return
        rows = answer.frame() if isinstance(answer, Answer) else answer
        # Bad input shows in the first batch, which is made before anything is written.
        frames = iter([rows]) if isinstance(rows, pd.DataFrame) else chain([next(rows)], rows)
        if self.is_table:
            self._send(lambda stream: TABLE_WRITERS[self.format](frames, stream))
        else:
            document = (
                {**answer.details(), answer.rows_key: frames}
                if isinstance(answer, Answer)
                else {**details, "rows": frames}
            )
            self._send(lambda stream: export.write_json(document, stream))

    def write(self, text: str) -> None:
        self._send(lambda stream: stream.write(text.encode(errors="backslashreplace")))

    def _view(self, answer: Answer) -> str:
        return as_comment(answer.blocks()) if self.format == "markdown" else as_text(answer.blocks())

    def _table(self, answer: pd.DataFrame | Iterator[pd.DataFrame], note: str) -> str:
        shown, total = [], 0
        for frame in [answer] if isinstance(answer, pd.DataFrame) else answer:
            if total < PRINTED_ROWS:
                shown.append(frame.head(PRINTED_ROWS - total))
            total += len(frame)
        notes = map(Text, filter(None, (left_out(total, PRINTED_ROWS), note)))
        return VIEWS[self.format]([Table(pd.concat(shown), PRINTED_ROWS), *notes])

    def _send(self, write: Any) -> None:
        target: AbstractContextManager[BinaryIO] = (
            nullcontext(sys.stdout.buffer) if self.path is None else replacing(self.path)
        )
        try:
            with target as stream:
                write(stream)
                stream.flush()
        except OSError as error:
            # Nothing more can be written, and Python must not try again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if not isinstance(error, BrokenPipeError):
                raise cannot("write", "standard output", error) from None
