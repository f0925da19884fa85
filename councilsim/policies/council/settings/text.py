"""The text of a host's settings file. A new key goes where the host itself would write it."""

from collections.abc import Mapping

from councilsim.core.file import File
from councilsim.io.editing.document import Document
from councilsim.io.editing.spans import Path, Span
from councilsim.policies.council.rules.spec import FIELDS, Spec

KEYS_BEFORE_ROUTING = ("version", "appearance", "keybindings", "coachmarks")
CELLS = ("routing", "task")


def set_cell(document: Document, job: str, column: str, fields: Mapping[str, str], council: Spec) -> None:
    """Give one cell these fields. It is added if the file lacks it."""
    cell = (*CELLS, job, column)
    if document.get("routing") is None:
        document.set(("routing",), {"task": {job: {column: dict(fields)}}}, after=KEYS_BEFORE_ROUTING)
    elif not isinstance(document.get(*cell), dict):
        columns = [scenario.column for scenario in council.scenarios.values()]
        document.set(cell, dict(fields), after=columns[: columns.index(column)])
    else:
        for field, value in fields.items():
            document.set((*cell, field), value, after=FIELDS[: FIELDS.index(field)])


def drop_cell(document: Document, job: str, column: str) -> bool:
    """Take out a cell, and each object that this leaves empty. False if there is no such cell."""
    path: Path = (*CELLS, job, column)
    if document.get(*path) is None:
        return False
    while len(path) > 1 and len(document.get(*path[:-1])) == 1:
        path = path[:-1]
    document.remove(path)
    return True


def masked_settings(file: File) -> str:
    """A file's text with an ellipsis for every value but the version and the overrides, since others may be secret."""
    return Document(file).masked(_is_shown)


def _is_shown(path: Path, span: Span) -> bool:
    match path:
        case ("version",):
            return True
        case ("routing", "task", _job, _column, field):
            return field in FIELDS and span.shape == "scalar"
        case () | ("routing",) | ("routing", "task", *_):
            return span.shape == "mapping"
    return False
