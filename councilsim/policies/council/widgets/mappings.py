"""The widget that edits one host's settings, as its Model Mappings page does."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from councilsim.core.blocks import BAD, WARN, Grid, GridCell, GridRow, Text, Verdict, Why
from councilsim.core.errors import InputError
from councilsim.core.file import PathLike
from councilsim.core.frames import records
from councilsim.core.words import counted
from councilsim.io.examples import is_an_example, path_named, shown_name
from councilsim.io.sources import case_files
from councilsim.policies.council.council import Council
from councilsim.policies.council.read.councils import as_council
from councilsim.policies.council.read.overrides import host_name, override_files
from councilsim.policies.council.rules.overrides import Overrides
from councilsim.policies.council.rules.spec import DEGRADED, Pick
from councilsim.policies.council.rules.words import provider_words, scenario_words
from councilsim.policies.council.settings.clashes import Clash
from councilsim.policies.council.settings.settings import Settings
from councilsim.policies.council.verbs import load_settings
from councilsim.render.controls import Button, Choice, Control, Item, Row, named
from councilsim.render.panel import Panel

NO_SETTINGS = "A host's settings are its client-settings.json. Put copies in a folder, and name that as the overrides."


class ModelMappings(Panel):
    """A widget that edits a host's settings in a grid of its roles, and shows what saving would change.

    `.result` is the settings with the edits so far. Nothing is written until Save is pressed.

    Args:
        settings: A host's settings, or the path of their file. Or the overrides of several hosts, to choose among.
        council: The council to read a path against. By default, the built-in one.

    Example:
        >>> mappings = cs.widgets.ModelMappings("data/hosts/stock.json")
        >>> mappings.choose("lens-draft", "both")
        >>> mappings.use("Effort", "low")
        >>> mappings.result.changed
        True
    """

    def __init__(self, settings: Settings | Overrides | PathLike, council: Council | None = None) -> None:
        self._council = settings.council if isinstance(settings, Settings) else as_council(council, "a settings file")
        self._paths = _settings_files(settings) if isinstance(settings, Overrides) else {}
        self._settings: Settings | None = None
        # Why the file could not be read, the last time that it was tried.
        self._unreadable: str | None = None
        if isinstance(settings, Settings):
            self._settings = settings.read_again()
        elif not isinstance(settings, Overrides):
            self._settings = load_settings(settings, self._council)
        elif self._paths:
            self._settings = load_settings(next(iter(self._paths.values())), self._council)

        self._providers = [
            provider
            for provider, harness in self._council.providers.items()
            if self._council.scenario_for(harness) != DEGRADED
        ]
        self._provider = next(iter(self._providers), None)
        super().__init__()

    @property
    def result(self) -> Settings:
        """The settings, with the edits so far."""
        if self._settings is None:
            raise InputError(f"these overrides have no host's settings. {NO_SETTINGS}")
        return self._settings

    def draw_top(self) -> Sequence[Item]:
        if self._settings is None:
            return [Verdict("There is no settings file to edit", "", [NO_SETTINGS])]
        settings = self._settings
        name = shown_name(settings.path)
        waiting = ["Your edits wait until that is mended."] if settings.changed else []
        if self._unreadable:
            return [Verdict(f"{name} cannot be read now", BAD, [self._unreadable, *waiting])]
        if settings.clashes:
            return [
                Verdict(f"{name} was changed by somebody else too", WARN, ["Choose which value to keep, and save."])
            ]
        if settings.stored is None:
            return [
                Verdict(
                    f"{name} does not exist", WARN, ["Check the path. If it is right, edit a cell and create the file."]
                )
            ]
        if settings.faults:
            return [Verdict(f"The host drops {name}", BAD, [settings.faults[0].message, *waiting])]
        if is_an_example(settings.path):
            return [Verdict(name, "", ["This is an installed example, so edits can be tried, and not saved."])]
        if not settings.changed:
            return [Verdict(name, "", ["Choose a cell to override it on this host."])]
        return [
            Verdict(
                f"{name}: {counted(len(settings.edited_cells()), 'cell')} edited",
                "",
                ["Nothing is written until you save."],
            )
        ]

    def draw_controls(self) -> Sequence[Item]:
        if self._settings is None:
            return []
        settings = self._settings
        choices: list[Control] = []
        if len(self._paths) > 1:
            choices.append(
                Choice("Host", self._open, settings.path, {path: name for name, path in self._paths.items()})
            )
        if self._provider is not None:
            providers = {name: provider_words(name) for name in self._providers}
            choices.append(Choice("Enabled provider", partial(setattr, self, "_provider"), self._provider, providers))
        buttons = [
            Button("Save", self._save, "Create the file" if settings.stored is None else "", True, settings.changed),
            Button("Read the file again", self._read_again),
            Button("Discard the edits", self._discard, is_enabled=settings.changed),
        ]
        if is_an_example(settings.path):
            del buttons[0]
        if self._unreadable and not os.path.exists(settings.path):
            buttons.append(Button("Write the file again", self._write_again))
        return [Row(choices), Row(buttons), *map(self._choice_for, settings.clashes)]

    def _choice_for(self, clash: Clash) -> Row:
        def settle(keeps_the_edit: bool) -> None:
            self._settings = self.result.settled(clash, keeps_the_edit)

        what = f"{clash.field} of {clash.job} in {clash.scenario}"
        ours = Button(f"Keep my {what}", partial(settle, True), "Keep mine")
        words = f"The {what}: yours is {clash.ours or 'reset'}, and the file's is {clash.theirs}."
        return Row([words, ours, Button(f"Keep the file's {what}", partial(settle, False), "Keep the file's")])

    def draw_main(self) -> Sequence[Item]:
        if self._settings is None:
            return []
        if not self._council.declared_roles:
            return [Text("This council declares no roles, so a host's settings can override nothing.")]
        grid = self._grid()
        self.keep_cell_within(grid)
        return [grid, *self._settings.preview().blocks()] if self._settings.changed else [grid]

    def _grid(self) -> Grid:
        view = self.result.roles(self._provider)
        stored = self.result.unedited()
        columns = {scenario: heading for heading, scenario in reversed(view.columns().items())}
        faults = {(fault.job, fault.scenario) for fault in self.result.faults}
        cells: dict[str, dict[str, GridCell]] = {}
        clashes = {clash[:2] for clash in self.result.clashes}
        for row in records(view.cells):
            place = (row["job"], row["scenario"])
            # While the host drops the file, the view has the tables' values, and these are the file's own.
            now, old = self.result.shown(*place), stored.shown(*place)
            cell = GridCell(now["model"], now["effort"], self._council.models.get(now["model"]))
            if place in faults:
                cell = cell._replace(marks=("has a fault",), look="broken")
            elif place in clashes:
                cell = cell._replace(marks=("changed in the file too",), look="broken")
            elif place in self.result.cells():
                cell = cell._replace(marks=("◆ override",), look="notable")
            elif row["model"] is None:
                cell = GridCell(None, marks=("—",))
            was = f"{old['model']} {old['effort']}" if now != old else None
            cells.setdefault(row["role"], {})[row["scenario"]] = cell._replace(was=was)

        headings = {
            name: f"{columns[name]}: {scenario_words(self._council, name)}"
            if self._provider
            else scenario_words(self._council, name)
            for name in self._council.scenarios
            if name in columns
        }
        rows = [GridRow(role.job, cells[name], role.label) for name, role in self._council.declared_roles.items()]
        # A fault in a job that is no role must be within reach too, since it makes the host drop the file.
        for job in sorted({job for job, _ in faults}.difference(row.name for row in rows)):
            rows.append(
                GridRow(
                    job,
                    {name: GridCell(None, marks=("has a fault",), look="broken") for own, name in faults if own == job},
                )
            )
        headings |= {name: scenario_words(self._council, name) for _, name in sorted(faults) if name not in headings}
        return Grid("role", headings, rows, list(self._council.providers))

    def draw_side(self) -> Sequence[Item]:
        if self._settings is None or self.cell is None:
            return []
        job, scenario = self.cell
        context = f"{job} · {scenario_words(self._council, scenario)}"
        is_stored = self.cell in self._settings.cells()
        reset = Row([Button("Reset this cell", partial(self._reset, job, scenario), is_enabled=is_stored)])
        is_a_role = any(role.job == job for role in self._council.declared_roles.values())
        if not is_a_role or self._council.roles().pick(job, scenario) is None:
            return [Why(context, "No cell", ["The host's page has nothing to set here."], []), reset]
        pick = Pick(**self._settings.shown(job, scenario))

        def edit(field: str, value: str) -> None:
            self._settings = self.result.set(job, scenario, **{field: value})

        sentence = "This host overrides the table." if is_stored else "This host follows the table."
        # A role's constant, or a cell with a fault, may name what the council lacks.
        models = named([*self._council.models, pick.model])
        choices = [
            Choice("Model", partial(edit, "model"), pick.model, models),
            Choice("Effort", partial(edit, "effort"), pick.effort, named([*self._council.efforts, pick.effort])),
        ]
        return [Why(context, f"{pick.model} at {pick.effort} effort", [sentence], []), Row(choices), reset]

    def _open(self, path: str) -> None:
        if self.result.changed:
            raise InputError("this host has edits. Save them or discard them first.")
        self._settings, self._unreadable = load_settings(path, self._council), None

    def _reset(self, job: str, scenario: str) -> None:
        self._settings = self.result.clear(job, scenario)

    def _discard(self) -> None:
        self._settings = self.result.unedited()
        with suppress(InputError):
            self._read_again()

    def _read_again(self) -> str:
        try:
            self._settings, self._unreadable = self.result.read_again(), None
        except InputError as error:
            self._unreadable = error.problems[0]
            raise InputError("the file cannot be read, so nothing was written. Mend it, and try again.") from None
        return "The file was read again, and your edits are kept."

    def _write_again(self) -> str:
        self._settings, self._unreadable = replace(self.result, stored=None).save(), None
        return f"Wrote {self.result.path} as it was last read, with your edits."

    def _save(self) -> str:
        stored = self.result.stored
        self._read_again()
        if self.result.stored != stored and not (self.result.clashes or self.result.faults):
            raise InputError("the file changed on the disk. It was read again, with your edits. Check them, and save.")
        if self.result.stored != stored:
            self.result.refuse_faults()
        self._settings = self.result.save()
        return f"Saved {self.result.path}."


def _settings_files(overrides: Overrides) -> dict[str, str]:
    """The path of each host's file, by its name."""
    hosts = set(overrides.sets[overrides.hosts].tolist())
    paths = {}
    for source in filter(None, (path_named(origin.name) for origin in overrides.origins)):
        for key, file in sorted(case_files(source, None, override_files).files.items()):
            if file.suffix == ".json" and host_name(key, file) in hosts:
                paths[host_name(key, file)] = os.fspath(file.path)
    return paths
