"""Which recorded calls a change would move, and what their tokens cost before and after."""

from dataclasses import dataclass
from math import ceil, nan
from typing import Any

import numpy as np
import pandas as pd

from councilsim.budgeting.prices import call_price, price_assumptions
from councilsim.budgeting.workload import TOKEN_KINDS, Tokens, Workload
from councilsim.council.change import CouncilChange
from councilsim.council.seats import seat_cells
from councilsim.council.spec import Seat
from councilsim.errors import counted
from councilsim.frames import categorical, frame_of, records, text_column
from councilsim.precedence import only_where
from councilsim.result import Result
from councilsim.review.placement import PICK, Placement
from councilsim.review.tally import summed

REQUEST_TOKENS = 100_000


@dataclass(frozen=True, repr=False, eq=False)
class Traffic(Result):
    """`placed` counts the recorded calls that belong to a seat or job of the old council, of all `recorded`."""

    rows: pd.DataFrame
    placed: int
    recorded: int
    assumptions: tuple[str, ...]

    def frame(self) -> pd.DataFrame:
        """The calls that move. A cost is missing where a model is unpriced or no tokens were recorded."""
        return self.rows.copy(deep=False)

    @property
    def moved(self) -> int:
        """How many recorded calls would move."""
        return int(self.rows["count"].sum())

    @property
    def share(self) -> float:
        """The share of the placed calls that would move."""
        return self.moved / self.placed if self.placed else nan


def traffic(change: CouncilChange, calls: pd.DataFrame, scenario: str | None, pricing: Workload) -> Traffic:
    """The tallied `calls` whose pick the change would move, with the price of their tokens on either side."""
    placement = Placement(calls, change.before.layers, scenario)
    names = change.after.layers.names
    seats = [change.new.all_seats.get(name or "", Seat(seat.job)) for name, seat in placement.slots]
    new_cells = seat_cells(change.after.layers, seats)
    # A call that several sets could have made is taken to move if it would in any of them.
    cell_moves = np.any([placement.cells[field] != new_cells[field] for field in PICK], axis=0)
    sets = placement.likeliest_sets(preferred=cell_moves)
    old = placement.expected(sets=sets)
    new = placement.expected(new_cells, sets)
    at = np.arange(len(calls)), placement.closest(old)
    moves = placement.placed & np.any([old[field][at] != new[field][at] for field in PICK], axis=0)

    slots = placement.candidates[at][moves]
    picks = {"old": old, "new": new}
    columns = {
        "scenario": categorical(placement.scenarios[moves], names.scenarios),
        "job": text_column([seat.job for _, seat in placement.slots]).take(slots),
        "seat": calls["seat"].array[moves],
        "recorded_model": calls["model"].array[moves],
    } | {
        f"{field}_{side}": names.decode({field: only_where(moves, picks[side][field][at])[moves]})[field]
        for field in ("model", "effort")
        for side in picks
    }
    totals = {name: calls[name].array[moves] for name in ("count", "with_tokens", *TOKEN_KINDS, "first")}
    rows = summed(frame_of(columns | totals)).drop(columns="first")

    def cost(row: dict[str, Any], model: str | None, vendor_ids: Any) -> float:
        if model is None or not row["with_tokens"]:
            return nan
        counts = [row[kind] for kind in TOKEN_KINDS]
        requests = max(ceil(sum(counts) / REQUEST_TOKENS), 1)
        return call_price(pricing, vendor_ids, model, Tokens(*counts, requests))  # type: ignore[call-arg]

    listed = records(rows)
    rows["cost_old"] = np.array([cost(row, row["recorded_model"], change.old.vendor_ids) for row in listed], float)
    rows["cost_new"] = np.array([cost(row, row["model_new"], change.new.vendor_ids) for row in listed], float)
    rows["effort_unpriced"] = np.array([row["effort_old"] != row["effort_new"] for row in listed], bool)
    assumptions = [
        *price_assumptions(pricing),
        f"The new model is taken to use the recorded tokens, in requests of at most {REQUEST_TOKENS:,}.",
        "A change of effort is not priced.",
    ]
    if unnamed := int(calls["count"][placement.placed & placement.of_any_set].sum()):
        assumptions.append(
            f"Hosts were not told apart in {counted(unnamed, 'call')} with no set. "
            "Such a call is taken to move if it would on any host that has its recorded pick."
        )
    return Traffic(rows, int(calls["count"][placement.placed].sum()), int(calls["count"].sum()), tuple(assumptions))
