"""A host's `client-settings.json`, read as the host reads it. No value outside the overrides is ever shown."""

from typing import Any

from councilsim.core.errors import InputError
from councilsim.core.file import File
from councilsim.core.findings import DEFAULTS
from councilsim.core.nodes import Keyed
from councilsim.core.words import clipped
from councilsim.io.documents import parse_json
from councilsim.io.files import BYTE_ORDER_MARK
from councilsim.policies.council.rules.names import HOST_DROPS_FILE
from councilsim.policies.council.rules.overrides import Ignored, Overrides, from_entries, reserved
from councilsim.policies.council.rules.spec import FIELDS

HOST_COLUMNS = ("dual", "claudeOnly", "codexOnly")
CELL_KEYS = frozenset(FIELDS)
IS_NULL = "it is null. Remove the key instead"


def is_settings(document: Any) -> bool:
    return isinstance(document, dict) and ("version" in document or "routing" in document)


def parse_maybe_settings(file: File) -> Any:
    try:
        return parse_json(file.text(), file.name)
    except InputError as error:
        raise InputError(f"{error} If it is a settings file, the host would drop every override in it.") from None


class Fleet:
    """Gathers settings files into one set each."""

    def __init__(self) -> None:
        self.sets: list[str] = []
        self.entries: list[tuple[Any, ...]] = []
        self.ignored: list[Ignored] = []

    def overrides(self) -> Overrides:
        return from_entries(self.sets, self.entries, hosts=True, ignored=tuple(self.ignored))

    def add(self, name: str, file: File, document: Any) -> None:
        if name == DEFAULTS:
            raise InputError(reserved(file.name))
        if file.data.startswith(BYTE_ORDER_MARK):
            raise _voided(file, "line 1", "it starts with a byte-order mark. Save it as UTF-8 without one")
        version = document.get("version") if isinstance(document, dict) else None
        if version != 1 or version is True:
            raise _voided(file, "version", 'it must have "version": 1')
        self.sets.append(name)
        if "routing" in document:
            self._add_routing(name, file, document)

    def _add_routing(self, name: str, file: File, document: dict[str, Any]) -> None:
        routing = document["routing"]

        def ignore(path: str, subject: str, reason: str) -> None:
            self.ignored.append(Ignored(name, f"{file.name} ({path})", subject, reason))

        def members(value: Any, path: str) -> dict[str, Any]:
            if type(value) is dict:
                return value
            if value is None:
                raise _voided(file, path, IS_NULL)
            if not isinstance(value, Keyed):
                raise _voided(file, path, "it must be an object")
            for key, _ in value.repeats:
                ignore(f"{path}.{key}", key, f"all but the last of the repeated key {key!r}")
            return value

        if type(document) is Keyed and ("routing", None) in document.repeats:
            ignore("routing", "routing", "all but the last of the repeated key 'routing'")
        for key in members(routing, "routing"):
            if key != "task":
                ignore(f"routing.{key}", key, f"routing.{key}: only routing.task reaches dispatch")
        prefix = f"{file.name} (routing.task."
        for job, columns in members(routing.get("task", {}), "routing.task").items():
            for column, cell in members(columns, f"routing.task.{job}").items():
                if type(cell) is not dict or not cell.keys() <= CELL_KEYS:
                    path = f"routing.task.{job}.{column}"
                    if not isinstance(cell, dict) and column not in HOST_COLUMNS:
                        what = "a model or effort" if column in FIELDS else f"the key {column!r}"
                        ignore(f"routing.task.{job}", job, f"{what} directly under {job}, outside any column")
                        continue
                    for key in members(cell, path):
                        if key not in FIELDS:
                            ignore(f"{path}.{key}", job, f"the key {key!r} in a cell of {job}")
                model, effort = cell.get("model", ""), cell.get("effort", "")
                if type(model) is not str or type(effort) is not str:
                    if column in HOST_COLUMNS:
                        raise _not_text(file, f"routing.task.{job}.{column}", cell)
                    ignore(f"routing.task.{job}.{column}", job, f"{job}'s column {column!r}")
                elif "model" in cell or "effort" in cell:
                    pick = cell.get("model"), cell.get("effort")
                    self.entries.append((name, None, job, column, *pick, prefix, f"{job}.{column})"))


def _voided(file: File, path: str, problem: str) -> InputError:
    return InputError(f"{file.name} ({clipped(path, 200)}): {problem}. {HOST_DROPS_FILE}")


def _not_text(file: File, path: str, cell: dict[str, Any]) -> InputError:
    for field in FIELDS:
        if field in cell and cell[field] is None:
            return _voided(file, f"{path}.{field}", IS_NULL)
    return _voided(file, path, "its model and effort must be text")
