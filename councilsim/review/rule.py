"""One of a team's rules, and the rows that break it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from councilsim.core.findings import ERROR, Finding
from councilsim.core.frames import records
from councilsim.core.policy import Selection, Subject
from councilsim.core.precedence import Flags
from councilsim.core.words import counted, first_few
from councilsim.review.acceptances import SUBJECT_SEPARATOR
from councilsim.review.conditions import BOUNDS, Condition, flattened


class Offences(NamedTuple):
    """The rows that break one rule, with their `keys`. `broken` says, by row, which of its conditions they break.

    `doubts` are the findings about the rule that are not about these rows.
    """

    rows: pd.DataFrame
    keys: tuple[str, ...]
    broken: Flags
    selects_nothing: bool
    doubts: Sequence[Finding] = ()

    def beyond(self, other: Offences) -> Flags:
        """Which rows break a condition that they do not break on the other side."""
        own = self._hashes()
        others = other._hashes()
        is_new = np.zeros(len(own), bool)
        for condition in range(self.broken.shape[1]):
            is_new |= self.broken[:, condition] & ~own.isin(others[other.broken[:, condition]]).to_numpy()
        return is_new

    def _hashes(self) -> pd.Series:
        keys = {key: flattened(self.rows[key]) for key in self.keys} or {"row": self.rows.index.to_series()}
        return pd.util.hash_pandas_object(pd.DataFrame(keys), index=False)


@dataclass(frozen=True)
class Expectation:
    """Of the rows that meet all of `selects`, and not all of `excepts`, each must meet all of `expects`."""

    name: str
    over: str
    selects: tuple[Condition, ...]
    excepts: tuple[Condition, ...]
    expects: tuple[Condition, ...]
    where: str = field(compare=False)

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """Those of all three parts."""
        return *self.selects, *self.excepts, *self.expects

    @property
    def selection(self) -> Selection:
        """The values that it selects. For a column that it bounds on both sides, they are the bounds."""
        bounds: dict[str, list[str | None]] = {}
        for condition in (*self.selects, *self.excepts):
            if condition.operator in BOUNDS:
                bounds.setdefault(condition.column, []).extend(condition.values)
        ranges = {column: tuple(values) for column, values in bounds.items() if len(values) > 1}
        return ranges | {each.column: each.values for each in self.selects if each.operator == "is"}

    def selected(self, subject: Subject) -> Flags:
        """The rows of a frame that this rule is about."""
        selected = np.ones(len(subject.frame), bool)
        for condition in self.selects:
            selected &= condition.holds(subject)
        if self.excepts:
            selected &= ~np.logical_and.reduce([condition.holds(subject) for condition in self.excepts])
        return selected

    def offences(self, subject: Subject) -> Offences:
        """The rows of a frame that break this rule."""
        selected = self.selected(subject)
        broken = np.array([selected & condition.is_broken(subject) for condition in self.expects])
        offends: Flags = np.logical_or.reduce(broken)
        columns = list(dict.fromkeys([*subject.keys, *(condition.column for condition in self.expects)]))
        rows = subject.frame.loc[offends, columns]
        return Offences(rows, subject.keys, broken[:, offends].T, not selected.any())

    def findings(self, offences: Offences) -> list[Finding]:
        """What is wrong with this rule."""
        if not offences.selects_nothing:
            return [*self.broken_by(offences.rows), *offences.doubts]
        message = f"The expectation {self.name!r} selects no row."
        remedy = "Mend its where and except."
        return [
            Finding("expectation", ERROR, message, self.where, self.name, "It could never fail.", remedy),
            *offences.doubts,
        ]

    def broken_by(self, rows: pd.DataFrame) -> list[Finding]:
        """One finding about these offending rows, or none if there are none."""
        if not len(rows):
            return []
        column = next((name for name in ("job", "seat") if name in rows), None)
        names = [] if column is None else [str(name) for name in rows[column].unique().tolist()]
        message = f"The expectation {self.name!r} is broken by {counted(len(rows), 'row')}"
        message += f", for {first_few(names)}." if names else "."
        first = ", ".join(f"{key}={value}" for key, value in records(rows.head(1))[0].items() if value is not None)
        remedy = f"Change what those rows of the {self.over} resolve to, or add them to the expectation's except."
        subject = SUBJECT_SEPARATOR.join(names) or self.name
        return [Finding("expectation", ERROR, message, self.where, subject, first, remedy, expectation=self.name)]
