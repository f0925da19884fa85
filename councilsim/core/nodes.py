"""Checked reading of parsed YAML or JSON. Faults are collected with their places, not raised one by one."""

import json
import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, overload

from councilsim.core import limits
from councilsim.core.errors import MOST_PROBLEMS, Problems, likely_meant, unknown_name
from councilsim.core.words import clipped

NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
BARE_POSITION = re.compile(r"\[\d+\]")
YAML_NULLS = ("null", "Null", "NULL", "~")
SURROGATE = re.compile("[\ud800-\udfff]")


class Unquoted(str):
    """An unquoted YAML scalar: the text that was typed, until a reader asks for a number, a flag or null."""

    __slots__ = ()


class Keyed(dict[str, Any]):
    """A mapping that remembers the line of each key, and the keys that were repeated."""

    __slots__ = ("lines", "repeats")

    def __init__(self) -> None:
        self.lines: dict[str, int] = {}
        self.repeats: list[tuple[str, int | None]] = []


class Listed(list[Any]):
    """A list that remembers the line of each item."""

    __slots__ = ("lines",)

    def __init__(self) -> None:
        self.lines: dict[int, int] = {}


@dataclass(slots=True)
class Node:
    """A value in a document, with its place.

    Each method reads the value as one type. If it is of another, the method adds to `problems` and gives a stand-in,
    so that a reader can carry on and find every fault.

    Attributes:
        value: What the parser gave, or None where it is left out.
        source: The file's name.
        problems: The faults of the whole document.
        path: The keys that lead here, such as `steps[0].chance`.
        line: Its line, where the format tells.
        is_field: True for a child from `fields`, which has already judged whether it may be left out.
    """

    value: Any
    source: str
    problems: Problems
    path: str = ""
    line: int | None = None
    is_field: bool = False

    @property
    def place_in_file(self) -> str:
        """Its place within its file, to follow the file's name, such as `, line 3 (steps[0])`."""
        line = f", line {self.line}" if self.line else ""
        # A line says all that a bare position, such as [0], would.
        adds_nothing = not self.path or (self.line and BARE_POSITION.fullmatch(self.path))
        return line if adds_nothing else f"{line} ({self.path})"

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

    def child(self, key: object, value: object, line: int | None = None) -> Node:
        """The node for a value under a key, or at a position in a list."""
        if line is None:
            line = getattr(self.value, "lines", {}).get(key, self.line)
        if isinstance(key, int):
            return Node(value, self.source, self.problems, f"{self.path}[{key}]", line)
        path = f"{self.path}.{clipped(str(key))}".lstrip(".")
        return Node(value, self.source, self.problems, path, line)

    def entries(self) -> dict[str, Node]:
        """A mapping's children, whatever their keys."""
        if not isinstance(self.value, dict):
            if self.given:
                self.fail("expected keys with values here.")
            return {}
        if isinstance(self.value, Keyed):
            for key, line in self.value.repeats:
                self.child(key, None, line).fail(repeated_key(key))
        return {str(key): self.child(key, value) for key, value in self.value.items()}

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
