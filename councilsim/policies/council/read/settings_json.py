"""The JSON of a host's settings file, edited so that it comes out as the host itself would write it."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from councilsim.core import limits
from councilsim.core.errors import InputError
from councilsim.core.nodes import Keyed
from councilsim.io.documents import TOO_DEEP, keep_repeats, parse_json
from councilsim.policies.council.rules.spec import FIELDS

JsonObject = dict[str, Any]

KEYS_BEFORE_ROUTING = ("version", "appearance", "keybindings", "coachmarks")
INDENT = "  "


class Verbatim(str):
    """Text that is written without quotes. Numbers are kept so, since Python and JavaScript print them differently."""


EXACT_JSON = json.JSONDecoder(object_pairs_hook=keep_repeats, parse_int=Verbatim, parse_float=Verbatim)
MASK = Verbatim("…")


def parse_exactly(data: bytes, path: str) -> JsonObject:
    """A sound settings file, with its numbers as they were written."""
    document: JsonObject = parse_json(data.decode(), path, decoder=EXACT_JSON)
    return document


def open_cell(document: JsonObject, job: str, column: str, columns: Sequence[str]) -> JsonObject:
    """The cell of a job in one of the host's `columns`, to be edited in place. It is added if the file lacks it."""
    _add_object(document, "routing", after=KEYS_BEFORE_ROUTING)
    cells = document["routing"].setdefault("task", {}).setdefault(job, {})
    _add_object(cells, column, after=columns[: columns.index(column)])
    if not isinstance(cells[column], dict):
        cells[column] = {}
    cell: JsonObject = cells[column]
    return cell


def put_first(members: JsonObject, values: Mapping[str, object]) -> None:
    """Set some members of an object, and move them ahead of the rest."""
    rest = {key: value for key, value in members.items() if key not in values}
    members.clear()
    members.update({**values, **rest})


def _add_object(members: JsonObject, key: str, after: Collection[str]) -> None:
    """Add an empty object under a missing key, where the host would: behind the keys that it writes earlier."""
    if key in members:
        return
    pairs = list(members.items())
    position = 0
    for index, other in enumerate(members):
        if other in after:
            position = index + 1
    pairs.insert(position, (key, {}))
    members.clear()
    members.update(pairs)


def drop_cell(document: JsonObject, job: str, column: str) -> bool:
    """Delete a cell, and each object that this leaves empty. False if there is no such cell."""
    return _drop(document, ["routing", "task", job, column])


def _drop(members: JsonObject, path: list[str]) -> bool:
    key, *rest = path
    if key not in members:
        return False
    if not rest:
        del members[key]
        return True
    was_there = _drop(members[key], rest)
    if was_there and not members[key]:
        del members[key]
    return was_there


def as_host_writes(value: object, depth: int = 0) -> str:
    """The text that `JSON.stringify(value, null, 2)` gives."""
    if depth > limits.NESTING:
        raise InputError(TOO_DEEP)
    if isinstance(value, Keyed):
        key, _ = value.repeats[0]
        raise InputError(f"the key {key!r} is repeated, and saving would lose one. Remove one first.")
    if isinstance(value, Verbatim):
        return value
    if isinstance(value, dict) and value:
        members = [f"{as_host_writes(key)}: {as_host_writes(child, depth + 1)}" for key, child in value.items()]
        return "{" + _indented(members, depth) + "}"
    if isinstance(value, list) and value:
        items = [as_host_writes(item, depth + 1) for item in value]
        return "[" + _indented(items, depth) + "]"
    return json.dumps(value, ensure_ascii=False)


def _indented(parts: list[str], depth: int) -> str:
    """What stands between two brackets: each part on a line of its own, then the start of the closing line."""
    new_line = "\n" + INDENT * depth
    return ",".join(new_line + INDENT + part for part in parts) + new_line


def masked(value: object, path: tuple[str, ...] = ()) -> object:
    """A document with an ellipsis for every value but the version and the overrides, since others may be secret."""
    match path, value:
        case ("version",), _:
            return value
        case ("routing", "task", _job, _column, field), str() if field in FIELDS:
            return value
        case _, dict() as members if _leads_to_a_field(path):
            return {key: masked(child, (*path, key)) for key, child in members.items()}
    return MASK


def _leads_to_a_field(path: tuple[str, ...]) -> bool:
    """Whether a path is the start of some `routing.task.JOB.COLUMN`."""
    return path in ((), ("routing",)) or (path[:2] == ("routing", "task") and len(path) <= 4)
