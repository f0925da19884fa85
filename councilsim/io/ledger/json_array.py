"""A ledger as one JSON document, such as a list of records or `{"data": [...]}`, turned into a record on each line.

The file may be gigabytes, so it is never parsed whole. Its records are found by counting the braces outside strings.
"""

import re
import warnings
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from councilsim.core import limits
from councilsim.core.errors import InputError, InputWarning
from councilsim.core.file import empty_file, not_utf8
from councilsim.io.files import BYTE_ORDER_MARK
from councilsim.io.ledger.lines import BLOCK_BYTES, LineBlock

# A page of `/spend/logs/v2` is an object with its records in `data`, and no other object before them.
PAGE = re.compile(rb'\s*\[?\s*\{[^{]*"data"\s*:\s*\[')
TOTAL = re.compile(rb'"total"\s*:\s*(\d{1,15})')
LINE_BREAKS_AS_SPACES = bytes.maketrans(b"\r\n", b"  ")


def record_blocks(stream: BinaryIO, name: str) -> Iterator[LineBlock]:
    """The records of a list, or of one or more pages, numbered from 1."""
    text = stream.read(BLOCK_BYTES).removeprefix(BYTE_ORDER_MARK)
    if b"\0" in text:
        raise not_utf8(name, 1)
    if not text.strip():
        raise empty_file(name)
    closing = {b"[": b"]", b"{": b"}"}.get(text.lstrip()[:1])
    if closing is None:
        raise InputError(f'{name}: this is not a list of records, or {{"data": [...]}}. Export it again as JSON.')

    page = PAGE.match(text)
    record_depth = 1 if page else 0
    depth = 0
    number = 1
    while True:
        starts, ends, depth_at_end = _records_in(text, depth, record_depth)
        if ends:
            # Copying each record is quicker than blanking what lies between them.
            view = memoryview(text.translate(LINE_BREAKS_AS_SPACES) if b"\n" in text else text)
            lines = b"\n".join([*(view[start:end] for start, end in zip(starts, ends)), b""])
            yield LineBlock(lines, number, unit="record")
            number += len(ends)
            text = text[ends[-1] :]
            depth = record_depth
        limits.within(
            len(text), BLOCK_BYTES + limits.LEDGER_LINE_BYTES, f"{name}, record {number}: bytes", "Check its quotes."
        )
        more = stream.read(BLOCK_BYTES)
        if not more:
            break
        text += more

    ends_with_a_record = record_depth == 0 and closing == b"}" and not text.strip()
    if depth_at_end != 0 or not (text.rstrip().endswith(closing) or ends_with_a_record):
        raise InputError(f"{name}, record {number}: the file is cut off here, or a quote is missing. Export it again.")
    total = page and TOTAL.search(page[0] + text)
    if total and int(total[1]) >= number:
        message = f"{name}: this holds {number - 1:,} of the log's {int(total[1]):,} records. Add its other pages."
        warnings.warn(message, InputWarning, stacklevel=1)


def _records_in(text: bytes, depth: int, record_depth: int) -> tuple[list[int], list[int], int]:
    """Where each whole record starts and ends, in text that starts outside any string, and the depth at its end."""
    data = np.frombuffer(text, np.uint8)
    braces = np.flatnonzero((data == ord("{")) | (data == ord("}")))
    quotes_before = np.searchsorted(_string_quotes(text), braces)
    braces = braces[quotes_before % 2 == 0]

    opens = data[braces] == ord("{")
    depth_after = depth + np.cumsum(np.where(opens, 1, -1))
    starts = braces[opens & (depth_after == record_depth + 1)]
    ends = braces[~opens & (depth_after == record_depth)] + 1
    return starts[: len(ends)].tolist(), ends.tolist(), int(depth_after[-1]) if len(braces) else depth


def _string_quotes(text: bytes) -> NDArray[np.intp]:
    """The places of the quotes that open or close a string."""
    if b"\\" in text:
        # Pairs of backslashes go first, so that one which is left before a quote does escape it.
        text = text.replace(b"\\\\", b"  ").replace(b'\\"', b"  ")
    return np.flatnonzero(np.frombuffer(text, np.uint8) == ord('"'))
