"""The text of a host's settings file. A new key goes where the host itself would write it."""

from collections.abc import Mapping

from councilsim.core.file import File
from councilsim.core.nodes import Node
from councilsim.core.tree import Path, same
from councilsim.io.documents import read_tree
from councilsim.io.editing.changes import Changes
from councilsim.io.editing.masks import masked
from councilsim.io.editing.rewrite import Rewrite
from councilsim.policies.council.rules.spec import FIELDS, Spec

FIRST_KEYS = ("version", "appearance", "keybindings", "coachmarks", "routing")


class SettingsText:
    """A sound settings file that is open for edits. `rewrite` gives the file with them."""

    def __init__(self, file: File, council: Spec) -> None:
        self._file = file
        (self._top,) = read_tree(file).elements()
        self._columns = [scenario.column for scenario in council.scenarios.values()]
        self._changes = Changes()

    def set_cell(self, job: str, column: str, fields: Mapping[str, str]) -> None:
        """Give one cell these fields. It is added if the file lacks it."""
        columns = self._columns_of(job)
        self._changes.keep_in_order(self._top, FIRST_KEYS)
        self._changes.keep_in_order(columns, self._columns)
        cell = _child(columns, column)
        self._changes.keep_in_order(cell, FIELDS)
        for field, value in fields.items():
            self._changes.set(_child(cell, field), value)

    def drop_cell(self, job: str, column: str, first: SettingsText) -> None:
        """Take out a cell, and each object that this leaves empty, unless that was empty at `first` too."""
        node, at_first = _child(self._columns_of(job), column), first._top["routing"]["task"][job]
        while node.span and node.parent and len(node.parent.value) == 1 and at_first.value != {} and at_first.parent:
            node, at_first = node.parent, at_first.parent
        self._changes.remove(node)

    def _columns_of(self, job: str) -> Node:
        return _child(_child(_child(self._top, "routing"), "task"), job)

    def says_the_same_as(self, other: SettingsText) -> bool:
        """Whether the two files differ in layout alone."""
        return same(self._top.value, other._top.value)

    def rewrite(self) -> Rewrite:
        """The file with the edits."""
        return next(iter(self._changes.rewrites(masked_settings)), Rewrite(self._file, self._file.data))


def _child(parent: Node, key: str) -> Node:
    if key in parent.repeats():
        raise parent[key].refuse(f"the key {key!r} is repeated, so it cannot be edited. Remove one.")
    return parent[key]


def masked_settings(file: File) -> str:
    """A file's text with an ellipsis for every value but the version and the overrides, since others may be secret."""
    (top,) = read_tree(file).elements()
    return masked(top, _is_shown)


def _is_shown(path: Path, value: object) -> bool:
    match path:
        case ("version",):
            return True
        case ("routing", "task", _job, _column, field):
            return field in FIELDS and not isinstance(value, dict | list)
        case () | ("routing",) | ("routing", "task", *_):
            return isinstance(value, dict)
    return False
