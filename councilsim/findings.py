"""What `check` reports, for any policy."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from councilsim.frames import from_rows
from councilsim.result import Gate

SEVERITIES = ERROR, WARNING, NOTE = ("error", "warning", "note")


class Finding(NamedTuple):
    """One fault in one place. The message names no set and no line, so that like findings share it.

    An error that is not `certain` is about something that could not be seen. It makes a diff unknown, not unsafe.
    """

    code: str
    severity: str
    message: str
    where: str
    subject: str
    example: str
    remedy: str
    override_set: str | None = None
    shape: str | None = None
    scenario: str | None = None
    certain: bool = True

    @property
    def identity(self) -> tuple[str, str, str | None]:
        """What stays the same when a file is reformatted."""
        return self.code, self.message, self.override_set


@dataclass(frozen=True, repr=False)
class Findings(Gate):
    """Findings, worst first. `tables` holds any figures that the check gathered on the way."""

    items: tuple[Finding, ...]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, findings: Iterable[Finding], tables: dict[str, pd.DataFrame] | None = None) -> "Findings":
        ranked = sorted(findings, key=lambda finding: (SEVERITIES.index(finding.severity), finding.code))
        return cls(tuple(ranked), tables or {})

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)

    def count(self, severity: str) -> int:
        return sum(finding.severity == severity for finding in self)

    @property
    def ok(self) -> bool:
        """True when there is no error."""
        return not self.count(ERROR)

    def groups(self) -> list[list[Finding]]:
        """Like findings together, such as one mistake made on many hosts."""
        alike: dict[tuple[str, str], list[Finding]] = {}
        for finding in self:
            alike.setdefault((finding.code, finding.message), []).append(finding)
        return list(alike.values())

    def frame(self) -> pd.DataFrame:
        return from_rows(self.items, Finding._fields)
