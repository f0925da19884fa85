"""`councilsim.toml`, which says once what a team's routing is."""

import os
import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from councilsim.core.errors import InputError, Problems
from councilsim.core.file import File
from councilsim.core.kind import ProjectTable, options_by_name
from councilsim.core.nodes import Node
from councilsim.core.options import Option
from councilsim.core.stated import Stated
from councilsim.core.thresholds import Thresholds
from councilsim.io.files import read_file
from councilsim.io.sources import BUILT_IN_NAME, DISK
from councilsim.loading import PROJECT_FILE
from councilsim.models.known import MODELS_TABLE
from councilsim.policies import KINDS
from councilsim.review.acceptances import Acceptance, read_acceptances

PROJECT_VARIABLE = "COUNCILSIM_PROJECT"
SHARED_KEYS = ("policy", "overrides", "cases", "expect")
# Paths that a question uses only if it is about them. No gate rests on these.
SIDE_KEYS = ("ledger", "proposed")
THRESHOLD_KEYS = ("max_calls_rise", "max_refusal_rise", "max_cost_rise")


@dataclass(frozen=True)
class ProjectFile:
    """What a project file says.

    `values` has those of the `SHARED_KEYS` and of the kinds' options that it gives, with paths from the working
    folder. `tables` has what it states in the kinds' own tables, and `side_paths` those of the `SIDE_KEYS`.
    """

    file: File | None = None
    values: Mapping[str, Any] = field(default_factory=dict)
    tables: Mapping[str, Mapping[str, Mapping[str, object]]] = field(default_factory=dict)
    accept: tuple[Acceptance, ...] = ()
    thresholds: Thresholds = field(default_factory=Thresholds)
    as_of: date | None = None
    side_paths: Mapping[str, str] = field(default_factory=dict)
    # False where the user asked for no project file.
    was_sought: bool = True

    @property
    def name(self) -> str:
        return self.file.name if self.file else PROJECT_FILE

    @property
    def stated(self) -> Stated:
        """Its tables, as a policy is told of them."""
        return Stated(self.name if self.file else "", self.tables, self.as_of)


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
        cause, _, position = str(error).removesuffix(")").partition(" (at ")
        place = f", {position}" if position.startswith("line") else ""
        raise InputError(f"{file.name}{place}: this is not valid TOML ({cause}). Mend the syntax.") from None
    root = Node(document, file.name, Problems())
    options = {name: option for name, option in options_by_name(KINDS).items() if option.in_project}
    tables = _project_tables()
    top = root.fields((), (*SHARED_KEYS, *SIDE_KEYS, *options, *THRESHOLD_KEYS, *tables, "accept", "as_of"))
    values: dict[str, object] = {
        key: _path(top[key], file, (BUILT_IN_NAME,) if key == "policy" else ()) for key in SHARED_KEYS
    }
    for name, option in options.items():
        values[name] = _option_value(top[name], option, file)
    project = ProjectFile(
        file,
        values={key: value for key, value in values.items() if value is not False and value not in (None, "")},
        tables={name: _statements_in(top[name], table) for name, table in tables.items()},
        accept=read_acceptances(top["accept"]),
        thresholds=Thresholds(*(_threshold(top[key], name) for key, name in zip(THRESHOLD_KEYS, Thresholds._fields))),
        as_of=top["as_of"].day(),
        side_paths={key: _path(top[key], file, ()) for key in SIDE_KEYS if top[key].given},
    )
    if top["overrides"].given and top["cases"].given:
        top["cases"].fail("a policy has overrides or cases, and never both. Keep one.")
    root.problems.raise_any()
    return project


def _project_tables() -> dict[str, ProjectTable]:
    return {table.name: table for table in (*(*kind.project_tables for kind in KINDS), MODELS_TABLE)}


def _statements_in(node: Node, table: ProjectTable) -> dict[str, dict[str, object]]:
    statements = {}
    for name, entry in node.entries().items():
        if inner := next((key for key, child in entry.entries().items() if _is_rest_of_name(key, child, table)), None):
            entry.fail(f'a name with a point in it needs quotes. Write [{table.name}."{name}.{inner}"].')
            continue
        # A table's only key must be there. Of several, any may be left out.
        keys = entry.fields(table.keys if len(table.keys) == 1 else (), table.keys)
        statements[name] = {key: read(keys[key]) for key, read in table.keys.items() if keys[key].given}
    return statements


def _is_rest_of_name(key: str, child: Node, table: ProjectTable) -> bool:
    """TOML reads `[models.gpt-4.1]` as a table `1` within `gpt-4`."""
    return isinstance(child.value, dict) and key not in table.keys


def _path(node: Node, file: File, built_in_names: Collection[str]) -> str:
    """A path from the working folder, or "" if none is given."""
    written = node.name()
    if written in built_in_names or not written or "\0" in written:
        return written
    path = os.path.join(os.path.dirname(file.path), os.path.expanduser(written))
    return os.path.normpath(path) if os.path.isabs(path) else os.path.relpath(path)


def _threshold(node: Node, name: str) -> Any:
    try:
        limit: float | None = Thresholds(**{name: node.value}).checked()._asdict()[name]
    except InputError as error:
        node.fail(str(error))
        return None
    # It is checked again when it is used, and as a bare number, 150% would then be refused.
    return f"{limit * 100:g}%" if name != "calls" and limit is not None and limit > 1 else limit


def _option_value(node: Node, option: Option, file: File) -> object:
    if option.is_path:
        return _path(node, file, option.built_in_names)
    if option.metavar is None:
        return node.flag(False)
    try:
        return option.load(node.value, DISK) if node.given and option.load else node.value
    except InputError as error:
        node.fail(str(error))
        return None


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
    statements: dict[str, object] = dict(project.values)
    if project.as_of is not None:
        statements["as_of"] = project.as_of
    for key, limit in zip(THRESHOLD_KEYS, project.thresholds):
        if limit is not None:
            statements[key] = limit if isinstance(limit, str) else f"{limit:g}"
    for table in _project_tables().values():
        for name, entry in project.tables.get(table.name, {}).items():
            statements |= {f"{table.name}.{name}.{key}": value for key, value in entry.items()}
    return {key: _as_toml(value) for key, value in statements.items()}


def _as_toml(value: object) -> str:
    if isinstance(value, frozenset):
        return f"[{', '.join(sorted(value))}]"
    if isinstance(value, tuple):
        return f"[{', '.join(map(_as_toml, value))}]" if len(set(value)) != 1 else _as_toml(value[0])
    if isinstance(value, float):
        return f"{value:.12g}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def stated_at_base(old: ProjectFile, new: ProjectFile) -> Stated:
    """What holds for the old side of a branch. A project file that is new says what was true all along."""
    if old.file is None:
        return new.stated
    tables = dict(old.tables)
    for table in _project_tables().values():
        if table.was_always_so:
            tables[table.name] = {**new.tables.get(table.name, {}), **old.tables[table.name]}
    return Stated(old.name, tables, old.as_of)
