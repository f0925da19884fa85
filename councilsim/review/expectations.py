"""A team's own rules about a sweep or its seats. They are data, and never evaluated as code."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from councilsim.cases import holds_lists
from councilsim.document import NUMBER, Node
from councilsim.errors import InputError, counted, known, some
from councilsim.findings import ERROR, Finding
from councilsim.frames import categorical, look_up, records
from councilsim.policy import Origin, Run, Subject
from councilsim.precedence import Flags

FLAGS = ("false", "true")
BOUNDS = ("at_least", "at_most")
OPERATORS = ("is", "not", *BOUNDS)
ROWS_SHOWN = 20


class ExpectationError(AssertionError):
    """Raised by `cs.expect`. `rows` holds the offending rows, each with its `expectation`."""

    def __init__(self, message: str, rows: pd.DataFrame) -> None:
        super().__init__(message)
        self.rows = rows


@dataclass(frozen=True)
class Condition:
    """Values are text, as a table shows them, or None for missing."""

    column: str
    operator: str
    values: tuple[str | None, ...]
    where: str

    def holds(self, subject: Subject, lenient: bool = False) -> Flags:
        """With `lenient`, a missing value is within any bound, as a deterministic job's effort is."""
        try:
            column = subject.frame[known("column", self.column, list(subject.frame.columns))]
            column = _flat(column)
            distinct = (
                categorical(column.to_numpy().view(np.int8), FLAGS) if column.dtype == bool else pd.Categorical(column)
            )
            present = [_as_text(value) for value in distinct.categories.tolist()]
            accepts = self._test(subject, column, present)
        except InputError as error:
            raise InputError(f"{self.where}: {error}") from None
        table = np.array([accepts(text) for text in present], bool)
        return look_up(table, distinct.codes, accepts(None) or (lenient and self.operator in BOUNDS))

    def _test(self, subject: Subject, column: pd.Series, present: list[str]) -> Callable[[str | None], bool]:
        values, is_flag = self.values, column.dtype.kind == "b"
        if is_flag:
            values = tuple(value and value.lower() for value in values)
        for value in values if is_flag or self.column in subject.closed else ():
            if value is not None:
                known(self.column, value, FLAGS if is_flag else present)
        if self.operator in ("is", "not"):
            # A cell of a set column holds several names, and any of them counts.
            def names(text: str | None) -> set[str | None]:
                return {text, *(text.split("|") if text and self.column in subject.sets else ())}

            return lambda text: names(text).isdisjoint(values) == (self.operator == "not")

        order = subject.orders.get(self.column)
        if len(values) != 1 or values[0] is None or (order is None and column.dtype.kind not in "iuf"):
            raise InputError(f"{self.operator} takes one value, and a column that has an order, such as effort.")
        if order is None and not NUMBER.fullmatch(values[0]):
            raise InputError(f"{self.operator} needs a number here, not {values[0]!r}.")
        level: Callable[[str], float] = (
            float if order is None else lambda text: order.index(known(self.column, text, order))
        )
        bound, sign = level(values[0]), 1 if self.operator == "at_least" else -1
        return lambda text: text is not None and (order is None or text in order) and sign * (level(text) - bound) >= 0


def _flat(column: pd.Series) -> pd.Series:
    """A column of lists as one of names joined by `|`."""
    if not holds_lists(column):
        return column
    cells = ("|".join(sorted(map(str, cell))) if is_list_like(cell) else cell for cell in column.tolist())
    return pd.Series(list(cells), column.index, object)


def _as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


@dataclass(frozen=True)
class Expectation:
    name: str
    over: str
    selects: tuple[Condition, ...]
    excepts: tuple[Condition, ...]
    expects: tuple[Condition, ...]
    where: str

    def offenders(self, subject: Subject) -> pd.DataFrame | None:
        """The rows that break this, with their keys and the columns at fault. None if it selects no row."""

        def all_of(conditions: tuple[Condition, ...], lenient: bool = False) -> Flags:
            return np.logical_and.reduce(
                [np.ones(len(subject.frame), bool), *(c.holds(subject, lenient) for c in conditions)]
            )

        selected = all_of(self.selects) & ~(all_of(self.excepts) & bool(self.excepts))
        broken = selected & ~all_of(self.expects, lenient=True)
        columns = list(dict.fromkeys([*subject.keys, *(condition.column for condition in self.expects)]))
        rows = subject.frame.loc[broken, columns]
        rows.attrs = {"keys": list(subject.keys)}
        return rows if selected.any() else None

    def finding(self, rows: pd.DataFrame | None) -> Iterator[Finding]:
        if rows is None:
            message, example = f"The expectation {self.name!r} selects no row.", "It could never fail."
            yield Finding("expectation", ERROR, message, self.where, self.name, example, "Mend its where and except.")
        elif len(rows):
            first = ", ".join(f"{key}={value}" for key, value in records(rows.head(1))[0].items() if value is not None)
            named = [name for name in ("job", "seat") if name in rows]
            concerns = some(rows[named[0]].unique().tolist()) if named else self.name
            message = f"The expectation {self.name!r} is broken by {counted(len(rows), 'row')}"
            message += f", for {concerns}." if named else "."
            remedy = "Change what those rows resolve to, or add them to the expectation's except."
            yield Finding("expectation", ERROR, message, self.where, concerns, first, remedy)


@dataclass(frozen=True)
class Expectations:
    rules: tuple[Expectation, ...]
    origins: tuple[Origin, ...] = ()

    def offenders(self, run: Run) -> list[pd.DataFrame | None]:
        subjects = {name: cache(make) for name, make in run.subjects().items()}
        found = []
        for rule in self.rules:
            if rule.over not in subjects:
                raise InputError(f"{rule.where}: this policy has no {rule.over}. Use one of: {some(subjects)}.")
            found.append(rule.offenders(subjects[rule.over]()))
        return found

    def findings(self, run: Run) -> list[Finding]:
        return [finding for rule, rows in zip(self.rules, self.offenders(run)) for finding in rule.finding(rows)]

    def changes(self, before: Run, after: Run) -> tuple[list[Finding], list[Finding]]:
        """The findings that a change introduces and fixes, row by row: a broken rule can still spread."""
        introduced: list[Finding] = []
        fixed: list[Finding] = []
        for rule, old, new in zip(self.rules, self.offenders(before), self.offenders(after)):
            if old is not None or new is not None:
                introduced += rule.finding(_without(new, old))
                fixed += rule.finding(_without(old, new))
        return introduced, fixed

    def enforce(self, run: Run) -> None:
        messages, frames = [], []
        for rule, rows in zip(self.rules, self.offenders(run)):
            messages += [f"{finding.where}: {finding.message}" for finding in rule.finding(rows)]
            if rows is not None and len(rows):
                messages.append(rows.head(ROWS_SHOWN).to_string(index=False))
                frames.append(rows.assign(expectation=rule.name))
        if messages:
            raise ExpectationError("\n".join(messages), pd.concat(frames or [pd.DataFrame()], ignore_index=True))


def _without(rows: pd.DataFrame | None, others: pd.DataFrame | None) -> pd.DataFrame | None:
    """The offending rows whose keys do not offend on the other side too."""
    if rows is None or others is None:
        return rows

    def hashes(frame: pd.DataFrame) -> pd.Series:
        keys = pd.DataFrame({key: _flat(frame[key]) for key in frame.attrs["keys"]} or {"row": frame.index.to_series()})
        return pd.util.hash_pandas_object(keys, index=False)

    return rows[~hashes(rows).isin(hashes(others)).to_numpy()]


def read_expectations(root: Node, origins: tuple[Origin, ...] = ()) -> Expectations:
    rules = []
    for node in root.items():
        rule = node.fields(["expect"], ["name", "over", "where", "except"])
        selects, excepts, expects = (tuple(_conditions(rule[part].entries())) for part in ("where", "except", "expect"))
        if rule["expect"].value == {}:
            rule["expect"].fail("this expects nothing, so it could never fail. Name a column.")
        words = (f"{c.column} {c.operator.replace('_', ' ')} {some(map(str, c.values))}" for c in expects)
        name = rule["name"].text() or " and ".join(words)
        over = rule["over"].choice("frame", ("sweep", "seats")) or "sweep"
        rules.append(Expectation(name, over, selects, excepts, expects, node.where))
    if not rules:
        root.fail("there are no expectations. Give a list of rules.")
    root.problems.raise_any()
    return Expectations(tuple(rules), origins)


def _conditions(columns: Mapping[str, Node]) -> Iterator[Condition]:
    for column, node in columns.items():
        if node.value in ({}, []):
            node.fail("this is empty. Give a value, a list of values or an operator.")
        operands = node.entries() if isinstance(node.value, dict) else {"is": node}
        for operator, operand in operands.items():
            node.child(operator, operator, operand.line).choice("operator", OPERATORS)
            values = [_value(item) for item in operand.items()] if operand.given else [None]
            if not values or (operand.value is None and operand.line):
                operand.fail("this is empty. Give a value, or null for a missing one.")
            yield Condition(column, operator, tuple(values), node.where)


def _value(node: Node) -> str | None:
    if not node.given:
        return None
    return _as_text(node.value) if isinstance(node.value, int | float) else node.text()
