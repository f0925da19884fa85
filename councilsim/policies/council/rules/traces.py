"""Resolutions as the records that a host would write to its ledger."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from councilsim.core.frames import categorical, frame_of, grouped, key_columns, look_up, positions, records, text_column
from councilsim.core.precedence import only_where
from councilsim.policies.council.rules.explain import trace_of
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.seats import seat_cells
from councilsim.policies.council.rules.spec import RUNS, STATUSES, TIERS, Seat


def seat_records(layers: Layers, seats: Sequence[tuple[str | None, Seat]]) -> pd.DataFrame:
    """A flat record for each set, scenario and seat. A second opinion has no trace, so none of its columns."""
    names, spec = layers.names, layers.tables.spec
    cells = seat_cells(layers, [seat for _, seat in seats])
    keys = key_columns(override_set=layers.sets, scenario=names.scenarios, seat=tuple(map(str, range(len(seats)))))
    slot, runs = keys["seat"].codes, cells["status"].ravel() == STATUSES.index(RUNS)
    traced = runs & ~cells["second_opinion"].ravel()
    job = only_where(traced, positions((seat.job for _, seat in seats), names.jobs)[slot])
    frame = frame_of(
        keys
        | {"seat": text_column([name for name, _ in seats]).take(slot), "job": categorical(job, names.jobs)}
        | names.decode({column: only_where(runs, cells[column].ravel()) for column in ("model", "effort", "harness")})
        | names.decode({"source": only_where(traced, cells["source"].ravel())})
        | {
            "tier": categorical(look_up(layers.tables.tier, job), TIERS),
            "trace_scenario": categorical(only_where(traced, cells["table"].ravel()), names.scenarios),
            "cross_harness": cells["cross_harness"].ravel() & traced,
        }
    )
    group, first = grouped(frame, ("job", "trace_scenario", "model", "effort", "source"))
    cases = (row | {"scenario": row["trace_scenario"]} for row in records(frame.take(first)))
    traces = [trace_of(spec, case) if case["job"] else {} for case in cases]
    return frame.assign(
        row=pd.array([trace.get("row") for trace in traces], dtype="Int64").take(group),
        summary=text_column([trace.get("summary") for trace in traces]).take(group),
    )


def traces(layers: Layers) -> pd.DataFrame:
    """One record for each seat that runs, and for each other job that could."""
    spec = layers.tables.spec
    seated = {seat.job for seat in spec.all_seats.values()}
    others = [(None, Seat(job)) for job in spec.model_jobs if job not in seated]
    frame = seat_records(layers, [*spec.all_seats.items(), *others])
    return frame[np.asarray(frame["model"].notna())].reset_index(drop=True)
