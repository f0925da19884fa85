"""One condition of an expectation, such as `effort: {at_least: medium}`. It is data, never evaluated as code."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from councilsim.core.cases import LIST_SEPARATOR, holds_lists
from councilsim.core.errors import InputError, known_name
from councilsim.core.frames import categorical, grouped, look_up, records
from councilsim.core.nodes import NUMBER, Node
from councilsim.core.policy import Subject
from councilsim.core.precedence import Codes, Flags
from councilsim.core.words import first_few
from councilsim.models.facts import listed
from councilsim.models.identity import covers, identity_of, same_model
from councilsim.models.providers import covers_provider

FLAGS = ("false", "true")
BOUNDS = ("at_least", "at_most")
OPERATORS = ("is", "not", *BOUNDS)
# The columns that are missing where a row uses no model.
ABOUT_THE_MODEL = ("model", "effort", "provider", "rank", "share", "harness", "source", "model_source", "effort_source")

# For these columns, whether a name in a rule takes in another name.
TAKES_IN = {"model": covers, "provider": covers_provider}

Test = Callable[[str | None], bool]


@dataclass(frozen=True)
class Condition:
    """A column, an operator and its values. Values are text, as a table shows them, or None for missing."""

    column: str
    operator: str
    values: tuple[str | None, ...]
    where: str = field(compare=False)

    def __str__(self) -> str:
        return f"{self.column} {self.operator.replace('_', ' ')} {first_few(map(str, self.values))}"

    def holds(self, subject: Subject) -> Flags:
        """The rows for which this is true."""
        try:
            column = flattened(subject.frame[known_name("column", self.column, list(subject.frame.columns))])
            if column.dtype == bool:
                distinct = categorical(column.to_numpy().view(np.int8), FLAGS)
            else:
                distinct = pd.Categorical(column)
            present = [_as_text(value) for value in distinct.categories.tolist()]
            values = self._checked_values(subject, column, present)
            if self.operator not in BOUNDS:
                is_among = self._is_among(subject, values, distinct.codes, present)
                return is_among if self.operator == "is" else ~is_among
            accepts = self._bound(subject, column, values)
        except InputError as error:
            raise InputError(f"{self.where}: {error}") from None
        return look_up(np.array([accepts(text) for text in present], bool), distinct.codes, accepts(None))

    def is_broken(self, subject: Subject) -> Flags:
        """The rows that break this as an expectation.

        A missing value is within any bound. A row with no model breaks no rule about models, unless it names null.
        """
        broken = ~self.holds(subject)
        if self.operator in BOUNDS:
            return broken & subject.frame[self.column].notna().to_numpy()
        if self.column in ABOUT_THE_MODEL and None not in self.values:
            return broken & subject.frame["model"].notna().to_numpy()
        return broken

    def may_name_unused(self, value: str, in_use: Iterable[str]) -> bool:
        """Whether a value that the policy lacks is no slip: a real model that is banned, or is one of several."""
        if self.column != "model" or (self.operator != "not" and len(self.values) == 1):
            return False
        return bool(listed(identity_of(value).model)) and not any(same_model(value, name) for name in in_use)

    def _checked_values(self, subject: Subject, column: pd.Series, present: list[str]) -> list[str | None]:
        if column.dtype.kind == "b":
            return [value and known_name(self.column, value.lower(), FLAGS) for value in self.values]
        if self.column in subject.closed:
            for value in self.values:
                if value is not None and self.may_name_unused(value, present):
                    subject.check_value(self.column, value)
                elif value is not None:
                    known_name(self.column, value, present)
            return list(self.values)
        for value in filter(None, self.values):
            subject.check_value(self.column, value)
        return list(self.values)

    def _is_among(self, subject: Subject, values: list[str | None], codes: Codes, present: list[str]) -> Flags:
        """The rows that have one of the values, under any of its names. `codes` are the column's, into `present`."""
        if self.column in subject.names_of:
            columns, find = subject.names_of[self.column]
            group_of_row, first_rows = grouped(subject.frame, columns)
            examples = records(subject.frame[list(columns)].take(first_rows))
            names: list[Sequence[str | None]] = [
                [None] if row[self.column] is None else find(*row.values()) for row in examples
            ]
            codes = group_of_row
        elif self.column in subject.sets:
            # A cell holds several names, and any of them counts.
            names = [[text, *text.split(LIST_SEPARATOR)] for text in present]
        else:
            names = [[text] for text in present]
        takes_in = None if self.column in subject.closed else TAKES_IN.get(self.column)

        def is_listed(name: str | None) -> bool:
            if name in values:
                return True
            return bool(name and takes_in and any(takes_in(value, name) for value in values if value))

        return look_up(np.array([any(map(is_listed, own)) for own in names], bool), codes, None in values)

    def _bound(self, subject: Subject, column: pd.Series, values: list[str | None]) -> Test:
        order = subject.orders.get(self.column)
        if len(values) != 1 or values[0] is None or (order is None and column.dtype.kind not in "iuf"):
            raise InputError(f"{self.operator} takes one value, and a column that has an order, such as effort.")
        if order is None and not NUMBER.fullmatch(values[0]):
            raise InputError(f"{self.operator} needs a number here, not {values[0]!r}.")

        def level(text: str) -> float:
            return float(text) if order is None else order.index(known_name(self.column, text, order))

        bound = level(values[0])

        def accepts(text: str | None) -> bool:
            if text is None or (order is not None and text not in order):
                return False
            return level(text) >= bound if self.operator == "at_least" else level(text) <= bound

        return accepts


def flattened(column: pd.Series) -> pd.Series:
    """A column of lists as one of names joined by `|`. Any other column stays as it is."""
    if not holds_lists(column):
        return column
    cells = [LIST_SEPARATOR.join(sorted(map(str, cell))) if is_list_like(cell) else cell for cell in column.tolist()]
    return pd.Series(cells, column.index, object)


def read_conditions(columns: Mapping[str, Node]) -> Iterator[Condition]:
    """The conditions of a `where`, an `except` or an `expect`."""
    for column, node in columns.items():
        if isinstance(node.value, dict | list) and not node.value:
            node.fail("this is empty. Give a value, a list of values or an operator.")
        operands = node.entries() if isinstance(node.value, dict) else {"is": node}
        for operator, operand in operands.items():
            node.child(operator, operator).choice("operator", OPERATORS)
            values = [_value(item) for item in operand.items()] if operand.given else [None]
            if not values or (operand.value is None and operand.line):
                operand.fail("this is empty. Give a value, or null for a missing one.")
            yield Condition(column, operator, tuple(values), node.where)


def _value(node: Node) -> str | None:
    if not node.given:
        return None
    return _as_text(node.value) if isinstance(node.value, int | float) else node.text()


def _as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
