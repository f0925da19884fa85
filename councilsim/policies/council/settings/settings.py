"""Editing a host's settings: pure edits, a preview, and a write that changes only the edited cells' text."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import pandas as pd

from councilsim.core.blocks import Block, Text
from councilsim.core.errors import InputError, known_name
from councilsim.core.file import File
from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import records
from councilsim.io.editing.rewrite import Rewrite
from councilsim.io.examples import shown_name
from councilsim.io.files import cannot, read_file
from councilsim.io.writing import replace_files
from councilsim.policies.council.council import Council
from councilsim.policies.council.read.settings import Fleet, parse_maybe_settings
from councilsim.policies.council.rules.one_set import Offered
from councilsim.policies.council.rules.overrides import Overrides
from councilsim.policies.council.rules.roles import RoleView
from councilsim.policies.council.rules.spec import FIELDS, Pick
from councilsim.policies.council.settings.clashes import Asked, Cell, Clash, clashes_in
from councilsim.policies.council.settings.faults import Fault, fault_blocks, faults_in
from councilsim.policies.council.settings.preview import SettingsPreview
from councilsim.policies.council.settings.text import SettingsText, masked_settings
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
        first: Its bytes before any save, which edits that cancel out give back.
        asked: The fields that the edits give each cell. One with none is dropped.
        clashes: The edited fields that `read_again` found changed in the file too. Nothing is saved until each is set
            again, or its edit is taken back.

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
    first: bytes = field(compare=False)
    asked: Mapping[Cell, Asked] = field(default=frozendict(), compare=False)
    clashes: tuple[Clash, ...] = ()

    @classmethod
    def read(cls, path: str, council: Council) -> Self:
        """The settings at a path, or empty ones if there is no file yet."""
        stored = _bytes_of(path)
        data = NEW_FILE if stored is None else stored
        settings = cls(path, council, stored, data, first=data)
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
        if self._is_a_role(job) and self._role_pick(job, scenario) is None:
            raise InputError(
                f"{job} has no cell in {scenario}: the role view shows an em dash. "
                "Choose another scenario, or reset this one."
            )
        # This refuses an unknown model or effort, and an edit that gives neither.
        self.council.amended(self.council.default, model, effort)
        given = {name: value for name, value in zip(FIELDS, (model, effort)) if value is not None}
        return self._if_it_helps(self._with((job, scenario), {**self.asked.get((job, scenario), {}), **given}, given))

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
        if self.clashes:
            raise InputError(*(f"{clash.message} Set it again, or take your edit back." for clash in self.clashes))
        if not self.changed:
            return self
        self.unedited()._if_it_helps(self)
        try:
            Path(os.path.realpath(self.path)).parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise cannot("write", self.path, error) from None
        replace_files([(File(self.path, self.path, self.stored or b""), self.data)])
        return replace(self, stored=self.data, asked=frozendict())

    def cells(self) -> dict[tuple[str, str], Offered]:
        """The fields of each cell that the file has, by its job and its scenario."""
        return dict(self._cells)

    @cached_property
    def _cells(self) -> dict[Cell, Offered]:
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

    def shown(self, job: str, scenario: str) -> dict[str, str]:
        """The model and the effort of a `job` in a `scenario`: those of its cell, sound or not, or else the table's."""
        own = self.cells().get((job, scenario), Offered(None, None))
        table_pick = self._role_pick(job, scenario) or self.council.picks.get((scenario, job), self.council.default)
        return {name: mine or theirs for name, mine, theirs in zip(FIELDS, own, table_pick)}

    def read_again(self) -> Self:
        """The file as it is now, with the same edits, merged field by field. Look at its `clashes` and `faults`."""
        stored = self.read(self.path, self.council)
        if stored.stored == self.stored:
            return self
        if stored.stored is None and self.changed:
            raise InputError(f"{self.path}: the file is gone. Your edits are kept for when it is back.")
        fresh = stored
        clashes = {clash[:3]: clash for clash in self.clashes}
        for cell, asked in self.asked.items():
            now = stored.shown(*cell)
            fresh = fresh._with(cell, asked)
            if asked or cell in stored.cells():
                clashes |= {each[:3]: each for each in clashes_in(cell, asked, self.unedited().shown(*cell), now)}
        unsettled = (each for each in clashes.values() if stored.shown(*each[:2])[each.field] == each.theirs)
        return replace(fresh, clashes=tuple(unsettled))

    def settled(self, clash: Clash, keeps_the_edit: bool) -> Self:
        """The settings without one `clash`: with our edit if it `keeps_the_edit`, or else with the file's value."""
        others = tuple(each for each in self.clashes if each != clash)
        if keeps_the_edit:
            return replace(self, clashes=others)
        fresh = self.unedited()
        for cell, asked in self.asked.items():
            rest = {name: value for name, value in asked.items() if (*cell, name) != clash[:3]}
            if cell != clash[:2] or rest:
                fresh = fresh._with(cell, rest)
        return replace(fresh, clashes=tuple(each for each in others if each[:2] in fresh.asked))

    def unedited(self) -> Self:
        """The settings as they are stored."""
        return replace(self, data=NEW_FILE if self.stored is None else self.stored, asked=frozendict(), clashes=())

    @property
    def _file(self) -> File:
        # The host reads it as JSON, whatever it is called.
        return File(f"{self.path}.json", shown_name(self.path), self.data)

    def _text(self, data: bytes) -> SettingsText:
        return SettingsText(self._file._replace(data=data), self.council)

    def _is_a_role(self, job: str) -> bool:
        return any(role.job == job for role in self.council.declared_roles.values())

    @cached_property
    def _table_roles(self) -> RoleView:
        return self.council.roles()

    def _role_pick(self, job: str, scenario: str) -> Pick | None:
        """What a role's cell shows with no override."""
        return self._table_roles.pick(job, scenario) if self._is_a_role(job) else None

    def _cleared(self, job: str, scenarios: list[str]) -> Self:
        edited = self
        for scenario in scenarios:
            edited = edited._with((job, scenario), {})
        return self._if_it_helps(edited)

    def _with(self, cell: Cell, asked: Asked, settles: Collection[str] = FIELDS) -> Self:
        """These settings with one more edit, which `settles` any clash in some fields."""
        job, scenario = cell
        column = self.council.scenarios[scenario].column
        text, first = self._text(self.data), self._text(self.first)
        if asked:
            text.set_cell(job, column, self.shown(job, scenario) | dict(asked))
        else:
            text.drop_cell(job, column, first)
        data = text.rewrite().data
        # Edits that cancel out give back the earlier bytes, whatever their layout.
        earlier = (
            each for each in (self.unedited().data, self.first) if self._text(each).says_the_same_as(self._text(data))
        )
        clashes = tuple(each for each in self.clashes if each[:2] != cell or each.field not in settles)
        edited = replace(self, data=next(earlier, data), clashes=clashes)
        # A reset of what was not there asks nothing of a cell that somebody else adds.
        is_idle = not asked and cell not in self.unedited().cells()
        others = {place: each for place, each in self.asked.items() if place != cell}
        return replace(edited, asked=frozendict(others if is_idle else {**self.asked, cell: asked}))

    def _if_it_helps(self, edited: Self) -> Self:
        """An edit that mends no fault would seem to work, and do nothing on the host."""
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
