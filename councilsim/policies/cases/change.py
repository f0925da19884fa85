"""What changes between two policies that meet the same table of cases."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from councilsim.core.blocks import Format, Table, Tile, with_formats
from councilsim.core.compare import changes_frame
from councilsim.core.findings import ERROR, UNSEEN_SETTING, Finding
from councilsim.core.frames import grouped, records
from councilsim.core.policy import Change
from councilsim.core.precedence import Codes
from councilsim.core.words import percent
from councilsim.policies.cases.run import TableRun
from councilsim.policies.cases.table import on_both_sides

MOST_ROWS = 60
# How a finding writes the value of a setting that one side lacks.
UNSET = "(unset)"


class TableChange(Change):
    """A change that works out its rows and its edits once each."""

    before: TableRun
    after: TableRun

    @abstractmethod
    def work_out_changes(self) -> pd.DataFrame:
        """The rows that differ."""

    @abstractmethod
    def work_out_edits(self) -> Iterable[str]:
        """A sentence for each difference that those rows do not show."""

    @cached_property
    def changes(self) -> pd.DataFrame:
        """The rows that differ. They are shared, so a user gets `frame()` instead."""
        return self.work_out_changes()

    @property
    def formats(self) -> dict[str, Format]:
        """How the columns of those rows are shown."""
        formats = dict(self.after.formats)
        for column, format in self.after.formats.items():
            formats |= dict.fromkeys(on_both_sides([column]), format)
        return formats

    def frame(self) -> pd.DataFrame:
        return with_formats(self.changes.copy(), self.formats)

    def moved_tile(self) -> Tile:
        total = len(self.after.swept)
        made_up = (
            "of those made up to try every way" if self.after.made_up else percent(len(self.changes) / max(total, 1))
        )
        return Tile(f"{self.after.noun.capitalize()}s that move", f"{len(self.changes):,} of {total:,}", made_up)

    def edits(self) -> list[str]:
        return list(self._edits)

    @cached_property
    def _edits(self) -> list[str]:
        return list(self.work_out_edits())

    def side_by_side(self, rows: Codes, change: Codes, outcomes: Sequence[str]) -> pd.DataFrame:
        """The cases at the positions `rows`, with their old and new outcomes.

        `change` has a code for each, such as `CHANGED` from `core/compare.py`.
        """
        new = self.after.swept
        changes = changes_frame(self.before.swept, new, outcomes, rows, change)
        changes.index = new.index[rows]
        return changes

    def by_outcome(self, outcomes: Sequence[str], also_by: Sequence[str] = ()) -> Table:
        """The changed cases in groups that agree in their old and new outcomes, commonest first.

        They agree too in whichever of the columns `also_by` they have. A group's example is its first case.
        """
        changes = self.changes
        columns = [column for column in also_by if column in changes] + on_both_sides(outcomes)
        group_of_row, first_rows = grouped(changes, columns)
        counts = np.bincount(group_of_row)
        inputs = changes.columns[: list(changes.columns).index("change")]
        examples = [_as_example(case) for case in records(changes[inputs].take(first_rows))]

        groups = changes[columns].take(first_rows)
        groups = groups.assign(count=counts, share=counts / len(self.after.swept), example=np.array(examples, object))
        groups = groups.sort_values("count", ascending=False, kind="stable")
        return Table(groups, MOST_ROWS, formats={**self.formats, "share": "chance"})


def _as_example(case: dict[str, object]) -> dict[str, object]:
    """The inputs that a case has, each as text or as a list of names."""
    present = {name: value for name, value in case.items() if value is not None}
    return {name: value if isinstance(value, list) else str(value) for name, value in present.items()}


def unseen_setting(
    *,
    name: str,
    key: str,
    was: str,
    now: str,
    where: str,
    consequence: str,
    shape: str | None = None,
) -> Finding:
    """The finding that a setting changes which councilsim does not model, so that the diff's outcome is unknown.

    Args:
        name: What the message calls the setting.
        key: What an acceptance calls it.
        was: Its old value, or `UNSET`.
        now: Its new value, or `UNSET`.
        where: Where it is written.
        consequence: A sentence on what it might do.
        shape: What a summary of many findings groups this one by.
    """
    return Finding(
        code=UNSEEN_SETTING,
        severity=ERROR,
        message=f"{name} goes from {was} to {now}, and councilsim does not model it.",
        where=where,
        subject=f"{key}={now}",
        example=consequence,
        remedy="Review this setting yourself, then accept it.",
        shape=shape,
        certain=False,
    )
