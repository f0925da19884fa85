"""Where a path leads: to the disk, or to a git revision."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from councilsim.core.errors import InputError, Problems
from councilsim.core.file import CaseFiles, File, PathLike, as_path
from councilsim.core.policy import Policy
from councilsim.io.examples import shown_name
from councilsim.io.files import read_file
from councilsim.io.folders import Chooser, files_on_disk
from councilsim.io.git import NotInGit, Repository
from councilsim.io.revision import Revision

BUILT_IN_NAME = "builtin"


class Disk:
    """Files as they are now."""

    def find(self, path: str) -> File | None:
        """The file at a path, or None if there is none."""
        return read_file(path) if os.path.isfile(path) else None

    def read(self, path: str) -> File:
        """The file at a path, which must be there."""
        return read_file(path)


DISK = Disk()


class AtRevision(NamedTuple):
    """Files as a git revision has them. One that git lacks is read from the disk."""

    rev: str

    def find(self, path: str) -> File | None:
        """The file at a path, or None if there is none."""
        with suppress(NotInGit):
            return Revision.of(path, self.rev).file(path)
        return DISK.find(path)

    def read(self, path: str) -> File:
        """The file at a path, which must be there."""
        return self.find(path) or DISK.read(path)


def split_revision(path: PathLike, rev: str | None) -> tuple[str, str | None]:
    """The path and the revision that `REV:PATH` names. As in git, that path starts at the top of the repository.

    A path that is not there, or that starts with a dot, starts in the working folder.
    """
    written = as_path(path)
    revision, _, inner = written.partition(":")
    if not (revision and inner) or os.path.lexists(written) or os.path.splitdrive(written)[0]:
        return written, rev
    if rev is not None:
        raise InputError(f"{written} already names a revision. Leave out the other one, {rev}.")
    here = Repository.around(os.curdir)
    if here is None or inner.startswith(("./", "../")) or os.path.isabs(inner):
        return inner, revision
    from_root = os.path.relpath(here.root / inner)
    is_there = from_root == inner or Revision.of(from_root, revision).files(from_root, list)
    return from_root if is_there else inner, revision


def file_at(path: PathLike, rev: str | None) -> File:
    """A file on disk, or at a git revision."""
    name, rev = split_revision(path, rev)
    if rev is None:
        return read_file(name)
    file = Revision.of(name, rev).file(name)
    if file is None or file.commit is None:
        raise InputError(f"{name}: there is no such file at {rev}. Check the path and the revision.")
    return file


def case_files(path: PathLike, rev: str | None, choose: Chooser) -> CaseFiles:
    """One file, or the chosen files of a folder, on disk or at a git revision."""
    name, rev = split_revision(path, rev)
    if rev is None:
        problems = Problems()
        return CaseFiles(shown_name(name), files_on_disk(name, choose, problems), problems=tuple(problems))
    revision = Revision.of(name, rev)
    files = revision.files(name, choose)
    return CaseFiles(f"{name} at {revision.label}", files, versioned=frozenset(files))


def loaded_cases(given: object, policy: Policy, others: Sequence[Policy] = ()) -> Any:
    """Cases as they were given, or else those at the path that was."""
    if not isinstance(given, str | os.PathLike):
        return given
    return policy.read_cases(case_files(given, None, policy.choose_case_files), others)
