"""A team's own rules about a sweep or its seats."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import pandas as pd

from councilsim.core.errors import InputError, Problems
from councilsim.core.file import File, Origin, PathLike, as_path
from councilsim.core.findings import ERROR, Finding, sort_out
from councilsim.core.nodes import Node
from councilsim.core.policy import Run
from councilsim.core.words import counted, first_few
from councilsim.io.documents import read_document
from councilsim.io.files import read_file
from councilsim.review.conditions import Condition, read_conditions
from councilsim.review.doubts import doubts_about
from councilsim.review.rule import Expectation, Offences

ROWS_SHOWN = 20


class ExpectationError(AssertionError):
    """Raised by `cs.expect`. `rows` holds the offending rows, each with its `expectation`."""

    def __init__(self, message: str, rows: pd.DataFrame) -> None:
        super().__init__(message)
        self.rows = rows


@dataclass(frozen=True)
class Expectations:
    """A team's rules."""

    rules: tuple[Expectation, ...]
    origins: tuple[Origin, ...] = ()

    def findings(self, run: Run) -> list[Finding]:
        """The rules that are broken, or that select no row."""
        offences_of = _judge(run, self.rules)
        return [*rule.findings(offences_of(rule)) for rule in self.rules]

    def changes(self, before: Run, after: Run) -> RuleChanges:
        """What a change does to each rule."""
        return RuleChanges(self.rules, self.judge(before), self.judge(after))

    def judge(self, run: Run) -> Callable[[Expectation], Offences]:
        """A function that holds any of the rules against a run, and remembers its answers."""
        return _judge(run, self.rules)

    def enforce(self, run: Run) -> None:
        """Raise `ExpectationError` unless every rule holds."""
        offences_of = _judge(run, self.rules)
        messages = []
        frames = []
        for rule in self.rules:
            offences = offences_of(rule)
            errors = (finding for finding in rule.findings(offences) if finding.severity == ERROR)
            messages += [f"{finding.where}: {finding.message}" for finding in errors]
            if len(offences.rows):
                messages.append(offences.rows.head(ROWS_SHOWN).to_string(index=False))
                frames.append(offences.rows.assign(expectation=rule.name))
        if messages:
            raise ExpectationError("\n".join(messages), pd.concat(frames or [pd.DataFrame()], ignore_index=True))


class RuleChanges(NamedTuple):
    """A change's findings, row by row and condition by condition, since a broken rule can still get worse.

    The old side is judged only where that is needed, and a verdict needs it only for a rule that is now broken.
    """

    rules: Sequence[Expectation]
    before: Callable[[Expectation], Offences]
    after: Callable[[Expectation], Offences]

    def introduced_and_existing(self) -> tuple[list[Finding], list[Finding]]:
        """The findings about the rows that newly break a rule, and about those that broke it already."""
        introduced: list[Finding] = []
        existing: list[Finding] = []
        for rule in self.rules:
            new = self.after(rule)
            if new.selects_nothing:
                # It guards nothing, so it vouches for no change, however long it has been so.
                introduced += rule.findings(new)
                continue
            if len(new.rows):
                is_worse = new.beyond(self.before(rule))
                introduced += rule.broken_by(new.rows[is_worse])
                existing += rule.broken_by(new.rows[~is_worse])
            if new.doubts:
                doubts = sort_out(self.before(rule).doubts, new.doubts)
                introduced += doubts.introduced
                existing += doubts.existing
        return introduced, existing

    def fixed(self) -> list[Finding]:
        """The findings about the rows that no longer break a rule."""
        fixed: list[Finding] = []
        for rule in self.rules:
            old = self.before(rule)
            new = self.after(rule)
            if not new.selects_nothing:
                fixed += rule.findings(old) if old.selects_nothing else rule.broken_by(old.rows[old.beyond(new)])
        return fixed


def _judge(run: Run, rules: Sequence[Expectation]) -> Callable[[Expectation], Offences]:
    """A function that holds any of these rules against this run. Each frame is made once, when first needed."""
    selections = [rule.selection for rule in rules]
    subjects = {name: cache(make) for name, make in run.subjects(selections).items()}

    @cache
    def offences_of(rule: Expectation) -> Offences:
        if rule.over not in subjects:
            raise InputError(f"{rule.where}: this policy has no {rule.over}. Use one of: {first_few(subjects)}.")
        subject = subjects[rule.over]()
        return rule.offences(subject)._replace(doubts=doubts_about(rule, subject))

    return offences_of


def expectation_edits(old: Expectations | None, new: Expectations | None, after: Run) -> Iterator[str]:
    """A sentence for each rule that a change adds, edits or removes, and for whether it breaks the rule as it was."""
    if old == new:
        return
    old_rules = old.rules if old else ()
    new_rules = new.rules if new else ()
    old_names = {rule.name for rule in old_rules}
    new_names = {rule.name for rule in new_rules}
    offences_of = _judge(after, old_rules)
    for rule in old_rules:
        if _meaning(rule) in map(_meaning, new_rules):
            continue
        sentence = f"The expectation {rule.name!r} is {'edited' if rule.name in new_names else 'removed'}."
        # The old rule may name a job or a model that has gone.
        with suppress(InputError):
            if broken := len(offences_of(rule).rows):
                sentence += f" As it was, it would be broken by {counted(broken, 'row')}."
        yield sentence
    for rule in new_rules:
        if rule.name not in old_names and _meaning(rule) not in map(_meaning, old_rules):
            yield f"The expectation {rule.name!r} is added."


def _meaning(rule: Expectation) -> tuple[object, ...]:
    """What stays the same when a rule is renamed, or its conditions are put in another order."""

    def unordered(conditions: Sequence[Condition]) -> set[object]:
        return {(each.column, each.operator, frozenset(each.values)) for each in conditions}

    return rule.over, unordered(rule.selects), unordered(rule.excepts), unordered(rule.expects)


def read_expectations(root: Node, origins: tuple[Origin, ...] = ()) -> Expectations:
    """A list of rules, from a document or from Python data."""
    rules = []
    for node in root.items():
        keys = node.fields(["expect"], ["name", "over", "where", "except"])
        selects = tuple(read_conditions(keys["where"].entries()))
        excepts = tuple(read_conditions(keys["except"].entries()))
        expects = tuple(read_conditions(keys["expect"].entries()))
        if isinstance(keys["expect"].value, dict | str) and not expects:
            keys["expect"].fail("this expects nothing, so it could never fail. Name a column.")
        name = keys["name"].text() or " and ".join(map(str, expects))
        over = keys["over"].choice("frame", ("sweep", "seats")) or "sweep"
        rules.append(Expectation(name, over, selects, excepts, expects, node.where))
    if not rules:
        root.fail("there are no expectations. Give a list of rules.")
    root.problems.raise_any()
    return Expectations(tuple(rules), origins)


ExpectationsLike = Expectations | PathLike | Sequence[Mapping[str, Any]] | Mapping[str, Any]


def load_expectations(rules: ExpectationsLike) -> Expectations:
    """Read a team's expectations once, to use them more than once.

    Args:
        rules: The path of a YAML or JSON file, or the same rules as Python data.

    Example:
        >>> [rule.name for rule in cs.load_expectations("data/expectations.yaml").rules][1]
        'no light job on opus-4.8'
    """
    if isinstance(rules, Expectations):
        return rules
    if isinstance(rules, str | os.PathLike):
        return expectations_in(read_file(as_path(rules)))
    return read_expectations(Node(rules, "expectations", Problems()))


def expectations_in(file: File) -> Expectations:
    """The expectations that a file holds."""
    return read_expectations(read_document(file, Problems()), (file.origin,))
