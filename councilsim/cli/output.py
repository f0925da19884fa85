"""Printing an answer in the format that was asked for."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any, BinaryIO

import pandas as pd

from councilsim.errors import printable
from councilsim.formats import export
from councilsim.formats.files import cannot, refuse_overwrite, replacing, suffix_of
from councilsim.result import Result
from councilsim.views.blocks import left_out
from councilsim.views.render import show

BY_SUFFIX = {".md": "markdown", ".json": "json", ".csv": "csv", ".jsonl": "jsonl", ".parquet": "parquet"}
TABLE_WRITERS = {"csv": export.write_csv, "jsonl": export.write_json_lines, "parquet": export.write_parquet}
PRINTED_ROWS = 20_000


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


class Printer:
    """Made before any work, so that an output which is also an input is refused at once."""

    def __init__(self, format: str | None, path: str | None, *inputs: str | None) -> None:
        self.path = path
        self.format = str(format or BY_SUFFIX.get(suffix_of(path or ""), "text"))
        if path is not None:
            refuse_overwrite(path, list(inputs))

    @property
    def is_table(self) -> bool:
        return self.format in TABLE_WRITERS

    def print(
        self,
        answer: Result | pd.DataFrame | Iterator[pd.DataFrame],
        key: str = "rows",
        details: Callable[[], Mapping[str, Any]] = dict,
    ) -> None:
        """In JSON the rows go under `key`, after the `details`."""
        if self.format in ("text", "markdown"):
            self.write(answer.render(self.format) if isinstance(answer, Result) else self._table(answer))
            return
        rows = answer.frame() if isinstance(answer, Result) else answer
        frames = iter([rows]) if isinstance(rows, pd.DataFrame) else rows
        if self.is_table:
            self._send(lambda stream: TABLE_WRITERS[self.format](frames, stream))
        else:
            document = {**details(), key: frames}
            self._send(lambda stream: export.write_json(document, stream))

    def write(self, text: str) -> None:
        self._send(lambda stream: stream.write(text.encode(errors="backslashreplace")))

    def _table(self, answer: pd.DataFrame | Iterator[pd.DataFrame]) -> str:
        shown, total = [], 0
        for frame in [answer] if isinstance(answer, pd.DataFrame) else answer:
            if total < PRINTED_ROWS:
                shown.append(frame.head(PRINTED_ROWS - total))
            total += len(frame)
        note = left_out(total, PRINTED_ROWS)
        return show(pd.concat(shown), PRINTED_ROWS).render(self.format) + f"\n{note}\n" * bool(note)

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
