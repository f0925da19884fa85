"""Where recorded calls belong in a council, and what should have run there."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from councilsim.core.frames import codes_in, look_up, plain_values
from councilsim.core.precedence import ABSENT, Codes, Flags, coalesce
from councilsim.io.ledger.tally import NO_MODEL_RAN
from councilsim.models.identity import best_match
from councilsim.models.known import Known
from councilsim.policies.council.ledger.slots import candidates_of
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.offers import offer_of
from councilsim.policies.council.rules.seats import seat_cells
from councilsim.policies.council.rules.spec import DETERMINISTIC, FALLS_BACK, STATUSES, Spec
from councilsim.policies.council.rules.tables import Cells

# What a record says was run.
PICK = ("model", "effort", "harness")
# Records that agree in all of these are one kind of call.
KEYS = ("override_set", "scenario", "trace_scenario", "job", "seat", "set_aside", *PICK)
# A call is many requests. A ledger does not say how its tokens were split into them, on which some rates depend.
REQUEST_TOKENS = 100_000

# Python strings, with None for missing.
Texts = NDArray[np.object_]

# The code of a name that the council lacks. It differs from every real code, and from ABSENT.
FOREIGN = 30_000
# The code of the set `defaults`, which always comes first.
DEFAULTS_CODE = 0
# How well a set fits a call that names none, from the worst up.
NO_FIT, SEAT_FALLS_BACK, HAS_PICK, HAS_PICK_AND_PREFERRED = range(4)


class Placement:
    """Tallied `calls`, each placed in a set, a scenario and some slots. Arrays are by call unless they say otherwise.

    `scenario` is for the calls that name none.

    Attributes:
        recorded: The `model`, `effort` and `harness` of the records, as the council's codes.
        slots: The seats and jobs that the calls may have run in.
        candidates: By call and candidate, an index into `slots`.
        cells: What should run, by set, scenario and slot.
        why_not_placed: Why a call has no place, or None.
        is_placed: Whether it has one.
        is_of_any_set: Whether it names no set, and several were given.
        sets, scenarios: Where a call is placed. One that has no place points at the first of each.
        shown_sets, shown_scenarios: The same for showing: `ABSENT` where it is not known.
    """

    def __init__(self, calls: pd.DataFrame, layers: Layers, scenario: str | None) -> None:
        self.calls = calls
        self.layers = layers
        names = layers.names
        council = layers.tables.spec
        self.recorded = {
            "model": self._coded("model", names.models, aliases=models_meant(calls["model"].cat.categories, council)),
            "effort": self._coded("effort", names.efforts, aliases={}),
            "harness": self._coded("harness", names.harnesses, aliases={}),
        }
        self.slots, self.candidates, has_slot = candidates_of(calls, council)
        self.cells = seat_cells(layers, [slot.seat for slot in self.slots])

        scenarios = self._named_scenarios(scenario)
        sets = self._named_sets()
        self.why_not_placed = self._why_not_placed(has_slot, scenarios, sets)
        self.is_placed: Flags = pd.isna(self.why_not_placed)
        self.is_of_any_set: Flags = calls["override_set"].isna().to_numpy() & (len(layers.overrides) > 1)

        self.shown_sets = np.where(self.is_of_any_set, ABSENT, sets)
        self.shown_scenarios = np.where(scenarios == FOREIGN, ABSENT, scenarios)
        self.scenarios: Codes = np.where(self.is_placed, scenarios, 0)
        self._sets_before_fitting: Codes = np.where(self.is_placed, sets, DEFAULTS_CODE)
        self.sets = self.likeliest_sets()

    def expected(
        self,
        cells: Cells | None = None,
        sets: Codes | int | None = None,
        scenarios: Codes | int | None = None,
    ) -> Cells:
        """What should run, by call and candidate. Each argument stands in for the attribute of its name."""
        cells = self.cells if cells is None else cells
        sets = self.sets if sets is None else sets
        scenarios = self.scenarios if scenarios is None else scenarios
        places = (np.reshape(sets, (-1, 1)), np.reshape(scenarios, (-1, 1)), self.candidates)
        return {column: cells[column][places] for column in (*PICK, "status")}

    def agrees(self, expected: Cells, fields: Sequence[str] = PICK, calls: Codes | slice = slice(None)) -> Flags:
        """By call and candidate, whether the record is as expected. A field that it lacks is not compared."""
        agreements = []
        for field in fields:
            recorded = self.recorded[field][calls, None]
            agreements.append((recorded == ABSENT) | (recorded == expected[field]))
        return np.asarray(np.all(agreements, axis=0))

    def closest(self, expected: Cells) -> Codes:
        """Each call's likeliest candidate: the one that is most like the record."""
        likeness = np.sum([self.agrees(expected, fields) for fields in (PICK, ["model"], ["harness"])], axis=0)
        # Having any model at all only breaks ties.
        has_model = expected["model"] != ABSENT
        return np.asarray((2 * likeness + has_model).argmax(axis=1))

    def likeliest_sets(self, preferred: Flags | None = None) -> Codes:
        """Each call's set.

        One that `is_of_any_set` gets the first set that has its pick, else the first where its seat falls back, else
        `defaults`. `preferred` marks cells, by set, scenario and slot, that go first among those that have the pick.
        """
        if preferred is None:
            preferred = np.zeros(self.cells["model"].shape, bool)
        sets = self._sets_before_fitting.copy()
        best_fit = np.full(len(sets), NO_FIT)
        unnamed = np.flatnonzero(self.is_of_any_set & self.is_placed)
        for slot_of_call in self.candidates[unnamed].T:
            # A place is a scenario and a slot as one number. The calls in one place are fitted together.
            places = self.scenarios[unnamed] * np.intp(len(self.slots)) + slot_of_call
            for place in np.unique(places).tolist():
                calls = unnamed[places == place]
                scenario, slot = divmod(place, len(self.slots))
                fit, fitting_sets = self._best_fit(calls, scenario, slot, preferred)
                is_better = fit > best_fit[calls]
                best_fit[calls[is_better]] = fit[is_better]
                sets[calls[is_better]] = fitting_sets[is_better]
        return sets

    def _best_fit(self, calls: Codes, scenario: int, slot: int, preferred: Flags) -> tuple[Codes, Codes]:
        """For each of some calls in one place: how well the best set fits it, and which set that is."""
        set_codes = np.append(DEFAULTS_CODE, self.layers.set_codes)
        by_set = {column: self.cells[column][set_codes, scenario, slot] for column in (*PICK, "status")}
        by_set["preferred"] = preferred[set_codes, scenario, slot]
        # Thousands of hosts have only a few picks between them, so the first with each pick stands for the rest.
        distinct = pd.DataFrame(by_set).drop_duplicates()
        offered = {column: distinct[column].to_numpy() for column in by_set}

        # By call and distinct offer.
        has_pick = self.agrees(offered, calls=calls)
        fit = np.select(
            [has_pick & offered["preferred"], has_pick, offered["status"] == STATUSES.index(FALLS_BACK)],
            [HAS_PICK_AND_PREFERRED, HAS_PICK, SEAT_FALLS_BACK],
            default=NO_FIT,
        )
        set_of_offer = set_codes[distinct.index]
        return fit.max(axis=1), set_of_offer[fit.argmax(axis=1)]

    def _named_scenarios(self, given: str | None) -> Codes:
        """Each call's own scenario, else the given one, else its trace's."""
        names = self.layers.names
        given_code = names.scenarios.index(self.layers.tables.spec.scenario_named(given)) if given else ABSENT
        return coalesce(
            self._coded("scenario", names.scenarios, aliases=names.columns),
            np.array(given_code, np.int16),
            self._coded("trace_scenario", names.scenarios, aliases=names.columns),
        )

    def _named_sets(self) -> Codes:
        """Each call's own set, or `ABSENT` if that was not given. With none, the only given set, else `defaults`."""
        layers = self.layers
        column = self.calls["override_set"]
        if_unnamed = layers.set_codes[0] if len(layers.overrides) == 1 else DEFAULTS_CODE
        named = codes_in(pd.Categorical(column), layers.sets.categories.tolist())
        return np.where(column.isna(), if_unnamed, named)

    def _why_not_placed(self, has_slot: Flags, scenarios: Codes, sets: Codes) -> Texts:
        calls = self.calls
        jobs = self.layers.tables.spec.jobs
        is_deterministic = calls["job"].isin([name for name, job in jobs.items() if job.tier == DETERMINISTIC])
        names_no_pick = calls[list(PICK)].isna().all(axis=1)
        reasons = {
            NO_MODEL_RAN: (names_no_pick & is_deterministic).to_numpy(),
            "the record names no model": calls["model"].isna().to_numpy(),
            "the record names no job or seat": (calls["job"].isna() & calls["seat"].isna()).to_numpy(),
            "the council has no such job or seat": ~has_slot,
            "the record names no scenario: give one": scenarios == ABSENT,
            "the council has no such scenario": scenarios == FOREIGN,
            "its override set was not given": sets == ABSENT,
        }
        found_here = first_that_holds(reasons, otherwise=None)
        return np.where(calls["set_aside"].notna(), plain_values(calls["set_aside"]), found_here)

    def _coded(self, column: str, names: Sequence[str], aliases: Mapping[str, str]) -> Codes:
        """A column as codes into `names`. `aliases` give the name that each other spelling stands for."""
        code_of = {alias: names.index(name) for alias, name in aliases.items()}
        code_of |= {name: code for code, name in enumerate(names)}
        values = self.calls[column].cat
        table = [code_of.get(written, FOREIGN) for written in values.categories]
        return look_up(np.array(table, np.int16), values.codes.to_numpy())


def models_meant(recorded: Iterable[str], council: Spec) -> dict[str, str]:
    """The council's model for each recorded name that is one of its spellings."""
    known = Known(council.stated)
    model_of = {spelling: model for model in council.models for spelling in known.spellings(offer_of(council, model))}
    return {name: model_of[spelling] for name in recorded if (spelling := best_match(name, model_of))}


def first_that_holds(conditions: Mapping[str, Flags], otherwise: str | None) -> Texts:
    """For each call, the first text whose condition is true of it."""
    texts = np.array([*conditions, otherwise], object)
    chosen: Codes = np.select(list(conditions.values()), list(range(len(conditions))), default=len(conditions))
    by_call: Texts = texts.take(chosen)
    return by_call
