"""Which recorded calls a change would move, and what their tokens cost before and after."""

from dataclasses import dataclass
from math import ceil, nan
from typing import Any

import numpy as np
import pandas as pd

from councilsim.core.blocks import Block, Heading, Table, Text
from councilsim.core.frames import categorical, frame_of, records, text_column
from councilsim.core.precedence import only_where
from councilsim.core.words import counted, dollars, percent
from councilsim.policies.council.budget.prices import call_price, price_assumptions
from councilsim.policies.council.budget.workload import TOKEN_KINDS, Tokens, Workload, assumed
from councilsim.policies.council.ledger.placement import PICK, Placement
from councilsim.policies.council.ledger.tally import summed
from councilsim.policies.council.review.change import CouncilSides
from councilsim.policies.council.rules.seats import seat_cells
from councilsim.policies.council.rules.spec import Seat
from councilsim.policies.council.views.grouping import table_of
from councilsim.render.result import Result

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

    def blocks(self) -> list[Block]:
        heading = Heading("Recorded calls")
        frame = self.frame().sort_values("count", ascending=False, kind="stable")
        outside = self.recorded - self.placed
        text = f"{self.moved:,} of {counted(self.placed, 'recorded call')} would move"
        text += f" ({percent(self.share)})." if self.placed else "."
        if outside:
            text += f" {counted(outside, 'other record')} could not be placed; replay says why."
        if not len(frame):
            return [heading, Text(text)]
        priced = frame.dropna(subset=["cost_old", "cost_new"])
        if calls := int(priced["with_tokens"].sum()):
            before, after = (dollars(priced[f"cost_{side}"].sum()) for side in ("old", "new"))
            text += f" The tokens of {calls:,} of them cost {before} before and {after} after"
            text += ", plus changes of effort that are not priced." if priced["effort_unpriced"].any() else "."
        if calls < self.moved:
            text += f" {self.moved - calls:,} are unpriced."
        rows = [
            row
            | {"seat or job": row["seat"] or row["job"], "calls": row["count"]}
            | {
                side: " ".join(filter(None, (row[f"model_{key}"], row[f"effort_{key}"])))
                for side, key in (("before", "old"), ("after", "new"))
            }
            for row in records(frame)
        ]
        table = table_of(
            rows, "seat or job", "scenario", "before", "after", "calls", "cost_old", "cost_new", "effort_unpriced"
        )
        return [heading, Text(text), Table(table), *assumed(self.assumptions)]

    def details(self) -> dict[str, object]:
        return {"share_moved": self.share, "ledger": self.frame(), "ledger_assumptions": self.assumptions}


def traffic(change: CouncilSides, calls: pd.DataFrame, scenario: str | None, pricing: Workload) -> Traffic:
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
