"""Who runs what, cell by cell. A kind that has jobs gives one board, and every grid is drawn from it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from councilsim.core.blocks import GridCell, Why
from councilsim.core.precedence import Codes


class JobHeading(NamedTuple):
    """What heads one row. A job that `is_idle` is one that nothing asks for."""

    name: str
    note: str = ""
    group: str = ""
    is_idle: bool = False


class Board(ABC):
    """One run as a person is shown it, and how it differs from an earlier run if there is one.

    A *host* is any override set. Wherever one is taken, `defaults` stands for none.

    Attributes:
        hosts: The names of the sets, with `defaults` first.
        host_noun: What people call them: `host`, or `override set`.
        providers: The providers, each of which gets a hue.
    """

    hosts: Sequence[str]
    host_noun: str
    providers: Sequence[str]

    @abstractmethod
    def jobs(self, host: str) -> Sequence[JobHeading]:
        """The rows, in order."""

    @abstractmethod
    def columns(self, host: str, jobs: Sequence[str]) -> Mapping[str, str]:
        """The heading of each scenario that matters to these jobs, by its name. The first is the usual one."""

    @abstractmethod
    def cells(self, host: str, job: str, columns: Sequence[str]) -> Mapping[str, GridCell]:
        """One row's cells, by column."""

    @abstractmethod
    def why(self, host: str, job: str, column: str) -> Why:
        """One cell's explanation."""

    @abstractmethod
    def models_of(self, host: str, job: str) -> Sequence[str]:
        """The models and providers that a search may find a job by."""

    @abstractmethod
    def is_changed(self, host: str, job: str) -> bool:
        """Whether the change touches a job, even if this host does not see it."""

    @abstractmethod
    def first_alike(self, job: str, column: str) -> Codes:
        """For each of the `hosts`, the place of the first one that has the same cell, with the same explanation."""

    def columns_for_every_host(self, jobs: Sequence[str]) -> Mapping[str, str]:
        """The columns of one grid that can show any host."""
        return self.columns(self.hosts[0], jobs)

    def about(self, host: str) -> str:
        """A sentence on what is known of a host beyond its overrides, or nothing."""
        return ""
