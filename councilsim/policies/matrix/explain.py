"""Why one context gets its model."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from councilsim.core.blocks import GOOD, Block, Table, Text
from councilsim.core.frames import records
from councilsim.core.words import in_words
from councilsim.policies.cases.table import name_sets
from councilsim.policies.matrix.analysis import RuleSets, members
from councilsim.policies.matrix.rules import OVERRIDE, SKILL, Context, Rule, Rules, rule_frame
from councilsim.policies.matrix.sweep import outcomes, read_contexts, sweep
from councilsim.render.result import Result


@dataclass(frozen=True, repr=False)
class MatrixExplanation(Result):
    """Why one context gets its model. `tuning` says which of `effort` and `temperature` the matrix uses."""

    context: Context
    matching: tuple[Rule, ...]
    rule: str
    dimensions: int
    model: str
    source: str
    effort: str | None = None
    temperature: float | None = None
    tuning: tuple[str, ...] = ()

    @property
    def override(self) -> str | None:
        return self.model if self.source == "override" else None

    @property
    def decision(self) -> dict[str, Any]:
        """The decision record."""
        record: dict[str, Any] = {"context": self.context, "model": self.model}
        record |= {name: getattr(self, name) for name in self.tuning}
        record |= {"source": self.source, "rule": self.rule}
        return record | {"rule_model": self.matching[0].target, "dimensions": self.dimensions, OVERRIDE: self.override}

    @property
    def summary(self) -> str:
        how = f"an override, over rule {self.rule}" if self.override else f"rule {self.rule}"
        pick = self.override or self.matching[0].pick_text
        return f"{in_words(self.context)} gets {pick}, from {how}."

    def frame(self) -> pd.DataFrame:
        """Every matching rule, best first."""
        rows = (
            (r.id, len(r.selector), r.priority, r.target, *r.tuning(self.tuning).values(), self._outcome(r), r.where)
            for r in self.matching
        )
        return rule_frame(rows, ("rule", "dimensions", "priority", "model", *self.tuning, "outcome", "where"))

    def _outcome(self, rule: Rule) -> str:
        best = self.matching[0]
        if rule is best:
            return "best rule, but the override beats it" if self.override else "won"
        if len(rule.selector) < len(best.selector):
            return "lost: fewer dimensions"
        return "lost: lower priority" if rule.priority < best.priority else "lost: later id"

    def blocks(self) -> list[Block]:
        record = f"Decision: {json.dumps(self.decision, ensure_ascii=False)}"
        return [Text(self.summary, GOOD), Table(self.frame()), Text(record)]

    def details(self) -> dict[str, object]:
        facts = {name: value for name, value in vars(self).items() if name != "matching"}
        return {"summary": self.summary, **facts, "decision": self.decision}


def explain(matrix: Rules, sets: RuleSets, given: Mapping[str, Any]) -> MatrixExplanation:
    contexts = read_contexts(pd.DataFrame([dict(given)], dtype=object), matrix)
    context = {key: value for key, value in records(contexts)[0].items() if value is not None and key != OVERRIDE}
    if SKILL in context:
        skills = name_sets(contexts, SKILL, matrix.values.get(SKILL, ()))[1]
        context[SKILL] = skills[0][0] if skills and len(skills[0]) == 1 else sorted(skills[0] if skills else ())
    context = {key: value if isinstance(value, list) else str(value) for key, value in context.items()}
    row = records(sweep(matrix, contexts, matrix.tuning))[0]
    matching = tuple(sets.rules[rank] for rank in members(sets.matching(context)))
    outcome = {name: row[name] for name in outcomes(matrix.tuning)}
    return MatrixExplanation(context, matching, **outcome, tuning=matrix.tuning)
