"""The review of one change, for any kind of policy."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from councilsim.core.answer import Answer
from councilsim.core.blocks import BAD, GOOD, WARN, Block, Heading, Items, Verdict, section
from councilsim.core.errors import known_name
from councilsim.core.findings import ERROR, WARNING, WHAT_IF, Finding, FindingsByChange, sort_out
from councilsim.core.hosts import HostEffects
from councilsim.core.options import Options
from councilsim.core.policy import Change
from councilsim.core.words import counted
from councilsim.render.result import Gate
from councilsim.review.acceptances import Acceptance
from councilsim.review.cost.change import CostChange
from councilsim.review.diff_view import (
    MOST_MOVES,
    WHO_NOTICES,
    folded,
    move_lines,
    who_notices,
    with_assumptions_folded,
)
from councilsim.review.expectations import Expectations, RuleChanges
from councilsim.review.findings import Findings
from councilsim.review.listing import accepting, in_brief, listing
from councilsim.review.model_checks import ModelCheck, doubtful_names, model_changes
from councilsim.review.moves import Move, moves_in
from councilsim.review.rule import Expectation, Offences

GATES = ("error", "change", "never")
SAFE = "safe"
UNSAFE = "unsafe"
UNKNOWN = "unknown"
HEADLINES = {SAFE: "Safe to merge", UNSAFE: "Not safe to merge", UNKNOWN: "Unknown: review it by hand before merging"}
TONES = {SAFE: GOOD, UNSAFE: BAD, UNKNOWN: WARN}


class Compared(NamedTuple):
    """What stood on each side for one input, with its revision. A side that had none is None."""

    old: str | None
    new: str | None

    def __str__(self) -> str:
        if self.old == self.new:
            return f"{self.new} on both sides"
        return f"{self.old or 'nothing'} → {self.new or 'nothing'}"


class Baseline(NamedTuple):
    """What a caller that diffs again and again from one old side has kept of it.

    `offences` is None for a kind whose rules are held against cases that depend on both sides.
    """

    findings: Sequence[Finding]
    offences: Callable[[Expectation], Offences] | None


@dataclass(frozen=True, repr=False, eq=False)
class Diff(Gate):
    """What a change does, and whether it is safe. `cs.diff` and a project's `diff` give one.

    Read `outcome` or `ok` first, then `verdict` and `reason`. The findings are sorted into `introduced`, `existing`
    and `fixed`, and `frame()` has the rows that differ.

    Attributes:
        change: The two sides, as their kind compares them.
        compared: What stood on each side for each input, with its revision.
        options: Those of the new side.
        expectations: The team's rules, which judge both sides.
        sections: Further answers that the kind's options ask for, such as `budget`.
        accept: The entries that let errors through.
        added_acceptances: Those of them that the change adds.
        old_acceptances: Those of them that the base had already.
        gate_edits: How the change alters what it is itself judged by.
        base_notes: How the old side was read.
    """

    change: Change
    compared: tuple[Compared, ...]
    options: Options
    expectations: Expectations | None = None
    sections: Mapping[str, Answer] = field(default_factory=dict)
    accept: tuple[Acceptance, ...] = ()
    added_acceptances: tuple[Acceptance, ...] = ()
    old_acceptances: tuple[Acceptance, ...] = ()
    gate_edits: tuple[str, ...] = ()
    base_notes: tuple[str, ...] = ()
    # Findings about more than the two policies, such as a passed threshold or an input that could not be read.
    other_findings: tuple[Finding, ...] = ()
    cost_findings: FindingsByChange = field(default_factory=lambda: FindingsByChange([], [], []))
    baseline: Baseline | None = None
    # False when the new side stands in for some of the old, so that nothing is known to have been there already.
    saw_old_side: bool = True

    rows_key = "changes"

    @property
    def budget(self) -> Answer | None:
        """What the change does to the workload, if one was given."""
        return self.sections.get("budget")

    @property
    def cost(self) -> CostChange | None:
        """What the change does to the cost of a month, if traffic was given."""
        cost = self.sections.get("cost")
        return cost if isinstance(cost, CostChange) else None

    @property
    def traffic(self) -> Answer | None:
        """The recorded calls that the change would move, if a ledger was given."""
        return self.sections.get("traffic")

    def frame(self) -> pd.DataFrame:
        """The rows that differ: their keys, the kind of `change`, and `X_old` and `X_new` for each outcome."""
        return self.change.frame()

    @cached_property
    def _model_checks(self) -> tuple[ModelCheck, ModelCheck]:
        return ModelCheck(self.change.before, self.options), ModelCheck(self.change.after, self.options)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What else a reviewer should know: doubtful names and acceptances, and how the old side was read."""
        return *doubtful_names(*self._model_checks), *self._about_old_acceptances(), *self.base_notes

    @cached_property
    def _rule_changes(self) -> RuleChanges:
        changes = (self.expectations or Expectations(())).changes(self.change.before, self.change.after)
        if self.baseline is None or self.baseline.offences is None:
            return changes
        return changes._replace(before=self.baseline.offences)

    @cached_property
    def _sorted(self) -> FindingsByChange:
        """Its `fixed` lacks those about expectations, which no verdict waits for."""
        before = self.change.before
        after = self.change.after
        introduced, existing, fixed = sort_out(
            before.findings() if self.baseline is None else self.baseline.findings,
            after.findings(),
            self.change.reworded,
        )
        broken = FindingsByChange(*self._rule_changes.introduced_and_existing(), [])
        for more in (broken, model_changes(*self._model_checks), self.cost_findings):
            introduced += more.introduced
            existing += more.existing
            fixed += more.fixed
        if not self.saw_old_side:
            introduced += [finding._replace(certain=False) for finding in existing]
            existing = []
        return FindingsByChange([*self.other_findings, *self.change.findings(), *introduced], existing, fixed)

    @cached_property
    def introduced(self) -> Findings:
        """What the change brings. Those that the team has let through are in its `accepted`."""
        return Findings.of(self._sorted.introduced, [entry for entry in self.accept if entry not in self._spent])

    @cached_property
    def _reused(self) -> list[Acceptance]:
        """The old entries that are about something which this change brings."""
        return [entry for entry in self.old_acceptances if any(map(entry.is_about, self._sorted.introduced))]

    @cached_property
    def _spent(self) -> list[Acceptance]:
        """Those of them that were written for a fault of the old side. They do not let it get worse."""
        return [entry for entry in self._reused if any(map(entry.is_about, (*self._sorted.existing, *self.fixed)))]

    def _about_old_acceptances(self) -> Iterator[str]:
        for entry in self._reused:
            opening = f"The acceptance of {entry.code} for {entry.subject} is older than this change"
            if entry not in self._spent:
                yield f"{opening}. Check that its reason still holds."
            elif any(map(entry.is_about, self.introduced)):
                yield f"{opening}, and covers only what was there. To accept more, give it a new reason."

    @cached_property
    def existing(self) -> Findings:
        """What was already there, and still is. None of it counts against the change."""
        return Findings.of(self._sorted.existing, self.accept)

    @cached_property
    def fixed(self) -> Findings:
        """What the change mends."""
        return Findings.of([*self._sorted.fixed, *self._rule_changes.fixed()])

    @cached_property
    def moves(self) -> list[Move]:
        """The changed rows, with like ones folded together."""
        frame = self.change.telling_rows()
        return moves_in(frame) if {"model_old", "model_new"}.issubset(frame.columns) else []

    @cached_property
    def host_effects(self) -> HostEffects | None:
        """What the change does to each host or override set, if there are any."""
        return self.change.host_effects()

    @property
    def concerns_hosts(self) -> bool:
        """Whether there is anything to say of them: a pick moves, or some host runs differently all the same."""
        if self.is_quiet or self.host_effects is None:
            return False
        return bool(self.change.summary() or self.host_effects.sees.any())

    @property
    def hosts(self) -> pd.DataFrame:
        """Which hosts will notice. One whose harnesses the project file states is judged in its own scenario alone.

        Returns:
            A row for each `host` or override set. `notices` says whether any live job runs differently there. `sees`
            has those jobs, `misses` the jobs whose change an override hides, and `stops` those that no longer run.
        """
        if self.host_effects is None:
            return pd.DataFrame(columns=["host", "notices", "sees", "misses", "stops"])
        return self.host_effects.frame()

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
        if self._sorted.introduced or self.gate_edits or self.added_acceptances or self.change.summary():
            return False
        return not (self.edits or len(self.fixed))

    def fails(self, fail_on: str = "error") -> bool:
        """Whether a gate fails. `error` fails unless the outcome is safe, and `change` on any difference too."""
        if known_name("gate", fail_on, GATES) == "never":
            return False
        return not self.ok or (fail_on == "change" and not self.is_quiet)

    @property
    def headline(self) -> str:
        """The outcome, in a few words."""
        return "No change" if self.is_quiet else HEADLINES[self.outcome]

    @property
    def verdict(self) -> str:
        """The outcome, and what changes, in one line."""
        if self.is_quiet:
            return f"No change: {self.change.unchanged()}."
        summary = self.change.summary()
        what = f" {summary[0].upper()}{summary[1:]}." if summary else ""
        if self.outcome == UNSAFE:
            errors = self.introduced.distinct().count(ERROR)
            return f"Not safe to merge: it introduces {counted(errors, 'error')}.{what}"
        if self.outcome == UNKNOWN:
            return f"Unknown: councilsim cannot see all that this change does.{what}"
        return f"Safe to merge.{what or ' No pick moves.'}"

    @property
    def reason(self) -> str:
        """Why the outcome is what it is. It is never a finding that was already there."""
        if not self.ok:
            worst = self.introduced.items[0]
            return worst.message if worst.where == WHAT_IF else f"{worst.message} See {worst.where}."
        if self.is_quiet:
            return "Nothing that decides a model differs between the two sides."
        accepted = len({(finding.code, finding.message) for finding, _ in self.introduced.accepted})
        warnings = self.introduced.distinct().count(WARNING)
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
            "hosts": self.hosts,
            **self.change.details(),
        }
        for answer in self.sections.values():
            details |= answer.details()
        return details

    def blocks(self) -> list[Block]:
        compared = f"Compared: {'; '.join(map(str, self.compared))}."
        blocks: list[Block] = [Verdict(self.verdict, TONES[self.outcome], [self.reason, compared, *self.notes])]
        if len(self.introduced):
            blocks += [Heading(f"Findings introduced ({self.introduced.distinct().tally})"), *listing(self.introduced)]
        blocks += accepting(self.introduced, self.introduced.accepted)
        blocks += section("What moves", Items(move_lines(self.moves), MOST_MOVES))
        blocks += self.edit_blocks()
        if self.concerns_hosts and self.host_effects is not None:
            blocks += [Heading(WHO_NOTICES), *who_notices(self.host_effects)]
        if not self.is_quiet:
            for answer in self.sections.values():
                blocks += with_assumptions_folded(answer.blocks())

        details = self.detail_blocks()
        details += section(f"Findings fixed ({self.fixed.distinct().tally})", in_brief(self.fixed))
        details += section(
            f"Findings that were already there ({self.existing.distinct().tally})", in_brief(self.existing)
        )
        return [*blocks, *folded(details)]

    def edit_blocks(self) -> list[Block]:
        """The edits that move no pick."""
        return [
            *section("Other edits", Items([[line] for line in self.edits])),
            *section("Edits to what the change is judged by", Items([[line] for line in self.gate_edits])),
            *section("Acceptances that this change adds", Items(list(_added_acceptances(self)))),
        ]

    def detail_blocks(self) -> list[Block]:
        """The changed rows, as the policy's kind shows them, each table under a heading."""
        blocks = self.change.blocks() if self.change.summary() else []
        return blocks if not blocks or isinstance(blocks[0], Heading) else [Heading("Changed"), *blocks]


def _added_acceptances(diff: Diff) -> Iterator[list[str]]:
    accepted = [finding for finding, _ in (*diff.introduced.accepted, *diff.existing.accepted)]
    for entry in diff.added_acceptances:
        lines = [f"{entry.code} for {entry.subject}: {entry.reason}"]
        if not any(map(entry.is_about, accepted)):
            lines.append("It matches no finding.")
        yield lines
