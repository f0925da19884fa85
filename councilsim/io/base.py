"""What the inputs were before a branch's work, as a reviewer of its pull request sees them."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from councilsim.core.errors import InputError, Problems
from councilsim.core.file import File, Files
from councilsim.io.folders import Chooser, files_on_disk, no_folder, same_bytes
from councilsim.io.git import NotInGit, Repository, renames
from councilsim.io.revision import Revision


class Earlier(NamedTuple):
    """An input at the base. A renamed file has the key that it has now, and a new one is left out.

    `shared` are the keys of the files that git does not version, which stand on both sides as they are now.
    """

    files: Files
    shared: frozenset[str]
    name: str


class Base:
    """The merge base of a revision and the checked-out work.

    Its repositories are the one that the user stands in, and those of the `policy_paths`.
    """

    def __init__(self, rev: str, policy_paths: Iterable[str]) -> None:
        self.rev = rev
        self.notes: list[str] = []
        self._homes = {Repository.around(os.curdir), *map(_repository_of, policy_paths)}
        self._revisions: dict[Repository, tuple[Revision, Revision]] = {}

    @property
    def is_used(self) -> bool:
        """Whether any input that was asked for lies in one of its repositories."""
        return bool(self._revisions)

    def revision_for(self, path: str) -> Revision | None:
        """The merge base in the repository of a path, or None if the path lies outside."""
        repository = _repository_of(path)
        if repository is None or repository not in self._homes:
            return None
        if repository not in self._revisions:
            tip = Revision(repository, repository.commit_of(self.rev), self.rev)
            shared = repository.merge_base(tip.commit_id, self.rev)
            base = tip if shared == tip.commit_id else Revision(repository, shared, f"the merge base with {self.rev}")
            self._revisions[repository] = base, tip
        return self._revisions[repository][0]

    def file(self, now: File, old_path: str | None = None) -> File | None:
        """One file at the base, or None if it is new. It is `now` itself if git does not version it."""
        return self.files(now.path, {"": now}, no_folder, old_path).files.get("")

    def files(self, path: str, now: Files, choose: Chooser, old_path: str | None = None) -> Earlier:
        """What a file or a folder held. `old_path` is where it was then, if that is known to differ."""
        old_path = old_path or path
        revision = self.revision_for(old_path)
        if revision is None and old_path != path:
            return Earlier(files_on_disk(old_path, choose, Problems()), frozenset(), old_path)
        if revision is None:
            self.notes.append(f"{path} is outside the repository, so both sides use it as it is now.")
            return Earlier(now, frozenset(now), path)
        files = revision.files(old_path, choose)
        self._note_later_changes(old_path, files, choose, revision)

        unmatched = {key: file for key, file in now.items() if key not in files or files[key].commit is None}
        shared = _unversioned(unmatched, files, revision)
        added = {key: file for key, file in unmatched.items() if key not in files and key not in shared}
        if added:
            old_path, files = _with_renames(old_path, files, now, added, choose, revision)
        if shared:
            what = path if len(shared) == len(now) else f"some files in {path}"
            self.notes.append(f"git ignores {what} or does not hold it, so both sides use it as it is now.")
        if "" in files and not shared:
            return Earlier(files, frozenset(), files[""].name)
        name = path if len(shared) == len(now) > 0 else f"{old_path} at {revision.label}"
        return Earlier(files | shared, frozenset(shared), name)

    def _note_later_changes(self, path: str, files: Files, choose: Chooser, revision: Revision) -> None:
        tip = self._revisions[revision.repository][1]
        if tip is revision:
            return
        try:
            has_moved = not same_bytes(files, tip.files(path, choose))
        except InputError:
            has_moved = True
        if has_moved:
            self.notes.append(
                f"{self.rev} has changed {path} since this work branched off. Merge it in to review both together."
            )


def _repository_of(path: str) -> Repository | None:
    try:
        return Repository.of(path)
    except NotInGit:
        return None


def _unversioned(candidates: Files, at_base: Files, revision: Revision) -> Files:
    """The files that git does not version, and that the base led to as well."""

    def real_path_at_base(key: str) -> Path:
        return revision.real_path(at_base[key].path if key in at_base else candidates[key].path)

    real_paths = {key: Path(os.path.realpath(file.path)) for key, file in candidates.items()}
    unversioned = revision.repository.unversioned(real_paths.values())
    return {
        key: candidates[key]
        for key, path in real_paths.items()
        if path in unversioned and real_path_at_base(key) == path
    }


def _with_renames(
    path: str, files: Files, now: Files, added: Files, choose: Chooser, revision: Revision
) -> tuple[str, Files]:
    """Where an input was, and its files then, with each renamed one under its new key."""
    gone = revision.gone(tuple({file.suffix for file in added.values()}))
    if "" in added:
        found = renames(gone, added)
        return found[""].path if found else path, found
    if not files and (old_folder := _moved_folder(gone, added)):
        path = old_folder
        files = revision.files(path, choose)

    keys = {os.path.realpath(file.path): key for key, file in files.items()}
    unclaimed = [file for file in gone if keys.get(os.path.realpath(file.path)) not in now]
    renamed = renames(unclaimed, {key: file for key, file in added.items() if key not in files})
    old_keys = {keys.get(os.path.realpath(file.path)) for file in renamed.values()}
    return path, {key: file for key, file in files.items() if key not in old_keys} | renamed


def _moved_folder(gone: Iterable[File], added: Files) -> str | None:
    """The folder that lost the most files with the same paths within it as the added ones."""
    folders: Counter[Path] = Counter()
    for file in gone:
        path = Path(file.path)
        folders.update(folder for folder in path.parents if path.relative_to(folder).as_posix() in added)
    return str(folders.most_common(1)[0][0]) if folders else None
