"""Ledgers as CSV, read by line so that every fault has a number."""

import re
from collections.abc import Iterator, Sequence
from typing import BinaryIO

import pandas as pd

from councilsim.core.file import empty_file, line_at, not_utf8
from councilsim.io.csv_text import Body, Header, read_header, read_rows
from councilsim.io.ledger.columns import headers_to_read
from councilsim.io.ledger.lines import LineBlock, Lines, line_blocks, sound_blocks

QUOTED_CELL = re.compile(b'"[^"]*"')


def csv_batches(stream: BinaryIO, name: str, wanted: Sequence[str]) -> Iterator[pd.DataFrame]:
    """Tables of the wanted columns, as text, indexed by line."""
    header = None

    def is_cut(last: bytes, earlier: Lines) -> bool:
        return header is not None and _is_cut(header, last, earlier)

    for block in sound_blocks(line_blocks(stream, name), name, is_cut):
        if header is None:
            header = read_header(block.each_line(), name)
            columns = headers_to_read(header.names, wanted, name)
        _refuse_other_encodings(block, name)
        yield read_rows(header, _below(header, block), name, columns)
    if header is None:
        raise empty_file(name)


def _refuse_other_encodings(block: LineBlock, name: str) -> None:
    try:
        block.text.decode()
    except UnicodeDecodeError as error:
        raise not_utf8(name, line_at(block.text, error.start, block.first)) from None


def _below(header: Header, block: LineBlock) -> Body:
    """The part of a block that is below the header."""
    if block.first > header.last_line:
        return Body(block.text, 0, block.first)
    lines_above = header.last_line - block.first + 1
    start = block.starts[lines_above] if lines_above < len(block.starts) else len(block.text)
    return Body(block.text, int(start), header.last_line + 1)


def _is_cut(header: Header, last: bytes, earlier: Lines) -> bool:
    """Whether a last line stops inside quotes, is short of cells, or stops part-way through a name."""
    separator = header.separator.encode()
    if last.count(b'"') % 2 == 1:
        return True
    cells = QUOTED_CELL.sub(b"", last).count(separator) + 1
    if cells < len(header.names):
        return True
    ending = _last_cell(last, separator)
    known_endings = {_last_cell(line, separator) for line in earlier.values()}
    is_new_name = ending[:1].isalpha() and ending not in known_endings
    return is_new_name and any(known.startswith(ending) for known in known_endings)


def _last_cell(line: bytes, separator: bytes) -> bytes:
    _, _, cell = line.rpartition(separator)
    return cell.strip()
