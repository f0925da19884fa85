"""Ledgers as CSV, read by line so that every fault has a number."""

import re
from collections.abc import Iterator, Sequence
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa

from councilsim.core.errors import InputError
from councilsim.core.file import empty_file, not_utf8
from councilsim.io.csv_header import BLANK, Header
from councilsim.policies.council.ledger.read.columns import headers_to_read
from councilsim.policies.council.ledger.read.lines import Lines, line_blocks, sound_blocks


def csv_batches(stream: BinaryIO, name: str, wanted: Sequence[str]) -> Iterator[pd.DataFrame]:
    """Tables of the wanted columns, as text, indexed by line."""
    header = None

    def is_cut(last: bytes, earlier: Lines) -> bool:
        return header is not None and _is_cut(header, last, earlier)

    for block in sound_blocks(line_blocks(stream, name), name, is_cut):
        lines = block.lines
        if header is None:
            header = Header.of(lines.items(), name)
            columns = headers_to_read(header.names, wanted, name)
        yield _framed(
            header, {n: line for n, line in lines.items() if n > header.line and line.strip(BLANK)}, columns, name
        )
    if header is None:
        raise empty_file(name)


def _is_cut(header: Header, last: bytes, earlier: Lines) -> bool:
    """Short of cells, or ending in the start of a name that earlier lines end in."""
    separator = header.separator.encode()
    if last.count(b'"') % 2 or re.sub(b'"[^"]*"', b"", last).count(separator) < len(header.names) - 1:
        return True
    end, *endings = (line.rpartition(separator)[2].strip() for line in (last, *earlier.values()))
    return end[:1].isalpha() and end not in endings and any(ending.startswith(end) for ending in endings)


def _framed(header: Header, rows: Lines, columns: list[str], name: str) -> pd.DataFrame:
    body, starts = header.tight(b"\n".join(rows.values())), list(rows)
    try:
        text = body.decode()
        table = header.parse(body, columns)
    except UnicodeDecodeError as error:
        raise not_utf8(name, starts[body.count(b"\n", 0, error.start)]) from None
    except pa.ArrowInvalid:
        table = None
    if table is None or table.num_rows != len(starts):
        starts = header.row_lines(text.split("\n"), starts, name)
    if table is None or table.num_rows != len(starts):
        raise InputError(f"{name}, from line {min(rows)}: its quotes or line breaks are uneven. Write it again.")
    frame: pd.DataFrame = table.to_pandas()
    return frame.set_axis(pd.Index(np.array(starts, np.int64), name="line"))
