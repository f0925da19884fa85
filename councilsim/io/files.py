"""Reading and writing bytes: within limits, with clear errors, and never half a file."""

import os
import re
import secrets
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from councilsim.core import limits
from councilsim.core.errors import InputError
from councilsim.core.file import DOCUMENTS, TABLES, File, PathLike, as_path, suffix_of
from councilsim.io.examples import is_an_example, shown_name

BYTE_ORDER_MARK = b"\xef\xbb\xbf"
PIPE_BYTES = 16_384
LOOKED_AT_BYTES = 200_000
MOST_BYTES = {**dict.fromkeys(TABLES, limits.TABLE_BYTES), ".ts": limits.TYPESCRIPT_BYTES, ".toml": limits.TOML_BYTES}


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


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A stream whose bytes become the file only once all are on disk. Links, mode and owner are kept."""
    name = as_path(path)
    if is_an_example(name):
        raise InputError(f"{shown_name(name)}: this is an installed example. Copy it out with councilsim init FOLDER.")
    try:
        old = os.stat(name) if os.path.exists(name) else None
        if old and not stat.S_ISREG(old.st_mode):
            # A pipe or a device cannot be replaced.
            with open(name, "wb") as device:
                yield device
            return
        target = Path(os.path.realpath(name))
        if old and not os.access(target, os.W_OK):
            raise InputError(f"{name}: the file is read-only. Make it writable, or choose another.")
        with _draft_of(target, old) as stream:
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise cannot("write", name, error) from None


@contextmanager
def _draft_of(target: Path, old: os.stat_result | None) -> Iterator[BinaryIO]:
    """A new file beside the target, which takes its place if the block ends well and is removed if not."""
    draft = target.with_name(f".councilsim-{secrets.token_hex(6)}.tmp")
    # The old file may be private, so its draft is too until it gets the same mode.
    mode = 0o600 if old else 0o666
    try:
        with open(draft, "xb", opener=lambda file, flags: os.open(file, flags, mode)) as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if old:
            # Only root may give a file away, and Windows has no `chown`.
            with suppress(PermissionError, AttributeError):
                os.chown(draft, old.st_uid, old.st_gid)
            draft.chmod(stat.S_IMODE(old.st_mode))
        os.replace(draft, target)
    finally:
        with suppress(OSError):
            draft.unlink()


def start_saving(stream: BinaryIO) -> None:
    """Have the system write out what a file has so far, and then reuse that memory, without waiting for either.

    Otherwise a long file fills the cache with fresh pages, which on a virtual machine can double the time to write it.
    """
    # It is only advice, which a pipe does not take, and which macOS and Windows have no call for.
    with suppress(OSError, AttributeError):
        os.posix_fadvise(stream.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@contextmanager
def sole_writer(path: PathLike) -> Iterator[None]:
    """Wait for any other process that is in this block for the same file, and keep the rest waiting.

    The lock is on the real file's folder, since the file may be missing and a write replaces it. So there is no lock
    file, and a process that is killed leaves nothing locked. Windows and some network drives cannot lock a folder.
    """
    with ExitStack() as held:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                folder = os.open(os.path.dirname(os.path.realpath(path)), os.O_RDONLY)
                held.callback(os.close, folder)
                fcntl.flock(folder, fcntl.LOCK_EX)
        yield


def write_text(path: PathLike, text: str) -> None:
    """Replace a file with UTF-8 text, whole or not at all."""
    with replacing(path) as stream:
        stream.write(text.encode(errors="backslashreplace"))


def refuse_overwrite(output: PathLike, inputs: Iterable[PathLike | None]) -> None:
    """Refuse an output that is one of the inputs, or that would be read as part of an input folder."""
    target = Path(os.path.realpath(as_path(output)))
    for path in inputs:
        if path is None:
            continue
        given = Path(as_path(path))
        clashes = _is_part_of(target, given) if given.is_dir() else _is_same_file(target, given)
        if clashes:
            raise InputError(f"{output}: this would overwrite the input {given}, or join it. Choose another path.")


def _is_part_of(target: Path, folder: Path) -> bool:
    would_be_read = target.suffix.lower() in (*DOCUMENTS, *TABLES)
    if would_be_read and target.is_relative_to(folder.resolve()):
        return True
    # A file in the folder may be a link to the target.
    return target.exists() and any(file.is_file() and file.samefile(target) for file in folder.rglob("*"))


def _is_same_file(target: Path, other: Path) -> bool:
    if target.exists() and other.exists():
        return target.samefile(other)
    return target == Path(os.path.realpath(other))
