"""A file that may still be growing, as numbered lines, some megabytes at a time."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from councilsim.core import limits
from councilsim.core.errors import InputWarning
from councilsim.core.file import empty_file, line_at, not_utf8
from councilsim.io.files import BYTE_ORDER_MARK

BLOCK_BYTES = 8 * limits.MEGABYTE

# Lines, by number.
Lines = dict[int, bytes]


@dataclass(frozen=True)
class LineBlock:
    """Whole lines, numbered from `first`. A last line with no line break is a block of its own, and not `ended`.

    The `text` is split only on demand, since splitting and joining it takes a third of a replay of JSON Lines.
    `unit` is what a line stands for in its file.
    """

    text: bytes
    first: int
    unit: str = "line"

    @property
    def ended(self) -> bool:
        """Whether its last line has a line break."""
        return self.text.endswith(b"\n")

    @cached_property
    def starts(self) -> NDArray[np.intp]:
        """Where in the text each line starts, blank ones too."""
        # No line starts after the last byte, even if that is a line break.
        all_but_last_byte = np.frombuffer(self.text, np.uint8)[:-1]
        line_breaks = np.flatnonzero(all_but_last_byte == ord("\n"))
        return np.append(0, line_breaks + 1)

    @cached_property
    def lines(self) -> Lines:
        """The lines that are not blank, by number."""
        numbered = enumerate(self.text.split(b"\n"), self.first)
        return {number: line for number, line in numbered if line and not line.isspace()}

    def each_line(self) -> Iterator[tuple[int, bytes]]:
        """The same lines one by one, each with its line break, for a reader that needs only the first few."""
        numbered = enumerate(BytesIO(self.text), self.first)
        return ((number, line) for number, line in numbered if not line.isspace())


def line_blocks(stream: BinaryIO, name: str) -> Iterator[LineBlock]:
    """Blocks that are not all blank, whatever they hold. A line that is over the limit is an error."""
    next_line = 1
    unfinished_line = b""
    for data in _chunks(stream):
        end_of_whole_lines = data.rfind(b"\n") + 1
        if end_of_whole_lines > 0:
            block = LineBlock(unfinished_line + memoryview(data)[:end_of_whole_lines], next_line)
            lengths = np.diff(block.starts, append=len(block.text)) - 1
            _refuse_long_line(int(lengths.max()), next_line + int(lengths.argmax()), name)
            if not block.text.isspace():
                yield block
            next_line += len(block.starts)
            unfinished_line = b""
        unfinished_line += data[end_of_whole_lines:]
        _refuse_long_line(len(unfinished_line), next_line, name)
    if unfinished_line.strip():
        yield LineBlock(unfinished_line, next_line)
    elif next_line == 1:
        raise empty_file(name)


def _chunks(stream: BinaryIO) -> Iterator[bytes]:
    """The bytes, less any byte-order mark. Lines that end as on an old Mac are made to end as on Unix."""
    data = stream.read(BLOCK_BYTES).removeprefix(BYTE_ORDER_MARK)
    # A return that is the last byte may be half of a Windows line break.
    ends_in_returns = b"\n" not in data and b"\r" in data[:-1]
    while data:
        yield data.replace(b"\r", b"\n") if ends_in_returns else data
        data = stream.read(BLOCK_BYTES)


def _refuse_long_line(length: int, number: int, name: str) -> None:
    limits.within(length, limits.LEDGER_LINE_BYTES, f"{name}, line {number}: bytes", "Put one record on a line.")


def sound_blocks(blocks: Iterable[LineBlock], name: str, is_cut: Callable[[bytes, Lines], bool]) -> Iterator[LineBlock]:
    """Blocks of text, less a last line that is cut off. `is_cut` judges that line, given those before it."""
    earlier = LineBlock(b"", 1)
    for block in blocks:
        if b"\0" in block.text:
            raise not_utf8(name, line_at(block.text, block.text.index(b"\0"), block.first))
        if not block.ended and is_cut(block.text, earlier.lines):
            message = f"{name}, line {block.first}: the last line is cut off, so it is left out."
            warnings.warn(message, InputWarning, stacklevel=1)
            return
        earlier = block
        yield block
