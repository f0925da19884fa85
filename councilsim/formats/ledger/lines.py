"""A file that may still be growing, as numbered lines, some megabytes at a time."""

import warnings
from collections.abc import Callable, Iterator
from typing import BinaryIO

from councilsim import limits
from councilsim.errors import InputWarning
from councilsim.formats.files import BYTE_ORDER_MARK, empty_file, not_utf8

BLOCK_BYTES = 8 * limits.MEGABYTE

Lines = dict[int, bytes]


def line_blocks(stream: BinaryIO, name: str, is_cut: Callable[[bytes, Lines], bool]) -> Iterator[Lines]:
    """The lines that are not blank. `is_cut` judges a last line with no line break, given those before it."""
    number, rest = 1, b""
    lines: Lines = {}
    while block := stream.read(BLOCK_BYTES):
        data = rest + block if number > 1 or rest else block.removeprefix(BYTE_ORDER_MARK)
        if b"\0" in data:
            raise not_utf8(name, number + data.count(b"\n", 0, data.index(b"\0")))
        *whole, rest = data.split(b"\n" if b"\n" in data or number > 1 else b"\r")
        if found := {n: line for n, line in enumerate(whole, number) if line and not line.isspace()}:
            yield (lines := found)
        number += len(whole)
        limits.within(len(rest), limits.LEDGER_LINE_BYTES, f"{name}, line {number}: bytes", "Put one record on a line.")
    if not rest.strip():
        if number == 1:
            raise empty_file(name)
    elif is_cut(rest, lines):
        warnings.warn(
            f"{name}, line {number}: the last line is cut off, so it is left out.", InputWarning, stacklevel=1
        )
    else:
        yield {number: rest}
