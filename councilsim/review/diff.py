"""The review of one change, for any kind of policy."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from councilsim.acceptances import Acceptance, with_accepted
from councilsim.budgeting.change import BudgetChange
from councilsim.errors import counted, known
from councilsim.findings import ERROR, WARNING, Finding, Findings, Sorted, sort_out
from councilsim.policy import Change
from councilsim.result import Gate
from councilsim.review.expectations import Expectations
from councilsim.review.traffic import Traffic

GATES = ("error", "change", "never")
OUTCOMES = SAFE, UNSAFE, UNKNOWN = ("safe", "unsafe", "unknown")


class Compared(NamedTuple):
    """What stood on each side for one input, with its revision. A side that had none is None."""

    old: str | None
    new: str | None

    def __str__(self) -> str:
        if self.old == self.new:
            return f"{self.new} on both sides"
        return f"{self.old or 'nothing'} → {self.new or 'nothing'}"


@dataclass(frozen=True, repr=False, eq=False)
class Diff(Gate):
    """What a change does, and whether it is safe.

    `budget` and `traffic` are there when a workload or a ledger was given. `gate_edits` say how the change alters
    what it is itself judged by, and `notes` say how the old side was read.
    """

    change: Change
    compared: tuple[Compared, ...]
    expectations: Expectations | None = None
    budget: BudgetChange | None = None
    traffic: Traffic | None = None
    accept: tuple[Acceptance, ...] = ()
    added_acceptances: tuple[Acceptance, ...] = ()
    gate_edits: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    # Findings about more than the two policies, such as a passed threshold or an input that could not be read.
    other_findings: tuple[Finding, ...] = ()
    # The old side's findings, where a caller that diffs again and again has kept them.
    baseline: Findings | None = None
    # False when the new side stands in for some of the old, so that nothing is known to have been there already.
    saw_old_side: bool = True

    def frame(self) -> pd.DataFrame:
        """The rows that differ: their keys, the kind of `change`, and `X_old` and `X_new` for each outcome."""
        return self.change.frame()

    @cached_property
    def _sorted(self) -> Sorted:
        before = self.change.before
        after = self.change.after
        introduced, existing, fixed = sort_out(
            before.findings() if self.baseline is None else self.baseline, after.findings()
        )
        if self.expectations:
            broken = self.expectations.changes(before, after)
            introduced += broken.introduced
            existing += broken.existing
            fixed += broken.fixed
        if not self.saw_old_side:
            introduced += [finding._replace(certain=False) for finding in existing]
            existing = []
        return Sorted([*self.other_findings, *self.change.findings(), *introduced], existing, fixed)

    @cached_property
    def introduced(self) -> Findings:
        """What the change brings. Those that the team has let through are in its `accepted`."""
        return with_accepted(Findings.of(self._sorted.introduced), self.accept)

    @cached_property
    def existing(self) -> Findings:
        """What was already there, and still is. None of it counts against the change."""
        return with_accepted(Findings.of(self._sorted.existing), self.accept)

    @cached_property
    def fixed(self) -> Findings:
        """What the change mends."""
        return Findings.of(self._sorted.fixed)

    @cached_property
    def edits(self) -> list[str]:
        """A sentence for each difference between the policies, or their overrides, that the frame does not show."""
        return self.change.edits()

    @property
    def outcome(self) -> str:
        """`unsafe` if it introduces an error, else `unknown` if something could not be seen, else `safe`."""
        errors = [finding for finding in self.introduced if finding.severity == ERROR]
        if any(finding.certain for finding in errors):
            return UNSAFE
        return UNKNOWN if errors else SAFE

    @property
    def ok(self) -> bool:
        """True for the outcome `safe` alone."""
        return self.outcome == SAFE

    @property
    def is_quiet(self) -> bool:
        """True when nothing that any answer rests on differs between the sides."""
        differences = (self.change.summary(), self.edits, self.gate_edits, self.added_acceptances)
        return not any((*differences, self._sorted.introduced, self._sorted.fixed))

    def fails(self, fail_on: str = "error") -> bool:
        """Whether a gate fails. `error` fails unless the outcome is safe, and `change` on any difference too."""
        if known("gate", fail_on, GATES) == "never":
            return False
        return not self.ok or (fail_on == "change" and not self.is_quiet)

    @property
    def verdict(self) -> str:
        """The outcome, and what changes, in one line."""
        if self.is_quiet:
            return f"No change: {self.change.unchanged()}."
        summary = self.change.summary()
        what = f" {summary[0].upper()}{summary[1:]}." if summary else ""
        if self.outcome == UNSAFE:
            errors = sum(group[0].severity == ERROR for group in self.introduced.groups())
            return f"Not safe to merge: it introduces {counted(errors, 'error')}.{what}"
        if self.outcome == UNKNOWN:
            return f"Unknown: councilsim cannot see all that this change does.{what}"
        return f"Safe to merge.{what or ' No pick moves.'}"

    @property
    def reason(self) -> str:
        """Why the outcome is what it is. It is never a finding that was already there."""
        if not self.ok:
            worst = self.introduced.items[0]
            return f"{worst.message} See {worst.where}."
        if self.is_quiet:
            return "Nothing that decides a model differs between the two sides."
        accepted = len({(finding.code, finding.message) for finding, _ in self.introduced.accepted})
        warnings = sum(group[0].severity == WARNING for group in self.introduced.groups())
        sentences = [f"No new errors but the {accepted:,} that the team accepts." if accepted else "No new errors."]
        if warnings:
            sentences.append(f"It brings {counted(warnings, 'new warning')}.")
        if self.gate_edits:
            sentences.append("It also edits what it is judged by.")
        return " ".join(sentences)

    def details(self) -> dict[str, Any]:
        """All but the changed rows, as plain values and frames."""
        details = {
            "outcome": self.outcome,
            "ok": self.ok,
            "verdict": self.verdict,
            "reason": self.reason,
            "compared": [pair._asdict() for pair in self.compared],
            "notes": [*self.notes, *self.gate_edits],
            "edits": self.edits,
            "findings": self.introduced.frame(),
            "accepted": self.introduced.accepted_frame(),
            "added_acceptances": [entry._asdict() for entry in self.added_acceptances],
            "existing": self.existing.frame(),
            "fixed": self.fixed.frame(),
            **self.change.details(),
        }
        if self.budget:
            details |= {"budget": self.budget.frame(), "budget_assumptions": self.budget.after.assumptions}
        if self.traffic:
            details |= {"share_moved": self.traffic.share, "ledger": self.traffic.frame()}
            details |= {"ledger_assumptions": self.traffic.assumptions}
        return details
