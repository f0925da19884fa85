"""Printing an answer in the format that was asked for."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from typing import Any, BinaryIO

import pandas as pd

from councilsim.cli.inputs import refuse_as_output
from councilsim.errors import InputError, printable
from councilsim.formats import export
from councilsim.formats.files import cannot, replacing, suffix_of
from councilsim.result import Result
from councilsim.views.blocks import Table, Text, left_out
from councilsim.views.plain import as_markdown, as_text

BY_SUFFIX = {".md": "markdown", ".json": "json", ".csv": "csv", ".jsonl": "jsonl", ".parquet": "parquet"}
TABLE_WRITERS = {"csv": export.write_csv, "jsonl": export.write_json_lines, "parquet": export.write_parquet}
VIEWS: dict[str, Callable[[Any], str]] = {"text": as_text, "markdown": as_markdown}
OTHER_FORMATS = (".xlsx", ".xls", ".tsv", ".html", ".pdf")
PRINTED_ROWS = 20_000


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


class Printer:
    """Made before any work, so that an output which is also an input is refused at once."""

    def __init__(self, format: str | None, path: str | None, *inputs: str | None) -> None:
        self.path = path
        self.format = format or BY_SUFFIX.get(suffix_of(path or ""), "text")
        if format is None and suffix_of(path or "") in OTHER_FORMATS:
            raise InputError(f"{path}: this command does not write that format. Use .txt, {', '.join(BY_SUFFIX)}.")
        if path is not None:
            refuse_as_output(path, *inputs)

    @property
    def is_table(self) -> bool:
        return self.format in TABLE_WRITERS

    def print(
        self,
        answer: Result | pd.DataFrame | Iterator[pd.DataFrame],
        key: str = "rows",
        details: Callable[[], Mapping[str, Any]] = dict,
        note: str = "",
    ) -> None:
        """In JSON the rows go under `key`, after the `details`. For people, the `note` goes under a bare table."""
        if self.format in VIEWS:
            self.write(answer.render(self.format) if isinstance(answer, Result) else self._table(answer, note))
            return
        rows = answer.frame() if isinstance(answer, Result) else answer
        # Bad input shows in the first batch, which is made before anything is written.
        frames = iter([rows]) if isinstance(rows, pd.DataFrame) else chain([next(rows)], rows)
        if self.is_table:
            self._send(lambda stream: TABLE_WRITERS[self.format](frames, stream))
        else:
            document = {**details(), key: frames}
            self._send(lambda stream: export.write_json(document, stream))

    def write(self, text: str) -> None:
        self._send(lambda stream: stream.write(text.encode(errors="backslashreplace")))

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
