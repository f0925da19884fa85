"""Reading and writing bytes: within limits, with clear errors, and never half a file."""

import os
import secrets
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from councilsim.core import limits
from councilsim.core.errors import InputError
from councilsim.core.file import DOCUMENTS, TABLES, File, PathLike, as_path, suffix_of

BYTE_ORDER_MARK = b"\xef\xbb\xbf"
SMALL_FILE = 16_384


def check_size(name: str, size: int, path: str) -> None:
    suffix = suffix_of(path)
    other = limits.TYPESCRIPT_BYTES if suffix == ".ts" else limits.DOCUMENT_BYTES
    remedy = "Check that it is the right file. Large override sets go in a table, such as CSV."
    limits.within(size, limits.TABLE_BYTES if suffix in TABLES else other, f"{name}: bytes", remedy)


def cannot(verb: str, name: str, error: OSError) -> InputError:
    remedy = "Check the path." if isinstance(error, FileNotFoundError | IsADirectoryError) else "Nothing was changed."
    return InputError(f"{name}: cannot {verb} it: {(error.strerror or str(error)).lower()}. {remedy}")


def read_file(path: str, name: str | None = None) -> File:
    name = name or path
    try:
        # A bare descriptor halves the time for a fleet of small files.
        descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        try:
            parts, size = [os.read(descriptor, SMALL_FILE)], SMALL_FILE
            while part := os.read(descriptor, size):
                parts.append(part)
                size = sum(map(len, parts))
                check_size(name, max(size, os.fstat(descriptor).st_size), path)
        finally:
            os.close(descriptor)
    except OSError as error:
        raise cannot("read", name, error) from None
    return File(path, name, b"".join(parts))


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A stream whose bytes become the file only once all are on disk. Links, mode and owner are kept."""
    name = as_path(path)
    target = Path(os.path.realpath(name))
    draft = target.with_name(f".councilsim-{secrets.token_hex(6)}.tmp")
    try:
        old = os.stat(name) if os.path.exists(name) else None
        if old and not stat.S_ISREG(old.st_mode):
            with open(name, "wb") as device:
                yield device
            return
        if old and not os.access(target, os.W_OK):
            raise InputError(f"{name}: the file is read-only. Make it writable, or choose another.")
        mode = 0o600 if old else 0o666
        with open(draft, "xb", opener=lambda file, flags: os.open(file, flags, mode)) as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if old:
            with suppress(PermissionError, AttributeError):
                os.chown(draft, old.st_uid, old.st_gid)
            draft.chmod(stat.S_IMODE(old.st_mode))
        os.replace(draft, target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise cannot("write", name, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()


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
    with replacing(path) as stream:
        stream.write(text.encode(errors="backslashreplace"))


def refuse_overwrite(output: PathLike, inputs: Iterable[PathLike | None]) -> None:
    """Refuse an output that is one of the inputs, or that would be read as part of an input folder."""
    target = Path(os.path.realpath(as_path(output)))
    for given in (Path(as_path(path)) for path in inputs if path is not None):
        if given.is_dir():
            inside = target.is_relative_to(given.resolve()) and target.suffix.lower() in (*DOCUMENTS, *TABLES)
            clash = inside or (target.exists() and any(f.is_file() and f.samefile(target) for f in given.rglob("*")))
        else:
            clash = target == Path(os.path.realpath(given)) or (
                target.exists() and given.exists() and target.samefile(given)
            )
        if clash:
            raise InputError(f"{output}: this would overwrite the input {given}, or join it. Choose another path.")
