"""What the shared verbs ask of a policy, whichever kind it is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import pandas as pd

from councilsim.findings import Finding, Findings

# For some columns, the values that an expectation selects.
Selection = Mapping[str, tuple[str | None, ...]]


class Origin(NamedTuple):
    """An input's name and the SHA-256 of its bytes."""

    name: str
    sha256: str


@dataclass(frozen=True)
class Subject:
    """A frame that a team's expectations can be about."""

    frame: pd.DataFrame
    keys: tuple[str, ...]
    # Columns whose categories are all the values there can be, so that any other is a misspelling.
    closed: tuple[str, ...] = ()
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Columns in which a cell holds a set of names.
    sets: tuple[str, ...] = ()


class Run(ABC):
    """A policy that has met its cases."""

    @abstractmethod
    def origins(self) -> tuple[Origin, ...]: ...

    @abstractmethod
    def findings(self) -> Findings: ...

    @abstractmethod
    def subjects(self, selections: Sequence[Selection]) -> Mapping[str, Callable[[], Subject]]:
        """The frames that expectations can be about, by name. `selections` say which rows they will look at."""


class Change(ABC):
    """Two policies of one kind, run on cases that line up."""

    before: Run
    after: Run

    @abstractmethod
    def frame(self) -> pd.DataFrame: ...

    @abstractmethod
    def summary(self) -> str | None:
        """What changes, in a phrase, or None when nothing does."""

    def edits(self) -> list[str]:
        """A sentence for each difference that the frame does not show, but that alters some answer."""
        return []

    def findings(self) -> list[Finding]:
        """What is wrong with the change itself, such as work that it removes, or a part that cannot be seen."""
        return []

    def unchanged(self) -> str:
        """What it means that nothing changes."""
        return "everything resolves as before"

    def details(self) -> dict[str, Any]:
        """What else a program may want to know of this kind of change."""
        return {}


class Policy(ABC):
    origins: tuple[Origin, ...]

    @abstractmethod
    def sweep(self, cases: Any = None, /) -> pd.DataFrame: ...

    @abstractmethod
    def run(self, cases: Any = None, /) -> Run: ...

    @abstractmethod
    def change_from(self, old: Self, cases: Any, old_cases: Any) -> Change: ...

    @abstractmethod
    def blank(self) -> Self:
        """What stands in for this policy at a revision that lacks its file."""
