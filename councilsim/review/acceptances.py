"""Errors that a team has reviewed, and lets through."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from councilsim.core.errors import InputError, Problems
from councilsim.core.findings import Finding
from councilsim.core.nodes import Node

# A finding about several jobs lists them in its subject.
SUBJECT_SEPARATOR = ", "
EXAMPLE_REASON = "Say why this is intended."


class Acceptance(NamedTuple):
    """One `[[accept]]` entry of the project file."""

    code: str
    subject: str
    reason: str

    @property
    def subjects(self) -> set[str]:
        return set(self.subject.split(SUBJECT_SEPARATOR))


class Accepted(NamedTuple):
    """A finding that the team has let through, and why."""

    finding: Finding
    reason: str


def subjects_of(finding: Finding) -> list[str]:
    """Each thing that a finding is about. All of them must be accepted."""
    return finding.subject.split(SUBJECT_SEPARATOR)


def read_acceptances(node: Node) -> tuple[Acceptance, ...]:
    """A list of entries, each of which needs all three keys."""
    entries = (item.fields(Acceptance._fields) for item in node.items())
    return tuple(Acceptance(*(entry[key].name().strip() for key in Acceptance._fields)) for entry in entries)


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
    reasons = {(entry.code, subject): entry.reason for entry in acceptances for subject in entry.subjects}
    remaining = []
    accepted = []
    for finding in findings:
        keys = [(finding.code, subject) for subject in subjects_of(finding)]
        if all(key in reasons for key in keys):
            accepted.append(Accepted(finding, " ".join(dict.fromkeys(reasons[key] for key in keys))))
        else:
            remaining.append(finding)
    return remaining, accepted


def entries_to_paste(findings: Iterable[Finding]) -> list[str]:
    """The project file's lines that would accept each of these findings."""
    return [
        f"[[accept]]\ncode = {_quoted(code)}\nsubject = {_quoted(subject)}\nreason = {_quoted(EXAMPLE_REASON)}"
        for code, subject in dict.fromkeys((finding.code, finding.subject) for finding in findings)
    ]


def _quoted(text: str) -> str:
    """A TOML string that is plain text in a terminal and in a web page too."""
    characters = (f"\\U{ord(c):08X}" if c in '"\\<>&' or not c.isprintable() else c for c in text)
    return f'"{"".join(characters)}"'
