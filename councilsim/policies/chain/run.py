"""Findings about a chain's requests, and what expectations see of them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from councilsim.core.cases import origins_of, row_prefix, source_of
from councilsim.core.errors import InputError
from councilsim.core.file import Origin
from councilsim.core.findings import ERROR, WARNING, Finding
from councilsim.core.frames import group_ids
from councilsim.core.policy import Run, Selection, Subject
from councilsim.core.precedence import Codes, Flags
from councilsim.core.words import counted
from councilsim.policies.cases.table import name_sets
from councilsim.policies.chain.config import Config
from councilsim.policies.chain.sweep import OUTCOMES, REQUIRES, lacking_profile, sweep

NO_MODEL = "no model"


class Fault(NamedTuple):
    """One thing that is wrong with some requests, which are at the positions `rows`."""

    rows: Codes
    code: str
    severity: str
    message: str
    subject: str
    outcome: str
    remedy: str


@dataclass(frozen=True)
class ChainRun(Run):
    """`made_up` requests conflict on purpose, so they give no findings."""

    config: Config
    requests: pd.DataFrame
    made_up: bool = False

    @cached_property
    def swept(self) -> pd.DataFrame:
        return sweep(self.config, self.requests)

    @cached_property
    def present(self) -> Flags:
        """False for a request whose profile only the other side of a diff has."""
        present = np.ones(len(self.requests), bool)
        present[lacking_profile(self.requests, self.config.profiles)] = False
        return present

    def origins(self) -> tuple[Origin, ...]:
        return *self.config.origins, *origins_of(self.requests)

    def subjects(self, selections: Sequence[Selection]) -> Mapping[str, Callable[[], Subject]]:
        keys = tuple(column for column in self.swept.columns if column not in OUTCOMES)
        return {"sweep": lambda: Subject(self.swept[self.present], keys, closed=("model_source", "engine_source"))}

    def findings(self) -> list[Finding]:
        return list(map(self.finding, self.faults))

    @cached_property
    def faults(self) -> list[Fault]:
        """What is wrong, and with which requests."""
        return [] if self.made_up else [*self._mismatches(), *self._missing_capabilities()]

    def finding(self, fault: Fault) -> Finding:
        """A fault as a finding, placed at its first request."""
        where = f"{row_prefix(self.requests)}{self.requests.index[fault.rows[0]]}"
        example = f"{fault.outcome}. This is so for {counted(len(fault.rows), 'request')}."
        return Finding(fault.code, fault.severity, fault.message, where, fault.subject, example, fault.remedy)

    def _alike(self, chosen: Flags, *columns: Codes) -> list[Codes]:
        """The chosen rows, in groups that agree in the columns."""
        rows = np.flatnonzero(chosen & self.present)
        if not len(rows):
            return []
        group, _ = group_ids(((codes[rows], int(codes.max(initial=0)) + 1) for codes in columns), len(rows))
        return np.split(rows[np.argsort(group, kind="stable")], np.cumsum(np.bincount(group))[:-1])

    def _mismatches(self) -> Iterator[Fault]:
        swept, strict = self.swept, self.config.strict
        for rows in self._alike(swept["mismatch"].to_numpy(), swept["warning"].cat.codes.to_numpy()):
            yield Fault(
                rows,
                "engine-mismatch",
                ERROR if strict else WARNING,
                swept["warning"].iloc[rows[0]],
                "request_engine",
                "Strict mode rejects it" if strict else f"It runs on {swept['engine'].iloc[rows[0]]}",
                "Leave out the request's engine, or choose a model of that engine.",
            )

    def _missing_capabilities(self) -> Iterator[Fault]:
        if REQUIRES not in self.requests:
            return
        needs_of, needs = name_sets(self.requests, REQUIRES)
        table, models = self.config.capabilities, self.swept["model"]
        if table is None:
            if any(needs):
                raise InputError(
                    f"{source_of(self.requests)}: requests have needs, but nothing says what each model can do. "
                    "Give --capabilities FILE, or chain.with_capabilities(table)."
                )
            return
        codes = models.cat.codes.to_numpy()
        # With no config, a request with no model is only incomplete. With one, it really gets none.
        judged = ~self.swept["rejected"].to_numpy() if self.config.has_config else codes >= 0
        for rows in self._alike((needs_of >= 0) & judged, needs_of, codes):
            row = rows[0]
            model = models.iloc[row] if codes[row] >= 0 else NO_MODEL
            lacking = sorted({need.strip() for need in needs[needs_of[row]]} - {"", *table.get(model, ())})
            if not lacking:
                continue
            if codes[row] < 0:
                problem = "it gets no model"
                outcome = "No layer offers one"
            else:
                lacks = "lacks it" if model in table else "is not in the capability table"
                problem = f"its model {model} {lacks}"
                outcome = f"The model comes from the {self.swept['model_source'].iloc[row]} layer"
            message = f"A request needs {' and '.join(lacking)}, but {problem}."
            remedy = "Give the request a model that can do it, or correct the table."
            yield Fault(rows, "missing-capability", ERROR, message, model, outcome, remedy)
