"""What changes between two matrices: for given contexts, or provably for all of them."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from councilsim import limits
from councilsim.compare import CHANGED, changes_frame, differing
from councilsim.errors import counted
from councilsim.frames import from_rows
from councilsim.matrix.analysis import RuleSets, members
from councilsim.matrix.rules import Context, Rule, Rules
from councilsim.matrix.run import MatrixRun
from councilsim.matrix.sweep import OUTCOMES, read_contexts
from councilsim.policy import Change


class MatrixChange(Change):
    before: MatrixRun
    after: MatrixRun

    def __init__(self, old: Rules, new: Rules, given: Any) -> None:
        self.contexts = None if given is None else read_contexts(given, new, old)
        self.before, self.after = (MatrixRun(side, self.contexts, (new, old)) for side in (old, new))

    def frame(self) -> pd.DataFrame:
        return self._changes.copy(deep=False)

    @cached_property
    def _changes(self) -> pd.DataFrame:
        if self.contexts is None:
            return proof(self.before.matrix, self.after.matrix)
        old, new = self.before.swept, self.after.swept
        rows = np.flatnonzero(differing(old, new, ["model"]))
        return changes_frame(old, new, OUTCOMES, rows, np.full(len(rows), CHANGED, np.int8)).set_axis(new.index[rows])

    @property
    def share_moved(self) -> float | None:
        """The share of the given contexts whose model changes."""
        return None if self.contexts is None else len(self._changes) / max(len(self.contexts), 1)

    def summary(self) -> str | None:
        if not (count := len(self._changes)):
            return None
        if self.contexts is None:
            return f"the model can change between {counted(count, 'pair')} of winning rules"
        return f"{count:,} of {counted(len(self.contexts), 'context')} ({self.share_moved:.1%}) get another model"

    def details(self) -> dict[str, Any]:
        return {} if self.contexts is None else {"share_moved": self.share_moved}

    def unchanged(self) -> str:
        if self.contexts is None:
            return "the matrices are equivalent: every possible context gets the same model"
        return f"none of {counted(len(self.contexts), 'context')} gets another model"


def proof(old: Rules, new: Rules) -> pd.DataFrame:
    """Unedited rules keep their order, so one winner of every pair that can swap is an edited rule."""
    kept = {rule.id: rule for rule in old.rules}
    added = {rule.id: rule for rule in new.rules if kept.get(rule.id) != rule}
    gone = kept.keys() - {rule.id for rule in new.rules if rule.id not in added}
    sets = RuleSets(sorted([*old.ranked, *added.values()], key=lambda rule: rule.rank))
    only_new = sets.of(rank for rank, rule in enumerate(sets.rules) if added.get(rule.id) is rule)
    only_old = sets.of(rank for rank, rule in enumerate(sets.rules) if rule.id in gone and kept[rule.id] is rule)
    before, after = sets.all ^ only_new, sets.all ^ only_old

    pairs: dict[tuple[int, int], Context] = {}
    for rank in members(only_old | only_new):
        if only_old >> rank & 1:
            pairs.update(((rank, other), context) for other, context in sets.handovers(rank, before, after))
        else:
            pairs.update(((other, rank), context) for other, context in sets.handovers(rank, after, before))
        limits.within(len(pairs), limits.PROOF_ROWS, "pairs of rules that differ", "Compare on contexts, with --cases.")

    def row(was: Rule, now: Rule, example: Context) -> tuple[Any, ...]:
        return was.id, now.id, was.target, now.target, example

    rows = (row(sets.rules[was], sets.rules[now], pairs[was, now]) for was, now in sorted(pairs))
    return from_rows(rows, ("rule_old", "rule_new", "model_old", "model_new", "example"))
