"""Reading bytes: within limits, with clear errors, and with a record of what was read."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from councilsim.core import limits
from councilsim.core.errors import InputError
from councilsim.core.file import TABLES, File, suffix_of
from councilsim.io.examples import shown_name

BYTE_ORDER_MARK = b"\xef\xbb\xbf"
PIPE_BYTES = 16_384
LOOKED_AT_BYTES = 200_000
MOST_BYTES = {**dict.fromkeys(TABLES, limits.TABLE_BYTES), ".ts": limits.TYPESCRIPT_BYTES, ".toml": limits.TOML_BYTES}


class ReadPaths:
    """The paths that the running command has read, from the disk or at any revision. No output may replace one."""

    def __init__(self) -> None:
        self._paths: set[str] = set()
        self._searched: set[str] = set()
        self._is_recording = False

    @contextmanager
    def recorded(self) -> Iterator[None]:
        """Record them for the length of a command. A program that uses the library saves over what it likes."""
        self._is_recording = True
        try:
            yield
        finally:
            self._is_recording = False
            self._paths.clear()
            self._searched.clear()

    def add(self, path: str) -> None:
        """Note that a file or a folder is being read."""
        if self._is_recording:
            self._paths.add(path)

    def add_search(self, folder: Path, patterns: Sequence[str]) -> None:
        """Note that git is reading every file below a folder whose name is like one of some patterns."""
        if self._is_recording:
            self._searched.update(f"{glob.escape(str(folder))}/**/{pattern}" for pattern in patterns)

    def that_may_be(self, output: str) -> list[str]:
        """The paths that an output must be checked against."""
        target = Path(os.path.realpath(output))
        was_searched = target.exists() and any(map(target.full_match, self._searched))
        return [*self._paths, *([output] if was_searched else [])]


READ_PATHS = ReadPaths()


def check_size(name: str, size: int, path: str) -> None:
    """Refuse a file that is too large for the format that its path names."""
    limit = MOST_BYTES.get(suffix_of(path), limits.DOCUMENT_BYTES)
    remedy = "Check that it is the right file. Large override sets go in a table, such as CSV."
    limits.within(size, limit, f"{name}: bytes", remedy)


def cannot(verb: str, name: str, error: OSError) -> InputError:
    """The error for a file that the system would not let us `read` or `write`."""
    cause = (error.strerror or str(error)).lower()
    remedy = "Check the path." if isinstance(error, FileNotFoundError | IsADirectoryError) else "Nothing was changed."
    return InputError(f"{name}: cannot {verb} it: {cause}. {remedy}")


def read_file(path: str, name: str | None = None) -> File:
    """A file's bytes. `name` is what messages call it, where that is not its path."""
    name = name or shown_name(path)
    READ_PATHS.add(path)
    try:
        # A bare descriptor halves the time for a fleet of small files.
        descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        try:
            return File(path, name, _read_to_end(descriptor, name, path))
        finally:
            os.close(descriptor)
    except OSError as error:
        raise cannot("read", name, error) from None


def has_near_its_start(path: Path, patterns: Sequence[bytes]) -> bool:
    """Whether a file has one of some patterns near its start. One that cannot be read has none."""
    if patterns and path.is_file():
        with suppress(OSError), path.open("rb") as stream:
            opening = stream.read(LOOKED_AT_BYTES)
            return any(re.search(pattern, opening) for pattern in patterns)
    return False


def _read_to_end(descriptor: int, name: str, path: str) -> bytes:
    size = os.fstat(descriptor).st_size
    check_size(name, size, path)
    parts = []
    size_so_far = 0
    # A file comes in one part, which is then never copied. A pipe tells no size, so it is checked as it comes.
    while part := os.read(descriptor, max(size - size_so_far, PIPE_BYTES)):
        parts.append(part)
        size_so_far += len(part)
        check_size(name, size_so_far, path)
    return b"".join(parts)
