"""Setting a folder up: a project file and notebooks for the routing file in it, or else the examples."""

import json
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from councilsim.core.errors import InputError
from councilsim.core.file import PathLike, as_path
from councilsim.core.policy import Policy
from councilsim.io import kit
from councilsim.io.files import has_near_its_start, read_file
from councilsim.io.git import Repository, run_git
from councilsim.loading import PROJECT_FILE, load_policy, read_policy
from councilsim.policies import KINDS
from councilsim.project.examples import NEEDS
from councilsim.project.file import stated_project
from councilsim.project.hosts import SIDE_FOLDERS, Hosts, hosts_among
from councilsim.project.inputs import Inputs
from councilsim.project.workflow import install_source, workflow_for

# Files in these are not a team's own.
SKIPPED_FOLDERS = ("node_modules", "site-packages", "venv", "__pycache__", "dist", "build")
# A team gates what it ships.
BEFORE_PRODUCTION = re.compile(r"\b(dev|development|local|staging)\b", re.IGNORECASE)


class Copied(NamedTuple):
    """What `init` did: the files that it has `written`, and those that it `kept` because they were there."""

    written: list[Path]
    kept: list[Path]


class Found(NamedTuple):
    """The routing file that a project is for, the `others` that might have been meant, and its `hosts`."""

    path: Path
    policy: Policy
    others: list[Path]
    hosts: Hosts = Hosts()


def init(
    folder: PathLike = os.curdir,
    policy: PathLike | None = None,
    *,
    workflow: bool = False,
    notebooks: bool = True,
    install_from: str | None = None,
) -> Copied:
    """Write a project file and notebooks for the routing file in a folder. No file is overwritten.

    A folder that has no routing file gets the examples and their notebooks.

    Args:
        folder: Where they go, such as the top of a repository. It need not exist.
        policy: The routing file. By default it is the one that the folder's project file names, or else it is sought.
        workflow: Whether to add a GitHub Actions workflow that gates pull requests, and checks that the notebooks run.
        notebooks: Whether to write the notebooks.
        install_from: The URL that the workflow installs councilsim from. By default, where this copy came from.

    Returns:
        The paths that were `written`, and the paths that were `kept` as they were.

    Example:
        >>> written, kept = cs.init("kit")
        >>> "model-council.ts" in [path.name for path in written], kept
        (True, [])
    """
    return set_up(folder, routing_file(folder, policy), notebooks, install_source(workflow, install_from))


def set_up(folder: PathLike, found: Found | None, notebooks: bool, source: str | None) -> Copied:
    """Write what a folder needs for a routing file, or with none, the examples. A `source` is for a workflow."""
    top = Path(as_path(folder))
    if found is None:
        files = {path: data for path, data in kit.example_files().items() if notebooks or path.parts[0] == "data"}
    else:
        files = kit.notebooks_for(found.policy.kind) if notebooks else {}
        files[Path(PROJECT_FILE)] = _project_text(found, top).encode()
    if source is not None:
        if found is None:
            raise InputError(f"{folder}: a workflow needs a routing file of your own. Name it with --policy FILE.")
        files.update([workflow_for(top, notebooks, source)])
    copied = Copied(written=[], kept=[])
    for relative, data in sorted(files.items()):
        path = Path(os.path.normpath(top / relative))
        (copied.written if kit.write_if_new(path, data) else copied.kept).append(path)
    return copied


def routing_file(folder: PathLike, given: PathLike | None, is_needed: bool = False) -> Found | None:
    """The routing file that was given, or that the folder's project file names, or the likeliest in the folder.

    A table that cannot be read may be a log, and is passed over, unless some routing file `is_needed`.
    """
    top = Path(as_path(folder))
    if top.is_file():
        raise InputError(
            f"{folder}: this is a file. Name a folder, which need not exist. A routing file goes with --policy."
        )
    if given is not None:
        policy = load_policy(given, None, {})
        return Found(Path(as_path(given)), policy, [], _hosts_in(_files_in(top), top, policy))
    if (top / PROJECT_FILE).exists():
        inputs = Inputs(stated_project(str(top / PROJECT_FILE)))
        return Found(Path(inputs.value("policy") or ""), inputs.policy, [])

    files = list(_files_in(top))
    likely = sorted(filter(_looks_like_a_policy, files), key=lambda path: _unlikeliness(path.relative_to(top)))
    policies: dict[Path, Policy] = {}
    errors = []
    for path in likely:
        try:
            with warnings.catch_warnings(action="ignore"):
                policies[path] = read_policy(read_file(str(path)))
        except InputError as error:
            errors.append(error)
    if not policies and errors and (is_needed or likely[0].suffix != ".csv"):
        # It is their routing file, and it has a fault. The examples would be no answer to that.
        raise errors[0]
    if not policies:
        return None
    path, *others = policies
    return Found(path, policies[path], others, _hosts_in(files, top, policies[path]))


def _hosts_in(files: Iterable[Path], top: Path, policy: Policy) -> Hosts:
    return hosts_among((path.relative_to(top) for path in files), top.absolute(), policy)


def _files_in(top: Path) -> Iterator[Path]:
    """What git does not ignore, less the folders that are projects of their own."""
    if not top.is_dir():
        return
    if Repository.around(top) is None:
        paths = [Path(folder, name) for folder, names in _walk(top) for name in names]
    else:
        listed = run_git(top, "ls-files", "-z", "--cached", "--others", "--exclude-standard").stdout
        paths = [top / name for name in os.fsdecode(listed).split("\0") if name]
    projects = {path.parent for path in paths if path.name == PROJECT_FILE and path.exists()}
    for path in paths:
        if projects.isdisjoint(path.parents) and not set(SKIPPED_FOLDERS).intersection(path.relative_to(top).parts):
            yield path


def _walk(top: Path) -> Iterator[tuple[str, list[str]]]:
    for folder, inner, names in os.walk(top):
        inner[:] = [name for name in inner if name not in SKIPPED_FOLDERS and not name.startswith(".")]
        yield folder, names


def _looks_like_a_policy(path: Path) -> bool:
    """A quick look, since a repository may have many thousands of files."""
    signs = [
        reader.sign
        for kind in KINDS
        for reader in kind.readers
        if path.suffix.lower() in reader.suffixes and reader.sign
    ]
    return has_near_its_start(path, signs)


def _unlikeliness(relative: Path) -> tuple[bool, bool, bool, int, str]:
    """A table with a job and a model may be a log, so it comes after any other kind of file."""
    name = relative.as_posix()
    is_a_copy = bool(SIDE_FOLDERS.search(name))
    return is_a_copy, relative.suffix == ".csv", bool(BEFORE_PRODUCTION.search(name)), len(relative.parts), name


def _project_text(found: Found, top: Path) -> str:
    relative = Path(os.path.relpath(found.path, top)).as_posix()
    own = {found.policy.cases_name, "proposed"}
    for kind in KINDS:
        if kind.name == found.policy.kind:
            own.update(option.name for option in kind.options)
    paths = {"policy": relative}
    if found.hosts.place is not None:
        paths[found.policy.cases_name] = found.hosts.place.as_posix()
    lines = [
        "# What councilsim's commands and notebooks are about. Paths start at this file.",
        *(f"{name} = {json.dumps(path, ensure_ascii=False)}" for name, path in paths.items()),
        "",
        "# Each of these adds to what they can tell you:",
        '# expect = "routing-rules.yaml"  # for the team\'s rules, which every change is held to',
        *(f"# {need.line.replace(', for', '  # for')}" for name, need in NEEDS.items() if name in own - paths.keys()),
        "# as_of = 2027-01-01  # for the day of prices and retirements, so that stored outputs do not age",
    ]
    return "\n".join(lines) + "\n"
