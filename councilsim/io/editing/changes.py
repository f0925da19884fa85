"""Edits to YAML and JSON, as changes to the leaves of their trees."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from councilsim.core.errors import InputError
from councilsim.core.nodes import Node
from councilsim.core.tree import MISSING, Difference, Document, differences, same
from councilsim.io.documents import read_tree, tree_within
from councilsim.io.editing.rewrite import Mask, Rewrite, refuse_other_changes
from councilsim.io.editing.text import Items, text_holding


class _Kept(Enum):
    KEPT = "kept"


KEPT = _Kept.KEPT


@dataclass
class _Change:
    """What becomes of one value: a new `value`, or `MISSING`, or else the changes `below` it.

    A list gains the items that are `added`. A mapping's new keys go where their `order` has them, or else last.
    """

    value: Any = KEPT
    below: dict[str | int, _Change] = field(default_factory=dict)
    added: list[Any] = field(default_factory=list)
    order: Sequence[str] = ()


class Changes:
    """Some changes to the nodes of trees from `read_tree`, which may be of several files.

    A node always means its place in the file as it was read, whatever else changes. That place alone changes, even if
    an anchor shares it with others. `rewrites` gives the files with the changes.
    """

    def __init__(self) -> None:
        self._by_root: dict[Node, _Change] = {}

    def set(self, node: Node, value: Any) -> None:
        """Give a node a value, and add whatever the file lacks on the way to it.

        Other nodes may be among the value's parts, with any changes of their own. In a list, an item that stays takes
        its comments along.
        """
        self._at(node).value = value

    def remove(self, node: Node) -> None:
        """Take out a key or an item, with its comments."""
        if node.span is not None:
            self._at(node).value = MISSING

    def append(self, node: Node, item: Any) -> None:
        """Add an item to the end of a list."""
        self._at(node).added.append(item)

    def keep_in_order(self, node: Node, keys: Sequence[str]) -> None:
        """Have a mapping's new keys follow those that come before them in this order."""
        self._at(node).order = keys

    def _at(self, node: Node) -> _Change:
        if isinstance(node.value, Document):
            return self._by_root.setdefault(node, _Change())
        assert node.parent is not None and node.key is not None
        return self._at(node.parent).below.setdefault(node.key, _Change())

    def _so_far(self, node: Node) -> _Change:
        if isinstance(node.value, Document):
            return self._by_root.get(node, _Change())
        assert node.parent is not None and node.key is not None
        return self._so_far(node.parent).below.get(node.key, _Change())

    def rewrites(self, mask: Mask | None = None) -> list[Rewrite]:
        """Each file that changes. It is read again, and refused unless exactly the intended leaves differ."""
        for root in list(self._by_root):
            if root.parent is not None:
                self.set(root.parent, self._text_of(root))
        texts = {root.value.file: self._text_of(root) for root in self._by_root if root.parent is None}
        return [Rewrite.of_text(file, text, mask) for file, text in texts.items() if text != file.text()]

    def _text_of(self, root: Node) -> str:
        old: Document = root.value
        intended = self._changed(old, self._by_root[root])
        text = text_holding(old, intended)
        try:
            if root.parent is None:
                read = read_tree(Rewrite.of_text(old.file, text).edited, is_private=old.is_private)
            else:
                read = tree_within(Node(text, root.source, root.problems, root.parent.parent, root.parent.key))
            unintended = next(differences(intended, read.value), None)
        except InputError:
            unintended = Difference((), intended, MISSING)
        refuse_other_changes(unintended, lambda path: _nearest(root, path).where)
        return text

    def _changed(self, old: Any, change: _Change) -> Any:
        """A value with its changes. What they do not reach stays the very same object."""
        if change.value is not KEPT:
            return self._plain(change.value, old)
        if not (change.below or change.added):
            return old
        if change.added or isinstance(old, list):
            return self._changed_list(Items.of(old if isinstance(old, list) else []), change)
        members = dict(old) if isinstance(old, dict) else {}
        for key, below in change.below.items():
            member = self._changed(members.get(key, MISSING), below)
            if member is MISSING:
                members.pop(key, None)
            else:
                members = _with_member(members, str(key), member, change.order)
        return members if members or isinstance(old, dict) else old

    def _changed_list(self, items: Items, change: _Change) -> Items:
        changed = Items()
        for position, (item, span) in enumerate(zip(items, items.written)):
            value = self._changed(item, change.below[position]) if position in change.below else item
            if value is not MISSING:
                changed.add(value, span)
        for item in change.added:
            changed.add(self._plain(item))
        return changed

    def _plain(self, given: Any, old: Any = None) -> Any:
        """A given value, with values in place of its nodes. A list's items are matched with those of the `old` one."""
        if isinstance(given, Node):
            return self._changed(given.value, self._so_far(given))
        if given is old or not isinstance(given, dict | list):
            return given
        if isinstance(given, dict):
            olds = old if isinstance(old, dict) else {}
            return {key: self._plain(member, olds.get(key)) for key, member in given.items()}
        claimed = [item.span for item in given if isinstance(item, Node)]
        unclaimed = [span for span in getattr(old, "written", ()) if span not in claimed]
        items = Items()
        for item in given:
            value = self._plain(item)
            equals = (span for span in unclaimed if same(span.value, value))
            span = item.span if isinstance(item, Node) else next(equals, None)
            items.add(value, span)
            unclaimed = [each for each in unclaimed if each is not span]
        return items


def _with_member(members: dict[str, Any], key: str, value: Any, order: Sequence[str]) -> dict[str, Any]:
    if key in members or key not in order:
        members[key] = value
        return members
    earlier = order[: order.index(key)]
    place = max((place for place, other in enumerate(members, 1) if other in earlier), default=0)
    pairs = list(members.items())
    return dict([*pairs[:place], (key, value), *pairs[place:]])


def _nearest(node: Node, path: Sequence[str | int]) -> Node:
    """The node at a path, or as far along it as the tree goes."""
    for step in path:
        node = next((child for child in (*node.elements(), *node.members().values()) if child.key == step), node)
    return node
