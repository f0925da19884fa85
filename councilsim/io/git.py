"""Asking git about a repository. Nothing here fetches, checks out or writes to it."""

import os
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from councilsim.core.errors import InputError
from councilsim.core.file import File

# A partial clone would otherwise fetch missing files, and messages must be in English to be recognised.
ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
# A git hook sets these for its own repository, and they would send a question about a submodule there too.
LOCAL_TO_A_HOOK = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
SHALLOW = "This is a shallow clone: fetch the history first, or check out with fetch-depth: 0."


class NotInGit(InputError):
    """The path is in no repository."""


class Unreadable(InputError):
    """A revision has something that this clone cannot show, such as a submodule's commit that was never fetched."""


def run_git(folder: Path | str, *arguments: str, feed: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """Run one git command in a folder, whatever its exit code."""
    command = ["git", "-c", "protocol.allow=never", "-C", str(folder), *arguments]
    inherited = {name: value for name, value in os.environ.items() if name not in LOCAL_TO_A_HOOK}
    try:
        return subprocess.run(command, input=feed, capture_output=True, env=inherited | ENVIRONMENT)
    except OSError as error:
        raise InputError(f"cannot run git: {error.strerror}. Install it to read a revision.") from None


@dataclass(frozen=True)
class Repository:
    """A checkout. `root` is the real path of its top folder."""

    root: Path

    @classmethod
    def around(cls, path: Path | str) -> Repository | None:
        """The nearest repository that holds a path, which need not exist. A link counts as being where it lies."""
        written = Path(os.path.abspath(path))
        for folder in (written, *written.parents):
            if os.path.lexists(folder / ".git"):
                return cls(folder.resolve())
        return None

    @classmethod
    def of(cls, path: str) -> Repository:
        """The repository whose revisions a person means, when they name one for this path.

        For a file in a submodule, that is the repository that they are standing in.
        """
        nearest = cls.around(path) or cls.around(os.path.realpath(path))
        if nearest is None:
            raise NotInGit(
                f"{path}: this is not in a git repository, so it has no revisions. Compare two files instead."
            )
        here = cls.around(os.curdir)
        return here if here is not None and here.includes(nearest) else nearest

    def includes(self, other: Repository) -> bool:
        """Whether the other repository is this one, or a submodule of it at any depth."""
        if other == self:
            return True
        if not other.root.is_relative_to(self.root):
            return False
        parent = run_git(other.root, "rev-parse", "--show-superproject-working-tree").stdout.rstrip(b"\r\n")
        return bool(parent) and self.includes(Repository(Path(os.fsdecode(parent)).resolve()))

    def commit_of(self, rev: str) -> str:
        """The commit that a branch, a tag or any other revision names."""
        if not isinstance(rev, str) or not rev or rev.startswith("-") or not rev.isprintable():
            raise InputError(f"{rev!r} is not a git revision. Give a branch, a tag or a commit.")
        answer = run_git(self.root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{rev}^{{commit}}")
        if answer.returncode == 0:
            return answer.stdout.decode().strip()
        if answer.stderr.startswith(b"fatal"):
            raise InputError(f"{self.root}: git says: {answer.stderr.decode(errors='replace').splitlines()[0]}")
        remedy = "Check its spelling, or fetch it. A branch that was never checked out is origin/NAME."
        raise InputError(f"git has no revision {rev!r}. {SHALLOW if self.is_shallow() else remedy}")

    def main_branch(self) -> str | None:
        """The branch that work is merged into, if there is one by a usual name."""
        for name in ("origin/HEAD", "origin/main", "origin/master", "main", "master"):
            if run_git(self.root, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}").returncode == 0:
                return name
        return None

    def merge_base(self, commit: str, rev: str) -> str:
        """The last commit that the checked-out work shares with `commit`, which `rev` names."""
        # In the middle of a merge, the working tree already holds what is being merged.
        answer = run_git(self.root, "merge-base", commit, "HEAD", "MERGE_HEAD")
        if answer.returncode:
            answer = run_git(self.root, "merge-base", commit, "HEAD")
        if answer.returncode == 0:
            return answer.stdout.decode().strip()
        remedy = f"To compare with exactly that revision, give {rev}:PATH as the old policy."
        raise InputError(f"{rev} and this checkout share no commit. {SHALLOW if self.is_shallow() else remedy}")

    def is_shallow(self) -> bool:
        """Whether the clone lacks its older commits."""
        return run_git(self.root, "rev-parse", "--is-shallow-repository").stdout.strip() == b"true"

    def contents(self, blobs: Sequence[str]) -> list[bytes | None]:
        """The bytes of each blob, or None for one that this clone lacks."""
        feed = "".join(f"{blob}\n" for blob in blobs).encode()
        answers = BytesIO(run_git(self.root, "cat-file", "--batch", feed=feed).stdout)
        found: list[bytes | None] = []
        for _ in blobs:
            header = answers.readline().split()
            found.append(answers.read(int(header[2]) + 1)[:-1] if header[1:2] == [b"blob"] else None)
        return found

    def unversioned(self, paths: Iterable[Path]) -> set[Path]:
        """Those of these real paths that no commit here would hold: they are ignored, or outside the repository."""
        by_owner: dict[Repository | None, list[Path]] = {}
        for path in paths:
            by_owner.setdefault(Repository.around(path.parent), []).append(path)
        found: set[Path] = set()
        for owner, owned in by_owner.items():
            if owner is None or not self.includes(owner):
                found.update(owned)
                continue
            feed = b"".join(os.fsencode(path) + b"\0" for path in owned)
            ignored = run_git(owner.root, "check-ignore", "--stdin", "-z", feed=feed).stdout
            found.update(Path(os.fsdecode(name)) for name in ignored.split(b"\0") if name)
        return found


def renames(gone: Sequence[File], added: Mapping[str, File]) -> dict[str, File]:
    """For each added file that git takes for a renamed one, the file that it was.

    git sees copies of both in a private folder, so that untracked files and those in submodules count too.
    """
    if not gone or not added:
        return {}
    with TemporaryDirectory() as folder:
        for side, files in (("old", gone), ("new", added.values())):
            for number, file in enumerate(files):
                # Between equal files git prefers the one of the same name. The side keeps their paths apart.
                copy = Path(folder, side, f"{side}-{number}", os.path.basename(file.path))
                copy.parent.mkdir(parents=True)
                copy.write_bytes(file.data)
        options = ("--no-index", "--find-renames", "-l0", "--diff-filter=R", "--name-status", "-z")
        fields = os.fsdecode(run_git(folder, "diff", *options, "old", "new").stdout).split("\0")

    def number_of(copy: str) -> int:
        return int(Path(copy).parent.name.partition("-")[2])

    keys = list(added)
    return {keys[number_of(new)]: gone[number_of(old)] for old, new in zip(fields[1::3], fields[2::3])}
