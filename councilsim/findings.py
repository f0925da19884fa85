"""What `check` reports, for any policy."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from councilsim.frames import from_rows
from councilsim.result import Gate

SEVERITIES = ERROR, WARNING, NOTE = ("error", "warning", "note")
WORK_REMOVED = "work-removed"
UNSEEN_INPUT = "unseen-input"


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


class Accepted(NamedTuple):
    """A finding that the team has let through, and why."""

    finding: Finding
    reason: str


@dataclass(frozen=True, repr=False)
class Findings(Gate):
    """Findings, worst first. `tables` holds any figures that the check gathered on the way.

    Those that are `accepted` stand apart, and fail nothing.
    """

    items: tuple[Finding, ...]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict, compare=False)
    accepted: tuple[Accepted, ...] = ()

    @classmethod
    def of(cls, findings: Iterable[Finding], tables: dict[str, pd.DataFrame] | None = None) -> "Findings":
        ranked = sorted(findings, key=_worst_first)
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

    def accepted_frame(self) -> pd.DataFrame:
        """The accepted findings, each with the team's `reason`."""
        return from_rows(((*finding, reason) for finding, reason in self.accepted), (*Finding._fields, "reason"))


def _worst_first(finding: Finding) -> tuple[int, bool, bool, str]:
    # These are the cause of much else, such as a broken expectation or an unknown cost.
    is_a_cause = finding.code in (WORK_REMOVED, UNSEEN_INPUT)
    return SEVERITIES.index(finding.severity), not finding.certain, not is_a_cause, finding.code


class Sorted(NamedTuple):
    """The findings of a change's two sides: those of the new side alone, of both, and of the old side alone."""

    introduced: list[Finding]
    existing: list[Finding]
    fixed: list[Finding]


def sort_out(old: Findings, new: Findings) -> Sorted:
    """Which findings a change brings, leaves and mends."""
    had = {finding.identity for finding in old}
    has = {finding.identity for finding in new}
    return Sorted(
        introduced=[finding for finding in new if finding.identity not in had],
        existing=[finding for finding in new if finding.identity in had],
        fixed=[finding for finding in old if finding.identity not in has],
    )
