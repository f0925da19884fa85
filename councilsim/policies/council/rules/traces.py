"""Resolutions as the records that a host would write to its ledger."""

from collections.abc import Sequence

import pandas as pd

from councilsim.core.frames import categorical, frame_of, grouped, key_columns, look_up, positions, records, text_column
from councilsim.core.precedence import only_where
from councilsim.policies.council.rules.explain import trace_of
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.seats import seat_cells
from councilsim.policies.council.rules.spec import RUNS, STATUSES, TIERS, Seat, Spec


def seat_records(layers: Layers, seats: Sequence[tuple[str | None, Seat]]) -> pd.DataFrame:
    """A flat record for each set, scenario and seat. Each seat comes with its name, if it has one.

    A seat that does not run has no model. A second opinion has no trace, so none of a trace's columns.
    """
    names = layers.names
    # Names may repeat or be missing, so the seats are first keyed by their places in the list.
    places = tuple(str(place) for place in range(len(seats)))
    keys = key_columns(override_set=layers.sets, scenario=names.scenarios, seat=places)

    # Arrays are by record.
    place = keys["seat"].codes
    cells = {column: values.ravel() for column, values in seat_cells(layers, [seat for _, seat in seats]).items()}
    runs = cells["status"] == STATUSES.index(RUNS)
    is_traced = runs & ~cells["second_opinion"]
    job = only_where(is_traced, positions((seat.job for _, seat in seats), names.jobs)[place])
    picked = {column: only_where(runs, cells[column]) for column in ("model", "effort", "harness")}
    picked["source"] = only_where(is_traced, cells["source"])
    frame = frame_of(
        {
            "override_set": keys["override_set"],
            "scenario": keys["scenario"],
            "seat": text_column([name for name, _ in seats]).take(place),
            "job": categorical(job, names.jobs),
            **names.decode(picked),
            "tier": categorical(look_up(layers.tables.tier, job), TIERS),
            "trace_scenario": categorical(only_where(is_traced, cells["table"]), names.scenarios),
            "cross_harness": cells["cross_harness"] & is_traced,
        }
    )
    return _with_row_and_summary(frame, layers.tables.spec)


def _with_row_and_summary(frame: pd.DataFrame, spec: Spec) -> pd.DataFrame:
    """Add the parts of a trace that are made in Python, once for each distinct trace."""
    group, first_rows = grouped(frame, ("job", "trace_scenario", "model", "effort", "source"))
    distinct = [
        trace_of(spec, record | {"scenario": record["trace_scenario"]}) if record["job"] else {}
        for record in records(frame.take(first_rows))
    ]
    return frame.assign(
        row=pd.array([trace.get("row") for trace in distinct], dtype="Int64").take(group),
        summary=text_column([trace.get("summary") for trace in distinct]).take(group),
    )


def traces(layers: Layers) -> pd.DataFrame:
    """One record for each seat that runs, and for each other job that could."""
    spec = layers.tables.spec
    seated_jobs = {seat.job for seat in spec.all_seats.values()}
    unseated = [(None, Seat(job)) for job in spec.model_jobs if job not in seated_jobs]
    frame = seat_records(layers, [*spec.all_seats.items(), *unseated])
    return frame[frame["model"].notna()].reset_index(drop=True)
