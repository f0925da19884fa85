"""A chain together with its requests, and what is wrong with them."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from councilsim.core.cases import row_prefix, source_of
from councilsim.core.errors import InputError
from councilsim.core.findings import ERROR, WARNING, Finding
from councilsim.core.frames import group_ids
from councilsim.core.offers import Judge, Offer, Use
from councilsim.core.policy import OtherNames, Selection, Subject
from councilsim.core.precedence import ABSENT, Codes, Flags
from councilsim.core.stated import Stated
from councilsim.core.words import counted
from councilsim.models.sellers import seller_of
from councilsim.policies.cases.run import TableRun, keys_of
from councilsim.policies.cases.table import coded_column, name_sets, positions_by_group
from councilsim.policies.chain.config import Config, Key, prefix
from councilsim.policies.chain.requests import REQUIRES, rows_lacking_profile
from councilsim.policies.chain.sweep import FORMATS, OUTCOMES, sweep

NO_MODEL = "no model"


class Fault(NamedTuple):
    """One thing that is wrong with the requests at the positions `rows`.

    `outcome` says what becomes of them. The other fields are those of a `Finding`.
    """

    rows: Codes
    code: str
    severity: str
    message: str
    subject: str
    outcome: str
    remedy: str


class ChainRun(TableRun):
    """A chain, ready to be checked.

    Args:
        config: Its config.
        requests: A table from `read_requests`.
        made_up: Whether the user gave none. Made-up requests conflict on purpose, so they give no findings.
    """

    noun = "request"
    formats = FORMATS

    def __init__(self, config: Config, requests: pd.DataFrame, made_up: bool = False) -> None:
        super().__init__(config.origins, None if made_up else requests)
        self.config = config
        self.requests = requests

    @property
    def stated(self) -> Stated:
        return self.config.stated

    def work_out_sweep(self) -> pd.DataFrame:
        return sweep(self.config, self.requests)

    def work_out_findings(self) -> list[Finding]:
        return [self.finding(fault) for fault in self.faults]

    def answered(self) -> pd.DataFrame:
        return self.swept[self.has_profile]

    def faulty_uses(self, judge: Judge, called: Collection[str]) -> Iterator[Use]:
        config = self.config
        written: dict[Key, tuple[str, str | None]] = {("default_model",): ("the default", config.default_model)}
        written |= {
            ("profile_model", name): (f"the profile {name}", each.model) for name, each in config.profiles.items()
        }
        for key, (job, model) in written.items():
            if model and judge(offer := Offer(model.strip(), seller_of(model)), None):
                yield Use(offer, None, job, config.places.get(key, "the config"))
        if not self.made_up:
            in_config = [model for _, model in written.values() if model]
            yield from self.uses_in_cases(self.swept[~self.swept["model"].isin(in_config)], judge)

    def subjects(self, selections: Sequence[Selection]) -> Mapping[str, Callable[[], Subject]]:
        keys = keys_of(self.swept, OUTCOMES)
        # An engine that a model implies has that model's whole name, such as `codex:gpt-5.5`.
        names_of = {"engine": OtherNames(("engine",), lambda engine: (engine, prefix(engine)))}
        return {"sweep": lambda: Subject(self.answered(), keys, ("model_source", "engine_source"), names_of=names_of)}

    @cached_property
    def has_profile(self) -> Flags:
        """For each request, whether this chain has its profile. In a diff, it may be on the other side alone."""
        has_profile = np.ones(len(self.requests), bool)
        has_profile[rows_lacking_profile(self.requests, self.config.profiles)] = False
        return has_profile

    @cached_property
    def faults(self) -> list[Fault]:
        """What is wrong, and with which requests."""
        if self.made_up:
            return []
        return [*self._mismatches(), *self._missing_capabilities()]

    def finding(self, fault: Fault) -> Finding:
        """A fault as a finding, placed at its first request."""
        return Finding(
            code=fault.code,
            severity=fault.severity,
            message=fault.message,
            where=f"{row_prefix(self.requests)}{self.requests.index[fault.rows[0]]}",
            subject=fault.subject,
            example=f"{fault.outcome}. This is so for {counted(len(fault.rows), 'request')}.",
            remedy=fault.remedy,
        )

    def _groups(self, chosen: Flags, *columns: Codes) -> list[Codes]:
        """The positions of the chosen requests, in groups that agree in every one of the columns."""
        rows = np.flatnonzero(chosen & self.has_profile)
        if not len(rows):
            return []
        codes_and_counts = [(codes[rows], int(codes.max(initial=0)) + 1) for codes in columns]
        group_of_row, _ = group_ids(codes_and_counts, len(rows))
        return [rows[group] for group in positions_by_group(group_of_row)]

    def _mismatches(self) -> Iterator[Fault]:
        swept = self.swept
        strict = self.config.strict
        for rows in self._groups(swept["mismatch"].to_numpy(), coded_column(swept, "warning").codes):
            first = rows[0]
            yield Fault(
                rows=rows,
                code="engine-mismatch",
                severity=ERROR if strict else WARNING,
                message=swept["warning"].iloc[first],
                subject="request_engine",
                outcome="Strict mode rejects it" if strict else f"It runs on {swept['engine'].iloc[first]}",
                remedy="Leave out the request's engine, or choose a model of that engine.",
            )

    def _missing_capabilities(self) -> Iterator[Fault]:
        if REQUIRES not in self.requests:
            return
        needs = name_sets(self.requests, REQUIRES)
        capabilities = self.config.capabilities
        if capabilities is None:
            if any(needs.distinct):
                raise InputError(
                    f"{source_of(self.requests)}: requests have needs, but nothing says what each model can do. "
                    "Give --capabilities FILE, or chain.with_capabilities(table)."
                )
            return
        model_codes = coded_column(self.swept, "model").codes
        is_accepted = ~self.swept["rejected"].to_numpy()
        has_model = model_codes != ABSENT
        # With no config, a request with no model is only incomplete. With one, it really gets none.
        is_judged = is_accepted if self.config.has_config else has_model
        has_needs = needs.codes != ABSENT
        for rows in self._groups(has_needs & is_judged, needs.codes, model_codes):
            first = rows[0]
            model = self.swept["model"].iloc[first] if has_model[first] else None
            needed = {need.strip() for need in needs.distinct[needs.codes[first]] if need.strip()}
            lacking = needed.difference(capabilities.get(model or NO_MODEL, ()))
            if lacking:
                yield self._missing_capability(rows, model, sorted(lacking))

    def _missing_capability(self, rows: Codes, model: str | None, lacking: list[str]) -> Fault:
        if model is None:
            problem = "it gets no model"
            outcome = "No layer offers one"
        else:
            is_listed = model in (self.config.capabilities or {})
            problem = f"its model {model} {'lacks it' if is_listed else 'is not in the capability table'}"
            outcome = f"The model comes from the {self.swept['model_source'].iloc[rows[0]]} layer"
        return Fault(
            rows=rows,
            code="missing-capability",
            severity=ERROR,
            message=f"A request needs {' and '.join(lacking)}, but {problem}.",
            subject=model or NO_MODEL,
            outcome=outcome,
            remedy="Give the request a model that can do it, or correct the table.",
        )
