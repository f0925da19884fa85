"""Files as they were at a git revision, read without a checkout.

Links are followed as they were then, and a submodule is read at the commit that the revision names for it.

A file that git ignores, or that lies outside the repository, is *unversioned*: no revision can hold it. It is read from
the disk as it is today, and its `File` has no `commit`. A file that is merely not yet added was not there.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from councilsim.core.file import Commit, File, Files
from councilsim.io.files import READ_PATHS, check_size, read_file
from councilsim.io.folders import Chooser, no_folder, paths_within
from councilsim.io.git import Repository, Unreadable, run_git

FOLDER = "040000"
LINK = "120000"
SUBMODULE = "160000"
MOST_LINKS = 40


class Entry(NamedTuple):
    """A file, folder, link or submodule. `commit` holds it: the revision, or that of the submodule that it is in."""

    mode: str
    id: str
    size: int
    commit: Commit

    @property
    def is_folder(self) -> bool:
        return self.mode in (FOLDER, SUBMODULE)


class Revision:
    """One commit of a repository. `label` is what messages call it, such as "main (3f2a9c1)"."""

    def __init__(self, repository: Repository, commit_id: str, name: str) -> None:
        self.repository = repository
        self.commit_id = commit_id
        self.label = commit_id[:7] if commit_id.startswith(name) else f"{name} ({commit_id[:7]})"
        self._listings: dict[Path, dict[str, Entry]] = {}

    @classmethod
    def of(cls, path: str, rev: str) -> Self:
        """The revision `rev` of the repository that holds a path."""
        repository = Repository.of(path)
        return cls(repository, repository.commit_of(rev), rev)

    def file(self, path: str) -> File | None:
        """The file that a path led to. None if it led to nothing, or to a folder."""
        return self.files(path, no_folder).get("")

    def files(self, path: str, choose: Chooser) -> Files:
        """The chosen files of a folder, by their paths within it. A path that is itself a file gives the key ""."""
        READ_PATHS.add(path)
        found = dict(self._files_under(self.real_path(path), "", ()))
        chosen = list(found) if "" in found else choose(list(found))
        paths = {relative: os.path.join(path, relative) if relative else path for relative in chosen}
        read = self._read({paths[relative]: found[relative] for relative in chosen})
        return {relative: read[paths[relative]] for relative in chosen}

    def gone(self, suffixes: tuple[str, ...]) -> list[File]:
        """The files with these suffixes that are no longer in the working tree."""
        missing = {
            os.path.relpath(path): entry
            for path, entry in self._every_file(self.repository.root)
            if path.name.lower().endswith(suffixes) and not os.path.lexists(path)
        }
        return list(self._read(missing).values())

    def real_path(self, path: Path | str) -> Path:
        """Where a path led, through the links of this revision."""
        current = Path.cwd()
        waiting = list(reversed(Path(path).parts))
        links = 0
        while waiting:
            part = waiting.pop()
            current = current.parent if part == os.pardir else current / part
            target = self._link_target(current)
            if target is None:
                continue
            links += 1
            if links > MOST_LINKS:
                raise Unreadable(f"{path} at {self.label}: its links go round in a circle.")
            current = current.parent
            waiting += reversed(Path(target).parts)
        return current

    def _link_target(self, path: Path) -> str | None:
        entry = self._entry(path)
        if entry is None:
            is_unversioned_link = path.is_symlink() and self.repository.unversioned([path])
            return os.readlink(path) if is_unversioned_link else None
        if entry.mode != LINK:
            return None
        name = os.path.relpath(path)
        return os.fsdecode(self._read({name: entry})[name].data)

    def _entry(self, path: Path) -> Entry | None:
        root = self.repository.root
        if path == root:
            return Entry(FOLDER, self.commit_id, 0, Commit(root, self.commit_id))
        return self._listing(path.parent).get(path.name) if path.is_relative_to(root) else None

    def _listing(self, folder: Path, deep: bool = False) -> dict[str, Entry]:
        """What a folder held. With `deep`, the folders below it are listed by the same call to git."""
        if folder in self._listings:
            return self._listings[folder]
        entry = self._entry(folder)
        if entry is None or not entry.is_folder:
            return {}
        commit = Commit(folder, entry.id) if entry.mode == SUBMODULE else entry.commit
        depth = ("-r", "-t") if deep else ()
        answer = run_git(commit.root, "ls-tree", "--full-tree", "-l", "-z", *depth, entry.id)
        if answer.returncode:
            what = "the submodule's commit" if entry.mode == SUBMODULE else "the folder"
            raise Unreadable(f"{os.path.relpath(folder)} at {self.label}: this clone lacks {what} {entry.id[:7]}.")
        listings: dict[str, dict[str, Entry]] = {"": {}}
        for row in os.fsdecode(answer.stdout).split("\0")[:-1]:
            details, listed = row.split("\t", 1)
            mode, _, object_id, size = details.split()
            parent, _, name = listed.rpartition("/")
            listings.setdefault(parent, {})[name] = Entry(mode, object_id, int(size) if size.isdigit() else 0, commit)
        self._listings |= {folder / parent: listing for parent, listing in listings.items()}
        return listings[""]

    def _files_under(self, path: Path, relative: str, above: tuple[Path, ...]) -> Iterator[tuple[str, Entry | Path]]:
        """Each file at or below a real path: its entry, or where it is on disk if it is unversioned.

        `above` are the folders that led here, so that a link back to one of them is not followed for ever.
        """
        entry = self._entry(path)
        prefix = f"{relative}/" if relative else ""
        if entry is None:
            if path.exists() and self.repository.unversioned([path]):
                if path.is_dir():
                    yield from ((prefix + name, path / name) for name in paths_within(str(path)))
                else:
                    yield relative, path
        elif not entry.is_folder:
            yield relative, entry
        elif path not in above:
            for name, child in self._listing(path, deep=True).items():
                if child.is_folder or child.mode == LINK:
                    yield from self._files_under(self.real_path(path / name), prefix + name, (*above, path))
                else:
                    yield prefix + name, child

    def _every_file(self, folder: Path) -> Iterator[tuple[Path, Entry]]:
        # A folder that this clone lacks, such as a submodule that is not checked out, holds none of the inputs.
        with suppress(Unreadable):
            for name, entry in self._listing(folder, deep=True).items():
                if entry.is_folder:
                    yield from self._every_file(folder / name)
                elif entry.mode != LINK:
                    yield folder / name, entry

    def _read(self, sources: Mapping[str, Entry | Path]) -> dict[str, File]:
        """Each path's file, with one call to git for each repository."""
        files = {}
        by_commit: dict[Commit, dict[str, str]] = {}
        for path, source in sources.items():
            if isinstance(source, Path):
                files[path] = read_file(os.path.relpath(source))
            else:
                check_size(f"{path} at {self.label}", source.size, path)
                by_commit.setdefault(source.commit, {})[path] = source.id
        for commit, blobs in by_commit.items():
            for path, data in zip(blobs, Repository(commit.root).contents(list(blobs.values()))):
                if data is None:
                    raise Unreadable(f"{path} at {self.label}: this clone lacks its contents.")
                files[path] = File(path, f"{path} at {self.label}", data, commit)
        return files
