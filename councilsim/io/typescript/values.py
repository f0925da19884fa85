"""JavaScript's values, and the scopes that hold them. Every number is a float, and `undefined` is None."""

import itertools
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from tree_sitter import Node

from councilsim.io.typescript.syntax import Refusal, Syntax

type Value = str | float | bool | Null | Record | Array | Collection | Closure | Opaque | None

# What every object inherits. Reading one of these gives something that the file did not write.
INHERITED = re.compile(
    r"__\w+__|constructor|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|to(Locale)?String|valueOf"
)
INDEX = re.compile("0|[1-9][0-9]{0,9}")
# Orders the making of objects and variables, to tell those that a declaration made from those that it found.
tick = itertools.count().__next__


class Null(Enum):
    """JavaScript's `null`."""

    NULL = "null"


class Slot(NamedTuple):
    """A member or an element, and the row where it was written. Spreads and `.map` keep the row."""

    value: Value
    row: Node


@dataclass(eq=False, slots=True, kw_only=True)
class Mutable:
    """Something that code can write to."""

    born: int = field(default_factory=tick)
    frozen: bool = False
    writes: int = 0


@dataclass(eq=False, slots=True)
class Record(Mutable):
    """A plain object. `literal` is the braces that made it, if any did."""

    members: dict[str, Slot] = field(default_factory=dict)
    literal: Node | None = None

    def ordered(self) -> dict[str, Slot]:
        """The members in JavaScript's order: keys such as "2" by their number, then the rest as they were added."""
        indices = [key for key in self.members if key.isdigit() and is_index(key)]
        return {key: self.members[key] for key in sorted(indices, key=int)} | self.members

    def has(self, key: str) -> bool:
        """Whether it has a member. It is refused where the answer lies in the prototype."""
        if key not in self.members and INHERITED.fullmatch(key):
            raise Refusal
        return key in self.members


@dataclass(eq=False, slots=True)
class Array(Mutable):
    """An array with no holes."""

    elements: list[Slot] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Collection(Mutable):
    """A `Map` or a `Set`. `entries` has each key and its value, by the key's `identity`."""

    is_map: bool
    entries: dict[object, tuple[Value, Slot]] = field(default_factory=dict)


@dataclass(eq=False, slots=True)
class Closure:
    """A function of the file, and the scope that it was written in."""

    syntax: Syntax
    scope: Scope


@dataclass(eq=False, slots=True)
class Opaque:
    """A value that can be stored and passed on, such as an import, a class or a regular expression.

    Nothing else can be done with it, except that a built-in may be called through `run` and may have `members`.
    """

    name: str
    run: Callable[..., Value] | None = None
    members: Mapping[str, Value] = field(default_factory=dict)
    may_be_class: bool = False

    def refusal(self) -> Refusal:
        """Why code cannot use it."""
        return Refusal(
            f"{self.name} is used while the file loads, and councilsim cannot see into it. "
            "Write the value out in this file, or move the code into a function that is called later."
        )


@dataclass(eq=False, slots=True)
class Scope(Mutable):
    """The variables of a block. A name is in `declared` from the block's start, and in `values` once it is set."""

    outer: Scope | None = None
    declared: set[str] = field(default_factory=set)
    values: dict[str, Value] = field(default_factory=dict)
    assignable: set[str] = field(default_factory=set)

    def declare(self, names: Iterable[Syntax]) -> None:
        """Reserve some identifiers."""
        for name in names:
            if name.text in self.declared:
                raise Refusal(f"{name.text} is declared twice. Keep one.", name.node)
            self.declared.add(name.text)

    def holder(self, name: str) -> Scope:
        """The scope in which a name has its value."""
        scope: Scope | None = self
        while scope is not None:
            if name in scope.values:
                return scope
            if name in scope.declared:
                raise Refusal(f"{name} is used before its declaration, or is defined by itself. Declare it first.")
            scope = scope.outer
        raise Refusal(
            f"{name} is not a constant of this file, nor a built-in that councilsim knows. "
            "Write the value out, or move the code into a function that is called later."
        )


def is_index(key: str) -> bool:
    """Whether a key is one that an array could have."""
    return INDEX.fullmatch(key) is not None and int(key) < 2**32 - 1


def expect[Kind](value: Value, kind: type[Kind]) -> Kind:
    """The value, which is refused unless it is of this kind. JavaScript would convert it, or throw."""
    if isinstance(value, kind):
        return value
    raise value.refusal() if isinstance(value, Opaque) else Refusal()


def visible(value: Value) -> Value:
    """The value, which is refused if it is opaque."""
    if isinstance(value, Opaque):
        raise value.refusal()
    return value


def is_nullish(value: Value) -> bool:
    """Whether it is `undefined` or `null`."""
    return visible(value) is None or value is Null.NULL


def is_truthy(value: Value) -> bool:
    """Whether `if` takes it as true."""
    return not is_nullish(value) and bool(value)


def identity(value: Value) -> object:
    """Equal for two values just when `===` holds. Python alone would take `true` for 1."""
    return type(visible(value)), value


def as_text(value: Value) -> str:
    """What `String(value)` gives. Objects and fractions, which have rules of their own, are refused."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if is_nullish(value):
        return "undefined" if value is None else "null"
    number = expect(value, float)
    if not number.is_integer() or abs(number) > 2**53:
        raise Refusal
    return str(int(number))
