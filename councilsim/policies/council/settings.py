"""Editing a host's settings: pure edits, a preview, and the one write that councilsim makes to a user's file."""

import json
import os
from dataclasses import dataclass, replace
from difflib import unified_diff
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd

from councilsim.core import limits
from councilsim.core.blocks import BAD, Block, Code, Heading, Items, Text
from councilsim.core.errors import InputError, known_name, unknown_name
from councilsim.core.file import File
from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import records
from councilsim.core.nodes import Keyed
from councilsim.io.documents import TOO_DEEP, keep_repeats, parse_json
from councilsim.io.files import cannot, read_file, replacing, sole_writer
from councilsim.policies.council.council import Council
from councilsim.policies.council.read.settings import Fleet, parse_maybe_settings
from councilsim.policies.council.rules.names import HOST_DROPS_FILE
from councilsim.policies.council.rules.overrides import Overrides
from councilsim.policies.council.rules.roles import RoleView
from councilsim.policies.council.rules.spec import FIELDS, Pick
from councilsim.policies.council.views.change import seat_changes
from councilsim.render.result import Result

KEYS_BEFORE_ROUTING = ("version", "appearance", "keybindings", "coachmarks")
NEW_FILE = b'{\n  "version": 1\n}\n'


class Literal(str):
    """A number as it was written, since Python and JavaScript print numbers differently."""


EXACT_JSON = json.JSONDecoder(object_pairs_hook=keep_repeats, parse_int=Literal, parse_float=Literal)


class Fault(NamedTuple):
    """A cell's model or effort that the council lacks. One is enough for the host to drop the whole file."""

    job: str
    scenario: str
    field: str
    message: str


@dataclass(frozen=True, repr=False)
class SettingsPreview(Result):
    """An edit's effect on the seats and on the file's text, and the `faults` that are left to mend.

    Values outside the overrides are masked.
    """

    path: str
    seats: pd.DataFrame
    text: str
    faults: tuple[Fault, ...] = ()

    rows_key = "changes"

    def frame(self) -> pd.DataFrame:
        return self.seats.copy()

    def blocks(self) -> list[Block]:
        if not self.text:
            return [Text(f"No change to {self.path}."), *_fault_blocks(self.faults)]
        seats = seat_changes(self.seats, 1) or [Text("No seat changes.")]
        return [*seats, Heading("The file, with other settings masked"), Code(self.text), *_fault_blocks(self.faults)]

    def details(self) -> dict[str, object]:
        return {"text": self.text}


@dataclass(frozen=True, repr=False)
class Settings(Result):
    """A host's settings file, to view and edit.

    `stored` is the file as it was read, None if it was missing, and `data` is the file after the edits. While the file
    has `faults`, its roles are the tables' values, and every edit must mend one.
    """

    path: str
    council: Council
    stored: bytes | None
    data: bytes

    @classmethod
    def read(cls, path: str, council: Council) -> Self:
        stored = _bytes_of(path)
        settings = cls(path, council, stored, NEW_FILE if stored is None else stored)
        settings.overrides()  # Refuses a malformed file, which no edit of a cell could mend.
        return settings

    @property
    def changed(self) -> bool:
        return self.data != self._original().data

    def overrides(self) -> Overrides:
        file, fleet, stem = File(self.path, self.path, self.data), Fleet(), Path(self.path).stem
        fleet.add("host" if stem == DEFAULTS else stem, file, parse_maybe_settings(file))
        return fleet.overrides()

    @cached_property
    def faults(self) -> tuple[Fault, ...]:
        """Each model or effort in the file that the council lacks."""
        overrides = self.overrides()
        scenarios = {scenario.column: name for name, scenario in self.council.scenarios.items()}
        choices = {"model": tuple(self.council.models), "effort": self.council.efforts}
        faults = []
        for entry, cell in enumerate(records(overrides.frame())):
            for field in FIELDS:
                if cell["scenario"] in scenarios and cell[field] not in (None, *choices[field]):
                    problem = unknown_name(field, cell[field], choices[field])
                    message = f"{overrides.where([entry])[0]}: {problem} {HOST_DROPS_FILE}"
                    faults.append(Fault(cell["job"], scenarios[cell["scenario"]], field, message))
        return tuple(faults)

    def refuse_faults(self) -> None:
        """Raise an InputError that names every fault, if there is one."""
        if self.faults:
            raise InputError(*(f"{fault.message} Set or reset this cell first." for fault in self.faults))

    def roles(self, provider: str | None = None) -> RoleView:
        """The roles as the host runs them, so with no overrides while the file has faults."""
        return self.council.roles(None if self.faults else self.overrides(), provider=provider)

    def frame(self) -> pd.DataFrame:
        return self.roles().frame()

    def set(self, job: str, scenario: str, model: str | None = None, effort: str | None = None) -> Self:
        """Store a cell. A field that is not given keeps its value, from the cell or else from the table."""
        job, scenario = self._job_to_edit(job), self._table(scenario)
        table_pick = self._table_pick(job, scenario)
        document = _with(self._document(), "routing", KEYS_BEFORE_ROUTING)
        tasks = document["routing"].setdefault("task", {})
        columns = [s.column for s in self.council.scenarios.values()]
        column = self.council.scenarios[scenario].column
        tasks[job] = _with(tasks.get(job, {}), column, columns[: columns.index(column)])
        cell = tasks[job][column] if isinstance(tasks[job][column], dict) else {}

        given = {"model": model, "effort": effort}
        for fault in self.faults:
            if (fault.job, fault.scenario) == (job, scenario) and given[fault.field] is None:
                raise InputError(f"{fault.message} Give another {fault.field}.")
        kept = table_pick._replace(**{field: cell[field] for field in FIELDS if type(cell.get(field)) is str})
        pick = self.council.amended(kept, model, effort)
        tasks[job][column] = pick._asdict() | {key: value for key, value in cell.items() if key not in FIELDS}
        return self._edited(document)

    def clear(self, job: str, scenario: str) -> Self:
        """Drop a cell, then its job if that is empty, then `routing` if that is."""
        return self._cleared(self._job_to_edit(job), [self._table(scenario)])

    def reset(self, job: str) -> Self:
        """Clear every cell of a role, or of a job that has a fault."""
        return self._cleared(self._job_to_edit(job), list(self.council.scenarios))

    def choose_orchestrator(self, provider: str, role: str = "orchestrator") -> Self:
        """The welcome's choice: copy the role's cell for that provider alone into its dual cell."""
        self.refuse_faults()
        pick = self.roles().pick(self._role_job(role), self.council.scenario_alone(provider))
        if pick is None:
            raise InputError(f"{role} has no cell for {provider} alone, so there is nothing to copy.")
        return self.set(role, self.council.fullest_scenario, *pick)

    def preview(self) -> SettingsPreview:
        """What saving would change."""
        before = self._original()
        seats = self.council.change_from(self.council, self.overrides(), before.overrides()).seats
        old, new = (_dumped(_masked(side._document())).split("\n") for side in (before, self))
        lines = unified_diff(old if self.stored is not None else [], new, self.path, self.path, n=5, lineterm="")
        return SettingsPreview(self.path, seats, "\n".join(lines) if self.changed else "", self.faults)

    def save(self) -> Self:
        """Write the edits, if there are any, and return the settings as now stored."""
        if not self.changed:
            return self
        try:
            Path(os.path.realpath(self.path)).parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise cannot("write", self.path, error) from None
        with sole_writer(self.path), replacing(self.path) as stream:
            stream.write(self.data)
            if _bytes_of(self.path) != self.stored:
                raise InputError(f"{self.path}: it changed since it was read, so it was left alone. Read it again.")
        return replace(self, stored=self.data)

    def _original(self) -> Self:
        return replace(self, data=NEW_FILE if self.stored is None else self.stored)

    def _document(self) -> dict[str, Any]:
        document: dict[str, Any] = parse_json(self.data.decode(), self.path, decoder=EXACT_JSON)
        return document

    def _table_pick(self, job: str, scenario: str) -> Pick:
        """What a cell shows with no override."""
        if all(role.job != job for role in self.council.declared_roles.values()):
            return self.council.picks.get((scenario, job), self.council.default)
        if (pick := self.council.roles().pick(job, scenario)) is None:
            raise InputError(
                f"{job} has no cell in {scenario}: the role view shows an em dash. "
                "Choose another scenario, or reset this one."
            )
        return pick

    def _cleared(self, job: str, scenarios: list[str]) -> Self:
        document = self._document()
        dropped = [_drop(document, ["routing", "task", job, self.council.scenarios[s].column]) for s in scenarios]
        if any(dropped):
            return self._edited(document)
        self.refuse_faults()
        return self

    def _edited(self, document: dict[str, Any]) -> Self:
        """An edit that mends no fault would seem to work, and do nothing on the host."""
        edited = self._holding(document)
        if len(edited.faults) >= len(self.faults):
            self.refuse_faults()
        return edited

    def _holding(self, document: dict[str, Any]) -> Self:
        """Edits that cancel out give back the stored bytes, whatever their layout."""
        try:
            text, original = _dumped(document), self._original()
            same = text == _dumped(original._document())
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from None
        return original if same else replace(self, data=(text + "\n").encode(errors="backslashreplace"))

    def _job_to_edit(self, name: str) -> str:
        """A role's job, or any job with a fault: the host checks the cells even of jobs that it ignores."""
        if any(fault.job == name for fault in self.faults):
            return name
        try:
            return self._role_job(name)
        except InputError as error:
            raise InputError(*error.problems, *(fault.message for fault in self.faults)) from None

    def _role_job(self, name: str) -> str:
        jobs = {role_id: role.job for role_id, role in self.council.declared_roles.items()}
        jobs |= {job: job for job in jobs.values()}
        if name in self.council.jobs and name not in jobs:
            raise InputError(
                f"a host ignores overrides of {name}. Use a role: {', '.join(self.council.declared_roles)}."
            )
        return jobs[known_name("role", name, jobs)]

    def _table(self, scenario: str) -> str:
        return known_name("settings scenario", self.council.scenario_named(scenario), self.council.scenarios)

    def blocks(self) -> list[Block]:
        title = f"{self.path}, with unsaved edits" if self.changed else self.path
        return [Text(title), *_fault_blocks(self.faults), *self.roles().blocks()]


def _bytes_of(path: str) -> bytes | None:
    return read_file(path).data if os.path.exists(path) else None


def _drop(members: dict[str, Any], path: list[str]) -> bool:
    """Delete what is at a path, and each object that this leaves empty. False if nothing is there."""
    key, *rest = path
    if key not in members or (rest and not _drop(members[key], rest)):
        return False
    if not rest or not members[key]:
        del members[key]
    return True


def _with(members: dict[str, Any], key: str, after: Any) -> dict[str, Any]:
    """An object that has `key`, placed where the host would write it: behind the keys that come before it."""
    if key in members:
        return members
    pairs = list(members.items())
    pairs.insert(max((n + 1 for n, (other, _) in enumerate(pairs) if other in after), default=0), (key, {}))
    members.clear()
    members.update(pairs)
    return members


def _dumped(value: Any, depth: int = 0) -> str:
    """As `JSON.stringify(value, null, 2)` writes it."""
    if depth > limits.NESTING:
        raise InputError(TOO_DEEP)
    if isinstance(value, Keyed):
        raise InputError(f"the key {value.repeats[0][0]!r} is repeated, and saving would lose one. Remove one first.")
    if isinstance(value, Literal):
        return value
    if not value or not isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, dict):
        (opening, closing), lines = "{}", [f"{_dumped(k)}: {_dumped(v, depth + 1)}" for k, v in value.items()]
    else:
        (opening, closing), lines = "[]", [_dumped(item, depth + 1) for item in value]
    indent = "\n" + "  " * depth
    return opening + ",".join(f"{indent}  {line}" for line in lines) + indent + closing


def _masked(value: Any, path: tuple[str, ...] = ()) -> Any:
    """The document with an ellipsis for every value but the version and the overrides."""
    if path == ("version",) or (len(path) == 5 and path[4] in FIELDS and isinstance(value, str)):
        return value
    if isinstance(value, dict) and len(path) < 5 and path[:2] == ("routing", "task")[: len(path)]:
        return {key: _masked(child, (*path, key)) for key, child in value.items()}
    return Literal("…")


def _fault_blocks(faults: tuple[Fault, ...]) -> list[Block]:
    if not faults:
        return []
    warning = Text("The host runs on the tables alone, until these cells are set or reset.", BAD)
    return [warning, Items([[fault.message] for fault in faults])]
