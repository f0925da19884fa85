"""A policy together with a table of cases."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import ClassVar

import pandas as pd

from councilsim.core.blocks import Format
from councilsim.core.cases import origins_of, row_prefix
from councilsim.core.file import Origin
from councilsim.core.findings import Finding
from councilsim.core.offers import Judge, Offer, Use
from councilsim.core.policy import Run
from councilsim.models.sellers import seller_of


class TableRun(Run):
    """A run that works out its sweep and its findings once each, however often a diff and a report ask for them.

    Attributes:
        noun: What the kind calls one case.
        formats: How the columns of its sweep are shown.
        given: The user's cases, checked. With None, the policy makes up its own.
    """

    noun: ClassVar[str] = "case"
    formats: ClassVar[Mapping[str, Format]] = {}

    def __init__(self, policy_origins: tuple[Origin, ...], given: pd.DataFrame | None) -> None:
        self._policy_origins = policy_origins
        self.given = given

    @abstractmethod
    def work_out_sweep(self) -> pd.DataFrame:
        """Each case, then its outcomes."""

    @abstractmethod
    def work_out_findings(self) -> Iterable[Finding]:
        """What is wrong with the policy and its cases."""

    @property
    def made_up(self) -> bool:
        """True when the user gave no cases."""
        return self.given is None

    @cached_property
    def swept(self) -> pd.DataFrame:
        """The sweep. It is shared, so copy it before a user gets it."""
        return self.work_out_sweep()

    def answered(self) -> pd.DataFrame:
        """The rows of the sweep that this policy can answer. In a diff, some may be for the other side alone."""
        return self.swept

    def uses_in_cases(self, rows: pd.DataFrame, judge: Judge) -> Iterator[Use]:
        """The faulty models in some rows of the sweep, whose cases name their own. Each is placed at its first case."""
        assert self.given is not None
        for label, model in rows["model"].dropna().drop_duplicates().items():
            offer = Offer(model, seller_of(model))
            if judge(offer, None):
                yield Use(offer, None, f"a {self.noun} that names it", f"{row_prefix(self.given)}{label}")

    def origins(self) -> tuple[Origin, ...]:
        return *self._policy_origins, *origins_of(self.given)

    def findings(self) -> list[Finding]:
        return list(self._findings)

    @cached_property
    def _findings(self) -> list[Finding]:
        return list(self.work_out_findings())


def keys_of(swept: pd.DataFrame, outcomes: Collection[str]) -> tuple[str, ...]:
    """The columns of a sweep that tell one case from another: all but its outcomes."""
    return tuple(column for column in swept.columns if column not in outcomes)
