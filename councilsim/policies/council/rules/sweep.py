"""Every job in every scenario under every set."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from councilsim.core import limits
from councilsim.core.frames import code_type, frame_of, group_ids, in_threads, key_columns, look_up, pooled
from councilsim.core.precedence import ABSENT, Codes
from councilsim.io.progress import progress
from councilsim.policies.council.rules.layers import STREAM, Cases, Layers
from councilsim.policies.council.rules.spec import HEAVY, LIGHT, TIERS
from councilsim.policies.council.rules.tables import OUTCOMES, Cells, Tables

KEYS = ("override_set", "scenario", "job")
BATCH_ROWS = 1_000_000


def sweep(layers: Layers) -> pd.DataFrame:
    """Resolve each distinct block of tier offers once, copy it, then resolve just the task-overridden cells."""
    names = layers.names
    rows = layers.set_count * len(names.scenarios) * len(names.jobs)
    limits.within(rows, limits.SWEEP_ROWS, "rows in one sweep", STREAM)

    tier_offer = layers.offer.take(layers.pairs(layers.tier_targets), axis=2)
    tier_offer = np.ascontiguousarray(tier_offer.transpose(0, 2, 3, 1)).reshape(2, len(TIERS), -1)

    block, blocks = _blocks(layers, tier_offer)

    patched_rows, patches = _patches(layers, tier_offer)

    def fill(column: str) -> Codes:
        filled = pooled((len(block), len(names.jobs)), blocks[column].dtype)
        values = np.ascontiguousarray(blocks[column]).take(block, axis=0, out=filled, mode="clip").ravel()
        if column != "tier":
            values[patched_rows] = patches[column]
        return values

    cells = dict(zip(OUTCOMES, in_threads(fill, OUTCOMES, rows)))
    keys = key_columns(override_set=layers.sets, scenario=names.scenarios, job=names.jobs)
    return frame_of(keys | names.decode(cells))


def _blocks(layers: Layers, tier_offer: Codes) -> tuple[Codes, Cells]:
    """For each set and scenario, which block of jobs it gets; and those blocks, with no task overrides."""
    tables, names = layers.tables, layers.names
    scenario = np.tile(np.arange(len(names.scenarios), dtype=code_type(len(names.scenarios))), layers.set_count)
    counts = (len(names.models), len(names.efforts))
    offered = [(tier_offer[field, TIERS.index(tier)], counts[field]) for field in range(2) for tier in (LIGHT, HEAVY)]
    block, first = group_ids([(scenario, len(names.scenarios)), *offered], len(scenario))
    offer = tier_offer[:, :, first].transpose(0, 2, 1).take(tables.tier, axis=2)
    no_offer = np.full((2, 1), ABSENT, np.int8)
    return block.astype(np.intp), tables.resolve(scenario[first, None], np.arange(len(names.jobs)), offer, no_offer)


def _patches(layers: Layers, tier_offer: Codes) -> tuple[Codes, Cells]:
    """The rows that a task override reaches, and their outcomes."""
    tables, jobs, scenarios = layers.tables, len(layers.names.jobs), len(layers.names.scenarios)
    offer = layers.offer[:, :, :-1]
    reached = ((offer[0] >= 0) | (offer[1] >= 0)) & (layers.pair_target < jobs)
    pair = [np.flatnonzero(row) for row in reached]
    scenario = np.arange(scenarios, dtype=code_type(scenarios)).repeat([len(own) for own in pair])
    from_task = np.concatenate([layers.offer[:, code].take(own, axis=1) for code, own in enumerate(pair)], axis=1)
    owner, job = (
        np.concatenate([column.take(own) for own in pair]) for column in (layers.pair_set, layers.pair_target)
    )
    group = owner * np.int32(scenarios) + scenario
    from_tier = tier_offer.reshape(2, -1).take(
        look_up(tables.tier, job) * np.int32(tier_offer.shape[2]) + group, axis=1
    )
    return (group * np.int32(jobs) + job).astype(np.intp), tables.resolve(scenario, job, from_tier, from_task)


def sweep_batches(tables: Tables, cases: Cases, rows: int = BATCH_ROWS) -> Iterator[pd.DataFrame]:
    """The sweep in parts of about `rows` rows. Every name is checked before the first part is made."""
    whole = Layers(tables, cases)
    per_set = len(tables.names.scenarios) * len(tables.names.jobs)
    if whole.set_count * per_set <= rows or not len(whole.overrides):
        yield sweep(whole)
        return
    with progress(len(whole.overrides), "sets") as advance:
        for number, batch in enumerate(whole.overrides.batches(max(rows // per_set, 1))):
            frame = sweep(Layers(tables, batch))
            yield frame.iloc[per_set:].reset_index(drop=True) if number else frame
            advance(len(batch))
