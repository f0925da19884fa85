"""The matrix that users hold, and the questions that it answers."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import pandas as pd

from councilsim.core.blocks import Block, Picture, Table, Text
from councilsim.core.errors import InputError
from councilsim.core.options import Options
from councilsim.core.policy import ReportPart, Run
from councilsim.core.words import counted, first_few, in_words
from councilsim.io.sources import loaded_cases
from councilsim.policies.cases.policy import CasesLike, TablePolicy
from councilsim.policies.cases.table import one_case
from councilsim.policies.cases.views import assignments, model_shares
from councilsim.policies.matrix.analysis import RuleSets
from councilsim.policies.matrix.change import MatrixChange
from councilsim.policies.matrix.explain import MatrixExplanation, explain
from councilsim.policies.matrix.rules import SKILL, Rules, rule_frame
from councilsim.policies.matrix.run import MatrixRun
from councilsim.policies.matrix.sweep import product_of, read_contexts, sweep

FIGURE_VALUES = 5


@dataclass(frozen=True, repr=False)
class Matrix(Rules, TablePolicy):
    """Xema's rules for choosing a model. `cs.load` reads one from a list of rules."""

    kind = "matrix"
    set_column = SKILL
    manual = ("sweep", "explain", "contexts", "catalogue")

    def __repr__(self) -> str:
        return f"<Matrix from {self.name}: {counted(len(self.rules), 'rule')} over {first_few(self.values, 8) or 'nothing'}>"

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

    def sweep(self, contexts: CasesLike = None) -> pd.DataFrame:
        """Each context's rule and model. With no contexts, there is one for each rule."""
        return sweep(self, read_contexts(loaded_cases(contexts, self), self), self.tuning)

    def explain(self, context: Mapping[str, Any] | None = None, /, **dimensions: Any) -> MatrixExplanation:
        """Every rule that matches one context, and why all but one lost."""
        return explain(self, self._sets, one_case(context, dimensions))

    def run(self, contexts: CasesLike = None) -> MatrixRun:
        return MatrixRun(self, None if contexts is None else read_contexts(loaded_cases(contexts, self), self))

    def change_on(self, old: Self, cases: pd.DataFrame | None) -> MatrixChange:
        return MatrixChange(old, self, cases)

    def blank(self) -> Self:
        return replace(self, rules=(self.ranked[-1],), origins=())

    def sweep_frames(self, cases: pd.DataFrame | None, options: Options) -> Iterator[pd.DataFrame]:
        values = options.get("values")
        if values and cases is not None:
            raise InputError("--values makes a matrix's contexts. Give it no --cases.")
        if values:
            cases = self.contexts({key: listed.split(",") for key, listed in self.pairs_in(values).items()})
        yield self.sweep(cases)

    def report_part(self, run: Run, options: Options) -> ReportPart:
        assert isinstance(run, MatrixRun)
        swept = self.sweep(run.contexts)
        made_up = "No contexts were given, so there is one for each rule. Their shares say nothing of real traffic."
        return ReportPart(
            summary=[
                f"{counted(len(self.rules), 'rule')} choose the model. "
                "Of those that match, the most specific one wins.",
                made_up if run.contexts is None else model_shares(swept, "context"),
            ],
            sections={
                "Rules": [
                    Text("Rules are listed from the strongest down."),
                    Table(self.catalogue(), 100),
                    *self._winners(),
                ],
                "Assignments": [assignments(swept, ["rule", "model", *self.tuning, "source"], "context")],
            },
            assumptions=[
                "A context that lacks a dimension matches no rule that names it. Strategies are not modelled."
            ],
        )

    def _winners(self) -> list[Block]:
        """The figure of who wins over the two dimensions that most rules name."""
        uses = Counter(dimension for rule in self.rules for dimension in rule.selector)
        dimensions = sorted(self.values, key=lambda name: -uses[name])[:2]
        if len(dimensions) < 2:
            return []
        from councilsim.policies.matrix.figures import winners

        grid = self.sweep(
            self.contexts({name: [*list(self.values[name])[:FIGURE_VALUES], None] for name in dimensions})
        )
        return [Picture(lambda: winners(grid), "The winning rule over the two most used dimensions")]
