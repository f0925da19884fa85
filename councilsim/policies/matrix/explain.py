"""Why one context gets its model."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from councilsim.core.blocks import GOOD, Block, Table, Text, with_formats
from councilsim.core.frames import records
from councilsim.core.words import in_words
from councilsim.policies.cases.explanation import CaseExplanation
from councilsim.policies.cases.table import as_one_row, name_sets
from councilsim.policies.matrix.analysis import RuleSets, ranks_in
from councilsim.policies.matrix.contexts import read_contexts
from councilsim.policies.matrix.rules import OVERRIDE, SKILL, Context, Rule, Rules, rule_frame
from councilsim.policies.matrix.sweep import FORMATS, outcomes, sweep


@dataclass(frozen=True, repr=False)
class MatrixExplanation(CaseExplanation):
    """Why one context gets its model.

    Attributes:
        context: The context's dimensions, as they were read.
        matching: Every rule that matches it, best first.
        rule: The id of the best of them.
        dimensions: How many dimensions that rule names.
        model: The model that the context gets.
        source: Where the model comes from: `rule`, `default` or `override`.
        effort: The reasoning effort that the context gets, if any.
        temperature: The temperature that it gets, if any.
        tuning: Which of `effort` and `temperature` the matrix uses at all.
    """

    context: Context
    matching: tuple[Rule, ...]
    rule: str
    dimensions: int
    model: str
    source: str
    effort: str | None = None
    temperature: float | None = None
    tuning: tuple[str, ...] = ()

    rows_attribute = "matching"

    @property
    def override(self) -> str | None:
        """The model that the context names for itself, if it does."""
        return self.model if self.source == "override" else None

    @property
    def decision(self) -> dict[str, object]:
        """A record of the choice, as plain values. Its `rule_model` is what the best rule gives, overridden or not."""
        return {
            "context": self.context,
            "model": self.model,
            **{name: getattr(self, name) for name in self.tuning},
            "source": self.source,
            "rule": self.rule,
            "rule_model": self._best_rule.target,
            "dimensions": self.dimensions,
            OVERRIDE: self.override,
        }

    @property
    def summary(self) -> str:
        if self.override:
            return f"{in_words(self.context)} gets {self.override}, from an override, over rule {self.rule}."
        return f"{in_words(self.context)} gets {self._best_rule.pick_text}, from rule {self.rule}."

    def frame(self) -> pd.DataFrame:
        """Every matching rule, best first.

        Returns:
            The columns `rule`, `dimensions`, `priority`, `model`, any of `effort` and `temperature`, then `outcome`,
            which says why the rule won or lost, and `where` it is written.
        """
        columns = ("rule", "dimensions", "priority", "model", *self.tuning, "outcome", "where")
        rows = []
        for rule in self.matching:
            tuning = rule.tuning(self.tuning)
            outcome = self._outcome_of(rule)
            rows.append((rule.id, len(rule.selector), rule.priority, rule.target, *tuning, outcome, rule.where))
        return with_formats(rule_frame(rows, columns), FORMATS)

    def blocks(self) -> list[Block]:
        decision = json.dumps(self.decision, ensure_ascii=False)
        return [Text(self.summary, GOOD), Table(self.frame()), Text(f"Decision: {decision}")]

    def details(self) -> dict[str, object]:
        return {**super().details(), "decision": self.decision}

    @property
    def _best_rule(self) -> Rule:
        return self.matching[0]

    def _outcome_of(self, rule: Rule) -> str:
        best = self._best_rule
        if rule is best:
            return "best rule, but the override beats it" if self.override else "won"
        if len(rule.selector) < len(best.selector):
            return "lost: fewer dimensions"
        if rule.priority < best.priority:
            return "lost: lower priority"
        return "lost: later id"


def explain(matrix: Rules, sets: RuleSets, given: Mapping[str, object]) -> MatrixExplanation:
    """Explain one context. It is swept as a table of one row, so that the answer cannot differ from a sweep's."""
    table = read_contexts(as_one_row(given), matrix)
    (swept,) = records(sweep(matrix, table, matrix.tuning))
    context = _context_in(table, matrix)
    return MatrixExplanation(
        context=context,
        matching=tuple(sets.rules[rank] for rank in ranks_in(sets.matching(context, sets.all))),
        tuning=matrix.tuning,
        **{name: swept[name] for name in outcomes(matrix.tuning)},
    )


def _context_in(table: pd.DataFrame, matrix: Rules) -> Context:
    """The dimensions that a table's only row has. Its skill is a list, unless it has exactly one."""
    (row,) = records(table)
    context: Context = {}
    for dimension, value in row.items():
        if value is None or dimension == OVERRIDE:
            continue
        if dimension == SKILL:
            skill_sets = name_sets(table, SKILL, never_split=matrix.values.get(SKILL, ())).distinct
            skills = sorted(skill_sets[0]) if skill_sets else []
            context[SKILL] = skills[0] if len(skills) == 1 else skills
        else:
            context[dimension] = value if isinstance(value, list) else str(value)
    return context
