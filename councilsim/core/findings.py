"""What `check` reports, for any policy."""

from collections.abc import Sequence
from typing import NamedTuple

SEVERITIES = ERROR, WARNING, NOTE = ("error", "warning", "note")
# What results call the policy with no overrides.
DEFAULTS = "defaults"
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


class Sorted(NamedTuple):
    """The findings of a change's two sides: those of the new side alone, of both, and of the old side alone."""

    introduced: list[Finding]
    existing: list[Finding]
    fixed: list[Finding]


def sort_out(old: Sequence[Finding], new: Sequence[Finding]) -> Sorted:
    """Which findings a change brings, leaves and mends."""
    had = {finding.identity for finding in old}
    has = {finding.identity for finding in new}
    return Sorted(
        introduced=[finding for finding in new if finding.identity not in had],
        existing=[finding for finding in new if finding.identity in had],
        fixed=[finding for finding in old if finding.identity not in has],
    )
