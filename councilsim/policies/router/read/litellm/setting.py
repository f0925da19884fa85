"""A value in a config, with its line. Unlike a `Node`, it never puts a value or an unknown key into a message."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from councilsim.core.errors import InputError
from councilsim.core.nodes import NUMBER, YAML_NULLS, Unquoted

# YAML 1.1, which LiteLLM reads, has all these.
FALSE = ("false", "no", "off")


# A frozen class takes twice as long to make, and a large config makes a million of these.
@dataclass(slots=True)
class Setting:
    """A value, or None where it is left out.

    Attributes:
        file: The name of its file.
        line: Its line there.
        has_own_lines: False inside a quoted string, whose lines are not the file's. All of it then has one `line`.
    """

    value: Any
    file: str
    line: int
    has_own_lines: bool = True

    @property
    def where(self) -> str:
        """Its file and line."""
        return f"{self.file}, line {self.line}"

    @property
    def given(self) -> bool:
        """False for what is left out or null."""
        return self.value is not None and not (isinstance(self.value, Unquoted) and self.value in YAML_NULLS)

    @property
    def is_in_use(self) -> bool:
        """False also for what is empty or switched off."""
        is_off = isinstance(self.value, Unquoted) and self.value.lower() in FALSE
        return self.given and bool(self.value) and not is_off

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.value, dict)

    @property
    def is_list(self) -> bool:
        return isinstance(self.value, list)

    def __getitem__(self, key: str) -> Setting:
        """What a mapping has under a key."""
        return self._child(key, self.value.get(key) if isinstance(self.value, dict) else None)

    def entries(self) -> dict[str, Setting]:
        """A mapping's children. Anything else has none."""
        return {key: self[key] for key in self.value} if self.is_mapping else {}

    def among(self, keys: Iterable[str]) -> dict[str, Setting]:
        """The children that a mapping has under any of these keys."""
        return {key: self[key] for key in keys if key in self.value} if self.is_mapping else {}

    def items(self) -> list[Setting]:
        """A list's children. Anything else has none."""
        return [self._child(position, value) for position, value in enumerate(self.value)] if self.is_list else []

    def _child(self, key: object, value: object) -> Setting:
        line = getattr(self.value, "lines", {}).get(key, self.line) if self.has_own_lines else self.line
        return Setting(value, self.file, line, self.has_own_lines)

    def repeats(self) -> list[tuple[str, Setting]]:
        """Each key that a mapping has again, with the place."""
        repeats = getattr(self.value, "repeats", ())
        return [(key, replace(self, line=line) if self.has_own_lines else self) for key, line in repeats]

    def text(self) -> str | None:
        """The text, or None if it is anything else."""
        return str(self.value) if self.given and isinstance(self.value, str) and self.value else None

    def number(self) -> float | None:
        """The number, or None if it is anything else."""
        text = (self.text() or "").replace("_", "")
        return float(text) if NUMBER.fullmatch(text) and math.isfinite(float(text)) else None

    def refuse(self, problem: str) -> InputError:
        """The error for a fault here."""
        return InputError(f"{self.where}: {problem}")
