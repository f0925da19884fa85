"""The hosts' settings in a repository. A gate cannot see a host that it was not told of."""

import os
import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from councilsim.core.errors import InputError
from councilsim.core.findings import ERROR, UNSEEN_INPUT, Finding
from councilsim.core.policy import Policy
from councilsim.io.folders import paths_within
from councilsim.io.git import run_git
from councilsim.io.revision import Revision
from councilsim.io.sources import loaded_cases
from councilsim.loading import kind_of

# Files in these are more likely to be copies than the real thing.
SIDE_FOLDERS = re.compile(r"test|fixture|example|sample|docs?/|old|backup|proposed", re.IGNORECASE)


class Hosts(NamedTuple):
    """The hosts' `files`, and the one `place` from which all of them can be read, if there is one."""

    files: tuple[Path, ...] = ()
    place: Path | None = None


def hosts_among(files: Iterable[Path], top: Path, policy: Policy) -> Hosts:
    """The hosts among some files of the folder `top`. The files are given, and returned, by their paths within it."""
    fleets = _fleets_of(files, top, policy)
    if not fleets:
        return Hosts()
    shared = Path(os.path.commonpath(list(fleets.values())))
    places = [shared.relative_to(top)] if top in shared.parents else []
    if len(fleets) == 1:
        places += fleets
    for place in places:
        with suppress(InputError), warnings.catch_warnings(action="ignore"):
            loaded_cases(top / place, policy)
            return Hosts(tuple(fleets), place)
    return Hosts(tuple(fleets))


def unread_hosts(base: Revision, folder: str, policy: Policy, cases: object) -> list[Path]:
    """The hosts' files in a folder that have changed since the base, and are not among the overrides."""
    top = Path(os.path.realpath(folder))
    if kind_of(policy).fleet_of is None or not top.is_relative_to(base.repository.root):
        return []
    listed = run_git(top, "diff", "--name-only", "--relative", "-z", base.commit_id, "--", "*.json").stdout
    changed = _fleets_of(map(Path, filter(None, os.fsdecode(listed).split("\0"))), top, policy)
    read = _real_paths_in(os.fspath(cases)) if changed and isinstance(cases, str | os.PathLike) else set()
    files = (top / file for file in changed)
    return [Path(os.path.relpath(file)) for file in files if file.exists() and os.path.realpath(file) not in read]


def host_not_read(file: Path, top: str) -> Finding:
    """The finding for a changed host that a project leaves out."""
    return Finding(
        UNSEEN_INPUT,
        ERROR,
        message=f"{file} holds a host's settings and has changed, but it is not among the overrides.",
        where=str(file),
        subject=Path(os.path.relpath(file, top)).as_posix(),
        example="A job may no longer run on that host.",
        remedy="Name its folder as overrides in councilsim.toml. For several folders, name one of links to them.",
        certain=False,
    )


def _fleets_of(files: Iterable[Path], top: Path, policy: Policy) -> dict[Path, Path]:
    """Each file that is a host's, with the folder that its fleet would be in."""
    fleet_of = kind_of(policy).fleet_of
    if fleet_of is None:
        return {}
    own_files = (file for file in files if not SIDE_FOLDERS.search(f"{file.parent.as_posix()}/"))
    return {file: fleet for file in own_files if (fleet := fleet_of(top / file)) is not None}


def _real_paths_in(path: str) -> set[str]:
    files = (os.path.join(path, relative) for relative in paths_within(path)) if os.path.isdir(path) else [path]
    return set(map(os.path.realpath, files))
