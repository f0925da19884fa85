"""The versions of a file along a branch, across its renames."""

import os
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from councilsim.core.errors import InputError
from councilsim.io.git import Repository, run_git

# A merge is one step, so that each version follows the one that the branch had before it.
ALONG_THE_BRANCH = ("--first-parent", "-m", "--no-show-signature", "--no-notes", "--no-color", "--encoding=UTF-8")
HEADING = "--format=%x00%H%x00%cI%x00%s"


class Version(NamedTuple):
    """A commit, with the file's `path` and `blob` there. `date` is when it was committed, in ISO 8601."""

    commit: str
    date: str
    subject: str
    path: Path
    blob: str


def versions_of(repository: Repository, path: Path, commit: str) -> list[Version]:
    """Each commit up to this one that touched the file at a real path, the oldest first."""
    fields = _log(repository, commit, [path], "--follow", "--root", "--raw", "--no-abbrev")
    versions = []
    for field in fields:
        if not field:
            heading = (next(fields, ""), next(fields, ""), next(fields, ""))
            continue
        *_, blob, status = field.split()
        # A rename or a copy names its source first.
        names = [next(fields) for _ in range(2 if status[0] in "RC" else 1)]
        versions.append(Version(*heading, repository.root / names[-1], blob))
    return versions[::-1]


def with_commits_touching(
    others: Collection[Path], versions: Sequence[Version], repository: Repository, commit: str
) -> list[Version]:
    """The same versions, and among them one for each commit that touched only some other files."""
    known = {version.commit: version for version in versions}
    fields = list(_log(repository, commit, {*others, *(version.path for version in versions)}))
    merged: list[Version] = []
    for own, date, subject in reversed(list(zip(fields[1::4], fields[2::4], fields[3::4]))):
        if own in known:
            merged.append(known[own])
        elif merged:
            merged.append(merged[-1]._replace(commit=own, date=date, subject=subject))
    return merged


def _log(repository: Repository, commit: str, paths: Collection[Path], *options: str) -> Iterator[str]:
    names = [f":(literal){path.relative_to(repository.root).as_posix()}" for path in paths]
    # With log.follow set, git would follow a single path even where that is not asked for.
    arguments = ("-c", "log.follow=false", "log", "-z", *ALONG_THE_BRANCH, HEADING, *options, commit, "--", *names)
    answer = run_git(repository.root, *arguments)
    if answer.returncode:
        reason = answer.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise InputError(f"git cannot list the history: {reason}. If this is a partial clone, fetch all of it.")
    return iter(os.fsdecode(answer.stdout).split("\0"))
