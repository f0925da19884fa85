"""The matrix that users hold, and the questions that it answers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import pandas as pd

from councilsim.core.blocks import with_formats
from councilsim.core.errors import InputError
from councilsim.core.options import Options
from councilsim.core.policy import ReportPart, Run
from councilsim.core.stated import Stated
from councilsim.core.words import counted, first_few, in_words
from councilsim.policies.cases.policy import CasesLike, TablePolicy
from councilsim.policies.cases.table import Case, one_case
from councilsim.policies.matrix.analysis import RuleSets
from councilsim.policies.matrix.change import MatrixChange
from councilsim.policies.matrix.contexts import every_combination, read_contexts
from councilsim.policies.matrix.explain import MatrixExplanation, explain
from councilsim.policies.matrix.report import matrix_report
from councilsim.policies.matrix.rules import SKILL, Rules, rule_frame
from councilsim.policies.matrix.run import MatrixRun
from councilsim.policies.matrix.sweep import FORMATS, sweep


@dataclass(frozen=True, repr=False)
class Matrix(Rules, TablePolicy):
    """Xema's rules for choosing a model. `cs.load` reads one from a file that is a list of rules.

    A *context* describes one call by its *dimensions*, such as `phase=triage` and `skill=docs`. A rule matches a
    context that has every value in the rule's *selector*. Of the rules that match, the one with the most dimensions
    wins, then the one with the highest priority, then the one with the first id.
    """

    kind = "matrix"
    set_column = SKILL
    manual = ("sweep", "explain", "contexts", "catalogue")

    def __repr__(self) -> str:
        dimensions = first_few(self.values, 8) or "nothing"
        return f"<Matrix from {self.name}: {counted(len(self.rules), 'rule')} over {dimensions}>"

    def catalogue(self) -> pd.DataFrame:
        """List the rules, best first.

        Returns:
            A row for each rule: its id as `rule`, its `selector` in words, how many `dimensions` that names, its
            `priority` and its `model`. `effort` and `temperature` follow if any rule sets them.

        Example:
            >>> cs.load("data/matrix/rules.yaml").catalogue()["rule"].tolist()
            ['eu-editor', 'security-triage', 'docs-drafts', 'fast-tasks', 'security-work', 'default']
        """
        columns = ("rule", "selector", "dimensions", "priority", "model", *self.tuning)
        rows = []
        for rule in self.ranked:
            tuning = rule.tuning(self.tuning)
            rows.append((rule.id, in_words(rule.selector), len(rule.selector), rule.priority, rule.target, *tuning))
        return with_formats(rule_frame(rows, columns), FORMATS)

    def contexts(self, values: Mapping[str, object] | None = None, /, **dimensions: object) -> pd.DataFrame:
        """Make a context for every combination of some values.

        Args:
            values: For each dimension, one value or a list of them. None is a value too: the context then lacks that
                dimension.
            **dimensions: The same, as keywords.

        Returns:
            A column for each dimension, and a row for each combination. The last dimension varies fastest.

        Example:
            >>> matrix = cs.load("data/matrix/rules.yaml")
            >>> matrix.contexts(phase=["triage", "draft"], skill="docs").to_numpy().tolist()
            [['triage', 'docs'], ['draft', 'docs']]
        """
        return with_formats(every_combination(one_case(values, dimensions)), FORMATS)

    def sweep(self, contexts: CasesLike = None) -> pd.DataFrame:
        """Find the rule and the model that each context gets.

        Args:
            contexts: A DataFrame or the path of a table, with a column for each dimension. `skill` may hold a list,
                or names joined by `|`. A model in the column `model_override` beats every rule. By default there is
                one context for each rule: its own selector.

        Returns:
            The contexts' columns, then the best `rule`, how many `dimensions` it names, the `model`, and the model's
            `source`: `rule`, `default` or `override`. `effort` and `temperature` follow `model` if any rule sets them.

        Example:
            >>> matrix = cs.load("data/matrix/rules.yaml")
            >>> matrix.sweep(matrix.contexts(phase=["triage", "draft"]))["model"].tolist()
            ['gpt-5.6-luna', 'gpt-5.6-terra']
            >>> len(matrix.sweep("data/matrix/contexts.csv"))
            200
        """
        table = read_contexts(self.table_of(contexts), self)
        return with_formats(sweep(self, table, self.tuning), FORMATS)

    def explain(self, context: Case | None = None, /, **dimensions: object) -> MatrixExplanation:
        """Show every rule that matches one context, and why all but one lost.

        Args:
            context: A value for each dimension, as a dict or as a row of a frame.
            **dimensions: The same, as keywords.

        Returns:
            An explanation, with the columns that `sweep` adds as its attributes, and a `summary` and a `decision`. Its
            `.frame()` lists the matching rules.

        Example:
            >>> explained = cs.load("data/matrix/rules.yaml").explain(phase="triage")
            >>> explained.summary
            'phase=triage gets gpt-5.6-luna, from rule fast-tasks.'
            >>> explained.frame()["outcome"].tolist()
            ['won', 'lost: fewer dimensions']
        """
        return explain(self, self._sets, one_case(context, dimensions))

    @cached_property
    def _sets(self) -> RuleSets:
        return RuleSets(self.ranked)

    def run(self, contexts: CasesLike = None) -> MatrixRun:
        table = self.table_of(contexts)
        return MatrixRun(self, None if table is None else read_contexts(table, self))

    def change_on(self, old: Self, cases: pd.DataFrame | None) -> MatrixChange:
        return MatrixChange(old, self, cases)

    def with_stated(self, stated: Stated) -> Self:
        return replace(self, stated=stated)

    def blank(self) -> Self:
        return replace(self, rules=(self.ranked[self.default_rank],), origins=())

    def sweep_frames(self, cases: pd.DataFrame | None, options: Options) -> Iterator[pd.DataFrame]:
        words = options.get("values")
        if words:
            if cases is not None:
                raise InputError("--values makes a matrix's contexts. Give it no --cases.")
            cases = self.contexts({dimension: listed.split(",") for dimension, listed in self.pairs_in(words).items()})
        yield self.sweep(cases)

    def report_part(self, run: Run, options: Options) -> ReportPart:
        assert isinstance(run, MatrixRun)
        return matrix_report(run, self.catalogue())
