"""Override sets that have met a council: what each set offers each tier and job, scenario by scenario."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from councilsim.core import limits
from councilsim.core.errors import MOST_PROBLEMS, Problems
from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import code_type, group_ids, look_up, positions, text_index
from councilsim.core.precedence import ABSENT, Codes, Flags, coalesce
from councilsim.policies.council.rules.names import Coded, look_up_names
from councilsim.policies.council.rules.overrides import Overrides, as_overrides
from councilsim.policies.council.rules.reach import reach_of
from councilsim.policies.council.rules.spec import FIELDS, TIERS
from councilsim.policies.council.rules.stack import Stack
from councilsim.policies.council.rules.tables import Cells, Tables, Vocabulary

Cases = Overrides | pd.DataFrame | None

STREAM = "Stream it: Council.sweep_batches(overrides) in Python, or councilsim sweep -o FILE.parquet."


class Layers:
    """A council's tables, with the tier and task overrides of some sets above them. Bad overrides raise `InputError`.

    An *entry* is one override. Its *target* is the job or tier that it overrides: targets are numbered with the jobs
    first, by their codes, and the tiers after them. A *pair* is a set and a target that the set overrides. Most sets
    override few targets, so offers are kept by pair, and not by set and target.

    Set 0 is always `defaults`, which has no entries.

    Args:
        tables: The council.
        cases: The overrides.
        sets: For a side of a diff, the sets of both sides, from `with_defaults`.

    Attributes:
        tables: The council.
        names: The names behind the codes.
        overrides: The overrides as they were written.
        coded: Their names as codes.
        set_count: How many sets there are, with `defaults`.
        set_codes: For each of `overrides.sets`, its code among `sets`.
        tier_targets: By tier, its target.
        target_count: How many targets there are.
        owner: By entry, its set's code among `sets`.
        target: By entry, its target, or `ABSENT` for a job that nobody knows.
        values: By field and entry, what it offers, or `ABSENT`.
        voiding: By entry, whether it is a host's and has a model or an effort that this council lacks.
        voided: By entry, whether its file has a voiding entry. The host then drops the whole file.
        orphaned: By entry, whether it is left out for some other name that this side of a diff lacks.
        undispatched: By entry, whether its host passes over it, as its job is no role or its column is unknown.
        active: The numbers of the entries that take effect, in order.
        pair: For each of `active`, its pair.
        pair_set: By pair, its set.
        pair_target: By pair, its target.
        offer: By field, scenario and pair, the value that is offered, or `ABSENT`. The pair axis has one empty place
            more at its end, so that looking up the pair `ABSENT` finds no offer.
    """

    def __init__(self, tables: Tables, cases: Cases, sets: pd.CategoricalDtype | None = None) -> None:
        problems = Problems()
        self.tables = tables
        self.names: Vocabulary = tables.names
        self.overrides: Overrides = as_overrides(cases, problems)
        self.coded: Coded = look_up_names(self.overrides, self.names, problems, tables.spec)
        self._number_sets(sets)
        self._number_targets()
        self.values: Codes = np.stack([self.coded.model, self.coded.effort])

        reach = reach_of(tables, self.overrides, self.coded)
        self.voiding: Flags = reach.voiding
        self.voided: Flags = reach.voided
        self.orphaned: Flags = reach.orphaned
        self.undispatched: Flags = reach.undispatched
        self.active: Codes = reach.active

        self._number_pairs()
        self._stack = Stack(
            entries=self.active,
            values=self.values.take(self.active, axis=1),
            scenario=self.coded.scenario.take(self.active),
            pair=self.pair,
            scenario_count=len(self.names.scenarios),
            pair_count=len(self.pair_set),
        )
        self.offer: Codes = self._stack.offer()
        problems.extend(self._clashes())
        problems.raise_any()

    def _number_sets(self, sets: pd.CategoricalDtype | None) -> None:
        self._shared_sets = sets
        if sets is None:
            self.set_count: int = len(self.overrides) + 1
            self.set_codes: Codes = np.arange(1, self.set_count)
        else:
            self.set_count = len(sets.categories)
            self.set_codes = sets.categories.get_indexer(self.overrides.sets)
        self.owner: Codes = look_up(self.set_codes.astype(code_type(self.set_count)), self.overrides.owner)

    def _number_targets(self) -> None:
        job_count = len(self.names.jobs)
        self.target_count = job_count + len(TIERS)
        self.tier_targets: Codes = np.arange(job_count, self.target_count, dtype=code_type(self.target_count))
        self.target: Codes = coalesce(look_up(self.tier_targets, self.coded.tier), self.coded.job)

    def _number_pairs(self) -> None:
        owner = self.owner.take(self.active)
        target = self.target.take(self.active)
        pair, first_entries = group_ids([(owner, self.set_count), (target, self.target_count)], len(self.active))
        self.pair: Codes = pair
        self.pair_set: Codes = owner.take(first_entries)
        self.pair_target: Codes = target.take(first_entries)
        cell_count = len(first_entries) * len(self.names.scenarios)
        limits.within(cell_count, limits.SWEEP_ROWS // 2, "overridden cells", STREAM)

    def _clashes(self) -> list[str]:
        """A message for each entry that another of its set contradicts."""
        messages = []
        for field, name in enumerate(FIELDS):
            losers, rivals = self._stack.clashes(field, MOST_PROBLEMS)
            if len(losers):
                messages += [
                    f"{loser}: its {name} disagrees with {rival}, for the same target and scenario. Keep one."
                    for loser, rival in zip(self.overrides.where(losers), self.overrides.where(rivals))
                ]
        return messages

    @cached_property
    def sets(self) -> pd.CategoricalDtype:
        """The names of the sets, as the type of an `override_set` column."""
        if self._shared_sets is None:
            return with_defaults(self.overrides.sets)
        return self._shared_sets

    @property
    def chosen_set(self) -> int:
        """The code of the set that a question about one set is about: the last, which may be `defaults`."""
        return self.set_count - 1

    @cached_property
    def winner(self) -> Codes:
        """By field, scenario and pair, as `offer` is: the entry that makes the offer, or `ABSENT`."""
        return self._stack.winner()

    @cached_property
    def undispatched_pairs(self) -> set[tuple[int, int]]:
        """The set and the target of each entry that its host passes over."""
        return set(zip(self.owner[self.undispatched].tolist(), self.target[self.undispatched].tolist()))

    @cached_property
    def voided_sets(self) -> set[int]:
        """The sets whose hosts drop their whole file."""
        return set(self.owner[self.voided].tolist())

    def without_orphans(self) -> Overrides:
        """The overrides, less what only the other side of a diff knows."""
        kept = self.overrides.entries[~(self.orphaned | self.voided)]
        return replace(self.overrides, entries=kept.reset_index(drop=True))

    def pairs(self, targets: Codes) -> Codes:
        """By the given targets and by set: their pair, or `ABSENT` where the set leaves the target alone."""
        # Targets may repeat, as the tiers of jobs do. Each distinct one gets a row, which is copied at the end.
        distinct, row_of_given = np.unique(targets, return_inverse=True)
        row_of_target = np.full(self.target_count, ABSENT)
        row_of_target[distinct] = np.arange(len(distinct))

        wanted = np.flatnonzero(look_up(row_of_target != ABSENT, self.pair_target))
        rows = row_of_target.take(self.pair_target.take(wanted))
        pairs = np.full((len(distinct), self.set_count), ABSENT, np.int32)
        pairs[rows, self.pair_set.take(wanted)] = wanted
        return pairs[row_of_given]

    def offers(self, jobs: Codes, of: Codes | None = None) -> tuple[Codes, Codes]:
        """The tier offers and the task offers to some jobs, each by field, scenario, job and set.

        With `of=winner`, they are the entries that make the offers.
        """
        limits.within(
            self.set_count * len(self.names.scenarios) * len(jobs),
            limits.SWEEP_ROWS // 4,
            "rows of seats or jobs",
            "Take the sets in parts, with overrides.batches(size).",
        )
        by_pair = self.offer if of is None else of
        tier_pairs = self.pairs(self.tier_targets[self.tables.tier[jobs]])
        task_pairs = self.pairs(jobs)
        return by_pair.take(tier_pairs, axis=2), by_pair.take(task_pairs, axis=2)

    def cells(self, jobs: Sequence[str]) -> Cells:
        """The outcomes of some jobs, each by set, scenario and job."""
        job = positions(jobs, self.names.jobs)
        scenario = np.arange(len(self.names.scenarios))
        tier_offer, task_offer = self.offers(job)
        return by_set(self.tables.resolve(scenario[:, None, None], job[:, None], tier_offer, task_offer))

    def deciders(self, jobs: Sequence[str]) -> Codes:
        """By field, set, scenario and job: the entry that decides it, or `ABSENT` where no override does."""
        tier_entry, task_entry = self.offers(positions(jobs, self.names.jobs), of=self.winner)
        return np.moveaxis(coalesce(task_entry, tier_entry), -1, 1)


def by_set(cells: Cells) -> Cells:
    """Bring the sets to the first axis. They are resolved on the last, where NumPy's loops are longest."""
    return {column: np.moveaxis(values, -1, 0) for column, values in cells.items()}


def with_defaults(sets: pd.Index) -> pd.CategoricalDtype:
    """The type of an `override_set` column: `defaults`, then the given sets."""
    return pd.CategoricalDtype(text_index([DEFAULTS]).append(sets))
