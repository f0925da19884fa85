"""A parsed document: plain values that remember where they are written, and the leaves in which two of them differ.

Readers and editors share this one tree. A `Node` is the way to move about in it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from typing import Any, NamedTuple

lazy import yaml

from councilsim.core.file import File

# Keys, and positions in lists, from the top of a document down.
type Path = tuple[str | int, ...]

BLOCK = "block"
FLOW = "flow"
MERGE_KEY = "<<"


class Missing(Enum):
    """What stands for a value that is not there. Null is a value."""

    MISSING = "missing"


MISSING = Missing.MISSING


class Unquoted(str):
    """An unquoted YAML scalar: the text that was typed, until a reader asks for a number, a flag or null."""

    __slots__ = ()


@dataclass(slots=True, eq=False)
class Span:
    """Where one value is written: from the character `start` up to `end`, with any anchor.

    Attributes:
        line: The line of its key, or with none, its own. It is 0 where the lines are not the file's.
        style: `BLOCK` or `FLOW` for a list or a mapping, and for text, its quote or its `|`.
        anchor: The name that it is given, as in `&name`.
        alias: The name that it stands for, as in `*name`.
        key: Its key, if it is in a mapping. That is written from `key_start` up to `key_end`.
    """

    value: Any
    line: int
    start: int
    end: int
    style: str | None = None
    anchor: str | None = None
    alias: str | None = None
    key: str | None = None
    key_start: int = 0
    key_end: int = 0

    @property
    def members(self) -> list[Span]:
        """The spans of its items or its own entries. A scalar has none."""
        return self.value.written if isinstance(self.value, Keyed | Listed) else []


class Keyed(dict[str, Any]):
    """A mapping that remembers how it is written.

    Attributes:
        written: Its own entries in order, with any merge and any repeat.
        spans: For each key, the entry that counts, which may be one of a merged mapping.
        repeats: The keys that are written again.
    """

    __slots__ = ("repeats", "spans", "written")

    def __init__(self) -> None:
        self.written: list[Span] = []
        self.spans: dict[str, Span] = {}
        self.repeats: list[str] = []


class Listed(list[Any]):
    """A list that remembers where its items are `written`."""

    __slots__ = ("written",)

    def __init__(self, written: list[Span]) -> None:
        super().__init__([span.value for span in written])
        self.written = written


class Document(Listed):
    """The values at the top of some YAML or JSON `text`, which is that of a `file`, or of a string within it.

    One that `is_private` may hold secrets anywhere, even in its keys, so a place in it is given by its line alone.
    """

    __slots__ = ("file", "is_json", "is_private", "text")

    def __init__(self, tops: list[Span], file: File, text: str, is_json: bool, is_private: bool) -> None:
        super().__init__(tops)
        self.file = file
        self.text = text
        self.is_json = is_json
        self.is_private = is_private


def is_a_merge(span: Span) -> bool:
    """Whether an entry is YAML's `<<`, which brings in the keys of other mappings."""
    if span.key != MERGE_KEY or not isinstance(span.key, Unquoted):
        return False
    return all(isinstance(other, dict) for other in (span.value if isinstance(span.value, list) else [span.value]))


def typed(value: Any) -> Any:
    """A scalar as YAML 1.1 takes it, so that `false` is a flag and `"false"` is text."""
    return _resolved(str(value)) if isinstance(value, Unquoted) else value


@lru_cache(maxsize=4096)
def _resolved(text: str) -> Any:
    loader: Any = yaml.SafeLoader("")
    try:
        return loader.construct_object(yaml.ScalarNode(loader.resolve(yaml.ScalarNode, text, (True, False)), text))
    except yaml.YAMLError, ValueError:
        # It looks like a date or the like, and is none.
        return text


class Difference(NamedTuple):
    """A leaf that two trees differ in. A branch that only one has counts as a leaf, and is `MISSING` in the other."""

    path: Path
    old: Any
    new: Any


def differences(old: Any, new: Any, path: Path = ()) -> Iterator[Difference]:
    """Each leaf whose typed value differs. Layout, anchors and the order of keys make no difference."""
    if old is new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from differences(old.get(key, MISSING), new.get(key, MISSING), (*path, key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for position, pair in enumerate(zip(old, new)):
            yield from differences(*pair, (*path, position))
    elif not _are_one_scalar(old, new):
        yield Difference(path, old, new)


def _are_one_scalar(one: Any, other: Any) -> bool:
    if type(one) is not type(other) or one != other:
        one, other = typed(one), typed(other)
    # To Python, True equals 1.
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def same(one: Any, other: Any) -> bool:
    """Whether two trees hold the same typed values."""
    return next(differences(one, other), None) is None
