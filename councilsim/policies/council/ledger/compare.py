"""Recorded calls against what the council says that they should have been."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from councilsim.core.frames import categorical, frame_of, look_up, plain_values, text_column
from councilsim.core.precedence import ABSENT, Flags, only_where
from councilsim.io.ledger.tally import summed
from councilsim.policies.council.ledger.placement import (
    DEFAULTS_CODE,
    FOREIGN,
    PICK,
    Placement,
    Texts,
    first_that_holds,
)
from councilsim.policies.council.rules.spec import FALLS_BACK, STATUSES
from councilsim.policies.council.rules.tables import Cells
from councilsim.review.ledger.outcome import DRIFT, MATCH, NOT_COMPARED

VERDICTS = (MATCH, DRIFT, NOT_COMPARED)
# Among more sets than this, one would explain a drift by chance.
FEW_SETS = 5


def compared_calls(placement: Placement) -> pd.DataFrame:
    """The rows of a replay: each distinct call beside what should have run, with a verdict and its cause."""
    calls = placement.calls
    names = placement.layers.names
    # By call and candidate. All else here is by call.
    expected = placement.expected()
    matches = placement.agrees(expected).any(axis=1)

    may_fall_back = (expected["status"] == STATUSES.index(FALLS_BACK)).any(axis=1)
    fell_back = placement.is_placed & may_fall_back & ~matches
    is_compared = placement.is_placed & ~fell_back
    drifted = is_compared & ~matches

    verdict = np.full(len(calls), VERDICTS.index(NOT_COMPARED))
    verdict[is_compared] = VERDICTS.index(MATCH)
    verdict[drifted] = VERDICTS.index(DRIFT)
    cause = placement.why_not_placed.copy()
    cause[fell_back] = "the seat falls back, to no council model"
    cause[drifted] = _likely_causes(placement, expected)[drifted]

    closest = (np.arange(len(calls)), placement.closest(expected))
    picks = names.decode({field: only_where(is_compared, expected[field][closest]) for field in PICK})
    columns = {
        "override_set": categorical(placement.shown_sets, placement.layers.sets),
        "scenario": categorical(placement.shown_scenarios, names.scenarios),
        "job": text_column(_jobs(placement)),
        "seat": calls["seat"].array,
        **{f"expected_{field}": picks[field] for field in PICK},
        **{field: calls[field].array for field in PICK},
        "verdict": categorical(verdict, VERDICTS),
        "cause": text_column(cause.tolist()),
        "count": calls["count"].array,
        "first": calls["first"].array,
    }
    return summed(frame_of(columns))


def _jobs(placement: Placement) -> list[str | None]:
    """Each call's job: that of its slots if it is placed, and otherwise the one that it names."""
    job_of_slot = np.array([slot.seat.job for slot in placement.slots], object)
    # All the candidates of a call have the same job.
    placed_jobs = job_of_slot[placement.candidates[:, 0]]
    return list(np.where(placement.is_placed, placed_jobs, plain_values(placement.calls["job"])))


def _likely_causes(placement: Placement, expected: Cells) -> Texts:
    """For each call, the first cause that would explain it if it drifted."""
    layers = placement.layers
    model = placement.recorded["model"]
    harness = placement.recorded["harness"]
    harness_of_model = look_up(layers.tables.harness, np.where(model == FOREIGN, ABSENT, model))
    expects_no_model = (expected["model"] == ABSENT).all(axis=1)
    default = layers.tables.spec.default
    default_pick = {
        "model": np.array(layers.names.models.index(default.model)),
        "effort": np.array(layers.names.efforts.index(default.effort)),
    }

    def ran(picks: Cells, fields: Sequence[str] = PICK) -> Flags:
        return np.asarray(placement.agrees(picks, fields).any(axis=1))

    causes = {
        "ran a model that the council does not have": model == FOREIGN,
        "ran where no model should: the leg is absent, or the job is deterministic": expects_no_model,
        "ran on a harness that is not its model's": (harness != ABSENT) & (harness != harness_of_model),
        "ran the table default, as if the override were ignored": ran(placement.expected(sets=DEFAULTS_CODE)),
    }
    for code, name in enumerate(layers.names.table_scenarios):
        causes[f"ran its {name} pick, as if the host were {name}"] = ran(placement.expected(scenarios=code))
    causes["ran the right model at another effort"] = ran(expected, ["model"])
    causes["ran the harness default, as if no table had the job"] = ran(default_pick, ["model", "effort"])
    if len(layers.overrides) <= FEW_SETS:
        for code, name in zip(layers.set_codes.tolist(), layers.overrides.sets):
            causes[f"ran the pick of the set {name}"] = ran(placement.expected(sets=code))
    return first_that_holds(causes, otherwise="ran a pick that no layer offers, so its caller may bypass the council")
