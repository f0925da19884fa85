"""Where recorded calls belong in a council, and what should have run there."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from councilsim.core.frames import codes_in, grouped, look_up, plain_values, records
from councilsim.core.precedence import ABSENT, Codes, Flags, first_present
from councilsim.policies.council.ledger.tally import NO_MODEL_RAN
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.seats import seat_cells
from councilsim.policies.council.rules.spec import FALLS_BACK, STATUSES, Seat, Spec
from councilsim.policies.council.rules.tables import Cells

PICK = ("model", "effort", "harness")
# A name that the council lacks. It differs from every code, and is not ABSENT.
FOREIGN = 30_000

# A seat with its name, or with None for a job that runs on its own.
Slot = tuple[str | None, Seat]


class Placement:
    """Each tallied call's set and scenario, and its `candidates`: the `slots` that it may have run in.

    `reason` says why a call is not `placed`. A call is `of_any_set` if it names no set and several were given;
    it is then placed in the first set that has its pick, else in `defaults`.
    """

    def __init__(self, calls: pd.DataFrame, layers: Layers, scenario: str | None) -> None:
        self.calls = calls
        self.layers = layers
        names = layers.names
        vendor_ids = {
            vendor_id: names.models.index(model) for model, vendor_id in layers.tables.spec.vendor_ids.items()
        }
        self.recorded = {
            "model": self._coded("model", names.models, vendor_ids),
            "effort": self._coded("effort", names.efforts, {}),
            "harness": self._coded("harness", names.harnesses, {}),
        }
        self.slots, self.candidates, has_slot = _candidates(calls, layers.tables.spec)
        self.cells = seat_cells(layers, [seat for _, seat in self.slots])

        scenarios = self._scenarios(scenario)
        names_no_set = calls["override_set"].isna().to_numpy()
        only_set = layers.set_codes[0] if len(layers.overrides) == 1 else 0
        own_sets = codes_in(pd.Categorical(calls["override_set"]), layers.sets.categories.tolist())
        sets = np.where(names_no_set, only_set, own_sets)

        self.reason = self._reasons(has_slot, scenarios, sets)
        self.placed: Flags = self.reason == ""
        self.of_any_set: Flags = names_no_set & (len(layers.overrides) > 1)
        self.shown_sets = np.where(self.of_any_set, ABSENT, sets)
        self.shown_scenarios = np.where(scenarios == FOREIGN, ABSENT, scenarios)
        # A call that is not placed still needs somewhere to point.
        self.scenarios: Codes = np.where(self.placed, scenarios, 0)
        self.sets: Codes = np.where(self.placed, sets, 0)
        self.sets = self.likeliest_sets()

    def _scenarios(self, given: str | None) -> Codes:
        """Each call's own scenario, else the given one, else its trace's."""
        names = self.layers.names
        aliases = {column: names.scenarios.index(name) for column, name in names.columns.items()}
        code = names.scenarios.index(self.layers.tables.spec.scenario_named(given)) if given else ABSENT
        own = self._coded("scenario", names.scenarios, aliases)
        traced = self._coded("trace_scenario", names.scenarios, aliases)
        return first_present((own, 0), (np.array(code, np.int16), 1), (traced, 2))[0]

    def _reasons(self, has_slot: Flags, scenarios: Codes, sets: Codes) -> Any:
        """For each call, the first reason why it cannot be placed, or the empty text."""
        calls = self.calls
        jobs = self.layers.tables.spec.jobs
        deterministic = [name for name, job in jobs.items() if job.tier == "deterministic"]
        names_no_pick = calls[list(PICK)].isna().all(axis=1)
        reasons = {
            NO_MODEL_RAN: (names_no_pick & calls["job"].isin(deterministic)).to_numpy(),
            "the record names no model": calls["model"].isna().to_numpy(),
            "the record names no job or seat": (calls["job"].isna() & calls["seat"].isna()).to_numpy(),
            "the council has no such job or seat": ~has_slot,
            "the record names no scenario: give one": scenarios == ABSENT,
            "the council has no such scenario": scenarios == FOREIGN,
            "its override set was not given": sets == ABSENT,
        }
        reason = np.select(list(reasons.values()), list(reasons), "").astype(object)
        return np.where(calls["set_aside"].notna(), plain_values(calls["set_aside"]), reason)

    def likeliest_sets(self, preferred: Flags | None = None) -> Codes:
        """Each call's set. One that is `of_any_set` gets the first set that has its pick, else where it falls back.

        `preferred` marks cells, by set, scenario and slot, that go first among those that have the pick.
        """
        sets = self.sets.copy()
        unnamed = np.flatnonzero(self.of_any_set & self.placed)
        if preferred is None:
            preferred = np.zeros(self.cells["model"].shape, bool)
        best_fit = np.zeros(len(sets), int)
        for slots in self.candidates[unnamed].T:
            places = self.scenarios[unnamed] * np.intp(len(self.slots)) + slots
            for place in np.unique(places).tolist():
                calls = unnamed[places == place]
                scenario, slot = divmod(place, len(self.slots))
                fit, fitting_sets = self._best_fit(calls, scenario, slot, preferred)
                is_better = fit > best_fit[calls]
                best_fit[calls[is_better]] = fit[is_better]
                sets[calls[is_better]] = fitting_sets[is_better]
        return sets

    def _best_fit(self, calls: Codes, scenario: int, slot: int, preferred: Flags) -> tuple[Codes, Codes]:
        """How well the best set fits each call in one place, from 0 for not at all, and which set that is."""
        given = np.append(0, self.layers.set_codes)
        cells = {column: self.cells[column][given, scenario, slot] for column in (*PICK, "status")}
        cells["preferred"] = preferred[given, scenario, slot]
        # Thousands of hosts have only a few picks between them, so the first with each pick stands for the rest.
        distinct = pd.DataFrame(cells).drop_duplicates()
        offered = {column: distinct[column].to_numpy() for column in cells}
        has_pick = self.agrees(offered, calls=calls)
        falls_back = offered["status"] == STATUSES.index(FALLS_BACK)
        fit = np.select([has_pick & offered["preferred"], has_pick, falls_back], [3, 2, 1], 0)
        return fit.max(axis=1), given[distinct.index][fit.argmax(axis=1)]

    def _coded(self, column: str, names: Sequence[str], aliases: dict[str, int]) -> Codes:
        codes = aliases | {name: code for code, name in enumerate(names)}
        table = [codes.get(name, FOREIGN) for name in self.calls[column].cat.categories]
        return np.asarray(look_up(np.array(table, np.int16), self.calls[column].cat.codes.to_numpy()))

    def expected(
        self, cells: Cells | None = None, sets: Codes | int | None = None, scenarios: Codes | int | None = None
    ) -> Cells:
        """By call and candidate, what should run: by default in the call's own set and scenario."""
        sets = self.sets if sets is None else sets
        scenarios = self.scenarios if scenarios is None else scenarios
        at = (np.reshape(sets, (-1, 1)), np.reshape(scenarios, (-1, 1)), self.candidates)
        return {column: (cells or self.cells)[column][at] for column in (*PICK, "status")}

    def agrees(self, expected: Cells, fields: Sequence[str] = PICK, calls: Codes | slice = slice(None)) -> Flags:
        """By call and candidate, whether the record is as expected. A field that it lacks is not compared."""
        agreements = []
        for field in fields:
            recorded = self.recorded[field][calls, None]
            agreements.append((recorded == ABSENT) | (recorded == expected[field]))
        return np.asarray(np.all(agreements, axis=0))

    def closest(self, expected: Cells) -> Codes:
        """Each call's most likely candidate: one that matches, else one on its harness, else the first."""
        likeness = [self.agrees(expected, fields) for fields in (PICK, ["model"], ["harness"])]
        return np.asarray((np.sum(likeness, axis=0) * 2 + (expected["model"] >= 0)).argmax(axis=1))


def _candidates(calls: pd.DataFrame, spec: Spec) -> tuple[list[Slot], Codes, Flags]:
    """The slots that the calls name, the numbers of each call's slots, and whether it has any."""
    subject, first = grouped(calls, ("seat", "job"))
    options = [_slots_for(spec, row["seat"], row["job"]) for row in records(calls[["seat", "job"]].take(first))]
    slots = list(dict.fromkeys(slot for option in options for slot in option))
    width = max(map(len, options), default=0) or 1
    table = np.zeros((len(options), width), np.intp)
    for row, option in zip(table, options):
        # A short row is filled by repeating it, which changes no answer.
        row[:] = np.resize([slots.index(slot) for slot in option], width)
    has_slot = np.array([bool(option) for option in options], bool)
    stand_in: Slot = (None, Seat(next(iter(spec.jobs))))
    return slots or [stand_in], table[subject], has_slot[subject]


def _slots_for(spec: Spec, seat: str | None, job: str | None) -> list[Slot]:
    if seat is not None and seat in spec.all_seats:
        return [(seat, spec.all_seats[seat])]
    job = job if job in spec.jobs else seat
    if job is None or job not in spec.jobs:
        return []
    return [(None, Seat(job)), *((name, own) for name, own in spec.all_seats.items() if own.job == job)]
