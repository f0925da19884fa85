"""Light jobs that run on another harness than the review does."""

import numpy as np
import pandas as pd

from councilsim.core.errors import known_name
from councilsim.core.frames import categorical, frame_of, key_columns
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.spec import HEAVY, LIGHT


def crossings(layers: Layers, beside: str | None = None) -> pd.DataFrame:
    """The trace's flag, which looks at the anchor's table pick, next to where a heavy job really runs."""
    spec, names = layers.tables.spec, layers.names
    heavy = [name for name, job in spec.jobs.items() if job.tier == HEAVY]
    light = tuple(name for name, job in spec.jobs.items() if job.tier == LIGHT)
    beside = spec.job_named(beside) if beside else spec.anchor if spec.anchor in heavy else next(iter(heavy), "")
    review = layers.cells([known_name("heavy job", beside or "", heavy)])["harness"][:, :-1]
    cells = {column: values[:, :-1] for column, values in layers.cells(light).items()}
    apart = cells["harness"] != review
    return frame_of(
        key_columns(override_set=layers.sets, scenario=names.scenarios[:-1], job=light)
        | {"live": np.broadcast_to([job in spec.live_jobs for job in light], apart.shape).ravel().astype(bool)}
        | names.decode({column: cells[column] for column in ("model", "harness", "cross_harness")})
        | {
            "heavy_job": categorical(np.zeros(apart.size, np.int8), (beside or "",)),
            "heavy_harness": categorical(np.broadcast_to(review, apart.shape), names.harnesses),
            "really_crosses": apart.ravel(),
            "disagrees": (apart != cells["cross_harness"]).ravel(),
        }
    )
