"""Edits that are not saved yet, and the fields in which the file has meanwhile changed in another way."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from councilsim.policies.council.rules.spec import FIELDS

# A job and a scenario.
type Cell = tuple[str, str]
# What was asked of a cell: some of its fields, or with none, that it be dropped.
type Asked = Mapping[str, str]


class Clash(NamedTuple):
    """A field that an edit changes, and that somebody else has changed too. None stands for a reset."""

    job: str
    scenario: str
    field: str
    ours: str | None
    theirs: str

    @property
    def message(self) -> str:
        """What each side did."""
        ours = "you reset the cell" if self.ours is None else f"you chose {self.ours}"
        return f"In the file, the {self.field} of {self.job} in {self.scenario} is now {self.theirs}, and {ours}."


def clashes_in(cell: Cell, asked: Asked, was: Mapping[str, str], now: Mapping[str, str]) -> Iterator[Clash]:
    """The clashes of one cell, given the fields that it showed when it was edited, and those that it shows now."""
    for field in asked or FIELDS:
        if now[field] not in (was[field], asked.get(field)):
            yield Clash(*cell, field, asked.get(field), now[field])
