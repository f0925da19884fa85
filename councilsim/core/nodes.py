"""A value in a document, with its place. Faults in reading it are collected, and not raised one by one."""

import json
import math
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, overload

from councilsim.core import limits
from councilsim.core.errors import MOST_PROBLEMS, InputError, Problems, likely_meant, unknown_name
from councilsim.core.tree import Document, Keyed, Listed, Path, Span, Unquoted
from councilsim.core.words import clipped

NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
YAML_NULLS = ("null", "Null", "NULL", "~")
SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(slots=True, eq=False)
class Node:
    """A value in a document, with its place.

    Indexing it, `members`, `elements` and `string` only look, and find nothing in a value of another type. The other
    methods each read it as one type. If it is of another, they add to `problems` and give a stand-in, so that a reader
    can carry on and find every fault.

    Attributes:
        value: What the parser gave, or None where it is left out.
        source: The file's name.
        problems: The faults of the whole document.
        parent: The list or the mapping that holds it. For a document within a string, that is the string.
        key: Its key or its position there.
        is_field: True for a child from `fields`, which has already judged whether it may be left out.
    """

    value: Any
    source: str
    problems: Problems
    parent: Node | None = None
    key: str | int | None = None
    is_field: bool = False

    @property
    def root(self) -> Node:
        """The node of the `Document` that holds it, or for plain values, the topmost node."""
        node = self
        while node.parent is not None and not isinstance(node.value, Document):
            node = node.parent
        return node

    @property
    def path(self) -> Path:
        """The keys and positions that lead here from the top of its document."""
        if self.key is None or (self.parent is not None and isinstance(self.parent.value, Document)):
            return ()
        return (*self.parent.path, self.key) if self.parent else (self.key,)

    @property
    def span(self) -> Span | None:
        """Where it is written, if it is, and if its parser tells."""
        holder = self.parent and self.parent.value
        if isinstance(holder, Keyed) and isinstance(self.key, str):
            return holder.spans.get(self.key)
        if isinstance(holder, Listed) and isinstance(self.key, int) and self.key < len(holder):
            return holder.written[self.key]
        return None

    @property
    def line(self) -> int | None:
        """Its line, or else that of whatever holds it."""
        span = self.span
        if span is not None and span.line:
            return span.line
        return None if self.parent is None else self.parent.line

    @property
    def place_in_file(self) -> str:
        """Its place within its file, to follow the file's name, such as `, line 3 (steps[0])`."""
        line = f", line {number}" if (number := self.line) else ""
        if getattr(self.root.value, "is_private", False):
            return line
        match self.path:
            case ():
                return ""
            case (int(),) if line:
                # A line says all that a bare position, such as [0], would.
                return line
            case path:
                steps = (f"[{step}]" if isinstance(step, int) else f".{clipped(step)}" for step in path)
                return f"{line} ({''.join(steps).lstrip('.')})"

    @property
    def where(self) -> str:
        """Its file, and its place there."""
        return self.source + self.place_in_file

    @property
    def given(self) -> bool:
        """False for what is left out or null, in any of YAML's spellings."""
        if isinstance(self.value, Unquoted):
            return self.value not in YAML_NULLS
        return self.value is not None

    def fail(self, problem: str) -> None:
        """Note a fault here. Once there are too many to show, raise them."""
        self.problems.append(f"{self.where}: {problem}")
        if len(self.problems) > MOST_PROBLEMS:
            self.problems.raise_any()

    def refuse(self, problem: str) -> InputError:
        """The error for a fault here, after which no reader could carry on."""
        return InputError(f"{self.where}: {problem}")

    def child(self, key: object, value: object) -> Node:
        """The node for a value under a key, or at a position in a list."""
        return Node(value, self.source, self.problems, self, key if isinstance(key, int) else str(key))

    @property
    def is_mapping(self) -> bool:
        """Whether it is keys with values."""
        return isinstance(self.value, dict)

    @property
    def is_list(self) -> bool:
        """Whether it is a list."""
        return isinstance(self.value, list)

    def __getitem__(self, key: str) -> Node:
        """What a mapping has under a key. Its value is None if there is nothing."""
        value = self.value.get(key) if isinstance(self.value, dict) else None
        return Node(value, self.source, self.problems, self, key)

    def field(self, name: str) -> Node:
        """The same, where the key may have other capitals and spaces around it, as `fields` allows."""
        keys = self.value if self.is_mapping and name not in self.value else ()
        return self[next((key for key in keys if key.strip().lower() == name.lower()), name)]

    def members(self) -> dict[str, Node]:
        """A mapping's children."""
        return {str(key): self.child(key, value) for key, value in self.value.items()} if self.is_mapping else {}

    def among(self, keys: Iterable[str]) -> dict[str, Node]:
        """The children that a mapping has under any of these keys."""
        return {key: self[key] for key in keys if key in self.value} if self.is_mapping else {}

    def elements(self) -> list[Node]:
        """A list's children."""
        return [self.child(position, value) for position, value in enumerate(self.value)] if self.is_list else []

    def repeats(self) -> dict[str, Node]:
        """The children whose keys a mapping has more than once."""
        return self.among(self.value.repeats) if isinstance(self.value, Keyed) else {}

    @property
    def string(self) -> str | None:
        """Its text, or None if it is blank or anything else."""
        return str(self.value) if isinstance(self.value, str) and self.value and self.given else None

    def entries(self) -> dict[str, Node]:
        """A mapping's children, whatever their keys."""
        if self.given and not self.is_mapping:
            self.fail("expected keys with values here.")
        for key, child in self.repeats().items():
            child.fail(repeated_key(key))
        return self.members()

    def fields(self, required: Collection[str], optional: Collection[str] = ()) -> dict[str, Node]:
        """A child for every named key, given or not. Any other key is a fault."""
        names = (*required, *optional)
        found: dict[str, Node] = {}
        misspelt = set()
        for written, child in self.entries().items():
            key = written.strip().lower()
            if key in found:
                child.fail(repeated_key(key))
            elif key in names:
                found[key] = child
            else:
                child.fail(unknown_name("key", written, names))
                misspelt.add(likely_meant(written, names))
        for key in required:
            is_given = key in found and found[key].given
            if not is_given and key not in misspelt:
                self.fail(f"{key!r} is missing. Add it.")
        children = {key: found.get(key) or self.child(key, None) for key in names}
        for child in children.values():
            child.is_field = True
        return children

    def items(self) -> list[Node]:
        """A list's children. One value stands for a list of one."""
        # In Python, a list may be a set, an array or a Series.
        if isinstance(self.value, Collection) and not isinstance(self.value, str | bytes | Mapping):
            return [self.child(index, value) for index, value in enumerate(self.value)]
        return [self] if self.given else []

    def text(self) -> str:
        """The text, or "" when it is left out or null."""
        if not self.given:
            return ""
        if isinstance(self.value, str) and not _has_surrogate(self.value):
            return str(self.value)
        self.fail("expected text here. Put a name in quotes, and give only one.")
        return ""

    def name(self) -> str:
        """Text that must not be blank."""
        self._refuse_null()
        if isinstance(self.value, str) and not self.value.strip():
            self.fail("this is blank. Give a name.")
        return self.text()

    def names(self) -> frozenset[str]:
        """A list of names, in which order and repeats do not matter."""
        return frozenset(item.name() for item in self.items())

    def choice(self, kind: str, choices: Collection[str]) -> str:
        """Text that must be one of the choices."""
        self._refuse_null()
        text = self.text()
        if self.given and isinstance(self.value, str) and text not in choices:
            self.fail(unknown_name(kind, text, choices))
        return text

    def _refuse_null(self) -> None:
        if not self.given and not self.is_field:
            self.fail("this is null. Give a name, or remove it.")

    def data(self, depth: int = 0) -> Any:
        """The value as JSON would hold it, so that its spelling and its file's format do not matter."""
        if depth > limits.NESTING:
            self.fail(f"this is nested more than {limits.NESTING} deep. Flatten it.")
            return None
        if not self.given:
            return None
        if isinstance(self.value, dict):
            return {key: child.data(depth + 1) for key, child in self.entries().items()}
        if isinstance(self.value, list):
            return [item.data(depth + 1) for item in self.items()]
        value = _typed(self.value) if isinstance(self.value, Unquoted) else self.value
        return int(value) if isinstance(value, float) and value.is_integer() else value

    def day(self) -> date | None:
        """A date, or None when it is left out."""
        if not self.given:
            return None
        try:
            return date.fromisoformat(str(self.value))
        except ValueError:
            self.fail("expected a date such as 2027-01-02.")
            return None

    def flag[Default](self, default: Default) -> bool | Default:
        """True or false, or the default when it is left out."""
        if isinstance(self.value, bool):
            return self.value
        if isinstance(self.value, Unquoted) and self.value.lower() in ("true", "false"):
            return self.value.lower() == "true"
        if self.given:
            self.fail("expected true or false, without quotes.")
        return default

    @overload
    def number[Default](
        self, default: Default, low: float = ..., high: float = ..., *, whole: Literal[True]
    ) -> int | Default: ...

    @overload
    def number[Default](
        self, default: Default, low: float = ..., high: float = ..., whole: bool = ...
    ) -> float | Default: ...

    def number(self, default: object, low: float = -math.inf, high: float = math.inf, whole: bool = False) -> object:
        """A finite number from `low` to `high`, or the default when it is left out."""
        if not self.given:
            return default
        number = _finite_number(self.value)
        if number is not None and low <= number <= high:
            if not whole:
                return number
            if number.is_integer():
                return int(number)
        problem = f"expected {_number_in_words(low, high, whole)}"
        if isinstance(self.value, str | int | float):
            problem += f", not {clipped(repr(self.value), 30)}"
        self.fail(f"{problem}.")
        return default


def repeated_key(key: str) -> str:
    """Say that a mapping has a key twice."""
    return f"the key {key!r} is repeated. Keep one."


def _finite_number(value: object) -> float | None:
    """The number that a value is or spells. Quoted text and flags are not numbers."""
    if type(value) not in (int, float, Unquoted) or not NUMBER.fullmatch(str(value)):
        return None
    number = float(str(value))
    return number if math.isfinite(number) else None


def _number_in_words(low: float, high: float, whole: bool) -> str:
    words = "a whole number" if whole else "a finite number"
    if math.isfinite(low):
        words += f" from {low:,}"
    if math.isfinite(high):
        words += f" to {high:,}"
    return words


def _typed(scalar: Unquoted) -> Any:
    """A flag or a number where JSON would read one, and otherwise the text."""
    try:
        return json.loads(scalar.lower())
    except ValueError:
        return str(scalar)


def _has_surrogate(text: str) -> bool:
    """Whether it holds half of a UTF-16 pair, which JSON can spell and no file can hold."""
    return not text.isascii() and SURROGATE.search(text) is not None
