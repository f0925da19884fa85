"""Every job in every scenario under every set.

A *block* is the rows of one set in one scenario: a row for each job. Without task overrides, a block depends only on
its scenario and on what is offered to the light and heavy tiers, so thousands of sets share a few blocks. The sweep
resolves each distinct block once and copies it, then resolves the few rows that a task override reaches.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from councilsim.core import limits
from councilsim.core.blocks import with_formats
from councilsim.core.frames import (
    categorical,
    frame_of,
    group_ids,
    in_threads,
    key_columns,
    look_up,
    pooled,
    positions,
    side_by_side,
)
from councilsim.core.precedence import ABSENT, Codes
from councilsim.io.progress import progress
from councilsim.policies.council.rules.formats import FORMATS
from councilsim.policies.council.rules.layers import STREAM, Cases, Layers
from councilsim.policies.council.rules.spec import FIELDS, HEAVY, LIGHT, TIERS
from councilsim.policies.council.rules.tables import EFFORT, MODEL, OUTCOMES, Cells, Tables, flat_index

KEYS = ("override_set", "scenario", "job")
BATCH_ROWS = 1_000_000


def sweep(layers: Layers) -> pd.DataFrame:
    """The `KEYS` and `OUTCOMES` of every cell under every set, as a diff and the checks take them."""
    return frame_of(_columns(layers, layers.names.scenarios))


def sweep_of_jobs(layers: Layers, jobs: Codes) -> pd.DataFrame:
    """The rows of `sweep` for the jobs that have these codes, which are in order."""
    names = layers.names
    if len(jobs) == len(names.jobs):
        return sweep(layers)
    chosen = tuple(names.jobs[job] for job in jobs)
    keys = key_columns(override_set=layers.sets, scenario=names.scenarios, job=chosen)
    keys["job"] = categorical(jobs.take(keys["job"].codes), names.jobs)
    return frame_of(keys | names.decode(layers.cells(chosen)))


def sweep_with_live(layers: Layers, scenarios: Sequence[str]) -> pd.DataFrame:
    """The sweep that users get: of the given scenarios alone, and with a last column that marks the live jobs."""
    columns = _columns(layers, scenarios)
    live_jobs = set(layers.tables.spec.live_jobs)
    live_in_one_set = [job in live_jobs for _ in scenarios for job in layers.names.jobs]
    live = pooled((layers.set_count, len(live_in_one_set)), bool)
    live[:] = live_in_one_set
    return with_formats(frame_of(columns | {"live": live.ravel()}), FORMATS)


def sweep_batches(tables: Tables, cases: Cases, scenarios: Sequence[str], rows: int) -> Iterator[pd.DataFrame]:
    """`sweep_with_live` in parts of about `rows` rows. Every name is checked before the first part is made."""
    whole = Layers(tables, cases)
    rows_per_set = len(scenarios) * len(tables.names.jobs)
    if whole.set_count * rows_per_set <= rows or not len(whole.overrides):
        yield sweep_with_live(whole, scenarios)
        return
    sets_per_batch = max(rows // rows_per_set, 1)
    with progress(len(whole.overrides), "sets") as advance:
        for number, batch in enumerate(whole.overrides.batches(sets_per_batch)):
            frame = sweep_with_live(Layers(tables, batch), scenarios)
            if number > 0:
                # Every sweep starts with `defaults`, which the first part has already given.
                frame = frame.iloc[rows_per_set:].reset_index(drop=True)
            yield frame
            advance(len(batch))


def _columns(layers: Layers, scenario_names: Sequence[str]) -> dict[str, Any]:
    """The columns of a sweep of some scenarios."""
    names = layers.names
    scenarios = positions(scenario_names, names.scenarios)
    block_count = layers.set_count * len(scenarios)
    row_count = block_count * len(names.jobs)
    limits.within(row_count, limits.SWEEP_ROWS, "rows in one sweep", STREAM)

    offer = _offer_in_row_order(layers, scenarios)
    by_field_tier_set_scenario = offer.take(layers.pairs(layers.tier_targets), axis=1)
    tier_offer = by_field_tier_set_scenario.reshape(len(FIELDS), len(TIERS), block_count)

    def patches_and_keys() -> tuple[Codes, Cells, dict[str, pd.Categorical]]:
        keys = key_columns(override_set=layers.sets, scenario=tuple(scenario_names), job=names.jobs)
        return *_task_patches(layers, scenarios, offer, tier_offer), keys

    cells, rest = side_by_side(lambda: _copied_blocks(layers, scenarios, tier_offer), patches_and_keys, row_count)
    patched_rows, patches, keys = rest

    def patch(column: str) -> None:
        cells[column][patched_rows] = patches[column]

    # No override changes a job's tier.
    in_threads(patch, [column for column in OUTCOMES if column != "tier"], row_count)
    if tuple(scenario_names) != names.scenarios:
        # The categories stay whole, as they would after filtering, so that sweeps of different scenarios concatenate.
        keys["scenario"] = categorical(look_up(scenarios, keys["scenario"].codes), names.scenarios)
    return keys | names.decode(cells)


def _offer_in_row_order(layers: Layers, scenarios: Codes) -> Codes:
    """`layers.offer` by field, pair and swept scenario, which is the order of the sweep's rows.

    Patches then land in memory one after another, which takes two thirds of the time that scattered ones do.
    """
    field_count, _, pair_count = layers.offer.shape
    offer = np.empty((field_count, pair_count, len(scenarios)), layers.offer.dtype)
    for place, scenario in enumerate(scenarios):
        offer[:, :, place] = layers.offer[:, scenario]
    return offer


def _copied_blocks(layers: Layers, scenarios: Codes, tier_offer: Codes) -> Cells:
    """The outcomes of every row, as they would be with no task override."""
    copy_of, distinct_blocks = _distinct_blocks(layers, scenarios, tier_offer)
    cells = {}
    for column in OUTCOMES:
        blocks = np.ascontiguousarray(distinct_blocks[column])
        values = pooled((len(copy_of), blocks.shape[1]), blocks.dtype)
        # No index is out of range. In the default mode, NumPy would fill a buffer and then copy it to `out`.
        blocks.take(copy_of, axis=0, out=values, mode="clip")
        cells[column] = values.ravel()
    return cells


def _distinct_blocks(layers: Layers, scenarios: Codes, tier_offer: Codes) -> tuple[Codes, Cells]:
    """By block, the distinct block that it is a copy of. Then the outcomes of those, by distinct block and job.

    `tier_offer` is by field, tier and block.
    """
    names = layers.names
    scenario = np.tile(scenarios, layers.set_count)
    deciding = [(scenario, len(names.scenarios))]
    for tier in (LIGHT, HEAVY):
        deciding.append((tier_offer[MODEL, TIERS.index(tier)], len(names.models)))
        deciding.append((tier_offer[EFFORT, TIERS.index(tier)], len(names.efforts)))
    copy_of, first_blocks = group_ids(deciding, len(scenario))

    by_field_block_tier = np.moveaxis(tier_offer[:, :, first_blocks], 1, -1)
    outcomes = layers.tables.resolve(
        scenario=scenario[first_blocks, None],
        job=np.arange(len(names.jobs)),
        tier_offer=by_field_block_tier.take(layers.tables.tier, axis=2),
        task_offer=np.full((len(FIELDS), 1), ABSENT, np.int8),
    )
    return copy_of.astype(np.intp), outcomes


def _task_patches(layers: Layers, scenarios: Codes, offer: Codes, tier_offer: Codes) -> tuple[Codes, Cells]:
    """The rows of the sweep that a task override reaches, and their outcomes."""
    job_count = len(layers.names.jobs)
    # By pair and swept scenario. The spare pair at the end offers nothing.
    is_offered = (offer[MODEL] != ABSENT) | (offer[EFFORT] != ABSENT)
    is_task = np.append(layers.pair_target < job_count, False)
    slot = np.flatnonzero(is_offered.ravel() & is_task.repeat(len(scenarios)))

    # From here on, arrays are by patch. `place` is that of its scenario among the swept ones.
    pair = slot // len(scenarios)
    place = np.tile(np.arange(len(scenarios), dtype=scenarios.dtype), len(is_task)).take(slot)
    job = layers.pair_target.take(pair)
    block = flat_index(layers.pair_set.take(pair), place, len(scenarios))
    tier_and_block = flat_index(look_up(layers.tables.tier, job), block, layers.set_count * len(scenarios))
    outcomes = layers.tables.resolve(
        scenario=look_up(scenarios, place),
        job=job,
        tier_offer=tier_offer.reshape(len(FIELDS), -1).take(tier_and_block, axis=1),
        task_offer=offer.reshape(len(FIELDS), -1).take(slot, axis=1),
    )
    return flat_index(block, job, job_count), outcomes
