"""A change between two councils, as the shared diff sees it."""

from collections.abc import Iterator

from councilsim.core.answer import Answer
from councilsim.core.blocks import Block
from councilsim.core.errors import InputError
from councilsim.core.file import FileSource
from councilsim.core.findings import Finding
from councilsim.core.options import Options
from councilsim.core.policy import Change, Weighing
from councilsim.core.thresholds import Thresholds
from councilsim.policies.council.budget.change import BudgetChange, workload_edits
from councilsim.policies.council.budget.workload import TOKEN_KINDS
from councilsim.policies.council.ledger.read.batches import each_batch
from councilsim.policies.council.ledger.tally import KEYS as TALLY_KEYS
from councilsim.policies.council.ledger.tally import merged, tally
from councilsim.policies.council.ledger.traffic import traffic
from councilsim.policies.council.read.workload import as_workload
from councilsim.policies.council.review.change import CouncilSides
from councilsim.policies.council.review.run import CouncilRun
from councilsim.policies.council.review.unseen_code import code_finding
from councilsim.policies.council.views.change import change_blocks
from councilsim.policies.council.views.pictures import picture


class CouncilChange(CouncilSides, Change):
    """Two councils side by side, with how that is shown, and what it means for a workload and a ledger."""

    before: CouncilRun
    after: CouncilRun

    def blocks(self) -> list[Block]:
        return change_blocks(self)

    def pictures(self) -> list[Block]:
        frame = self.frame()
        return [picture("changes", frame, "The old and new pick of each changed job")] if len(frame) else []

    def weigh(self, old: Options, new: Options, thresholds: Thresholds) -> Weighing:
        workload = new.get("workload")
        ledger = new.get("ledger")
        sections: dict[str, Answer] = {}
        findings = list(self._changed_imports(old.files, new.files))
        gate_edits: list[str] = []
        if workload is not None:
            old_workload = old.get("workload") or workload
            gate_edits += workload_edits(old_workload, workload)
            try:
                spending = BudgetChange.of(self, old_workload, workload)
            except InputError:
                # If the fault is in the new workload, this raises it again.
                spending = BudgetChange.of(self, workload, workload)
                gate_edits.append(f"{old_workload.name} does not fit its council, so both budgets use {workload.name}.")
            sections["budget"] = spending
            findings += spending.breaches(thresholds)
        elif thresholds != Thresholds():
            raise InputError("a threshold is about a workload. Give one.")
        if ledger is not None:
            calls = merged(each_batch(ledger, (*TALLY_KEYS, *TOKEN_KINDS), tally))
            sections["traffic"] = traffic(self, calls, new.get("scenario"), as_workload(workload))
        return Weighing(sections, findings, gate_edits)

    def _changed_imports(self, old_files: FileSource, new_files: FileSource) -> Iterator[Finding]:
        """A finding for each changed file that a council in TypeScript takes values from."""
        if old_files is new_files or self.old.typescript is None or self.new.typescript is None:
            return
        from councilsim.policies.council.typescript.imports import imported_code

        now = imported_code(self.new.typescript, new_files.find)
        before = imported_code(self.old.typescript, old_files.find) if now else {}
        for digest, name in now.items():
            if digest not in before:
                yield code_finding(f"Code that the council imports changed ({name})", self.new.name, digest)
