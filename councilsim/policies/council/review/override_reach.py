"""What each override really reaches, once the others in its set have had their say.

An *entry* is one override, by its position among all of them. It is *active* unless a host or a side of a diff leaves
it out. Its *target* is a job or a tier, and its *fields* are the model and the effort.
"""

import numpy as np

from councilsim.core.frames import look_up
from councilsim.core.precedence import ABSENT, Codes, Flags
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.spec import DETERMINISTIC, FIELDS, TIERS
from councilsim.policies.council.rules.tables import Tables

MODEL = FIELDS.index("model")
# Stands for the scenario of a winner where there is none. It is no scenario's code, nor `ABSENT`, which means all.
NO_WINNER = -2


class Reach:
    """Sorts the active entries by what they do. Each method gives the entries of one sort."""

    def __init__(self, layers: Layers) -> None:
        self._layers = layers
        self._tables = layers.tables
        # By active entry. The scenario is `ABSENT` for an entry that is for all of them.
        self._entries = layers.active
        self._scenario = layers.coded.scenario[self._entries]
        self._target = layers.target[self._entries]
        # By field and active entry.
        self._values = layers.values[:, self._entries]
        # By scenario and active entry.
        self._applies = self._scenarios_applied_in()
        # By field, scenario and active entry.
        self._decides = self._fields_decided()

    def _scenarios_applied_in(self) -> Flags:
        scenario_codes = np.arange(len(self._layers.names.scenarios))[:, None]
        is_named = (self._scenario == scenario_codes) | (self._scenario == ABSENT)
        applies: Flags = is_named & self._tables.has_scenario[:, None]
        return applies

    def _fields_decided(self) -> Flags:
        layers = self._layers
        decides: Flags = (self._values[:, None] >= 0) & self._applies & _reaches_a_job(layers)[:, :, layers.pair]
        for field, scenario in np.ndindex(decides.shape[:2]):
            # Scenarios are compared, not entries, so that an entry wins along with its exact duplicate.
            winner = layers.winner[field, scenario].take(layers.pair)
            decides[field, scenario] &= look_up(layers.coded.scenario, winner, NO_WINNER) == self._scenario
        return decides

    def _decides_anything(self) -> Flags:
        return np.asarray(self._decides.any(axis=(0, 1)))

    def _target_takes_a_model(self) -> Flags:
        tier_takes_model = [tier != DETERMINISTIC for tier in TIERS]
        by_entry: Flags = np.append(self._tables.takes_model, tier_takes_model)[self._target]
        return by_entry

    def deterministic(self) -> Codes:
        """The entries whose target calls no model."""
        return self._entries.compress(~self._target_takes_a_model())

    def hidden(self) -> Codes:
        """The entries that other overrides in their set beat, in every field and scenario."""
        return self._entries.compress(self._target_takes_a_model() & ~self._decides_anything())

    def not_installed(self, scenario_code: int) -> Codes:
        """The entries that give a job, in this scenario, a model whose harness is not installed."""
        harness = look_up(self._tables.harness, self._values[MODEL])
        is_installed: Flags = self._tables.installed[scenario_code, harness]
        return self._entries.compress(self._decides[MODEL, scenario_code] & ~is_installed)

    def repeating_the_table(self) -> Codes:
        """The entries that take effect, but give only what the tables would."""
        # An override for every scenario is compared with the tables, not with the fallback for a host that has none.
        is_fallback = self._tables.degraded[:, None] & (self._scenario == ABSENT)
        is_compared = self._applies & ~is_fallback
        # By field, scenario and active entry.
        values = self._values[:, None]
        table_values = _table_values(self._tables)[:, :, self._target]
        differs = is_compared & (values >= 0) & (values != table_values)
        return self._entries.compress(self._decides_anything() & ~differs.any(axis=(0, 1)))

    def missing_from_the_role_view(self) -> Codes:
        """The entries of a host's settings that take effect in a cell which its role view leaves empty."""
        names = self._layers.names
        # By scenario and target.
        is_empty_cell = np.zeros((len(names.scenarios), len(names.jobs) + len(TIERS)), bool)
        for role in self._tables.spec.declared_roles.values():
            is_empty = [bool(role.shows) and scenario not in role.shows for scenario in names.scenarios]
            is_empty_cell[:, names.jobs.index(role.job)] = is_empty
        is_from_host = self._layers.coded.from_host[self._entries]
        return self._entries.compress(is_from_host & is_empty_cell[self._scenario, self._target])


def _reaches_a_job(layers: Layers) -> Flags:
    """By field, scenario and pair (a set with a target that it overrides): whether its offer can reach any job.

    A tier's offer reaches none when its set has an override of each job in that tier.
    """
    tables = layers.tables
    job_count = len(layers.names.jobs)
    # These are by pair.
    targets_a_job = layers.pair_target < job_count
    tier_of_target = np.append(tables.tier, np.arange(len(TIERS)))
    tier = tier_of_target[layers.pair_target]
    jobs_in_tier = np.bincount(tables.tier[tables.takes_model], minlength=len(TIERS))[tier]
    set_and_tier = layers.pair_set.astype(np.intp) * len(TIERS) + tier

    # The offers end with a spare pair, which is no set's.
    pair_count = len(layers.pair_target)
    overrides_a_job = (layers.offer[:, :, :pair_count] >= 0) & targets_a_job
    has_jobs_left = np.empty(overrides_a_job.shape, bool)
    for field, scenario in np.ndindex(overrides_a_job.shape[:2]):
        counts = np.bincount(set_and_tier, weights=overrides_a_job[field, scenario])
        has_jobs_left[field, scenario] = counts[set_and_tier] < jobs_in_tier
    return np.where(targets_a_job, jobs_in_tier > 0, has_jobs_left)


def _table_values(tables: Tables) -> Codes:
    """By field, scenario and target: what the tables give. A tier has a value only where all of its jobs agree."""
    tier_values = np.full((*tables.base.shape[:2], len(TIERS)), ABSENT)
    for tier in np.unique(tables.tier[tables.takes_model]):
        job_values = tables.base[:, :, tables.tier == tier]
        first_value = job_values[:, :, 0]
        all_agree = (job_values == first_value[:, :, None]).all(axis=2)
        tier_values[:, :, tier] = np.where(all_agree, first_value, ABSENT)
    return np.concatenate([tables.base, tier_values], axis=2)
