"""Writing files: never half of one, never some of several, and never over an input."""

import os
import secrets
import signal
import stat
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Self

from councilsim.core.errors import InputError
from councilsim.core.file import DOCUMENTS, TABLES, File, PathLike, as_path
from councilsim.io.examples import is_an_example, shown_name
from councilsim.io.files import READ_PATHS, cannot, read_file

# By default these end a process at once, with no chance to tidy up. Windows lacks the second.
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A stream for an output, whose bytes become the file only once all are on disk. Links, mode and owner are kept."""
    name = as_path(path)
    with _writing(name):
        if os.path.exists(name) and not os.path.isfile(name):
            # A pipe or a device cannot be replaced.
            with open(name, "wb") as device:
                yield device
            return
        with _Staging() as staging:
            with _new_file_beside(name, staging) as stream:
                yield stream
            # Only now has everything been read.
            refuse_overwrite(name, READ_PATHS.that_may_be(name))
            os.replace(staging.paths[0], os.path.realpath(name))


def replace_files(edits: Sequence[tuple[File, bytes]]) -> None:
    """Give files that were read their new bytes: all of them, or if any fails or has changed since, none.

    A file that was missing has no bytes.
    """
    by_real_path = {os.path.realpath(file.path): (file, data) for file, data in edits}
    for file, data in edits:
        other, other_data = by_real_path[os.path.realpath(file.path)]
        if other_data != data:
            raise InputError(f"{file.name} and {other.name} are one file, which cannot take both edits. Make one.")
    if not edits:
        return

    with _sole_writer(edits[0][0].path), _Staging() as staging:

        def staged(file: File, data: bytes) -> Path:
            with _writing(file.path), _new_file_beside(file.path, staging) as stream:
                stream.write(data)
            return staging.paths[-1]

        # The old bytes are staged too, so that putting them back cannot run out of room.
        news = {target: staged(file, data) for target, (file, data) in by_real_path.items()}
        olds = {target: staged(file, file.data) for target, (file, _) in by_real_path.items() if len(news) > 1}
        for file, _ in edits:
            if (read_file(file.path).data if os.path.exists(file.path) else b"") != file.data:
                raise InputError(f"{file.name}: it changed since it was read, so nothing was written. Read it again.")
        staging.replacements = {target: (news[target], old) for target, old in olds.items()}
        for target, new in news.items():
            with _writing(by_real_path[target][0].path):
                os.replace(new, target)
        staging.replacements = {}


@contextmanager
def _writing(name: str) -> Iterator[None]:
    """Turn whatever the system refuses into an error that names the file."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise cannot("write", name, error) from None


class _Staging:
    """Temporary files, which are removed at the end of a `with` block, even if the process is told to stop.

    Before that, each of the `replacements` that was made is undone. They are a target's new file and its old one.
    """

    def __init__(self) -> None:
        self.paths: list[Path] = []
        self.replacements: dict[str, tuple[Path, Path]] = {}
        is_main = threading.current_thread() is threading.main_thread()
        self._signals = [number for number in STOP_SIGNALS if is_main and signal.getsignal(number) == signal.SIG_DFL]

    def __enter__(self) -> Self:
        for number in self._signals:
            signal.signal(number, self._stop)
        return self

    def __exit__(self, *error: object) -> None:
        try:
            self._tidy()
        finally:
            for number in self._signals:
                signal.signal(number, signal.SIG_DFL)

    def _stop(self, number: int, frame: object) -> None:
        try:
            self._tidy()
        finally:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    def _tidy(self) -> None:
        """What is left to do is read from the disk, so a signal may start this again at any point."""
        problems = []
        for target, (new, old) in self.replacements.items():
            try:
                if old.exists() and not new.exists():
                    os.replace(old, target)
            except OSError:
                self.paths = [path for path in self.paths if path != old]
                problems.append(f"{target}: it has the edit, though other files do not. Its old bytes are in {old}.")
        self.replacements = {}
        for path in self.paths:
            with suppress(OSError):
                path.unlink()
        if problems:
            raise InputError(*problems)


@contextmanager
def _new_file_beside(name: str, staging: _Staging) -> Iterator[BinaryIO]:
    """A stream to a new temporary file. At the end of the block it is on disk, and ready to take a file's place."""
    refuse_an_example(name)
    target = Path(os.path.realpath(name))
    old = target.stat() if target.exists() else None
    if old and not os.access(target, os.W_OK):
        raise InputError(f"{name}: the file is read-only. Make it writable, or choose another.")
    new = target.with_name(f".councilsim-{secrets.token_hex(6)}.tmp")
    staging.paths.append(new)
    # The old file may be private, so the new one is too until it gets the same mode.
    mode = 0o600 if old else 0o666
    with open(new, "xb", opener=lambda file, flags: os.open(file, flags, mode)) as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())
    if old:
        # Only root may give a file away, and Windows has no `chown`.
        with suppress(PermissionError, AttributeError):
            os.chown(new, old.st_uid, old.st_gid)
        new.chmod(stat.S_IMODE(old.st_mode))


def refuse_an_example(path: str) -> None:
    """Refuse to change a file that was installed with councilsim."""
    if is_an_example(path):
        raise InputError(f"{shown_name(path)}: this is an installed example. Copy it out with councilsim init FOLDER.")


def start_saving(stream: BinaryIO) -> None:
    """Have the system write out what a file has so far, and then reuse that memory, without waiting for either.

    Otherwise a long file fills the cache with fresh pages, which on a virtual machine can double the time to write it.
    """
    # It is only advice, which a pipe does not take, and which macOS and Windows have no call for.
    with suppress(OSError, AttributeError):
        os.posix_fadvise(stream.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@contextmanager
def _sole_writer(path: PathLike) -> Iterator[None]:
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
    is_there = target.exists()
    for given in map(as_path, filter(None, inputs)):
        if os.path.isdir(given):
            clashes = _is_part_of(target, Path(given))
        elif os.path.exists(given):
            clashes = is_there and target.samefile(given)
        else:
            clashes = target == Path(os.path.realpath(given))
        if clashes:
            raise InputError(f"{output}: this would overwrite the input {given}, or join it. Choose another path.")


def _is_part_of(target: Path, folder: Path) -> bool:
    would_be_read = target.suffix.lower() in (*DOCUMENTS, *TABLES)
    if would_be_read and target.is_relative_to(folder.resolve()):
        return True
    # A file in the folder may be a link to the target.
    return target.exists() and any(file.is_file() and file.samefile(target) for file in folder.rglob("*"))
