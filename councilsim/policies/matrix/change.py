"""What changes between two matrices: for given contexts, or provably for all of them."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from councilsim.core.blocks import Block, Table, Tile
from councilsim.core.compare import CHANGED, differing
from councilsim.core.findings import Finding
from councilsim.core.words import counted, in_words
from councilsim.policies.cases.change import MOST_ROWS, TableChange
from councilsim.policies.cases.table import on_both_sides
from councilsim.policies.matrix.contexts import read_contexts
from councilsim.policies.matrix.edits import Edit, rule_edits, unseen_settings
from councilsim.policies.matrix.proof import Proof
from councilsim.policies.matrix.rules import Rules, rule_frame, tuning_of
from councilsim.policies.matrix.run import MatrixRun
from councilsim.policies.matrix.sweep import outcomes


class MatrixChange(TableChange):
    """Two matrices, compared on the given contexts or else on every possible one.

    With contexts, its rows are those whose model, effort or temperature changes. With none, they are the pairs of an
    old winner and a new one that give different picks, each with an example.
    """

    before: MatrixRun
    after: MatrixRun

    def __init__(self, old: Rules, new: Rules, given: pd.DataFrame | None) -> None:
        self.old = old
        self.new = new
        self.tuning = tuning_of(old, new)
        self.contexts = None if given is None else read_contexts(given, new, old)
        self.before = MatrixRun(old, self.contexts, sides=(new, old))
        self.after = MatrixRun(new, self.contexts, sides=(new, old))

    @property
    def share_moved(self) -> float | None:
        """The share of the given contexts whose model, effort or temperature changes, or None if none were given."""
        if self.contexts is None:
            return None
        return len(self.changes) / max(len(self.contexts), 1)

    def work_out_changes(self) -> pd.DataFrame:
        return self._moved_pairs() if self.contexts is None else self._moved_contexts()

    def _moved_pairs(self) -> pd.DataFrame:
        rows = []
        for was, now, example in self._proof.moves():
            row: list[object] = [was.id, now.id, was.target, now.target]
            for old_and_new in zip(was.tuning(self.tuning), now.tuning(self.tuning)):
                row += old_and_new
            rows.append([*row, example])
        return rule_frame(rows, [*on_both_sides(("rule", "model", *self.tuning)), "example"])

    def _moved_contexts(self) -> pd.DataFrame:
        old = self.before.swept
        new = self.after.swept
        moved = differing(old, new, ["model"])
        if "effort" in self.tuning:
            moved |= differing(old, new, ["effort"])
        if "temperature" in self.tuning:
            # Exactly equal, except that two missing temperatures are equal too.
            moved |= ~np.isclose(old["temperature"], new["temperature"], rtol=0, atol=0, equal_nan=True)
        rows = np.flatnonzero(moved)
        return self.side_by_side(rows, np.full(len(rows), CHANGED, np.int8), outcomes(self.tuning))

    def summary(self) -> str | None:
        count = len(self.changes)
        if count and self.contexts is not None:
            share = f"{count:,} of {counted(len(self.contexts), 'context')} ({self.share_moved:.1%})"
            return f"{share} get another {self._what_is_compared}"
        if count:
            return f"the {self._what_is_compared} can change between {counted(count, 'pair')} of winning rules"
        if self._unseen_settings:
            return f"{counted(len(self._unseen_settings), 'setting')} changed that councilsim does not model"
        if self._rule_edits:
            return f"{counted(len(self._rule_edits), 'rule')} changed, but {self.unchanged()}"
        return None

    def moved_tile(self) -> Tile:
        if self.contexts is not None:
            return super().moved_tile()
        return Tile("Ways that a model can change", f"{len(self.changes):,}", "over every possible context")

    def unchanged(self) -> str:
        if self.contexts is None:
            return "the matrices are equivalent: every possible context gets the same model"
        return f"none of {counted(len(self.contexts), 'context')} gets another {self._what_is_compared}"

    def work_out_edits(self) -> Iterator[str]:
        old_winners = set(self.changes["rule_old"].unique())
        new_winners = set(self.changes["rule_new"].unique())
        for edit in self._rule_edits:
            is_shown_losing = edit.was is not None and edit.was.id in old_winners
            is_shown_winning = edit.now is not None and edit.now.id in new_winners
            if is_shown_losing or is_shown_winning:
                continue
            sentence = edit.in_words()
            if sentence is not None:
                yield f"{sentence} {self._effect_beyond_the_frame(edit)}"

    def _effect_beyond_the_frame(self, edit: Edit) -> str:
        # With no contexts the frame is the whole proof, so a rule that is not in it moves nothing.
        move = None if self.contexts is None else self._proof.first_move(edit.was, edit.now)
        if move is None:
            return f"That gives no context another {self._what_is_compared}."
        example = f"{in_words(move.example)} goes from {move.was.pick_text} to {move.now.pick_text}"
        return f"That moves none of the given contexts, but it moves others: {example}."

    def findings(self) -> list[Finding]:
        return list(self._unseen_settings)

    def details(self) -> dict[str, object]:
        return {} if self.contexts is None else {"share_moved": self.share_moved}

    def blocks(self) -> list[Block]:
        if self.changes.empty:
            return []
        if self.contexts is None:
            return [Table(self.changes, MOST_ROWS, formats=self.formats)]
        return [self.by_outcome(("rule", "model", *self.tuning))]

    @property
    def _what_is_compared(self) -> str:
        """Such as "model", or "model, effort or temperature"."""
        *others, last = ("model", *self.tuning)
        return f"{', '.join(others)} or {last}" if others else last

    @cached_property
    def _proof(self) -> Proof:
        return Proof(self.old, self.new)

    @cached_property
    def _rule_edits(self) -> list[Edit]:
        return rule_edits(self.old, self.new)

    @cached_property
    def _unseen_settings(self) -> list[Finding]:
        return list(unseen_settings(self.old, self.new, self._rule_edits))
