"""`councilsim.toml`, which says once what a team's routing is."""

import os
import tomllib
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from councilsim.acceptances import Acceptance, read_acceptances
from councilsim.budgeting.change import Thresholds
from councilsim.document import Node
from councilsim.errors import InputError, InputWarning, Problems, some
from councilsim.formats.files import File, read_file
from councilsim.formats.load import BUILT_IN_NAME, PROJECT_FILE, WORKLOADS

PROJECT_VARIABLE = "COUNCILSIM_PROJECT"
PATH_KEYS = ("policy", "overrides", "cases", "expect", "workload", "project", "capabilities")
THRESHOLD_KEYS = ("max_calls_rise", "max_refusal_rise", "max_cost_rise")
# Keys that are checked, and that nothing reads.
RESERVED_KEYS = ("traffic", "as_of", "providers", "models")


@dataclass(frozen=True)
class ProjectFile:
    """What a project file says. `paths` has each of the `PATH_KEYS` that it gives, from the working folder."""

    file: File | None = None
    paths: Mapping[str, str] = field(default_factory=dict)
    live: Mapping[str, bool] = field(default_factory=dict)
    installed: Mapping[str, frozenset[str]] = field(default_factory=dict)
    accept: tuple[Acceptance, ...] = ()
    thresholds: Thresholds = field(default_factory=Thresholds)
    strict: bool = False
    # False where the user asked for no project file.
    was_sought: bool = True

    @property
    def name(self) -> str:
        return self.file.name if self.file else PROJECT_FILE


def find_project(start: str | None = None) -> str | None:
    """The nearest project file from a folder upwards, as far as the root of its repository.

    With no folder it is the one that `COUNCILSIM_PROJECT` names, or else the nearest from the working folder.
    """
    if start is None and os.environ.get(PROJECT_VARIABLE):
        return os.environ[PROJECT_VARIABLE]
    folder = Path(start or os.curdir).resolve()
    for place in (folder, *folder.parents):
        if os.path.lexists(place / PROJECT_FILE):
            return os.path.relpath(place / PROJECT_FILE)
        if os.path.lexists(place / ".git"):
            break
    return None


def stated_project(path: str | None) -> ProjectFile:
    """What the project file at a path says. With no path, nothing is stated."""
    return ProjectFile() if path is None else read_project(read_file(path))


def read_project(file: File) -> ProjectFile:
    """Check a project file, and give every fault in it at once."""
    try:
        document = tomllib.loads(file.text(may_be_empty=True))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{file.name}: this is not valid TOML: {error}. Mend the syntax.") from None
    root = Node(document, file.name, Problems())
    top = root.fields((), (*PATH_KEYS, *THRESHOLD_KEYS, "strict", "jobs", "hosts", "accept", *RESERVED_KEYS))
    project = ProjectFile(
        file,
        paths={key: _path(key, top[key].name(), file) for key in PATH_KEYS if top[key].given},
        live={job: node.fields(["live"])["live"].flag(True) for job, node in top["jobs"].entries().items()},
        installed={host: _harnesses(node) for host, node in top["hosts"].entries().items()},
        strict=top["strict"].flag(False),
        accept=read_acceptances(top["accept"]),
        thresholds=Thresholds(*(_threshold(top[key], name) for key, name in zip(THRESHOLD_KEYS, Thresholds._fields))),
    )
    if top["overrides"].given and top["cases"].given:
        top["cases"].fail("overrides are for a council, and cases for a matrix or a chain. Keep one.")
    _check_reserved(top)
    root.problems.raise_any()
    reserved = [key for key in RESERVED_KEYS if top[key].given]
    if reserved and file.commit is None:
        message = f"{file.name}: this version of councilsim does not use {some(reserved, 4)}."
        warnings.warn(message, InputWarning, stacklevel=1)
    return project


def _path(key: str, written: str, file: File) -> str:
    is_built_in = written == BUILT_IN_NAME if key == "policy" else key == "workload" and written in WORKLOADS
    if is_built_in or not written or "\0" in written:
        return written
    path = os.path.join(os.path.dirname(file.path), os.path.expanduser(written))
    return os.path.normpath(path) if os.path.isabs(path) else os.path.relpath(path)


def _harnesses(host: Node) -> frozenset[str]:
    return frozenset(item.name() for item in host.fields(["installed"])["installed"].items())


def _threshold(node: Node, name: str) -> float | None:
    try:
        return getattr(Thresholds(**{name: node.value}).checked(), name)
    except InputError as error:
        node.fail(str(error))
        return None


def _check_reserved(top: Mapping[str, Node]) -> None:
    top["traffic"].name()
    dates = [top["as_of"]]
    for provider in top["providers"].entries().values():
        keys = provider.fields((), ("includes", "availability"))
        keys["availability"].number(None, 0, 1)
        for item in keys["includes"].items():
            item.name()
    for model in top["models"].entries().values():
        keys = model.fields((), ("efforts", "retires"))
        dates.append(keys["retires"])
        for item in keys["efforts"].items():
            item.name()
    for node in dates:
        if node.given and not isinstance(node.value, date):
            node.fail("expected a date such as 2027-01-02, without quotes.")


def project_edits(old: ProjectFile, new: ProjectFile) -> Iterator[str]:
    """A sentence for each statement that differs between two project files, but for added acceptances."""
    before = _statements(old)
    after = _statements(new)
    for key in before | after:
        if before.get(key) != after.get(key):
            yield f"In {new.name}, {key} goes from {before.get(key, 'nothing')} to {after.get(key, 'nothing')}."
    for entry in old.accept:
        if entry not in new.accept:
            yield f"In {new.name}, the acceptance of {entry.code} for {entry.subject} is removed."


def _statements(project: ProjectFile) -> dict[str, str]:
    statements = dict(project.paths)
    if project.strict:
        statements["strict"] = "true"
    for key, limit in zip(THRESHOLD_KEYS, project.thresholds):
        if limit is not None:
            statements[key] = f"{limit:g}"
    for job, is_live in project.live.items():
        statements[f"jobs.{job}.live"] = str(is_live).lower()
    for host, harnesses in project.installed.items():
        statements[f"hosts.{host}.installed"] = f"[{', '.join(sorted(harnesses))}]"
    return statements
