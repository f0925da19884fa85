"""What changes between two matrices: for given contexts, or provably for all of them."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from councilsim.core.blocks import Block, Table
from councilsim.core.compare import CHANGED, changes_frame, differing
from councilsim.core.findings import Finding
from councilsim.core.policy import Change
from councilsim.core.words import counted, in_words
from councilsim.policies.cases.views import ROWS, by_outcome
from councilsim.policies.matrix.edits import Edit, rule_edits, unseen_settings
from councilsim.policies.matrix.proof import Move, Proof
from councilsim.policies.matrix.rules import Rules, rule_frame, tuning_of
from councilsim.policies.matrix.run import MatrixRun
from councilsim.policies.matrix.sweep import outcomes, read_contexts


class MatrixChange(Change):
    """Two matrices, compared on the given contexts or else on every possible one."""

    before: MatrixRun
    after: MatrixRun

    def __init__(self, old: Rules, new: Rules, given: Any) -> None:
        self.old = old
        self.new = new
        self.tuning = tuning_of(old, new)
        self.contexts = None if given is None else read_contexts(given, new, old)
        self.before = MatrixRun(old, self.contexts, (new, old))
        self.after = MatrixRun(new, self.contexts, (new, old))

    def frame(self) -> pd.DataFrame:
        """The contexts whose model, effort or temperature changes. With none given, the pairs of winning rules."""
        return self._changes.copy(deep=False)

    @cached_property
    def _proof(self) -> Proof:
        return Proof(self.old, self.new)

    @cached_property
    def _changes(self) -> pd.DataFrame:
        return self._moved_pairs() if self.contexts is None else self._moved_contexts()

    def _moved_pairs(self) -> pd.DataFrame:
        def row(move: Move) -> tuple[object, ...]:
            tuning = (getattr(rule, name) for name in self.tuning for rule in (move.was, move.now))
            return move.was.id, move.now.id, move.was.target, move.now.target, *tuning, move.example

        columns = [f"{name}_{side}" for name in ("rule", "model", *self.tuning) for side in ("old", "new")]
        return rule_frame(map(row, self._proof.moves()), (*columns, "example"))

    def _moved_contexts(self) -> pd.DataFrame:
        old, new = self.before.swept, self.after.swept
        moved = differing(old, new, ["model", "effort"] if "effort" in self.tuning else ["model"])
        if "temperature" in self.tuning:
            moved |= ~np.isclose(old["temperature"], new["temperature"], rtol=0, atol=0, equal_nan=True)
        rows = np.flatnonzero(moved)
        changes = changes_frame(old, new, outcomes(self.tuning), rows, np.full(len(rows), CHANGED, np.int8))
        return changes.set_axis(new.index[rows])

    @property
    def share_moved(self) -> float | None:
        """The share of the given contexts whose model, effort or temperature changes."""
        return None if self.contexts is None else len(self._changes) / max(len(self.contexts), 1)

    @property
    def _compared(self) -> str:
        """What is compared, in words."""
        *others, last = ("model", *self.tuning)
        return f"{', '.join(others)} or {last}" if others else last

    def summary(self) -> str | None:
        count = len(self._changes)
        if count and self.contexts is not None:
            share = f"{count:,} of {counted(len(self.contexts), 'context')} ({self.share_moved:.1%})"
            return f"{share} get another {self._compared}"
        if count:
            return f"the {self._compared} can change between {counted(count, 'pair')} of winning rules"
        if self._unseen:
            return f"{counted(len(self._unseen), 'setting')} changed that councilsim does not model"
        if self._rule_edits:
            return f"{counted(len(self._rule_edits), 'rule')} changed, but {self.unchanged()}"
        return None

    def details(self) -> dict[str, Any]:
        return {} if self.contexts is None else {"share_moved": self.share_moved}

    def unchanged(self) -> str:
        if self.contexts is None:
            return "the matrices are equivalent: every possible context gets the same model"
        return f"none of {counted(len(self.contexts), 'context')} gets another {self._compared}"

    @cached_property
    def _rule_edits(self) -> list[Edit]:
        return rule_edits(self.old, self.new)

    def edits(self) -> list[str]:
        return list(self._sentences)

    @cached_property
    def _sentences(self) -> list[str]:
        return list(self._edits_beyond_the_frame())

    def _edits_beyond_the_frame(self) -> Iterator[str]:
        losers = set(self._changes["rule_old"].unique())
        winners = set(self._changes["rule_new"].unique())
        for edit in self._rule_edits:
            is_in_frame = (edit.was and edit.was.id in losers) or (edit.now and edit.now.id in winners)
            if is_in_frame or (words := edit.in_words()) is None:
                continue
            # With no contexts the frame is the whole proof, so a rule that is not in it moves nothing.
            move = None if self.contexts is None else self._proof.first_move(*edit)
            if move is None:
                yield f"{words} That gives no context another {self._compared}."
            else:
                example = f"{in_words(move.example)} goes from {move.was.pick_text} to {move.now.pick_text}"
                yield f"{words} That moves none of the given contexts, but it moves others: {example}."

    def findings(self) -> list[Finding]:
        return list(self._unseen)

    @cached_property
    def _unseen(self) -> list[Finding]:
        return list(unseen_settings(self.old, self.new, self._rule_edits))

    def blocks(self) -> list[Block]:
        if self.frame().empty:
            return []
        if self.contexts is None:
            return [Table(self.frame(), ROWS)]
        return [by_outcome(self.frame(), ("rule", "model", *self.tuning), len(self.contexts))]
