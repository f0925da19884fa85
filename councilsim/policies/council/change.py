"""A change between two councils, as the shared diff sees it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from councilsim.core.answer import Answer
from councilsim.core.blocks import Block, Tile
from councilsim.core.errors import InputError
from councilsim.core.file import FileSource
from councilsim.core.findings import Finding
from councilsim.core.hosts import HostEffects
from councilsim.core.options import Options
from councilsim.core.policy import Change, Weighing
from councilsim.core.thresholds import Thresholds
from councilsim.core.tokens import TOKEN_KINDS
from councilsim.core.words import first_few
from councilsim.io.ledger.batches import tallied
from councilsim.policies.council.budget.change import BudgetChange, workload_edits
from councilsim.policies.council.budget.workload import Workload
from councilsim.policies.council.ledger.moves import moved_calls
from councilsim.policies.council.ledger.placement import KEYS as LEDGER_KEYS
from councilsim.policies.council.read.workload import as_workload
from councilsim.policies.council.review.change import CouncilSides
from councilsim.policies.council.review.hosts import host_effects, stopped_jobs
from councilsim.policies.council.review.run import CouncilRun
from councilsim.policies.council.review.unseen_code import code_finding
from councilsim.policies.council.rules.succession import heirs
from councilsim.policies.council.views.change import change_blocks
lazy from councilsim.policies.council.typescript.imports import imported_code


class CouncilChange(CouncilSides, Change):
    """Two councils side by side, with how that is shown, and what it means for a workload and a ledger."""

    before: CouncilRun
    after: CouncilRun

    def blocks(self) -> list[Block]:
        return change_blocks(self)

    def reworded(self, message: str) -> str:
        """A fault of a retired model is still the same fault when its successor has it."""
        for old, new in self._heirs.items():
            message = new.join(re.split(rf"(?<!\S){re.escape(old)}(?=[,.]?(?:\s|$))", message))
        return message

    @cached_property
    def _heirs(self) -> dict[str, str]:
        return heirs(self.old, self.new)

    def moved_tile(self) -> Tile:
        jobs = self.moved_jobs()
        live = sorted(jobs & self.live_jobs)
        note = first_few(live, 2) if len(live) == len(jobs) else f"{len(live):,} of them live"
        return Tile("Jobs that move", f"{len(jobs):,}", note)

    def stopped_jobs(self) -> dict[str, str]:
        return stopped_jobs(self)

    def host_effects(self) -> HostEffects | None:
        return host_effects(self)

    def cost_tile(self, budget: Answer | None) -> Tile | None:
        if not isinstance(budget, BudgetChange):
            try:
                budget = BudgetChange.of(self, as_workload(None), as_workload(None))
            except InputError:
                # A team's own council may not have the built-in workload's seats.
                return None
        return budget.largest_tile()

    def weigh(self, old: Options, new: Options, thresholds: Thresholds) -> Weighing:
        sections: dict[str, Answer] = {}
        findings = list(self._changed_imports(old.files, new.files))
        gate_edits: list[str] = []

        workload = new.get("workload")
        if workload is not None:
            budget, gate_edits = self._budget(old.get("workload") or workload, workload)
            sections["budget"] = budget
            findings += budget.breaches(thresholds)
        elif thresholds.beyond_traffic(new) != Thresholds():
            raise InputError("a threshold is about a workload. Give one, or for the cost alone, give --traffic.")

        ledger = new.get("ledger")
        if ledger is not None:
            # With no workload, prices are of the project's date, or else of the built-in workloads'.
            pricing = workload or as_workload(None)
            if workload is None and self.new.stated.as_of:
                pricing = replace(pricing, priced_on=self.new.stated.as_of)
            calls = tallied(ledger, LEDGER_KEYS, TOKEN_KINDS)
            sections["traffic"] = moved_calls(self, calls, new.get("scenario"), pricing)
        return Weighing(sections=sections, findings=findings, gate_edits=gate_edits)

    def _budget(self, old: Workload, new: Workload) -> tuple[BudgetChange, list[str]]:
        """What the change does to the budget, and a sentence for each way in which it edits the workload."""
        edits = list(workload_edits(old, new))
        try:
            budget = BudgetChange.of(self, old, new)
        except InputError:
            # If the fault is in the new workload, this raises it again.
            budget = BudgetChange.of(self, new, new)
            edits.append(f"{old.name} does not fit its council, so both budgets use {new.name}.")
        return budget, edits

    def _changed_imports(self, old_files: FileSource, new_files: FileSource) -> Iterator[Finding]:
        """A finding for each changed file that a council in TypeScript takes values from."""
        if old_files is new_files or self.old.typescript is None or self.new.typescript is None:
            return
        new_code = imported_code(self.new.typescript, new_files.find)
        if not new_code:
            return
        old_code = imported_code(self.old.typescript, old_files.find)
        for digest, name in new_code.items():
            if digest not in old_code:
                yield code_finding(f"Code that the council imports changed ({name})", self.new.name, digest)
