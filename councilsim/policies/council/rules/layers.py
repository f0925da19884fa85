"""Override sets that have met a council: what each set offers each tier and job, scenario by scenario."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from councilsim.core import limits
from councilsim.core.errors import MOST_PROBLEMS, Problems
from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import code_type, group_ids, look_up, positions
from councilsim.core.precedence import ABSENT, Codes, Flags, first_present, only_where
from councilsim.policies.council.rules.names import look_up_names
from councilsim.policies.council.rules.overrides import Overrides, as_overrides
from councilsim.policies.council.rules.spec import FIELDS, TIERS
from councilsim.policies.council.rules.tables import Cells, Tables

Cases = Overrides | pd.DataFrame | None

STREAM = "Stream it: Council.sweep_batches(overrides) in Python, or councilsim sweep -o FILE.parquet."
_DEFAULTS = pd.Index([DEFAULTS], dtype="str")


class Layers:
    """A *target* is a job's code, or a tier's after the jobs. A *pair* is a set and a target that it overrides.

    `winner[field, scenario, pair]` is the entry that speaks for that pair, and `offer` is its value.
    """

    def __init__(self, tables: Tables, cases: Cases, sets: pd.CategoricalDtype | None = None) -> None:
        problems = Problems()
        self.tables, self.names = tables, tables.names
        self.overrides = overrides = as_overrides(cases, problems)
        self.coded = coded = look_up_names(overrides, self.names, problems, tables.spec)

        self.set_count = len(overrides) + 1 if sets is None else len(sets.categories)
        self._sets = sets
        self.set_codes = np.arange(1, self.set_count) if sets is None else sets.categories.get_indexer(overrides.sets)
        self.owner: Codes = look_up(self.set_codes.astype(code_type(self.set_count)), overrides.owner)
        jobs = len(self.names.jobs)
        self.tier_targets = np.arange(jobs, jobs + len(TIERS), dtype=code_type(jobs + len(TIERS)))
        self.target: Codes = first_present((look_up(self.tier_targets, coded.tier), 0), (coded.job, 1))[0]
        self.values: Codes = np.stack([coded.model, coded.effort])
        self._sort_out_entries()
        self._stack_entries(problems)
        problems.raise_any()

    @cached_property
    def sets(self) -> pd.CategoricalDtype:
        return self._sets or with_defaults(self.overrides.sets)

    def _sort_out_entries(self) -> None:
        """Find the entries that take no effect: a side of a diff lacks their names, or a host passes them over."""
        tables, coded, spec = self.tables, self.coded, self.tables.spec
        has_effort = [effort in spec.efforts for effort in self.names.efforts]
        lacks_value = look_up(tables.harness < 0, coded.model, False) | ~look_up(has_effort, coded.effort, True)
        lacks_place = look_up(tables.tier < 0, coded.job, False) | ~look_up(tables.has_scenario, coded.scenario, True)
        lacks_place |= self._names_a_lost_column() & ~coded.from_host
        role_jobs = {role.job for role in spec.declared_roles.values()}
        is_role = look_up(np.array([job in role_jobs for job in self.names.jobs], bool), coded.job, False)

        self.voiding: Flags = coded.from_host & lacks_value & (coded.scenario >= 0)
        self.voided: Flags = np.isin(self.owner, self.owner[self.voiding])
        self.orphaned: Flags = ~self.voided & (lacks_place | (lacks_value & ~coded.from_host))
        read = ~self.voided & ~self.orphaned & ~coded.misspelt
        self.undispatched: Flags = read & coded.from_host & ~(is_role & (coded.scenario >= 0))
        self.active: Codes = np.flatnonzero(read & ~self.undispatched)

    def _names_a_lost_column(self) -> Flags:
        """The entries that call their scenario by a settings column which only the other side of a diff has."""
        own = {*self.names.scenarios, *(scenario.column for scenario in self.tables.spec.scenarios.values())}
        lost = {column.casefold() for column in self.names.columns if column not in own}
        written = self.overrides.column("scenario")
        return look_up(np.array([name.casefold() in lost for name in written.categories], bool), written.codes, False)

    def _stack_entries(self, problems: Problems) -> None:
        active, scenarios = self.active, len(self.names.scenarios)
        owner, target = self.owner.take(active), self.target.take(active)
        targets = len(self.names.jobs) + len(TIERS)
        self.pair, first = group_ids([(owner, self.set_count), (target, targets)], len(active))
        self.pair_set, self.pair_target = owner.take(first), target.take(first)
        limits.within(len(first) * scenarios, limits.SWEEP_ROWS // 2, "overridden cells", STREAM)

        column = look_up(
            np.arange(scenarios, dtype=code_type(scenarios + 1)), self.coded.scenario.take(active), scenarios
        )
        self._slot = column * np.intp(len(first) + 1)
        self._slot += self.pair
        values = self.values.take(active, axis=1)
        slots = self._slotted(values)
        for field, name in enumerate(FIELDS):
            clash = np.flatnonzero((slots[field].take(self._slot) != values[field]) & (values[field] >= 0))
            if len(clash := clash[:MOST_PROBLEMS]):
                kept = self._entry_slots[field].take(self._slot[clash])
                problems += [
                    f"{one}: its {name} disagrees with {other}, for the same target and scenario. Keep one."
                    for one, other in zip(self.overrides.where(active[clash]), self.overrides.where(kept))
                ]
        self.offer = _named_over_general(slots)

    def _slotted(self, given: Codes) -> Codes:
        """Something of each active entry, by field, scenario and pair.

        A spare scenario and a spare pair come last, where `ABSENT` points: "every scenario", and no offer.
        """
        slots = np.full((2, len(self.names.scenarios) + 1, len(self.pair_set) + 1), ABSENT, given.dtype)
        for field in range(2):
            speaks = np.flatnonzero(given[field] >= 0)
            slots[field].ravel()[self._slot.take(speaks)] = given[field].take(speaks)
        return slots

    @cached_property
    def _entry_slots(self) -> Codes:
        return self._slotted(only_where(self.values.take(self.active, axis=1) >= 0, self.active.astype(np.int32)))

    @cached_property
    def winner(self) -> Codes:
        return _named_over_general(self._entry_slots)

    def without_orphans(self) -> Overrides:
        """The overrides, less what only the other side of a diff knows."""
        kept = self.overrides.entries[~(self.orphaned | self.voided)]
        return replace(self.overrides, entries=kept.reset_index(drop=True))

    def pairs(self, targets: Codes) -> Codes:
        """Each set's pair for each of the targets, or `ABSENT`."""
        distinct, column = np.unique(targets, return_inverse=True)
        slot = np.full(len(self.names.jobs) + len(TIERS), ABSENT)
        slot[distinct] = np.arange(len(distinct))
        wanted = np.flatnonzero(look_up(slot >= 0, self.pair_target))
        pairs = np.full((len(distinct), self.set_count), ABSENT, np.int32)
        pairs[slot.take(self.pair_target.take(wanted)), self.pair_set.take(wanted)] = wanted
        return pairs[column]

    def offers(self, jobs: Codes, of: Codes | None = None) -> tuple[Codes, Codes]:
        """The tier and task offers to some jobs, by field, scenario, job and set. `of=winner` gives their entries."""
        cells = self.set_count * len(self.names.scenarios) * len(jobs)
        limits.within(
            cells,
            limits.SWEEP_ROWS // 4,
            "rows of seats or jobs",
            "Take the sets in parts, with overrides.batches(size).",
        )
        tiers = self.tier_targets[self.tables.tier[jobs]]
        offer = self.offer if of is None else of
        return offer.take(self.pairs(tiers), axis=2), offer.take(self.pairs(jobs), axis=2)

    def cells(self, jobs: Sequence[str]) -> Cells:
        """Some jobs resolved in full, by set, scenario and job."""
        codes = positions(jobs, self.names.jobs)
        scenario = np.arange(len(self.names.scenarios))[:, None, None]
        return by_set(self.tables.resolve(scenario, codes[:, None], *self.offers(codes)))

    def deciders(self, jobs: Sequence[str]) -> Codes:
        """The entry that sets each field of those cells, or `ABSENT`: by field, set, scenario and job."""
        tier, task = self.offers(positions(jobs, self.names.jobs), of=self.winner)
        return np.moveaxis(first_present((task, 0), (tier, 1))[0], -1, 1)


def _named_over_general(slots: Codes) -> Codes:
    return first_present((slots[:, :-1], 0), (slots[:, -1:], 1))[0]


def by_set(cells: Cells) -> Cells:
    """Bring the sets to the first axis. They are resolved on the last, where NumPy's loops are longest."""
    return {column: np.moveaxis(values, -1, 0) for column, values in cells.items()}


def with_defaults(sets: pd.Index) -> pd.CategoricalDtype:
    # The names are known to be distinct, and pandas' check of that takes a tenth of a large sweep.
    return pd.CategoricalDtype._from_fastpath(_DEFAULTS.append(sets), False)  # type: ignore[attr-defined]
