"""What `check` reports, for any policy."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

ERROR = "error"
WARNING = "warning"
NOTE = "note"
SEVERITIES = (ERROR, WARNING, NOTE)
# What results call the policy with no overrides.
DEFAULTS = "defaults"
# Where messages say that something was written, if no file has it.
WHAT_IF = "a what-if edit"

WORK_REMOVED = "work-removed"
UNSEEN_INPUT = "unseen-input"
UNSEEN_SETTING = "unseen-setting"


class Finding(NamedTuple):
    """One fault in one place. The message names no set and no line, so that like findings share it.

    Attributes:
        code: The name of the check that found it, such as `work-removed`.
        severity: One of `SEVERITIES`.
        message: What is wrong.
        where: The file and line to mend.
        subject: What it is about, such as a job or a rule.
        example: A case that shows it.
        remedy: What to do.
        override_set: The set that has it, if it belongs to one.
        shape: For a finding about rules, which dimensions they select on. A long list is summed up by shape.
        scenario: The scenario that has it, if it belongs to one.
        certain: False for an error about something that could not be seen. That makes a diff unknown, not unsafe.
        expectation: The name of the team's rule that it is about, if any.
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
    expectation: str | None = None

    @property
    def identity(self) -> tuple[str, str, str | None]:
        """What stays the same when a file is reformatted."""
        return self.code, self.message, self.override_set


class FindingsByChange(NamedTuple):
    """The findings of a change's two sides: those of the new side alone, of both, and of the old side alone."""

    introduced: list[Finding]
    existing: list[Finding]
    fixed: list[Finding]


def sort_out(
    old: Sequence[Finding], new: Sequence[Finding], reworded: Callable[[str], str] = lambda message: message
) -> FindingsByChange:
    """Which findings a change brings, leaves and mends. `reworded` gives an old message with the new side's names."""
    # Many findings share a message.
    message_now = cache(reworded)

    def identity_now(finding: Finding) -> tuple[str, str, str | None]:
        return finding.code, message_now(finding.message), finding.override_set

    old_identities = {finding.identity for finding in old}
    old_identities.update(map(identity_now, old))
    new_identities = {finding.identity for finding in new}
    return FindingsByChange(
        introduced=[finding for finding in new if finding.identity not in old_identities],
        existing=[finding for finding in new if finding.identity in old_identities],
        fixed=[finding for finding in old if new_identities.isdisjoint((finding.identity, identity_now(finding)))],
    )
