"""A host's `client-settings.json`, read as the host reads it. No value outside the overrides is ever shown.

An override is a *cell*, at `routing.task.JOB.COLUMN`, where a *column* is the host's name for a scenario. The host
*ignores* a key that it does not know. But if one that it knows is malformed, it *drops* every override in the file.
"""

from collections.abc import Mapping

from councilsim.core.errors import NEAR_MISS, InputError, nearest
from councilsim.core.file import File
from councilsim.core.findings import DEFAULTS
from councilsim.core.tree import Keyed
from councilsim.core.words import clipped
from councilsim.io.documents import parse_json
from councilsim.io.files import BYTE_ORDER_MARK
from councilsim.policies.council.rules.entries import reserved
from councilsim.policies.council.rules.names import HOST_DROPS_FILE
from councilsim.policies.council.rules.overrides import Ignored, Overrides, from_entries
from councilsim.policies.council.rules.spec import FIELDS

HOST_COLUMNS = ("dual", "claudeOnly", "codexOnly")
IS_NULL = "it is null. Remove the key instead"
BAD_VERSION = 'it must have "version": 1'


def is_settings(document: object) -> bool:
    """Whether parsed JSON is meant for a settings file, sound or not."""
    return isinstance(document, dict) and ("version" in document or "routing" in document)


def parse_maybe_settings(file: File) -> object:
    """Parse a JSON file. An error says what the fault would do to a host."""
    try:
        return parse_json(file.text(), file.name)
    except InputError as error:
        raise InputError(f"{error} If it is a settings file, the host would drop every override in it.") from None


class Fleet:
    """The settings files of some hosts, gathered as one override set each."""

    def __init__(self) -> None:
        self.sets: list[str] = []
        # Each is a set, no tier, a job, a column, a model, an effort, and the two halves of its place. A NamedTuple
        # would say so itself, but makes 10,000 hosts about 5% slower to load.
        self.entries: list[tuple[str | None, ...]] = []
        self.ignored: list[Ignored] = []

    def overrides(self) -> Overrides:
        """The sets that have been added."""
        return from_entries(self.sets, self.entries, hosts=True, ignored=tuple(self.ignored))

    def add(self, name: str, file: File, document: object) -> None:
        """Add a parsed file as the set called `name`. A file that its host would drop raises an InputError."""
        if name == DEFAULTS:
            raise InputError(reserved(file.name))
        if file.data.startswith(BYTE_ORDER_MARK):
            raise _dropped(file, "line 1", "it starts with a byte-order mark. Save it as UTF-8 without one")
        if not isinstance(document, dict):
            raise _dropped(file, "version", BAD_VERSION)
        version = document.get("version")
        # In Python, True equals 1.
        if version != 1 or version is True:
            raise _dropped(file, "version", BAD_VERSION)
        self.sets.append(name)
        if "routing" in document:
            _RoutingReader(self, name, file).read(document)
            return
        for key, value in document.items():
            if isinstance(value, dict) and "task" in value and nearest(key.casefold(), ["routing"], NEAR_MISS):
                reason = f"the key {key!r}, which is not spelt 'routing'"
                self.ignored.append(Ignored(name, f"{file.name} ({key})", key, reason))


class _RoutingReader:
    """Adds one file's overrides to a fleet, with a note of each thing that the host ignores."""

    def __init__(self, fleet: Fleet, name: str, file: File) -> None:
        self.fleet = fleet
        self.name = name
        self.file = file
        self.prefix = f"{file.name} (routing.task."

    def read(self, document: Mapping[str, object]) -> None:
        if isinstance(document, Keyed) and "routing" in document.repeats:
            self._ignore_repeats("routing", "routing")
        routing = self._members(document["routing"], "routing")
        for key in routing:
            if key != "task":
                self._ignore(f"routing.{key}", key, f"routing.{key}: only routing.task reaches dispatch")
        for job, columns in self._members(routing.get("task", {}), "routing.task").items():
            for column, cell in self._members(columns, f"routing.task.{job}").items():
                if isinstance(cell, dict) or column in HOST_COLUMNS:
                    self._read_cell(job, column, cell)
                else:
                    what = "a model or effort" if column in FIELDS else f"the key {column!r}"
                    self._ignore(f"routing.task.{job}", job, f"{what} directly under {job}, outside any column")

    def _read_cell(self, job: str, column: str, given: object) -> None:
        path = f"routing.task.{job}.{column}"
        cell = self._members(given, path)
        texts: dict[str, str] = {}
        is_sound = True
        for key, value in cell.items():
            if key not in FIELDS:
                self._ignore(f"{path}.{key}", job, f"the key {key!r} in a cell of {job}")
            elif isinstance(value, str):
                texts[key] = value
            else:
                is_sound = False

        if not is_sound:
            if column in HOST_COLUMNS:
                raise _not_text(self.file, path, cell)
            self._ignore(path, job, f"{job}'s column {column!r}")
        elif texts:
            model = texts.get("model")
            effort = texts.get("effort")
            self.fleet.entries.append((self.name, None, job, column, model, effort, self.prefix, f"{job}.{column})"))

    def _members(self, value: object, path: str) -> Mapping[str, object]:
        """The members of what must be a JSON object."""
        if not isinstance(value, dict):
            raise _dropped(self.file, path, IS_NULL if value is None else "it must be an object")
        if isinstance(value, Keyed):
            for key in value.repeats:
                self._ignore_repeats(f"{path}.{key}", key)
        return value

    def _ignore_repeats(self, path: str, key: str) -> None:
        self._ignore(path, key, f"all but the last of the repeated key {key!r}")

    def _ignore(self, path: str, subject: str, reason: str) -> None:
        self.fleet.ignored.append(Ignored(self.name, f"{self.file.name} ({path})", subject, reason))


def _dropped(file: File, path: str, problem: str) -> InputError:
    """The error for a fault that makes the host drop the file."""
    return InputError(f"{file.name} ({clipped(path, 200)}): {problem}. {HOST_DROPS_FILE}")


def _not_text(file: File, path: str, cell: Mapping[str, object]) -> InputError:
    for field in FIELDS:
        if field in cell and cell[field] is None:
            return _dropped(file, f"{path}.{field}", IS_NULL)
    return _dropped(file, path, "its model and effort must be text")
