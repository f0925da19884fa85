"""Light jobs that run on another harness than a heavy job does."""

import numpy as np
import pandas as pd

from councilsim.core.errors import known_name
from councilsim.core.frames import categorical, frame_of, key_columns
from councilsim.policies.council.rules.entries import repeated_text
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.spec import HEAVY, LIGHT, Spec
from councilsim.policies.council.rules.tables import TABLE_SCENARIOS


def crossings(layers: Layers, beside: str | None = None) -> pd.DataFrame:
    """For each light job, the trace's cross-harness flag next to whether it really runs apart from a heavy job.

    The flag looks at the anchor's pick in the table, so it misses an override that moves the anchor.
    """
    spec = layers.tables.spec
    names = layers.names
    heavy_job = _heavy_job(spec, beside)
    light_jobs = tuple(name for name, job in spec.jobs.items() if job.tier == LIGHT and heavy_job)

    # Arrays are by set, table scenario and light job.
    cells = layers.cells(light_jobs)
    light = {column: cells[column][:, TABLE_SCENARIOS] for column in ("model", "harness", "cross_harness")}
    shape = light["harness"].shape
    heavy_harness = np.broadcast_to(
        layers.cells([heavy_job] if heavy_job else [])["harness"][:, TABLE_SCENARIOS], shape
    )
    really_crosses = light["harness"] != heavy_harness
    is_live = np.full(shape, [job in spec.live_jobs for job in light_jobs], bool)
    return frame_of(
        {
            **key_columns(override_set=layers.sets, scenario=names.table_scenarios, job=light_jobs),
            "live": is_live.ravel(),
            **names.decode(light),
            "heavy_job": repeated_text(heavy_job, really_crosses.size),
            "heavy_harness": categorical(heavy_harness.flatten(), names.harnesses),
            "really_crosses": really_crosses.ravel(),
            "disagrees": (really_crosses != light["cross_harness"]).ravel(),
        }
    )


def _heavy_job(spec: Spec, asked: str | None) -> str:
    """The heavy job to compare with: the one asked for, or else the anchor, the first, or none."""
    heavy_jobs = [name for name, job in spec.jobs.items() if job.tier == HEAVY]
    if asked:
        return known_name("heavy job", spec.job_named(asked), heavy_jobs)
    if spec.anchor is not None and spec.anchor in heavy_jobs:
        return spec.anchor
    return next(iter(heavy_jobs), "")
