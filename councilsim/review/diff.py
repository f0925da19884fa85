"""The review of one change, for any kind of policy."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from councilsim.budgeting.change import BudgetChange
from councilsim.errors import counted, known
from councilsim.findings import ERROR, WARNING, Finding, Findings
from councilsim.policy import Change
from councilsim.result import Gate
from councilsim.review.expectations import Expectations
from councilsim.review.traffic import Traffic

GATES = ("error", "change", "never")


@dataclass(frozen=True, repr=False, eq=False)
class Diff(Gate):
    """`budget` and `traffic` are there when a workload or a ledger was given. `notes` say what was compared."""

    change: Change
    expectations: Expectations | None = None
    budget: BudgetChange | None = None
    traffic: Traffic | None = None
    breaches: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    # The old side's findings, where a caller that diffs again and again has kept them.
    baseline: Findings | None = None

    def frame(self) -> pd.DataFrame:
        return self.change.frame()

    @cached_property
    def _findings(self) -> tuple[Findings, Findings]:
        old, new = (
            self.change.before.findings() if self.baseline is None else self.baseline,
            self.change.after.findings(),
        )
        introduced, fixed = [*self.breaches, *self.change.findings(), *_beyond(new, old)], _beyond(old, new)
        if self.expectations:
            broken, mended = self.expectations.changes(self.change.before, self.change.after)
            introduced, fixed = introduced + broken, fixed + mended
        return Findings.of(introduced), Findings.of(fixed)

    @property
    def introduced(self) -> Findings:
        return self._findings[0]

    @property
    def fixed(self) -> Findings:
        return self._findings[1]

    @property
    def ok(self) -> bool:
        """True when the change introduces no error."""
        return self.introduced.ok

    @property
    def is_quiet(self) -> bool:
        """True when there is nothing to say beyond the verdict."""
        return not (self.change.summary() or self.change.caveats() or len(self.introduced) or len(self.fixed))

    def fails(self, fail_on: str = "error") -> bool:
        """Whether a gate fails. `change` fails on any changed row, and on an introduced error too."""
        if known("gate", fail_on, GATES) == "never":
            return False
        return not self.ok or (fail_on == "change" and self.change.changes_results())

    @property
    def verdict(self) -> str:
        summary = self.change.summary()
        errors, warnings = (self.introduced.count(severity) for severity in (ERROR, WARNING))
        what = f"{summary[0].upper()}{summary[1:]}" if summary else self.change.unchanged().capitalize()
        if errors:
            return f"Not safe to merge: it introduces {counted(errors, 'error')}. {what}."
        if warnings:
            return f"No new errors, but {counted(warnings, 'new warning')}. {what}."
        if summary:
            return f"No new errors. {what}."
        return f"No change{' in the tables' * bool(self.change.caveats())}: {self.change.unchanged()}."

    def details(self) -> dict[str, Any]:
        """All but the changed rows, as plain values and frames."""
        details = {"ok": self.ok, "verdict": self.verdict, "notes": [*self.change.caveats(), *self.notes]}
        details |= {"findings": self.introduced.frame(), "fixed": self.fixed.frame()} | self.change.details()
        if self.budget:
            details |= {"budget": self.budget.frame(), "budget_assumptions": self.budget.after.assumptions}
        if self.traffic:
            details |= {"share_moved": self.traffic.share, "ledger": self.traffic.frame()}
            details |= {"ledger_assumptions": self.traffic.assumptions}
        return details


def _beyond(findings: Findings, others: Findings) -> list[Finding]:
    """The findings that the other side does not also have."""
    had = {finding.identity for finding in others}
    return [finding for finding in findings if finding.identity not in had]
