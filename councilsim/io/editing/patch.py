"""Rewritten files as one patch for `git apply`, which carries no secret."""

import os
import re
import shlex
import zlib
from base64 import b85encode
from collections.abc import Iterator, Sequence
from hashlib import sha1
from pathlib import Path

from councilsim.core.errors import InputError
from councilsim.core.file import PathLike, as_path
from councilsim.core.words import printable
from councilsim.io.editing.lines import LineDiff
from councilsim.io.editing.rewrite import Rewrite, changed_lines
from councilsim.io.git import Repository

# git wants a line of context to place a hunk by. Fewer lines are tried where more would show a secret.
CONTEXTS = (3, 2, 1)
# The limits of git's delta format.
MOST_INSERTED = 0x7F
MOST_COPIED = 0xFFFFFF
BYTES_IN_A_LINE = 52


def root_of(rewrites: Sequence[Rewrite]) -> Path:
    """The folder that a patch's paths start from: the top of the files' repository, or else the folder they share."""
    paths = [Path(os.path.realpath(rewrite.file.path)) for rewrite in rewrites]
    repositories = [Repository.around(folder) for folder in dict.fromkeys(path.parent for path in paths)]
    roots = {None if repository is None else repository.root for repository in repositories}
    if len(roots) > 1:
        raise InputError("the edited files are not all in one repository, so no patch can hold them. Apply the edits.")
    return roots.pop() or Path(os.path.commonpath([path.parent for path in paths]))


def how_to_apply(rewrites: Sequence[Rewrite], patch_path: PathLike) -> str:
    """A command that works from any folder. Run below the top, a bare `git apply` would skip files in silence."""
    return shlex.join(["git", "-C", str(root_of(rewrites)), "apply", os.path.abspath(as_path(patch_path))])


def patch_of(rewrites: Sequence[Rewrite]) -> str:
    """The patch, or "" if there is nothing to rewrite."""
    if not rewrites:
        return ""
    root = root_of(rewrites)
    names = [Path(os.path.realpath(rewrite.file.path)).relative_to(root).as_posix() for rewrite in rewrites]
    return "".join(_part_for(name, rewrite) for name, rewrite in zip(names, rewrites))


def _part_for(name: str, rewrite: Rewrite) -> str:
    old_name, new_name = (_quoted(f"{side}/{name}") for side in "ab")
    heading = f"diff --git {old_name} {new_name}\n"
    diff = LineDiff(*(_lines_of(data.decode()) for data in (rewrite.file.data, rewrite.data)))
    shown_texts = rewrite.shown_texts()
    public = {line.strip() for text in shown_texts for line in _lines_of(text)}
    for context in CONTEXTS:
        lines = list(diff.hunks(context))
        shown = (line[1:].removeprefix("\ufeff").strip() for line in lines if not line.startswith("@@"))
        if public.issuperset(filter(None, shown)):
            ended = (line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
            return f"{heading}--- {_with_tab(old_name)}\n+++ {_with_tab(new_name)}\n" + "".join(ended)

    # git passes over the lines before a heading.
    remarks = [f"Lines of {name} may hold secrets, so it is patched as binary, with the new text alone. In short:"]
    remarks += changed_lines(*shown_texts).split("\n")
    return (
        "".join(f"# {printable(line)}\n" for line in remarks) + heading + _binary_hunk(rewrite.file.data, rewrite.data)
    )


def _lines_of(text: str) -> list[str]:
    """As git splits them, which is at line feeds alone."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _quoted(name: str) -> str:
    if name.isprintable() and not {'"', "\\"}.intersection(name):
        return name
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(name)) + '"'


def _with_tab(name: str) -> str:
    """A tab marks the end of a name that holds a space."""
    return f"{name}\t" if " " in name else name


def _binary_hunk(old: bytes, new: bytes) -> str:
    """A delta: it says which bytes to copy from the old file, and holds only those that are new."""
    delta = _size(len(old)) + _size(len(new)) + b"".join(_instructions(old, new))
    packed = zlib.compress(delta)
    lines = [f"index {_blob_id(old)}..{_blob_id(new)}", "GIT binary patch", f"delta {len(delta)}"]
    for start in range(0, len(packed), BYTES_IN_A_LINE):
        part = packed[start : start + BYTES_IN_A_LINE]
        # A line opens with its length: A to Z for 1 to 26 bytes, and a to z for 27 to 52.
        length = chr(ord("A") + len(part) - 1) if len(part) <= 26 else chr(ord("a") + len(part) - 27)
        lines.append(length + b85encode(part, pad=True).decode())
    return "\n".join([*lines, "", ""])


def _instructions(old: bytes, new: bytes) -> Iterator[bytes]:
    for start, end, inserted in _kept_and_new(old, new):
        for first in range(start, end, MOST_COPIED):
            yield b"\xff" + first.to_bytes(4, "little") + min(end - first, MOST_COPIED).to_bytes(3, "little")
        for first in range(0, len(inserted), MOST_INSERTED):
            part = inserted[first : first + MOST_INSERTED]
            yield bytes([len(part)]) + part


def _kept_and_new(old: bytes, new: bytes) -> Iterator[tuple[int, int, bytes]]:
    """The new file, as ranges of the old one that each have some new bytes after them.

    Any word that the old file has anywhere is copied from there, so no secret is ever among the new bytes.
    """
    start = end = 0
    first_places = {word.group(): word.start() for word in reversed(list(re.finditer(rb"\w+|\W", old)))}
    for word in re.findall(rb"\w+|\W", new):
        if old.startswith(word, end):
            end += len(word)
        elif word in first_places:
            yield start, end, b""
            start = first_places[word]
            end = start + len(word)
        else:
            yield start, end, word
            start = end
    yield start, end, b""


def _size(number: int) -> bytes:
    """Seven bits to a byte, the lowest first. The top bit says that more follow."""
    low_bits = number & 0x7F
    return bytes([low_bits | 0x80]) + _size(number >> 7) if number >> 7 else bytes([low_bits])


def _blob_id(data: bytes) -> str:
    return sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()
