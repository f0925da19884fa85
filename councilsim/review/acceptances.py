"""Errors that a team has reviewed, and lets through."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from councilsim.core.errors import InputError, Problems
from councilsim.core.findings import Finding
from councilsim.core.nodes import Node

# A finding about several jobs lists them in its subject.
SUBJECT_SEPARATOR = ", "
REQUIRED_KEYS = ("code", "subject", "reason")
EXAMPLE_REASON = "Say why this is intended."


class Acceptance(NamedTuple):
    """One `[[accept]]` entry of the project file. With an `expectation`, it is about that rule alone."""

    code: str
    subject: str
    reason: str
    expectation: str | None = None

    @property
    def subjects(self) -> set[str]:
        return set(self.subject.split(SUBJECT_SEPARATOR))

    def is_about(self, finding: Finding) -> bool:
        """Whether it covers at least one of a finding's subjects."""
        is_its_rule = self.expectation in (None, finding.expectation)
        return finding.code == self.code and is_its_rule and not self.subjects.isdisjoint(subjects_of(finding))


class Accepted(NamedTuple):
    """A finding that the team has let through, and why."""

    finding: Finding
    reason: str


def subjects_of(finding: Finding) -> list[str]:
    """Each thing that a finding is about. All of them must be accepted."""
    return finding.subject.split(SUBJECT_SEPARATOR)


def read_acceptances(node: Node) -> tuple[Acceptance, ...]:
    """A list of entries, each of which needs a code, a subject and a reason."""
    acceptances = []
    for item in node.items():
        entry = item.fields(REQUIRED_KEYS, ["expectation"])
        code, subject, reason = (entry[key].name().strip() for key in REQUIRED_KEYS)
        acceptances.append(Acceptance(code, subject, reason, entry["expectation"].text() or None))
    return tuple(acceptances)


AcceptancesLike = Iterable[Acceptance | Mapping[str, str]] | Mapping[str, str] | None


def as_acceptances(given: AcceptancesLike) -> tuple[Acceptance, ...]:
    """A project's acceptances, or the same entries as dicts, checked."""
    if isinstance(given, pd.DataFrame | str):
        raise InputError("accept takes a project's accept, or a list of dicts with code, subject and reason.")
    entries = [given] if isinstance(given, Mapping) else given or ()
    root = Node(
        [entry._asdict() if isinstance(entry, Acceptance) else entry for entry in entries], "accept", Problems()
    )
    acceptances = read_acceptances(root)
    root.problems.raise_any()
    return acceptances


def set_apart(findings: Iterable[Finding], acceptances: Sequence[Acceptance]) -> tuple[list[Finding], list[Accepted]]:
    """The findings that no entry covers, and those that one does."""
    if not acceptances:
        return list(findings), []
    reasons = {
        (entry.code, subject, entry.expectation): entry.reason for entry in acceptances for subject in entry.subjects
    }
    remaining = []
    accepted = []
    for finding in findings:
        own_reasons = [
            reasons.get((finding.code, subject, finding.expectation), reasons.get((finding.code, subject, None)))
            for subject in subjects_of(finding)
        ]
        if None not in own_reasons:
            accepted.append(Accepted(finding, " ".join(filter(None, dict.fromkeys(own_reasons)))))
        else:
            remaining.append(finding)
    return remaining, accepted


def entries_to_paste(findings: Iterable[Finding]) -> list[str]:
    """The project file's lines that would accept each of these findings."""
    entries = []
    for code, subject, expectation in dict.fromkeys((each.code, each.subject, each.expectation) for each in findings):
        values = {"code": code, "subject": subject, "expectation": expectation, "reason": EXAMPLE_REASON}
        lines = (f"{key} = {_quoted(value)}" for key, value in values.items() if value is not None)
        entries.append("\n".join(["[[accept]]", *lines]))
    return entries


def _quoted(text: str) -> str:
    """A TOML string that is plain text in a terminal and in a web page too."""
    characters = (f"\\U{ord(c):08X}" if c in '"\\<>&' or not c.isprintable() else c for c in text)
    return f'"{"".join(characters)}"'
