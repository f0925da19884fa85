"""A council with its override sets, as `check` and expectations see it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from councilsim.core import limits
from councilsim.core.errors import InputError
from councilsim.core.file import Origin
from councilsim.core.findings import Finding
from councilsim.core.frames import categorical, look_up
from councilsim.core.ledger import LedgerRules
from councilsim.core.offers import Judge, Service, Use
from councilsim.core.options import Options
from councilsim.core.policy import Run, Selection, Subject
from councilsim.core.precedence import Flags
from councilsim.core.stated import Stated
from councilsim.models.identity import same_model
from councilsim.policies.council.ledger.rules import ledger_rules
from councilsim.policies.council.review.agreement_checks import rider_splits, role_mismatches
from councilsim.policies.council.review.override_checks import override_findings
from councilsim.policies.council.review.table_checks import table_findings
from councilsim.policies.council.rules import offers
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.seats import SEAT_KEYS, seats_frame
from councilsim.policies.council.rules.spec import TIERS, Spec
from councilsim.policies.council.rules.sweep import KEYS, sweep
from councilsim.policies.council.views.board import CouncilBoard


class KindOfHost(NamedTuple):
    """A combination of harnesses that a host may have installed. `sets` marks the sets that may have it."""

    harnesses: frozenset[str]
    sets: Flags


@dataclass(frozen=True)
class CouncilRun(Run):
    """A council with its override sets, alone or as one side of a diff.

    Attributes:
        layers: The sets, resolved against the council.
        has_every_set: True on the old side of a diff, where a set that is not there yet stands for the defaults that
            its host ran on.
        not_yet_live: On the old side of a diff, the jobs that the change makes live. No rule about live jobs held
            them before.
    """

    layers: Layers
    has_every_set: bool = False
    not_yet_live: frozenset[str] = frozenset()

    has_fixed_cases = True

    @property
    def spec(self) -> Spec:
        """The council."""
        return self.layers.tables.spec

    @property
    def stated(self) -> Stated:
        return self.spec.stated

    def origins(self) -> tuple[Origin, ...]:
        return *self.spec.origins, *self.layers.overrides.origins

    def editable_files(self) -> tuple[str, str | None]:
        origins = self.layers.overrides.origins
        return self.spec.name, origins[0].name if len(origins) == 1 else None

    def findings(self) -> list[Finding]:
        return self._findings

    @cached_property
    def _findings(self) -> list[Finding]:
        # Most overrides can have a finding, and each is held.
        remedy = "Split the table, or in Python take overrides.batches(size) one by one."
        limits.within(len(self.layers.owner), limits.CHECKED_OVERRIDES, "overrides in one check", remedy)
        findings = [
            *table_findings(self.spec),
            *override_findings(self.layers),
            *rider_splits(self.layers),
            *role_mismatches(self.layers),
        ]
        if not self._stated_scenarios:
            return findings
        return [finding for finding in findings if self._can_happen(finding)]

    @cached_property
    def _stated_scenarios(self) -> dict[str, str]:
        """The one scenario of each host whose harnesses the project file states."""
        return {host: self.spec.scenario_for(harnesses) for host, harnesses in self.spec.host_harnesses.items()}

    def _can_happen(self, finding: Finding) -> bool:
        """False for a finding about a host in a scenario that it is known not to be in."""
        if finding.scenario is None or finding.override_set not in self._stated_scenarios:
            return True
        return finding.scenario == self._stated_scenarios[finding.override_set]

    def faulty_uses(self, judge: Judge, called: Collection[str]) -> Iterator[Use]:
        return offers.faulty_uses(self.layers, judge, self.judged())

    def jobs_among(self, names: Iterable[str]) -> Collection[str]:
        return {**self.spec.jobs, **self.spec.all_seats}.keys()

    def jobs_left_out(self, names: Collection[str]) -> list[str]:
        seats = self.spec.all_seats
        named = {*names, *(seats[name].job for name in names if name in seats)}
        return [job for job in dict.fromkeys(seat.job for seat in seats.values()) if job not in named]

    def board(self, before: Self | None, options: Options) -> CouncilBoard:
        return CouncilBoard(self.layers, None if before is None else before.layers)

    def ledger_rules(self, scenario: str | None) -> LedgerRules:
        return ledger_rules(self.layers, scenario)

    def service(self, jobs: Sequence[str], options: Options) -> Service:
        is_judged = self.judged()
        if not self.has_every_set:
            is_judged &= self.present(np.ones(1, bool))[:, :, 0]
        return offers.service(self.layers, jobs, is_judged)

    def kinds_of_host(self) -> Iterator[KindOfHost]:
        """Each combination of harnesses that a host may have. Unless its own are stated, it may be in any scenario."""
        stated = self.spec.host_harnesses
        set_names = self.layers.sets.categories
        is_unstated = ~set_names.isin(list(stated))
        for scenario in self.spec.scenarios.values():
            yield KindOfHost(scenario.harnesses, is_unstated)
        for harnesses in dict.fromkeys(stated.values()):
            hosts = [host for host, installed in stated.items() if installed == harnesses]
            yield KindOfHost(harnesses, set_names.isin(hosts))

    def judged(self) -> Flags:
        """By set and scenario, what counts: every scenario, but only its own for a host whose harnesses are stated."""
        set_names = self.layers.sets.categories
        is_judged = np.tile(self.layers.tables.has_scenario, (self.layers.set_count, 1))
        for host, host_scenario in self._stated_scenarios.items():
            if host in set_names:
                is_judged[set_names.get_loc(host)] = [name == host_scenario for name in self.layers.names.scenarios]
        return is_judged

    def present(self, columns: Flags) -> Flags:
        """By set, scenario and column, what this side of a diff really has. `columns` marks its own jobs or seats."""
        has_set = np.zeros(self.layers.set_count, bool)
        # The first set is `defaults`, which both sides have.
        has_set[0] = True
        has_set[self.layers.set_codes] = True
        has_cell: Flags = self.layers.tables.has_scenario[:, None] & columns
        return has_set[:, None, None] & has_cell

    def own_jobs(self) -> Flags:
        """Which jobs this council has. In a diff, some are the other side's alone."""
        return self.layers.tables.tier >= 0

    def subjects(self, selections: Sequence[Selection]) -> Mapping[str, Callable[[], Subject]]:
        return {"sweep": self._sweep_subject, "seats": self._seats_subject}

    def _sweep_subject(self) -> Subject:
        return self._subject(sweep(self.layers), KEYS, self.own_jobs())

    def _seats_subject(self) -> Subject:
        # A seat that is not declared is named after its job, and is there only once that job is live.
        own_seats = [name in self.spec.declared_seats or name not in self.not_yet_live for name in self.spec.all_seats]
        return self._subject(seats_frame(self.layers), SEAT_KEYS, np.array(own_seats, bool))

    def _subject(self, frame: pd.DataFrame, keys: tuple[str, ...], columns: Flags) -> Subject:
        """The rows of a sweep or of seats that expectations judge. `columns` marks this side's jobs or seats."""
        frame = self._with_job_facts(frame)
        # By set, scenario and column, which is the order of the rows.
        is_judged = self.judged()[:, :, None] & columns
        if not self.has_every_set:
            is_judged &= self.present(columns)
        if not is_judged.all():
            frame = frame[is_judged.ravel()]
        closed = tuple(str(name) for name, dtype in frame.dtypes.items() if isinstance(dtype, pd.CategoricalDtype))
        names = self.layers.names
        gone = {
            "model": set(names.models).difference(self.spec.models),
            "job": set(names.jobs).difference(self.spec.jobs),
            "scenario": set(names.table_scenarios).difference(self.spec.scenarios),
        }
        return Subject(
            frame, keys, closed, {"effort": self.spec.efforts}, check_value=self._refuse_a_vendor_id, gone=gone
        )

    def _refuse_a_vendor_id(self, column: str, value: str) -> None:
        """Rules go by the council's own names, so one with a vendor's name for its model could never fail."""
        for model, vendor_id in self.spec.vendor_ids.items():
            if column == "model" and same_model(value, vendor_id):
                raise InputError(f"unknown model {value!r}. Did you mean {model!r}?")

    def _with_job_facts(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The frame with the `tier`, `live` and `rider` of each row's job, for expectations to select by."""
        job_codes = frame["job"].cat.codes.to_numpy()

        def is_one_of(jobs: Collection[str]) -> Flags:
            return look_up(np.array([job in jobs for job in self.layers.names.jobs], bool), job_codes)

        return frame.assign(
            tier=categorical(look_up(self.layers.tables.tier, job_codes), TIERS),
            live=is_one_of(set(self.spec.live_jobs) - self.not_yet_live),
            rider=is_one_of({name for name, job in self.spec.jobs.items() if job.rider}),
        )
