"""Reading every version of a policy out of git, and comparing each with the one before."""

import os
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from councilsim.core.errors import InputError, InputWarning, unknown_name
from councilsim.core.file import Commit, File, PathLike
from councilsim.core.options import PICKS_ALONE
from councilsim.core.policy import Policy
from councilsim.io.files import check_size
from councilsim.io.git import SHALLOW, NotInGit, Repository
from councilsim.io.revision import Revision
from councilsim.io.sources import DISK, split_revision
from councilsim.io.versions import Version, versions_of, with_commits_touching
from councilsim.loading import options_of, read_policy
from councilsim.review.history import Entry, History

# So many versions are held in memory at a time.
VERSIONS_AT_ONCE = 200


def history(policy: PathLike, job: str | None = None, *, rev: str | None = None) -> History:
    """List each commit that changed what a job resolves to, with no overrides, across renames of the file.

    It follows the branch's own line, so work that was merged appears at its merge commit.

    Args:
        policy: The path of a council or a router, in a git repository.
        job: The one job to follow. By default, all of them.
        rev: The revision to go back from. By default, the one that is checked out.

    Returns:
        The history. Its `.frame()` has each commit, job and scenario, with the pick before and after.

    Example:
        >>> cs.history("data/model-council.ts", "lens-draft").frame().loc[0, ["change", "model_new"]].tolist()
        ['added', 'opus-4.8']
    """
    name, rev = split_revision(policy, rev)
    path = Path(os.path.realpath(name))
    repository = Repository.around(path)
    if repository is None:
        raise NotInGit(f"{name}: this is not in a git repository, so it has no history. Compare two files instead.")
    commit = repository.commit_of(rev or "HEAD")
    versions = versions_of(repository, path, commit)
    if not versions:
        raise InputError(f"{name}: no commit of {rev or 'this branch'} has this file. Check the path, or commit it.")

    # A version may include other files, and then the commits that touch those count too.
    included: set[Path] = set()
    while True:
        followed = set(included)
        entries = list(_entries(repository, versions, included))
        if included == followed:
            break
        versions = with_commits_touching(included, versions, repository, commit)

    if job is not None:
        jobs = dict.fromkeys(change.job for entry in entries for change in entry.changes)
        if not isinstance(job, str) or job not in jobs:
            raise InputError(f"{unknown_name('job', job, jobs)} A job that never had a model has no history.")
        entries = [entry._replace(changes=[each for each in entry.changes if each.job == job]) for entry in entries]
    about = f"what {job or 'a job'} resolves to in {path.relative_to(repository.root).as_posix()}"
    notes = (f"Older commits may be missing. {SHALLOW}",) if repository.is_shallow() else ()
    return History(about, tuple(entry for entry in entries if entry.changes or entry.problem), notes)


def _entries(repository: Repository, versions: Sequence[Version], included: set[Path]) -> Iterator[Entry]:
    """It adds to `included` each other file that a version asks for."""
    last: Policy | None = None
    for start in range(0, len(versions), VERSIONS_AT_ONCE):
        part = versions[start : start + VERSIONS_AT_ONCE]
        for version, data in zip(part, repository.contents([version.blob for version in part])):
            try:
                policy = _read(version, data, _FilesThen(repository, version.commit, included))
            except InputError as error:
                yield Entry(version, problem=error.problems[0])
                continue
            before = last if last is not None and last.kind == policy.kind else policy.blank()
            yield Entry(version, list(policy.reassignments(before)))
            last = policy


class _FilesThen:
    """The files of one commit. It notes in `asked_for` each path of the repository that is asked for."""

    def __init__(self, repository: Repository, commit: str, asked_for: set[Path]) -> None:
        self.revision = Revision(repository, commit, commit)
        self._asked_for = asked_for

    def find(self, path: str) -> File | None:
        real = Path(os.path.realpath(path))
        if real.is_relative_to(self.revision.repository.root):
            self._asked_for.add(real)
        return self.revision.file(path)

    def read(self, path: str) -> File:
        return self.find(path) or DISK.read(path)


def _read(version: Version, data: bytes | None, files: _FilesThen) -> Policy:
    root = files.revision.repository.root
    name = version.path.relative_to(root).as_posix()
    if data is None:
        raise InputError(f"{name} is not there: the commit removes it, or this clone lacks it.")
    check_size(name, len(data), name)
    file = File(str(version.path), name, data, Commit(root, version.commit))
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        return read_policy(file, options_of({}, files).plus(**{PICKS_ALONE: True}))
