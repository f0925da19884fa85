"""Findings about a chain's requests, and what changes between two chains."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from councilsim.cases import name_sets, origins_of, row_prefix, source_of
from councilsim.chain.config import Config
from councilsim.chain.sweep import OUTCOMES, REQUIRES, lacking_profile, read_requests, sweep
from councilsim.compare import ADDED, CHANGED, REMOVED, changes_frame, differing
from councilsim.errors import InputError, counted
from councilsim.findings import ERROR, WARNING, Finding, Findings
from councilsim.frames import group_ids
from councilsim.policy import Change, Origin, Run, Subject
from councilsim.precedence import Codes, Flags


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

    def subjects(self) -> Mapping[str, Callable[[], Subject]]:
        keys = tuple(column for column in self.swept.columns if column not in OUTCOMES)
        return {"sweep": lambda: Subject(self.swept[self.present], keys, closed=("model_source", "engine_source"))}

    def findings(self) -> Findings:
        if self.made_up:
            return Findings.of([])
        return Findings.of([*self._mismatches(), *self._missing_capabilities()])

    def _alike(self, chosen: Flags, *columns: Codes) -> Iterator[tuple[int, str, str]]:
        """For each group of chosen rows that agree in the columns: its first row, that row's place, and its size."""
        rows = np.flatnonzero(chosen & self.present)
        group, first = group_ids(((codes[rows], int(codes.max(initial=0)) + 1) for codes in columns), len(rows))
        for row, count in zip(rows[first].tolist(), np.bincount(group).tolist()):
            yield row, f"{row_prefix(self.requests)}{self.requests.index[row]}", counted(count, "request")

    def _mismatches(self) -> Iterator[Finding]:
        swept, strict = self.swept, self.config.strict
        for row, where, count in self._alike(swept["mismatch"].to_numpy(), swept["warning"].cat.codes.to_numpy()):
            outcome = "Strict mode rejects it" if strict else f"It runs on {swept['engine'].iloc[row]}"
            yield Finding(
                "engine-mismatch",
                ERROR if strict else WARNING,
                swept["warning"].iloc[row],
                where,
                "request_engine",
                f"{outcome}. This is so for {count}.",
                "Leave out the request's engine, or choose a model of that engine.",
            )

    def _missing_capabilities(self) -> Iterator[Finding]:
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
        for row, where, count in self._alike((needs_of >= 0) & (codes >= 0), needs_of, codes):
            model = models.iloc[row]
            lacking = sorted({need.strip() for need in needs[needs_of[row]]} - {"", *table.get(model, ())})
            if lacking:
                lacks = "lacks it" if model in table else "is not in the capability table"
                yield Finding(
                    "missing-capability",
                    ERROR,
                    f"A request needs {' and '.join(lacking)}, but its model {model} {lacks}.",
                    where,
                    model,
                    f"The model comes from the {self.swept['model_source'].iloc[row]} layer. This is so for {count}.",
                    "Give the request a model that can do it, or correct the table.",
                )


class ChainChange(Change):
    before: ChainRun
    after: ChainRun

    def __init__(self, old: Config, new: Config, given: Any) -> None:
        requests = read_requests(given, new, old)
        self.before, self.after = (ChainRun(old, requests, given is None), ChainRun(new, requests, given is None))

    def frame(self) -> pd.DataFrame:
        return self._changes.copy(deep=False)

    @cached_property
    def _changes(self) -> pd.DataFrame:
        old, new, had, has = self.before.swept, self.after.swept, self.before.present, self.after.present
        rows = np.flatnonzero(differing(old, new, ("model", "engine", "mismatch", "rejected")) | (had != has))
        change = np.select([~had[rows], ~has[rows]], [ADDED, REMOVED], CHANGED).astype(np.int8)
        return changes_frame(old, new, OUTCOMES, rows, change).set_axis(new.index[rows])

    def summary(self) -> str | None:
        requests = counted(len(self.after.requests), "enumerated request" if self.after.made_up else "request")
        return f"{len(self._changes):,} of {requests} resolve differently" if len(self._changes) else None
