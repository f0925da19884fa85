"""A council with its override sets, as `check` and expectations see it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd

from councilsim.core.file import Origin
from councilsim.core.findings import Finding
from councilsim.core.frames import categorical, look_up
from councilsim.core.policy import Run, Selection, Subject
from councilsim.core.precedence import Flags
from councilsim.policies.council.review.checks import rider_splits, role_mismatches, table_findings
from councilsim.policies.council.review.override_checks import override_findings
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.seats import SEAT_KEYS, seats_frame
from councilsim.policies.council.rules.spec import TIERS
from councilsim.policies.council.rules.sweep import KEYS, sweep


@dataclass(frozen=True)
class CouncilRun(Run):
    layers: Layers
    # On the old side of a diff, a set that is not there yet stands for the defaults that its host ran on.
    has_every_set: bool = False
    # On the old side of a diff: the jobs that the change makes live. No rule about live jobs held them before.
    not_yet_live: frozenset[str] = frozenset()

    def origins(self) -> tuple[Origin, ...]:
        return *self.layers.tables.spec.origins, *self.layers.overrides.origins

    def findings(self) -> list[Finding]:
        return self._findings

    @cached_property
    def _findings(self) -> list[Finding]:
        layers = self.layers
        spec = layers.tables.spec
        found = chain(table_findings(spec), override_findings(layers), rider_splits(layers), role_mismatches(layers))
        own_scenarios = {
            host: spec.scenario_for(harnesses) for host, harnesses in layers.tables.spec.host_harnesses.items()
        }

        def is_held_against_its_host(finding: Finding) -> bool:
            own = own_scenarios.get(finding.override_set or "")
            return own is None or finding.scenario in (None, own)

        return list(filter(is_held_against_its_host, found))

    def kinds_of_host(self) -> Iterator[tuple[frozenset[str], Flags]]:
        """Each combination of harnesses that a host may have, and the sets that may have it."""
        stated = self.layers.tables.spec.host_harnesses
        set_names = self.layers.sets.categories
        unstated = ~set_names.isin(list(stated))
        for scenario in self.layers.tables.spec.scenarios.values():
            yield scenario.harnesses, unstated
        for harnesses in dict.fromkeys(stated.values()):
            yield harnesses, set_names.isin([host for host, own in stated.items() if own == harnesses])

    def judged(self) -> Flags:
        """By set and scenario, what counts: every scenario, but for a host whose harnesses are stated."""
        layers = self.layers
        judged = np.tile(layers.tables.has_scenario, (layers.set_count, 1))
        for host, harnesses in layers.tables.spec.host_harnesses.items():
            if host in layers.sets.categories:
                own = layers.tables.spec.scenario_for(harnesses)
                judged[layers.sets.categories.get_loc(host)] = [name == own for name in layers.names.scenarios]
        return judged

    def subjects(self, selections: Sequence[Selection]) -> Mapping[str, Callable[[], Subject]]:
        return {
            "sweep": lambda: self._subject(sweep(self.layers), KEYS, self.layers.tables.tier >= 0),
            "seats": lambda: self._subject(seats_frame(self.layers), SEAT_KEYS, self.every_seat()),
        }

    def every_seat(self) -> Flags:
        spec = self.layers.tables.spec
        return np.array([name in spec.declared_seats or name not in self.not_yet_live for name in spec.all_seats], bool)

    def present(self, columns: Flags) -> Flags:
        """Which sets, scenarios and columns this side of a diff really has."""
        has_set = np.zeros(self.layers.set_count, bool)
        has_set[0] = has_set[self.layers.set_codes] = True
        return has_set[:, None, None] & (self.layers.tables.has_scenario[:, None] & columns)

    def _subject(self, frame: pd.DataFrame, keys: tuple[str, ...], columns: Flags) -> Subject:
        tables, jobs = self.layers.tables, self.layers.names.jobs
        job = frame["job"].cat.codes.to_numpy()
        frame = frame.assign(
            tier=categorical(look_up(tables.tier, job), TIERS),
            live=look_up(np.isin(jobs, list(set(tables.spec.live_jobs) - self.not_yet_live)), job),
            rider=look_up(np.isin(jobs, [name for name, spec in tables.spec.jobs.items() if spec.rider]), job),
        )
        present = self.judged()[:, :, None] & columns
        present = (present if self.has_every_set else present & self.present(columns)).ravel()
        closed = tuple(map(str, frame.select_dtypes("category").columns))
        return Subject(frame if present.all() else frame[present], keys, closed, {"effort": tables.spec.efforts})
