"""Checked reading of parsed YAML or JSON. Faults are collected with their places, not raised one by one."""

import json
import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from councilsim.core import limits
from councilsim.core.errors import MOST_PROBLEMS, Problems, nearest, unknown_name
from councilsim.core.words import clipped

NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
YAML_NULLS = ("null", "Null", "NULL", "~")


class Unquoted(str):
    """An unquoted YAML scalar: the text that was typed, until a reader asks for a number, a flag or null."""


class Keyed(dict[str, Any]):
    """A mapping that remembers the line of each key, and the keys that were repeated."""

    def __init__(self) -> None:
        self.lines: dict[str, int] = {}
        self.repeats: list[tuple[str, int | None]] = []


class Listed(list[Any]):
    """A list that remembers the line of each item."""

    def __init__(self) -> None:
        self.lines: dict[int, int] = {}


@dataclass(slots=True)
class Node:
    value: Any
    source: str
    problems: Problems
    path: str = ""
    line: int | None = None
    # True for a child from `fields`, which has already judged whether it may be left out.
    is_field: bool = False

    @property
    def spot(self) -> str:
        return (f", line {self.line}" if self.line else "") + (f" ({self.path})" if self.path else "")

    @property
    def where(self) -> str:
        return self.source + self.spot

    @property
    def given(self) -> bool:
        """False for what is left out or null, in any of YAML's spellings."""
        return self.value is not None and not (type(self.value) is Unquoted and self.value in YAML_NULLS)

    def fail(self, problem: str) -> None:
        self.problems.append(f"{self.where}: {problem}")
        if len(self.problems) > MOST_PROBLEMS:
            self.problems.raise_any()

    def child(self, key: Any, value: Any, line: int | None = None) -> "Node":
        line = line or getattr(self.value, "lines", {}).get(key, self.line)
        path = f"{self.path}[{key}]" if isinstance(key, int) else f"{self.path}.{clipped(str(key))}".lstrip(".")
        return Node(value, self.source, self.problems, path, line)

    def entries(self) -> dict[str, "Node"]:
        """A mapping's children, whatever their keys."""
        if not isinstance(self.value, dict):
            if self.given:
                self.fail("expected keys with values here.")
            return {}
        for key, line in getattr(self.value, "repeats", ()):
            self.child(key, None, line).fail(f"the key {key!r} is repeated. Keep one.")
        return {str(key): self.child(key, value) for key, value in self.value.items()}

    def fields(self, required: Collection[str], optional: Collection[str] = ()) -> dict[str, "Node"]:
        """A child for every named key, given or not. Any other key is a fault."""
        names = (*required, *optional)
        found: dict[str, Node] = {}
        meant = set()
        for written, child in self.entries().items():
            key = written.strip().lower()
            if key in found:
                child.fail(f"the key {key!r} is repeated. Keep one.")
            elif key in names:
                found[key] = child
            else:
                child.fail(unknown_name("key", written, names))
                meant.add(nearest(key, names))
        for key in required:
            if (key not in found or not found[key].given) and key not in meant:
                self.fail(f"{key!r} is missing. Add it.")
        children = {key: found.get(key) or self.child(key, None) for key in names}
        for child in children.values():
            child.is_field = True
        return children

    def items(self) -> list["Node"]:
        """A list's children. One value stands for a list of one."""
        if isinstance(self.value, list | tuple):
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
        value = _typed(self.value) if type(self.value) is Unquoted else self.value
        return int(value) if isinstance(value, float) and value.is_integer() else value

    def flag(self, default: Any) -> Any:
        if type(self.value) is bool:
            return self.value
        if type(self.value) is Unquoted and self.value.lower() in ("true", "false"):
            return self.value.lower() == "true"
        if self.given:
            self.fail("expected true or false, without quotes.")
        return default

    def number(self, default: Any, low: float = -math.inf, high: float = math.inf, whole: bool = False) -> Any:
        if not self.given:
            return default
        typed = type(self.value) in (int, float) or type(self.value) is Unquoted
        value = float(str(self.value)) if typed and NUMBER.fullmatch(str(self.value)) else math.nan
        if math.isfinite(value) and low <= value <= high and (value.is_integer() or not whole):
            return int(value) if whole else value
        span = (f" from {low:,}" if math.isfinite(low) else "") + (f" to {high:,}" if math.isfinite(high) else "")
        shown = f", not {clipped(repr(self.value), 30)}" if isinstance(self.value, str | int | float) else ""
        self.fail(f"expected a {'whole' if whole else 'finite'} number{span}{shown}.")
        return default


def _typed(scalar: Unquoted) -> Any:
    """A flag or a number where JSON would read one, and otherwise the text."""
    try:
        return json.loads(scalar.lower())
    except ValueError:
        return str(scalar)


def _has_surrogate(text: str) -> bool:
    return not text.isascii() and any("\ud800" <= character <= "\udfff" for character in text)
