"""A matrix together with its contexts."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from councilsim.core.blocks import with_formats
from councilsim.core.findings import Finding
from councilsim.core.frames import from_rows
from councilsim.core.offers import Judge, Offer, Use
from councilsim.core.policy import Selection, Subject
from councilsim.core.stated import Stated
from councilsim.models.identity import refuse_what_matches_nothing
from councilsim.models.sellers import seller_of
from councilsim.policies.cases.run import TableRun, keys_of
from councilsim.policies.cases.table import coded_column
from councilsim.policies.matrix.contexts import contexts_for_expectations, read_contexts
from councilsim.policies.matrix.findings import DEAD_RULE, never_hit, rule_findings
from councilsim.policies.matrix.rules import SKILL, Rules, tuning_of
from councilsim.policies.matrix.sweep import FORMATS, outcomes, sweep


class MatrixRun(TableRun):
    """A matrix, ready to be checked.

    Args:
        matrix: Its rules.
        contexts: A table from `read_contexts`, or None if the user gave none.
        sides: In a diff, both matrices. Both runs then have the same columns, and hold expectations against the same
            made-up contexts.
    """

    noun = "context"
    formats = FORMATS

    def __init__(self, matrix: Rules, contexts: pd.DataFrame | None, sides: Sequence[Rules] = ()) -> None:
        super().__init__(matrix.origins, contexts)
        self.matrix = matrix
        self._sides = sides or [matrix]
        self._tuning = tuning_of(*self._sides)

    @property
    def stated(self) -> Stated:
        return self.matrix.stated

    def work_out_sweep(self) -> pd.DataFrame:
        contexts = read_contexts(None, self.matrix) if self.given is None else self.given
        return sweep(self.matrix, contexts, self._tuning)

    def work_out_findings(self) -> list[Finding]:
        findings = rule_findings(self.matrix)
        if self.given is None:
            return findings
        unused = set(self._shares["rule"][self._shares["contexts"] == 0])
        dead = {finding.subject for finding in findings if finding.code == DEAD_RULE}
        return [*findings, *never_hit(self.matrix, unused - dead, len(self.given))]

    def faulty_uses(self, judge: Judge, called: Collection[str]) -> Iterator[Use]:
        dead = {finding.subject for finding in self.findings() if finding.code == DEAD_RULE}
        for rule in self.matrix.ranked:
            offer = Offer(rule.target, seller_of(rule.target))
            if rule.id not in dead and judge(offer, rule.effort):
                yield Use(offer, rule.effort, f"the rule {rule.id}", rule.where)
        if not self.made_up:
            yield from self.uses_in_cases(self.swept[self.swept["source"] == "override"], judge)

    def subjects(self, selections: Sequence[Selection]) -> Mapping[str, Callable[[], Subject]]:
        if self.made_up:
            swept = sweep(self.matrix, contexts_for_expectations(self._sides, selections), self._tuning)
        else:
            swept = self.swept
        keys = keys_of(swept, outcomes(self._tuning))
        models = {*(rule.target for side in self._sides for rule in side.rules), *swept["model"].cat.categories}

        def check_value(column: str, value: str) -> None:
            if column == "model":
                refuse_what_matches_nothing(value, models)

        return {"sweep": lambda: Subject(swept, keys, closed=("source",), sets=(SKILL,), check_value=check_value)}

    def figures(self) -> dict[str, pd.DataFrame]:
        if self.made_up:
            return {}
        return {"shares": with_formats(self._shares.copy(), {"model": "model", "share": "chance"})}

    @cached_property
    def _shares(self) -> pd.DataFrame:
        """How many of the contexts each rule is the best rule for, and in how many an override then beats it."""
        ranked = self.matrix.ranked
        # The categories of `rule` are in rank order.
        rank = coded_column(self.swept, "rule").codes
        is_overridden = (self.swept["source"] == "override").to_numpy()
        wins = np.bincount(rank, minlength=len(ranked))
        shares = from_rows(((rule.id, rule.target) for rule in ranked), ("rule", "model")).assign(
            contexts=wins,
            share=wins / max(len(rank), 1),
            overridden=np.bincount(rank[is_overridden], minlength=len(ranked)),
        )
        return shares.sort_values("contexts", ascending=False, kind="stable", ignore_index=True)
