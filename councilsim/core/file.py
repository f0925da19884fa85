"""A file as bytes with a name, wherever it was read from."""

import os
import re
from collections.abc import Collection
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, Protocol

from councilsim.core.errors import InputError

PathLike = str | os.PathLike[str]
DOCUMENTS = (".yaml", ".yml", ".json")
CSV_SUFFIXES = (".csv", ".tsv")
TABLES = (*CSV_SUFFIXES, ".jsonl", ".ndjson", ".parquet")
ZIP_MARK = b"PK\x03\x04"
CONFLICT_START = re.compile(rb"^<{7} ", re.MULTILINE)
CONFLICT_END = b"\n" + b">" * 7 + b" "


class Origin(NamedTuple):
    """An input's name and the SHA-256 of its bytes. Its `path` is where it is on the disk, or was at its revision."""

    name: str
    sha256: str
    path: str = ""


class Commit(NamedTuple):
    """A commit's id, and the top folder of the repository that holds it."""

    root: Path
    id: str


class File(NamedTuple):
    """Bytes from the disk, or from a `commit` in git. `name` is what messages call them."""

    path: str
    name: str
    data: bytes
    commit: Commit | None = None

    @property
    def suffix(self) -> str:
        """The ending of its path, in lower case, such as `.csv`."""
        return suffix_of(self.path)

    @property
    def origin(self) -> Origin:
        """Its name and digest, for a report to list."""
        return Origin(self.name, sha256(self.data).hexdigest(), self.path)

    def text(self, may_be_empty: bool = False) -> str:
        """Its bytes as UTF-8 text, less any byte-order mark. Anything else is an `InputError`."""
        if self.data.startswith(ZIP_MARK):
            raise InputError(f"{self.name}: this is a workbook or an archive, and not text. Save the sheet as CSV.")
        try:
            text = self.data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise not_utf8(self.name, line_at(error.object, error.start)) from None
        if "\0" in text:
            # UTF-16 with no byte-order mark can be valid UTF-8, but is full of zeros.
            raise not_utf8(self.name, line_at(self.data, self.data.index(b"\0")))
        if CONFLICT_END in self.data and (conflict := CONFLICT_START.search(self.data)):
            line = line_at(self.data, conflict.start())
            raise InputError(f"{self.name}, line {line}: a merge conflict starts here. Resolve it.")
        is_empty = not text or text.isspace()
        if is_empty and not may_be_empty:
            raise empty_file(self.name)
        return text


# An input's files, by their path within its folder. An input that is itself a file has the one key "".
Files = dict[str, File]


class CaseFiles(NamedTuple):
    """The files that hold a policy's cases: one file, or those of a folder, called `name`.

    `versioned` are the keys of those that were read from git, where nobody can mend them. `problems` are about files
    of the folder that could not be read.
    """

    name: str
    files: Files
    versioned: Collection[str] = ()
    problems: tuple[str, ...] = ()


class FileSource(Protocol):
    """Where one side of a diff gets its files: from the disk, or from git."""

    def find(self, path: str) -> File | None:
        """The file at a path, or None if this side has none."""

    def read(self, path: str) -> File:
        """The file at a path. If this side has none, the one on the disk stands in."""


def short_digest(text: str) -> str:
    """Twelve hexadecimal digits that stand for some text. Acceptances hold these, so they must never change."""
    return sha256(text.encode()).hexdigest()[:12]


def line_at(data: bytes, offset: int, first_line: int = 1) -> int:
    """The number of the line that holds the byte at an offset."""
    return first_line + data.count(b"\n", 0, offset)


def empty_file(name: str) -> InputError:
    """The error for a file with nothing in it."""
    return InputError(f"{name}: the file is empty. Check that it was saved.")


def not_utf8(name: str, line: int) -> InputError:
    """The error for a file that is not UTF-8 text, from this line on."""
    in_excel = ' In Excel, that is "CSV UTF-8".' if suffix_of(name) == ".csv" else ""
    return InputError(f"{name}, line {line}: this is not UTF-8 text. Save the file with the UTF-8 encoding.{in_excel}")


def suffix_of(path: PathLike) -> str:
    """The ending of a path, in lower case, such as `.csv`."""
    return os.path.splitext(path)[1].lower()


def as_path(path: PathLike) -> str:
    """A path that a user gave, as text, with `~` expanded."""
    if not isinstance(path, str | os.PathLike) or "\0" in os.fspath(path):
        raise InputError(f"expected the path of a file, not {type(path).__name__}.")
    return os.path.expanduser(path)
