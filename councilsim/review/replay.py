"""Recorded calls against what the council says that they should have been."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from councilsim.council.layers import Layers
from councilsim.council.seats import seat_cells
from councilsim.council.spec import DEFAULTS, FALLS_BACK, STATUSES, Seat, Spec
from councilsim.council.tables import Cells
from councilsim.frames import (
    categorical,
    codes_in,
    frame_of,
    grouped,
    look_up,
    plain_values,
    positions,
    records,
    text_column,
)
from councilsim.precedence import ABSENT, Codes, Flags, first_present, only_where
from councilsim.result import Gate
from councilsim.review.tally import stacked, summed

PICK = ("model", "effort", "harness")
VERDICTS = MATCH, DRIFT, NOT_COMPARED = ("match", "drift", "not compared")
# A name that the council lacks. It differs from every code, and is not ABSENT.
FOREIGN = 30_000


class Placement:
    """Where each tallied call belongs in a council: its set, its scenario, and the seats that it may be."""

    def __init__(self, calls: pd.DataFrame, layers: Layers, scenario: str | None) -> None:
        self.calls, self.layers = calls, layers
        spec, names = layers.tables.spec, layers.names
        given = np.array(names.scenarios.index(spec.scenario_named(scenario)) if scenario else ABSENT, np.int16)
        aliases = {column: names.scenarios.index(name) for column, name in names.columns.items()}
        own, traced = (self._coded(column, names.scenarios, aliases) for column in ("scenario", "trace_scenario"))
        scenarios = first_present((own, 0), (given, 1), (traced, 2))[0]
        named = calls["override_set"].notna().to_numpy()
        unnamed = layers.set_codes[0] if len(layers.overrides) == 1 else 0
        sets = np.where(
            named, codes_in(pd.Categorical(calls["override_set"]), layers.sets.categories.tolist()), unnamed
        )

        subject, first = grouped(calls, ("seat", "job"))
        options = [_seats_for(spec, row["seat"], row["job"]) for row in records(calls[["seat", "job"]].take(first))]
        self.slots = list(dict.fromkeys(slot for slots in options for slot in slots)) or [(None, Seat(names.jobs[0]))]
        width = max(map(len, options), default=0) or 1
        table = [[self.slots.index(slots[n % len(slots)]) if slots else 0 for n in range(width)] for slots in options]
        self.candidates: Codes = np.array(table, np.intp).reshape(-1, width)[subject]

        reasons = {
            "the stage is not one of the council's seats": calls["other_stage"].notna().to_numpy(),
            "the record names no model": calls["model"].isna().to_numpy(),
            "the record names no job or seat": (calls["job"].isna() & calls["seat"].isna()).to_numpy(),
            "the council has no such job or seat": ~np.array(list(map(bool, options)), bool)[subject],
            "the record names no scenario: give one": scenarios == ABSENT,
            "the council has no such scenario": scenarios == FOREIGN,
            "its override set was not given": sets == ABSENT,
        }
        self.reason = np.select(list(reasons.values()), list(reasons), "").astype(object)
        self.placed: Flags = self.reason == ""
        self.sets, self.scenarios = (np.where(self.placed, codes, 0) for codes in (sets, scenarios))
        self.shown_sets, self.shown_scenarios = sets, np.where(scenarios == FOREIGN, ABSENT, scenarios)
        vendor_ids = {vendor_id: names.models.index(model) for model, vendor_id in spec.vendor_ids.items()}
        self.recorded = {
            "model": self._coded("model", names.models, vendor_ids),
            "effort": self._coded("effort", names.efforts, {}),
            "harness": self._coded("harness", names.harnesses, {}),
        }
        self.cells = seat_cells(layers, [seat for _, seat in self.slots])

    def _coded(self, column: str, names: Sequence[str], aliases: dict[str, int]) -> Codes:
        codes = aliases | {name: code for code, name in enumerate(names)}
        table = [codes.get(name, FOREIGN) for name in self.calls[column].cat.categories]
        return look_up(np.array(table, np.int16), self.calls[column].cat.codes.to_numpy())

    def expected(self, cells: Cells | None = None, sets: Any = None, scenarios: Any = None) -> Cells:
        """By call and candidate, what should run: by default in the call's own set and scenario."""
        sets, scenarios = (self.sets if sets is None else sets, self.scenarios if scenarios is None else scenarios)
        at = (np.reshape(sets, (-1, 1)), np.reshape(scenarios, (-1, 1)), self.candidates)
        return {column: (cells or self.cells)[column][at] for column in (*PICK, "status")}

    def agrees(self, expected: Cells, fields: Sequence[str] = PICK) -> Flags:
        """By call and candidate. A field that a record lacks is not compared."""
        recorded = ((self.recorded[field][:, None], expected[field]) for field in fields)
        return np.logical_and.reduce([(ran == ABSENT) | (ran == wanted) for ran, wanted in recorded])

    def closest(self) -> Codes:
        """Each call's most likely candidate: one that matches, else one on its harness, else the first."""
        expected = self.expected()
        likeness = [self.agrees(expected, fields) for fields in (PICK, ["model"], ["harness"])]
        return (np.sum(likeness, axis=0) * 2 + (expected["model"] >= 0)).argmax(axis=1)


def _seats_for(spec: Spec, seat: str | None, job: str | None) -> list[tuple[str | None, Seat]]:
    if seat is not None and seat in spec.all_seats:
        return [(seat, spec.all_seats[seat])]
    job = job if job in spec.jobs else seat
    if job is None or job not in spec.jobs:
        return []
    return [(None, Seat(job)), *((name, own) for name, own in spec.all_seats.items() if own.job == job)]


@dataclass(frozen=True, repr=False, eq=False)
class Replay(Gate):
    """Replays of a ledger's parts add up with `+`. `prefix` and a row's `first` say where its first record is."""

    rows: pd.DataFrame
    prefix: str

    def frame(self) -> pd.DataFrame:
        """A row for each distinct call: expected, recorded, the `verdict`, its likely `cause`, and the `count`."""
        return self.rows.copy(deep=False)

    def count(self, verdict: str) -> int:
        return int(self.rows["count"][self.rows["verdict"] == verdict].sum())

    @property
    def ok(self) -> bool:
        """True when something was compared and nothing drifted."""
        return self.count(MATCH) > 0 and not self.count(DRIFT)

    def __add__(self, other: "Replay") -> "Replay":
        return Replay(summed(stacked([self.rows, other.rows])), self.prefix)

    def __radd__(self, zero: int) -> "Replay":
        return self


def replay(placement: Placement, prefix: str) -> Replay:
    calls, layers, names = placement.calls, placement.layers, placement.layers.names
    expected, row, closest = placement.expected(), np.arange(len(calls)), placement.closest()
    matches = placement.agrees(expected).any(axis=1)
    falls_back = ~matches & (expected["status"] == STATUSES.index(FALLS_BACK)).any(axis=1)
    reason = np.where(placement.placed & falls_back, "the seat falls back, to no council model", placement.reason)
    compared = reason == ""
    cause = np.where(compared, np.where(matches, None, _causes(placement, expected)), reason)

    jobs = positions((seat.job for _, seat in placement.slots), names.jobs)[placement.candidates[:, 0]]
    job = np.where(placement.placed, np.array(names.jobs, object)[jobs], plain_values(calls["job"]))
    picks = names.decode({field: only_where(compared, expected[field][row, closest]) for field in PICK})
    columns = {
        "override_set": categorical(placement.shown_sets, layers.sets),
        "scenario": categorical(placement.shown_scenarios, names.scenarios),
        "job": text_column(job.tolist()),
        "seat": calls["seat"].array,
        **{f"expected_{field}": picks[field] for field in PICK},
        **{field: calls[field].array for field in PICK},
        "verdict": categorical(np.where(compared, ~matches, VERDICTS.index(NOT_COMPARED)), VERDICTS),
        "cause": text_column(cause.tolist()),
    }
    return Replay(summed(frame_of(columns | {name: calls[name].array for name in ("count", "first")})), prefix)


def _causes(placement: Placement, expected: Cells) -> Any:
    """For each call, the first story that would explain it if it drifted."""
    spec, names, tables = placement.layers.tables.spec, placement.layers.names, placement.layers.tables
    model, harness = placement.recorded["model"], placement.recorded["harness"]
    own_harness = look_up(tables.harness, np.where(model == FOREIGN, ABSENT, model))
    default = {"model": names.models.index(spec.default.model), "effort": names.efforts.index(spec.default.effort)}

    def like(fields: Sequence[str] = PICK, **where: Any) -> Any:
        return placement.agrees(placement.expected(**where), fields).any(axis=1)

    stories = {
        "ran a model that the council does not have": model == FOREIGN,
        "ran where no model should: the leg is absent, or the job is deterministic": (expected["model"] < 0).all(
            axis=1
        ),
        "ran on a harness that is not its model's": (harness != ABSENT) & (harness != own_harness),
        "ran the table default, as if the override were ignored": like(sets=0),
        **{
            f"ran its {name} pick, as if the host were {name}": like(scenarios=n)
            for n, name in enumerate(names.scenarios[:-1])
        },
        "ran the right model at another effort": like(["model"]),
        "ran the harness default, as if no table had the job": placement.agrees(default, list(default)).any(axis=1),
    }
    sets = [name for name in placement.layers.sets.categories[: FEW_SETS + 2] if name != DEFAULTS]
    if len(sets) <= FEW_SETS:
        stories |= {f"ran the pick of the set {name}": like(sets=n) for n, name in enumerate(sets, 1)}
    return np.select(
        list(stories.values()), list(stories), "ran a pick that no layer offers, so its caller may bypass the council"
    )


# Among many sets, one would match by chance.
FEW_SETS = 5
