"""Editing a host's settings: pure edits, a preview, and a write that changes only the edited cells' text."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import pandas as pd

from councilsim.core.blocks import Block, Text
from councilsim.core.errors import InputError, known_name
from councilsim.core.file import File
from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import records
from councilsim.io.editing.document import Document
from councilsim.io.editing.rewrite import Rewrite
from councilsim.io.examples import shown_name
from councilsim.io.files import cannot, read_file, replacing, sole_writer
from councilsim.policies.council.council import Council
from councilsim.policies.council.read.settings import Fleet, parse_maybe_settings
from councilsim.policies.council.rules.one_set import Offered
from councilsim.policies.council.rules.overrides import Overrides
from councilsim.policies.council.rules.roles import RoleView
from councilsim.policies.council.rules.spec import FIELDS, Pick
from councilsim.policies.council.settings.faults import Fault, fault_blocks, faults_in
from councilsim.policies.council.settings.preview import SettingsPreview
from councilsim.policies.council.settings.text import CELLS, drop_cell, masked_settings, set_cell
from councilsim.render.result import Result

CONTEXT_LINES = 5
NEW_FILE = b'{\n  "version": 1\n}\n'


@dataclass(frozen=True, repr=False)
class Settings(Result):
    """A host's settings file, to view and edit. `cs.load_settings` reads one.

    A *role* is a job that a host may override, and a *cell* is its override in one scenario. An edit gives new
    settings, and only `save` writes. While the file has `faults`, the host drops it, so every edit must mend one.

    Attributes:
        path: The file.
        council: The council that its host runs.
        stored: The file's bytes as they were read, or None if it was missing.
        data: Its bytes after the edits.

    Example:
        >>> edited = cs.load_settings("data/hosts/stock.json").set("orchestrator", "both", model="haiku")
        >>> edited.preview().frame()["model_new"].tolist()
        ['haiku']
        >>> edited.reset("orchestrator").changed
        False
    """

    path: str
    council: Council
    stored: bytes | None
    data: bytes

    @classmethod
    def read(cls, path: str, council: Council) -> Self:
        """The settings at a path, or empty ones if there is no file yet."""
        stored = _bytes_of(path)
        settings = cls(path, council, stored, data=NEW_FILE if stored is None else stored)
        # This refuses a malformed file, which no edit of a cell could mend.
        settings.overrides()
        return settings

    @property
    def changed(self) -> bool:
        """Whether there are edits to save."""
        return self.data != self.unedited().data

    def overrides(self) -> Overrides:
        """The edited settings as one override set, named after the file."""
        file = self._file
        stem = Path(self.path).stem
        fleet = Fleet()
        fleet.add("host" if stem == DEFAULTS else stem, file, parse_maybe_settings(file))
        return fleet.overrides()

    @cached_property
    def faults(self) -> tuple[Fault, ...]:
        """Each model or effort in the file that the council lacks."""
        return faults_in(self.overrides(), self.council)

    def refuse_faults(self) -> None:
        """Raise an InputError that names every fault, if there is one."""
        if self.faults:
            raise InputError(*(f"{fault.message} Set or reset this cell first." for fault in self.faults))

    def roles(self, provider: str | None = None) -> RoleView:
        """Show each role as the host runs it, so with no overrides while the file has faults.

        Args:
            provider: As for `Council.roles`.

        Returns:
            The role view.
        """
        return self.council.roles(None if self.faults else self.overrides(), provider=provider)

    def frame(self) -> pd.DataFrame:
        """The frame of `roles()`, with a row for each role in each scenario."""
        return self.roles().frame()

    def blocks(self) -> list[Block]:
        title = f"{self.path}, with unsaved edits" if self.changed else self.path
        return [Text(title), *fault_blocks(self.faults), *self.roles().blocks()]

    def set(self, job: str, scenario: str, model: str | None = None, effort: str | None = None) -> Self:
        """Store a cell. As the host does, this stores both of its fields.

        Args:
            job: A role, its job, or any job that has a fault.
            scenario: A scenario, or the host's name for it, such as `dual`.
            model: The model. By default the cell keeps its own, or else takes the table's.
            effort: The effort, likewise.

        Returns:
            The edited settings.
        """
        job = self._job_to_edit(job)
        scenario = self._scenario_to_edit(scenario)
        table_pick = self._table_pick(job, scenario)
        given = {"model": model, "effort": effort}
        for fault in self.faults:
            if fault.job == job and fault.scenario == scenario and given[fault.field] is None:
                raise InputError(f"{fault.message} Give another {fault.field}.")

        document = self._document()
        column = self.council.scenarios[scenario].column
        cell = document.get(*CELLS, job, column)
        stored_fields = {field: cell[field] for field in FIELDS if isinstance(cell, dict) and field in cell}
        pick = self.council.amended(table_pick._replace(**stored_fields), model, effort)
        set_cell(document, job, column, pick._asdict(), self.council)
        return self._edited(document)

    def clear(self, job: str, scenario: str) -> Self:
        """Drop one cell, and whatever that leaves empty in the file.

        Args:
            job: A role, its job, or any job that has a fault.
            scenario: A scenario, or the host's name for it.

        Returns:
            The edited settings.
        """
        return self._cleared(self._job_to_edit(job), [self._scenario_to_edit(scenario)])

    def reset(self, job: str) -> Self:
        """Drop every cell of a job.

        Args:
            job: A role, its job, or any job that has a fault.

        Returns:
            The edited settings.
        """
        return self._cleared(self._job_to_edit(job), list(self.council.scenarios))

    def choose_orchestrator(self, provider: str, role: str = "orchestrator") -> Self:
        """Do as the host's welcome screen does: use a role's pick for one provider alone where all are installed too.

        Args:
            provider: The provider that the user chooses.
            role: The role whose cell is set.

        Returns:
            The edited settings.
        """
        self.refuse_faults()
        pick = self.roles().pick(self._job_of_role(role), self.council.scenario_alone(provider))
        if pick is None:
            raise InputError(f"{role} has no cell for {provider} alone, so there is nothing to copy.")
        return self.set(role, self.council.fullest_scenario, pick.model, pick.effort)

    def preview(self) -> SettingsPreview:
        """Show what saving would change.

        Returns:
            A preview, with the seats that change as its `.frame()`, and a diff of the file as its `text`.
        """
        change = self.council.change_from(self.council, self.overrides(), self.unedited().overrides())
        text = Rewrite(self.unedited()._file, self.data, masked_settings).preview(CONTEXT_LINES)
        return SettingsPreview(path=self.path, seats=change.seats, text=text, faults=self.faults)

    def save(self) -> Self:
        """Write the edits, if there are any. A file that has changed since it was read is left alone, with an error.

        Returns:
            The settings as they are now stored.
        """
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

    def cells(self) -> dict[tuple[str, str], Offered]:
        """The fields of each cell that the file has, by its job and its scenario."""
        scenarios = {scenario.column: name for name, scenario in self.council.scenarios.items()}
        rows = records(self.overrides().frame())
        return {
            (row["job"], scenarios[row["scenario"]]): Offered(row["model"], row["effort"])
            for row in rows
            if row["scenario"] in scenarios
        }

    def edited_cells(self) -> dict[tuple[str, str], Offered | None]:
        """The cells that differ from the stored ones. One that was dropped has None."""
        before = self.unedited().cells()
        now = self.cells()
        return {cell: now.get(cell) for cell in {**before, **now} if before.get(cell) != now.get(cell)}

    def read_again(self) -> Self:
        """The file as it is now, with the same edits."""
        fresh = self.read(self.path, self.council)
        if fresh.stored == self.stored:
            return self
        for cell, offered in self.edited_cells().items():
            fresh = fresh.clear(*cell) if offered is None else fresh.set(*cell, *offered)
        return fresh

    def unedited(self) -> Self:
        """The settings as they are stored."""
        return replace(self, data=NEW_FILE if self.stored is None else self.stored)

    @property
    def _file(self) -> File:
        # The host reads it as JSON, whatever it is called.
        return File(f"{self.path}.json", shown_name(self.path), self.data)

    def _document(self) -> Document:
        return Document(self._file)

    def _table_pick(self, job: str, scenario: str) -> Pick:
        """What a cell shows with no override."""
        is_a_role = any(role.job == job for role in self.council.declared_roles.values())
        if not is_a_role:
            return self.council.picks.get((scenario, job), self.council.default)
        pick = self.council.roles().pick(job, scenario)
        if pick is None:
            raise InputError(
                f"{job} has no cell in {scenario}: the role view shows an em dash. "
                "Choose another scenario, or reset this one."
            )
        return pick

    def _cleared(self, job: str, scenarios: list[str]) -> Self:
        document = self._document()
        were_there = [drop_cell(document, job, self.council.scenarios[scenario].column) for scenario in scenarios]
        if any(were_there):
            return self._edited(document)
        self.refuse_faults()
        return self

    def _edited(self, document: Document) -> Self:
        edited = self.unedited()
        # Edits that cancel out give back the stored bytes, whatever their layout.
        if document.get() != edited._document().get():
            edited = replace(self, data=document.data)
        # An edit that mends no fault would seem to work, and do nothing on the host.
        if len(edited.faults) >= len(self.faults):
            self.refuse_faults()
        return edited

    def _job_to_edit(self, name: str) -> str:
        """A role's job, or any job with a fault: the host checks the cells even of jobs that it ignores."""
        if any(fault.job == name for fault in self.faults):
            return name
        try:
            return self._job_of_role(name)
        except InputError as error:
            raise InputError(*error.problems, *(fault.message for fault in self.faults)) from None

    def _job_of_role(self, name: str) -> str:
        """The job of a role, which may go by its own name or by its job's."""
        roles = self.council.declared_roles
        job_by_name = {role_name: role.job for role_name, role in roles.items()}
        job_by_name |= {role.job: role.job for role in roles.values()}
        if name in self.council.jobs and name not in job_by_name:
            raise InputError(f"a host ignores overrides of {name}. Use a role: {', '.join(roles)}.")
        return job_by_name[known_name("role", name, job_by_name)]

    def _scenario_to_edit(self, name: str) -> str:
        return known_name("settings scenario", self.council.scenario_named(name), self.council.scenarios)


def _bytes_of(path: str) -> bytes | None:
    return read_file(path).data if os.path.exists(path) else None
