"""The contract between a kind of policy and everything that is shared.

A `Policy` chooses a model for each of its *cases*: override sets, contexts or requests, as its kind has them. A `Run`
is a policy with its cases, and a `Change` is two runs side by side. What is not abstract has a default that works.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

import pandas as pd

from councilsim.core.answer import Answer
from councilsim.core.blocks import Block, Table, Text, Tile
from councilsim.core.board import Board
from councilsim.core.errors import InputError
from councilsim.core.file import CaseFiles, Origin
from councilsim.core.findings import Finding
from councilsim.core.hosts import HostEffects
from councilsim.core.ledger import LedgerRules
from councilsim.core.offers import Judge, Service, Use
from councilsim.core.options import Options
from councilsim.core.stated import NOTHING_STATED, Stated
from councilsim.core.thresholds import Thresholds
from councilsim.core.words import first_few

# For some columns, the values that an expectation selects, or the ends of the range that it does.
Selection = Mapping[str, tuple[str | None, ...]]


class OtherNames(NamedTuple):
    """`find` is given a row's values in some `columns`, and gives every name that a rule may know one of them by."""

    columns: tuple[str, ...]
    find: Callable[..., Sequence[str]]


class SideRoute(NamedTuple):
    """Rows like a subject's, for the models that jobs get only `when` something happens that is not simulated.

    `severity` is that of a rule which they break.
    """

    frame: pd.DataFrame
    when: str
    severity: str


@dataclass(frozen=True)
class Subject:
    """A frame that a team's expectations can be about.

    Attributes:
        frame: The rows. It has a `model` column.
        keys: The columns that tell one row from another, on either side of a diff.
        closed: Columns whose categories are all the values there can be, so that any other is a misspelling.
        orders: For each column that has an order, its values from the lowest up.
        sets: Columns in which a cell holds a set of names.
        check_value: Given any other column and a value that a rule names, raises `InputError` if that is a slip.
        names_of: For each column whose values go by other names too, how to find those.
        side_routes: Other ways in which a call can reach a model, which the rows do not cover.
        gone: In a diff, for some of the closed columns, the values that only the other side has.
    """

    frame: pd.DataFrame
    keys: tuple[str, ...]
    closed: tuple[str, ...] = ()
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    sets: tuple[str, ...] = ()
    check_value: Callable[[str, str], None] = lambda column, value: None
    names_of: Mapping[str, OtherNames] = field(default_factory=dict)
    side_routes: Sequence[SideRoute] = ()
    gone: Mapping[str, Collection[str]] = field(default_factory=dict)


class ReportPart(NamedTuple):
    """What a policy says of itself in a report.

    The `summary` and the `tiles` are for the first screen, and the summary's first line says who runs what. Each of the
    `sections` opens with its conclusion, or is empty. They come before the cost of a month, and `last` after it.
    """

    summary: Sequence[str]
    sections: Mapping[str, list[Block]]
    tiles: Sequence[Tile] = ()
    last: Mapping[str, list[Block]] = {}
    assumptions: Sequence[str] = ()
    inputs: Sequence[Origin] = ()


class Weighing(NamedTuple):
    """What a change means beyond the two policies, such as for a workload.

    `sections` are further answers, by name. `gate_edits` say how the change alters what it is judged by.
    """

    sections: Mapping[str, Answer] = {}
    findings: Sequence[Finding] = ()
    gate_edits: Sequence[str] = ()


class Reassignment(NamedTuple):
    """A job that gets another model or effort in one scenario. `change` is `changed`, `added` or `removed`."""

    job: str
    scenario: str
    change: str
    model_old: str | None
    effort_old: str | None
    model_new: str | None
    effort_new: str | None


class Run(ABC):
    """A policy together with its cases, ready to be checked.

    Attributes:
        has_fixed_cases: Whether the rows that expectations judge are the same whatever it is compared with.
    """

    has_fixed_cases: ClassVar[bool] = False

    @property
    def stated(self) -> Stated:
        """What the project file states about its policy."""
        return NOTHING_STATED

    @abstractmethod
    def origins(self) -> tuple[Origin, ...]:
        """The files that the policy and its cases came from."""

    @abstractmethod
    def findings(self) -> Sequence[Finding]:
        """What is wrong with them."""

    @abstractmethod
    def subjects(self, selections: Sequence[Selection]) -> Mapping[str, Callable[[], Subject]]:
        """The frames that expectations can be about, by name: `sweep`, at least.

        `selections` say which rows the expectations will look at, for a policy that makes up its own cases.
        """

    def figures(self) -> dict[str, pd.DataFrame]:
        """Tables that `check` shows under the findings, by title."""
        return {}

    def faulty_uses(self, judge: Judge, called: Collection[str]) -> Iterable[Use]:
        """Each place where work is really given to a model in which `judge` finds a fault.

        `called` are the names in the traffic, some of which only a pattern may serve.
        """
        return ()

    def editable_files(self) -> tuple[str, str | None] | None:
        """What the policy and any overrides are called, if `councilsim edit` can retire a model in this kind."""
        return None

    def jobs_among(self, names: Iterable[str]) -> Collection[str]:
        """All that a table of traffic may name. Of the `names`, those that a pattern serves are among them."""
        return ()

    def jobs_left_out(self, names: Collection[str]) -> Collection[str]:
        """The jobs that make calls, and that a table of traffic with these names has no row for."""
        return ()

    def service(self, jobs: Sequence[str], options: Options) -> Service:
        """Who serves these jobs. In a diff, both sides give the same sets and scenarios."""
        raise InputError("this kind of policy has no jobs, so it has no traffic to price.")

    def board(self, before: Self | None, options: Options) -> Board | None:
        """Who runs what, if this kind has jobs. `before` is the old side, where this is the new side of a diff."""
        return None

    def ledger_rules(self, scenario: str | None) -> LedgerRules:
        """How recorded calls are held against it. `scenario` is for the records that name none."""
        raise InputError("this kind of policy has no jobs, so a ledger cannot be held against it.")


class Change(ABC):
    """Two policies of one kind, each run on its cases."""

    before: Run
    after: Run

    @abstractmethod
    def frame(self) -> pd.DataFrame:
        """The rows that differ."""

    @abstractmethod
    def summary(self) -> str | None:
        """What those rows amount to, in a phrase, or None when there are none."""

    def telling_rows(self) -> pd.DataFrame:
        """The rows that a person needs in order to see what moves."""
        return self.frame()

    def moved_jobs(self) -> Collection[str] | None:
        """The jobs that get another pick somewhere, or come or go. None for a kind that has no jobs."""
        return None

    def unchanged(self) -> str:
        """What it means that nothing changes."""
        return "everything resolves as before"

    def edits(self) -> list[str]:
        """A sentence for each difference that the frame does not show, but that alters some answer."""
        return []

    def findings(self) -> list[Finding]:
        """What is wrong with the change itself, such as work that it removes, or a part that cannot be seen."""
        return []

    def reworded(self, message: str) -> str:
        """An old finding's message, as it would read if the change only gave something in it another name."""
        return message

    def weigh(self, old: Options, new: Options, thresholds: Thresholds) -> Weighing:
        """What the change means for the options of each side, and which thresholds it passes."""
        if thresholds.beyond_traffic(new) != Thresholds():
            raise InputError("this kind of policy has no calls or cost to hold against a threshold. Leave it out.")
        return Weighing()

    def blocks(self) -> list[Block]:
        """The changed rows, as a person is shown them."""
        return [Table(self.frame())]

    def moved_tile(self) -> Tile:
        """How much moves, for a report's first screen."""
        jobs = self.moved_jobs()
        if jobs is None:
            return Tile("Rows that change", f"{len(self.frame()):,}")
        return Tile("Jobs that move", f"{len(jobs):,}", first_few(sorted(jobs), 2))

    def stopped_jobs(self) -> Mapping[str, str] | None:
        """Each job that ran somewhere and no longer does, with words for where. None for a kind that has no jobs."""
        return None

    def host_effects(self) -> HostEffects | None:
        """What the change does to each host, if there are any."""
        return None

    def cost_tile(self, budget: Answer | None) -> Tile | None:
        """What it does to cost where no traffic is given. `budget` is the diff's, if it has one."""
        return None

    def details(self) -> dict[str, object]:
        """What else JSON output holds for this kind of change."""
        return {}


class Policy(ABC):
    """A way to choose models. A policy never changes: an edit gives a new one.

    Attributes:
        kind: The name of its `Kind`.
        cases_name: What the command line and the project file call its cases: `cases` or `overrides`.
        manual: The names that the manual gives it. Tab completion shows these alone.
        origins: The files that it was read from.
        stated: What the project file states about it.
    """

    kind: ClassVar[str]
    cases_name: ClassVar[str] = "cases"
    manual: ClassVar[tuple[str, ...]] = ("catalogue", "explain", "sweep")
    origins: tuple[Origin, ...]
    stated: Stated = NOTHING_STATED

    def __dir__(self) -> list[str]:
        return [name for name in super().__dir__() if name in self.manual or name.startswith("__")]

    @abstractmethod
    def catalogue(self) -> pd.DataFrame:
        """What the policy is made of, such as its jobs or its rules."""

    @abstractmethod
    def sweep(self, cases: Any = None, /) -> pd.DataFrame:
        """What every case gets."""

    @abstractmethod
    def explain_words(self, words: Sequence[str], cases: Any, options: Options) -> Answer:
        """The answer to `councilsim explain POLICY WORDS...`."""

    @abstractmethod
    def run(self, cases: Any = None, /) -> Run:
        """The policy with these cases."""

    @abstractmethod
    def change_from(self, old: Self, cases: Any, old_cases: Any) -> Change:
        """What differs between an old policy with its cases and this one with its own."""

    @abstractmethod
    def blank(self) -> Self:
        """What stands in for this policy at a revision that lacks its file."""

    @abstractmethod
    def read_cases(self, files: CaseFiles, others: Sequence[Self] = ()) -> Any:
        """Cases, from their files. In a diff, they may also use the names of the `others`."""

    def as_cases(self, given: Any) -> Any:
        """Cases that were given in Python, in the form that `read_cases` gives them."""
        return given

    def choose_case_files(self, paths: Collection[str]) -> list[str]:
        """Which of the paths within a folder hold cases. By default, cases are one file and never a folder."""
        return []

    def read_changed_cases(self, old: Self, was: CaseFiles, now: CaseFiles) -> tuple[Any, Any]:
        """The cases for the old side of a branch and for the new. By default, both meet the new ones."""
        cases = self.read_cases(now, [old]) if now.files else None
        return cases, cases

    def sweep_frames(self, cases: Any, options: Options) -> Iterator[pd.DataFrame]:
        """The answer to `councilsim sweep`, a part at a time."""
        yield self.sweep(cases)

    def report_part(self, run: Run, options: Options) -> ReportPart:
        """What a report says of this policy. `run` is its own, and may be the new side of a diff."""
        return ReportPart(
            [], {"Catalogue": [Text(f"This is what the {self.kind} is made of."), Table(self.catalogue())]}
        )

    def reassignments(self, old: Self) -> Iterable[Reassignment]:
        """What the jobs get now that they did not before, with no overrides. Each job's usual scenario comes first.

        A history asks this of every commit, so it should make no frame.
        """
        raise InputError(f"a {self.kind} has no jobs, so it has no history of them. Diff two revisions instead.")

    def with_stated(self, stated: Stated) -> Self:
        """The policy with what the project file states about it."""
        return self

    def misnamed(self, stated: Stated, cases: Any) -> dict[tuple[str, str], str]:
        """For each table and name in the project file that fits nothing here, what is wrong with it.

        `cases` is None where there are none, or they are not the project's own.
        """
        return {}
