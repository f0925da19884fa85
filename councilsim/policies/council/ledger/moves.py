"""Which recorded calls a change would move, and what their tokens cost before and after."""

import math

import numpy as np
import pandas as pd

from councilsim.core.frames import categorical, frame_of, plain_values, records, text_column
from councilsim.core.precedence import Flags
from councilsim.core.tokens import TOKEN_KINDS, Tokens
from councilsim.core.words import counted
from councilsim.io.ledger.tally import summed
from councilsim.models.known import Known
from councilsim.policies.council.budget.prices import Dollars, call_price, price_assumptions, price_day
from councilsim.policies.council.budget.workload import Workload
from councilsim.policies.council.ledger.placement import PICK, REQUEST_TOKENS, Placement, models_meant
from councilsim.policies.council.review.change import CouncilSides
from councilsim.policies.council.rules.offers import offer_of
from councilsim.policies.council.rules.seats import seat_cells
from councilsim.policies.council.rules.spec import Seat, Spec
from councilsim.policies.council.rules.tables import Cells
from councilsim.review.ledger.moved import NO_TOKENS, MovedCalls
from councilsim.review.ledger.traffic import requests_for


def moved_calls(change: CouncilSides, calls: pd.DataFrame, scenario: str | None, pricing: Workload) -> MovedCalls:
    """The tallied `calls` whose pick the change would move, with the price of their tokens on either side.

    `scenario` is for the calls that name none, and `pricing` is the workload whose prices are used.
    """
    placement = Placement(calls, change.before.layers, scenario)
    rows = _moving_calls(change, placement)
    reasons: dict[str, None] = {}
    rows["cost_old"] = _costs(rows, "recorded_model", pricing, change.old, reasons)
    rows["cost_new"] = _costs(rows, "model_new", pricing, change.new, reasons)
    rows["effort_unpriced"] = plain_values(rows["effort_old"]) != plain_values(rows["effort_new"])

    assumptions = [
        *price_assumptions(pricing, change.new),
        f"The new model is taken to use the recorded tokens, in requests of at most {REQUEST_TOKENS:,}.",
        "A change of effort is not priced.",
        *reasons,
    ]
    of_any_set = int(calls["count"][placement.is_placed & placement.is_of_any_set].sum())
    if of_any_set:
        assumptions.append(
            f"Hosts were not told apart in {counted(of_any_set, 'call')} with no set. "
            "Such a call is taken to move if it would on any host that has its recorded pick."
        )
    return MovedCalls(
        rows=rows,
        placed=int(calls["count"][placement.is_placed].sum()),
        recorded=int(calls["count"].sum()),
        assumptions=tuple(assumptions),
    )


def _moving_calls(change: CouncilSides, placement: Placement) -> pd.DataFrame:
    """The rows of `MovedCalls.frame`, less the costs."""
    calls = placement.calls
    names = change.after.layers.names
    new_seats = [change.new.all_seats.get(slot.name or "", Seat(slot.seat.job)) for slot in placement.slots]
    new_cells = seat_cells(change.after.layers, new_seats)
    # A call that several sets could have made is taken to move if it would in any of them.
    sets = placement.likeliest_sets(preferred=_picks_differ(placement.cells, new_cells))

    # By call and candidate.
    old_candidates = placement.expected(sets=sets)
    new_candidates = placement.expected(cells=new_cells, sets=sets)
    closest = (np.arange(len(calls)), placement.closest(old_candidates))
    moves = placement.is_placed & _picks_differ(old_candidates, new_candidates)[closest]

    # By moving call.
    old = names.decode({field: old_candidates[field][closest][moves] for field in PICK})
    new = names.decode({field: new_candidates[field][closest][moves] for field in PICK})
    slots = placement.candidates[closest][moves]
    columns = {
        "scenario": categorical(placement.scenarios[moves], names.scenarios),
        "job": text_column([slot.seat.job for slot in placement.slots]).take(slots),
        "seat": calls["seat"].array[moves],
        "recorded_model": calls["model"].array[moves],
        "model_old": old["model"],
        "model_new": new["model"],
        "effort_old": old["effort"],
        "effort_new": new["effort"],
        **{name: calls[name].array[moves] for name in ("count", "with_tokens", *TOKEN_KINDS, "first")},
    }
    return summed(frame_of(columns)).drop(columns="first")


def _picks_differ(old: Cells, new: Cells) -> Flags:
    return np.asarray(np.any([old[field] != new[field] for field in PICK], axis=0))


def _costs(rows: pd.DataFrame, column: str, pricing: Workload, council: Spec, reasons: dict[str, None]) -> Dollars:
    """What each row's tokens cost on the model in one of its columns. Where that is NaN, why is added to `reasons`."""
    costs = np.full(len(rows), np.nan)
    meant = models_meant(rows[column].dropna().unique(), council)
    for index, row in enumerate(records(rows)):
        if row["with_tokens"] < row["count"]:
            reasons[NO_TOKENS] = None
        if row[column] is None or not row["with_tokens"]:
            continue
        model = meant.get(row[column], row[column])
        requests = requests_for(sum(row[kind] for kind in TOKEN_KINDS), REQUEST_TOKENS)
        costs[index] = call_price(pricing, council, model, Tokens.of(row, requests))
        if math.isnan(costs[index]) and price_day(pricing, council):
            reasons[f"Unpriced: {Known(council.stated).why_unpriced(offer_of(council, model))}"] = None
    return costs
