"""Findings, with like ones together."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

import pandas as pd

from councilsim.core.blocks import BAD, GOOD, WARN, Block, Code, Heading, Items, Table, Text, section
from councilsim.core.findings import DEFAULTS, ERROR, SEVERITIES, UNSEEN_INPUT, WARNING, WORK_REMOVED, Finding
from councilsim.core.frames import from_rows
from councilsim.core.words import counted, first_few, left_out
from councilsim.render.result import Gate
from councilsim.review.acceptances import Acceptance, Accepted, entries_to_paste, set_apart

SUMMARY_ABOVE = 12
MOST_OF_A_KIND = 10
MOST_SETS = 25


@dataclass(frozen=True, repr=False)
class Findings(Gate):
    """Findings, worst first. `tables` holds any figures that the check gathered on the way.

    Those that are `accepted` stand apart, and fail nothing.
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

    @property
    def tally(self) -> str:
        """How many there are of each severity, in words."""
        counts = [counted(count, severity) for severity in SEVERITIES if (count := self.count(severity))]
        return ", ".join(counts) or "No findings"

    @property
    def tone(self) -> str:
        """The colour of a verdict on them."""
        if self.count(ERROR):
            return BAD
        return WARN if self.count(WARNING) else GOOD

    def blocks(self) -> list[Block]:
        blocks = [Text(f"{self.tally}.", self.tone), *listing(self), *acceptance(self)]
        for title, frame in self.tables.items():
            blocks += section(title.capitalize(), Table(frame))
        return blocks

    def details(self) -> dict[str, object]:
        return {"ok": self.ok, "accepted": self.accepted_frame(), **self.tables}


def _worst_first(finding: Finding) -> tuple[int, bool, bool, str]:
    # These are the cause of much else, such as a broken expectation or an unknown cost.
    is_a_cause = finding.code in (WORK_REMOVED, UNSEEN_INPUT)
    return SEVERITIES.index(finding.severity), not finding.certain, not is_a_cause, finding.code


def acceptance(findings: Findings) -> list[Block]:
    """What the team has accepted, with its reasons, and the lines that would accept each error that is left."""
    reasons = {(finding.code, finding.message): reason for finding, reason in findings.accepted}
    groups = Findings.of(finding for finding, _ in findings.accepted).groups()
    accepted = [
        [f"accepted {group[0].code}: {group[0].message}", f"Reason: {reasons[group[0].code, group[0].message]}"]
        for group in groups
    ]
    blocks = section("Accepted", Items(accepted))
    entries = entries_to_paste(finding for finding in findings if finding.severity == ERROR)
    if entries:
        blocks += [Heading("If that is intended, add to councilsim.toml"), Code("\n\n".join(entries[:MOST_OF_A_KIND]))]
    if len(entries) > MOST_OF_A_KIND:
        blocks.append(Text(left_out(len(entries), MOST_OF_A_KIND, "error")))
    return blocks


def listing(findings: Findings) -> list[Block]:
    """A short list in full. A long one leads with a summary, then gives the first few of each kind."""
    groups = findings.groups()
    if len(groups) <= SUMMARY_ABOVE:
        return [Items(list(map(_item, groups)))] if groups else []
    kinds: dict[tuple[str, str], list[list[Finding]]] = {}
    for group in groups:
        kinds.setdefault((group[0].severity, group[0].code), []).append(group)
    rows = []
    for kind, alike in kinds.items():
        shapes = Counter(finding.shape for group in alike for finding in group if finding.shape)
        commonest = first_few((f"{shape} ({count:,})" for shape, count in shapes.most_common()), 4)
        rows.append((*kind, sum(map(len, alike)), commonest or None))
    summary = from_rows(rows, ("severity", "code", "findings", "by selector shape"))
    blocks: list[Block] = [Table(summary.dropna(axis=1, how="all"))]
    for (_, code), alike in kinds.items():
        alike.sort(key=len, reverse=True)
        items = [_item(group) if n < MOST_OF_A_KIND else () for n, group in enumerate(alike)]
        blocks += [Heading(code, 4), Items(items, MOST_OF_A_KIND)]
    return blocks


def _item(group: list[Finding]) -> list[str]:
    first = group[0]
    sets = dict.fromkeys(finding.override_set or DEFAULTS for finding in group)
    if not any(finding.override_set for finding in group):
        sets = {}
    other_places = len({finding.where for finding in group}) - 1
    where = f"{first.where}, and {counted(other_places, 'more place')}" if other_places else first.where
    return [
        f"{first.severity} {first.code}: {first.message}",
        f"At {where}." + f" In {'sets' if len(sets) > 1 else 'set'} {first_few(sets, MOST_SETS)}." * bool(sets),
        f"Example: {first.example}",
        f"Remedy: {first.remedy}",
    ]
