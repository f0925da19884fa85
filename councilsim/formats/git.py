"""Files as they were at a git revision, read without a checkout."""

import os
import subprocess
from collections.abc import Callable
from io import BytesIO
from pathlib import Path

from councilsim.errors import InputError
from councilsim.formats.files import File, check_size

# A partial clone would otherwise fetch missing files, and messages must be in English to be recognised.
ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_LITERAL_PATHSPECS": "1", "LC_ALL": "C"}
SYMLINK = b"120000"


class NotInGit(InputError):
    """The path is in no repository."""


def _git(folder: Path, *arguments: str, feed: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    command = ["git", "-c", "protocol.allow=never", "-C", str(folder), *arguments]
    try:
        return subprocess.run(command, input=feed, capture_output=True, env=os.environ | ENVIRONMENT)
    except OSError as error:
        raise InputError(f"cannot run git: {error.strerror}. Install it to read a revision.") from None


def locate(path: str) -> tuple[Path, str]:
    """The root of the repository that holds a path, and the path from there. The path need not exist now."""
    real = Path(os.path.realpath(path))
    answer = _git(next(folder for folder in (real, *real.parents) if folder.is_dir()), "rev-parse", "--show-toplevel")
    if answer.returncode:
        said = answer.stderr.decode(errors="replace").strip().splitlines()[0]
        if "not a git repository" in said:
            raise NotInGit(
                f"{path}: this is not in a git repository, so it has no revisions. Compare two files instead."
            )
        raise InputError(f"{path}: git says: {said}")
    root = Path(os.fsdecode(answer.stdout.rstrip(b"\r\n"))).resolve()
    return root, real.relative_to(root).as_posix()


class Revision:
    """One file or folder at one revision."""

    def __init__(self, path: str, rev: str) -> None:
        if not isinstance(rev, str) or not rev or rev.startswith("-") or not rev.isprintable():
            raise InputError(f"{rev!r} is not a git revision. Give a branch, a tag or a commit.")
        self.path, self.rev = path, rev
        self.root, self.inside = locate(path)
        answer = _git(self.root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{rev}^{{commit}}")
        if answer.returncode:
            shallow = _git(self.root, "rev-parse", "--is-shallow-repository").stdout.strip() == b"true"
            remedy = (
                "This is a shallow clone: fetch the base first, or check out with fetch-depth: 0."
                if shallow
                else "Check its spelling, or fetch it. A branch that was never checked out is origin/NAME."
            )
            raise InputError(f"{path}: git has no revision {rev!r}. {remedy}")
        self.commit = answer.stdout.decode().strip()

    def _relative(self, listed: bytes) -> str:
        return os.fsdecode(listed) if self.inside == "." else os.fsdecode(listed)[len(self.inside) + 1 :]

    def tracked(self) -> set[str]:
        """The files that git tracks now, named as `files` names them."""
        listing = _git(self.root, "ls-files", "-z", "--", self.inside).stdout
        return {self._relative(name) for name in listing.split(b"\0") if name}

    def files(self, wanted: Callable[[str], bool] = lambda relative: not relative) -> dict[str, File]:
        """The wanted files, by their path within the folder. A path that is itself a file is named ""."""
        queries = {}
        for row in filter(None, _git(self.root, "ls-tree", "-rlz", self.commit, "--", self.inside).stdout.split(b"\0")):
            details, listed = row.split(b"\t", 1)
            mode, kind, blob, size = details.split()
            if kind == b"blob" and wanted(relative := self._relative(listed)):
                path = os.path.join(self.path, relative) if relative else self.path
                check_size(f"{path} at {self.rev}", int(size) if size.isdigit() else 0, path)
                queries[relative, path] = self.commit.encode() + b":" + listed if mode == SYMLINK else blob
        feed = b"".join(query + b"\n" for query in queries.values())
        answers = BytesIO(_git(self.root, "cat-file", "--batch", "--follow-symlinks", feed=feed).stdout)
        files = {}
        for relative, path in queries:
            name, header = f"{path} at {self.rev}", answers.readline().split()
            if header[1:2] != [b"blob"]:
                raise InputError(f"{name}: git does not have its contents. Fetch them, or mend the link.")
            files[relative] = File(path, name, answers.read(int(header[2]) + 1)[:-1])
        return files

    def file(self) -> File | None:
        return self.files().get("")
