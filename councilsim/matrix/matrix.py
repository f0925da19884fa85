"""The matrix that users hold, and the questions that it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import pandas as pd

from councilsim.cases import one_case
from councilsim.errors import InputError, counted, some
from councilsim.matrix.analysis import RuleSets
from councilsim.matrix.change import MatrixChange
from councilsim.matrix.explain import MatrixExplanation, explain
from councilsim.matrix.rules import Rules, in_words, rule_frame
from councilsim.matrix.run import MatrixRun
from councilsim.matrix.sweep import product_of, read_contexts, sweep
from councilsim.policy import Policy


@dataclass(frozen=True, repr=False)
class Matrix(Rules, Policy):
    """Xema's rules for choosing a model. `cs.load` reads one from a list of rules."""

    def __repr__(self) -> str:
        return f"<Matrix from {self.name}: {counted(len(self.rules), 'rule')} over {some(self.values, 8) or 'nothing'}>"

    @cached_property
    def _sets(self) -> RuleSets:
        return RuleSets(self.ranked)

    def catalogue(self) -> pd.DataFrame:
        """The rules, best first."""
        rows = (
            (r.id, in_words(r.selector), len(r.selector), r.priority, r.target, *r.tuning(self.tuning).values())
            for r in self.ranked
        )
        return rule_frame(rows, ("rule", "selector", "dimensions", "priority", "model", *self.tuning))

    def contexts(self, values: Mapping[str, Any] | None = None, /, **dimensions: Any) -> pd.DataFrame:
        """Every combination of the given values. None is a value too: the context lacks that dimension."""
        return product_of({**(values or {}), **dimensions})

    def sweep(self, contexts: pd.DataFrame | None = None) -> pd.DataFrame:
        """Each context's rule and model. With no contexts, there is one for each rule."""
        return sweep(self, read_contexts(contexts, self), self.tuning)

    def explain(self, context: Mapping[str, Any] | None = None, /, **dimensions: Any) -> MatrixExplanation:
        """Every rule that matches one context, and why all but one lost."""
        return explain(self, self._sets, one_case(context, dimensions))

    def run(self, contexts: pd.DataFrame | None = None) -> MatrixRun:
        return MatrixRun(self, None if contexts is None else read_contexts(contexts, self))

    def change_from(self, old: Self, cases: Any, old_cases: Any) -> MatrixChange:
        if old_cases is not cases:
            raise InputError("two matrices are compared on the same contexts. Leave out the old overrides.")
        return MatrixChange(old, self, cases)

    def blank(self) -> Self:
        return replace(self, rules=(self.ranked[-1],), origins=())
