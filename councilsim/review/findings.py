"""The result of a check: findings, worst first."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Self

import pandas as pd

from councilsim.core.blocks import BAD, GOOD, WARN, Block, Table, Text, section
from councilsim.core.findings import ERROR, SEVERITIES, UNSEEN_INPUT, WARNING, WORK_REMOVED, Finding
from councilsim.core.frames import from_rows
from councilsim.core.words import counted
from councilsim.render.result import Gate
from councilsim.review.acceptances import Acceptance, Accepted, set_apart
from councilsim.review.listing import accepting, alike, listing


@dataclass(frozen=True, repr=False)
class Findings(Gate):
    """What is wrong with a policy, worst first. It can be counted with `len`, and gone through one finding at a time.

    Attributes:
        items: The findings. Each has the attributes that `frame` has as columns.
        tables: Figures that the check gathered on the way, by title.
        accepted: The findings that the team has let through, each with its reason. They are not among the `items`,
            and fail nothing.
    """

    items: tuple[Finding, ...]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict, compare=False)
    accepted: tuple[Accepted, ...] = ()

    rows_key = "findings"

    @classmethod
    def of(
        cls,
        findings: Iterable[Finding],
        accept: Sequence[Acceptance] = (),
        tables: dict[str, pd.DataFrame] | None = None,
    ) -> Self:
        """Findings in order, with those that the entries of `accept` cover set apart."""
        remaining, accepted = set_apart(sorted(findings, key=_worst_first), accept)
        return cls(tuple(remaining), tables or {}, tuple(accepted))

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)

    def count(self, severity: str) -> int:
        """How many findings have this `severity`: `error`, `warning` or `note`."""
        return sum(finding.severity == severity for finding in self)

    @property
    def ok(self) -> bool:
        """True when there is no error."""
        return not self.count(ERROR)

    def distinct(self) -> Self:
        """One of each group of like findings, so that a mistake that is made on many hosts counts once."""
        return type(self)(tuple(group[0] for group in alike(self)))

    @property
    def tally(self) -> str:
        """How many there are of each severity, in words."""
        counts = [counted(self.count(severity), severity) for severity in SEVERITIES if self.count(severity)]
        return ", ".join(counts) or "No findings"

    @property
    def tone(self) -> str:
        """The colour of a verdict on them."""
        if self.count(ERROR):
            return BAD
        return WARN if self.count(WARNING) else GOOD

    def frame(self) -> pd.DataFrame:
        """A row for each finding.

        Returns:
            `code`, `severity`, `message`, `where`, `subject`, `example`, `remedy`, `override_set`, `shape`,
            `scenario`, `certain` and `expectation`.
        """
        return from_rows(self.items, Finding._fields)

    def accepted_frame(self) -> pd.DataFrame:
        """The same columns for the accepted findings, and then the team's `reason`."""
        return from_rows(((*finding, reason) for finding, reason in self.accepted), (*Finding._fields, "reason"))

    def blocks(self) -> list[Block]:
        blocks = [Text(f"{self.tally}.", self.tone), *listing(self), *accepting(self, self.accepted)]
        for title, frame in self.tables.items():
            blocks += section(title.capitalize(), Table(frame))
        return blocks

    def details(self) -> dict[str, object]:
        return {"ok": self.ok, "accepted": self.accepted_frame(), **self.tables}


def _worst_first(finding: Finding) -> tuple[int, bool, bool, bool, str]:
    return _rank(finding.severity, finding.certain, finding.code)


@cache
def _rank(severity: str, certain: bool, code: str) -> tuple[int, bool, bool, bool, str]:
    # These are the cause of much else, such as a broken expectation or an unknown cost.
    is_a_cause = code in (WORK_REMOVED, UNSEEN_INPUT)
    # Work that fails matters more than what it costs.
    is_about_money = code.endswith("-threshold")
    return SEVERITIES.index(severity), not certain, not is_a_cause, is_about_money, code
