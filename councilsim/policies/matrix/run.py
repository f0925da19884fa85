"""Findings about a matrix, and what expectations see of it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from councilsim.core.cases import origins_of
from councilsim.core.errors import NEAR_MISS, nearest
from councilsim.core.file import Origin
from councilsim.core.findings import NOTE, WARNING, Finding
from councilsim.core.frames import from_rows
from councilsim.core.policy import Run, Selection, Subject
from councilsim.core.words import counted, in_words
from councilsim.policies.matrix.analysis import RuleSets, lowest
from councilsim.policies.matrix.rules import KNOWN, SKILL, Rule, Rules, tuning_of
from councilsim.policies.matrix.sweep import outcomes, read_contexts, sweep, witnesses


def _finding(code: str, severity: str, rule: Rule, message: str, example: str, remedy: str) -> Finding:
    return Finding(code, severity, message, rule.where, rule.id, example, remedy, shape=rule.shape)


@dataclass(frozen=True)
class MatrixRun(Run):
    matrix: Rules
    contexts: pd.DataFrame | None
    # Both sides of a diff, whose rules together stand in for contexts that were not given.
    sides: tuple[Rules, ...] = ()

    @property
    def tuning(self) -> tuple[str, ...]:
        """Which of effort and temperature have a column. In a diff, both sides have the same."""
        return tuning_of(self.matrix, *self.sides)

    @cached_property
    def swept(self) -> pd.DataFrame:
        contexts = read_contexts(None, self.matrix) if self.contexts is None else self.contexts
        return sweep(self.matrix, contexts, self.tuning)

    def origins(self) -> tuple[Origin, ...]:
        return *self.matrix.origins, *origins_of(self.contexts)

    def subjects(self, selections: Sequence[Selection]) -> Mapping[str, Callable[[], Subject]]:
        swept = self.swept
        if self.contexts is None:
            swept = sweep(self.matrix, witnesses(self.sides or [self.matrix], selections), self.tuning)
        keys = tuple(column for column in swept.columns if column not in outcomes(self.tuning))
        return {"sweep": lambda: Subject(swept, keys, closed=("source",), sets=(SKILL,))}

    def shares(self) -> pd.DataFrame:
        """How many of the contexts each rule is the best rule for, and in how many an override then beats it."""
        ranked, rank = self.matrix.ranked, self.swept["rule"].cat.codes.to_numpy()
        hits = np.bincount(rank, minlength=len(ranked))
        overridden = np.bincount(rank[self.swept["source"] == "override"], minlength=len(ranked))
        frame = from_rows(((rule.id, rule.target) for rule in ranked), ("rule", "model"))
        frame = frame.assign(contexts=hits, share=hits / max(len(rank), 1), overridden=overridden)
        return frame.sort_values("contexts", ascending=False, kind="stable", ignore_index=True)

    def findings(self) -> list[Finding]:
        sets = RuleSets(self.matrix.ranked)
        found = [*_useless_rules(sets), *_ties(sets), *_near_misses(self.matrix)]
        if self.contexts is None:
            return found
        shares = self.shares()
        never_hit = set(shares["rule"][shares["contexts"] == 0]) - {f.subject for f in found if f.code == "dead-rule"}
        found += [
            _finding(
                "never-hit",
                NOTE,
                rule,
                f"Rule {rule.id} wins none of the given contexts.",
                f"It wins {in_words(rule.selector)}, but none of {counted(len(self.contexts), 'context')}.",
                "Check its selector's values, or remove it if that traffic has gone.",
            )
            for rule in sets.rules[:-1]
            if rule.id in never_hit
        ]
        return found

    def figures(self) -> dict[str, pd.DataFrame]:
        return {} if self.contexts is None else {"shares": self.shares()}


def _useless_rules(sets: RuleSets) -> Iterator[Finding]:
    for rank, rule in enumerate(sets.rules[:-1]):
        matching, others, context = (sets.matching(rule.selector), sets.all ^ (1 << rank), in_words(rule.selector))
        rival = sets.rules[lowest(matching & others)]
        if lowest(matching) != rank:
            yield _finding(
                "dead-rule",
                WARNING,
                rule,
                f"Rule {rule.id} can never win: {rival.id} has the same selector and outranks it.",
                f"{context} gets {rival.pick_text} from {rival.id}.",
                "Remove it, narrow its selector, or raise its priority.",
            )
        elif rival.pick == rule.pick and not any(sets.handovers(rank, sets.all, others)):
            yield _finding(
                "redundant-rule",
                NOTE,
                rule,
                f"Removing rule {rule.id} changes no model.",
                f"Without it, {context} still gets {rule.pick_text}, from {rival.id}.",
                "Remove it, unless it guards against later changes. Check again after each removal.",
            )


def _ties(sets: RuleSets) -> Iterator[Finding]:
    for rank, other, context in sets.ties():
        rule, rival = sets.rules[rank], sets.rules[other]
        yield _finding(
            "tie-by-id",
            WARNING,
            rule,
            f"Rule {rule.id} ({rule.pick_text}) beats {rival.id} ({rival.pick_text}) by id alone.",
            f"{in_words(context)} gets {rule.pick_text}.",
            "Give one of them a higher priority, or add a rule for that context.",
        )


def _near_misses(matrix: Rules) -> Iterator[Finding]:
    meant = {key: nearest(key, (*KNOWN, "extra"), NEAR_MISS) for key in matrix.values if key not in KNOWN}
    for rule in matrix.rules:
        for key in rule.selector:
            if meant.get(key) and key not in rule.extras:
                yield _finding(
                    "unknown-dimension",
                    WARNING,
                    rule,
                    f"Rule {rule.id} selects on {key!r}, which is nearly {meant[key]!r}.",
                    f"A context with {meant[key]}={rule.selector[key]} does not match it.",
                    f"Write {meant[key]!r}. If {key!r} is a dimension of your own, put it under extra.",
                )
