"""Which recorded calls a change would move, and what their tokens cost before and after."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from councilsim.core.blocks import Block, Format, Heading, Table, Text, with_formats
from councilsim.core.frames import categorical, frame_of, plain_values, records, text_column
from councilsim.core.precedence import Flags
from councilsim.core.words import counted, dollars, percent
from councilsim.policies.council.budget.prices import Dollars, call_price, price_assumptions
from councilsim.policies.council.budget.workload import TOKEN_KINDS, Tokens, Workload, assumed
from councilsim.policies.council.ledger.placement import Placement
from councilsim.policies.council.ledger.replay_view import pick_words
from councilsim.policies.council.ledger.tally import PICK, summed
from councilsim.policies.council.review.change import CouncilSides
from councilsim.policies.council.rules.seats import seat_cells
from councilsim.policies.council.rules.spec import Seat
from councilsim.policies.council.rules.tables import Cells
from councilsim.render.result import Result

# A ledger does not say how its tokens were split into requests, on which some rates depend.
REQUEST_TOKENS = 100_000
FORMATS: dict[str, Format] = {
    "recorded_model": "model",
    "model_old": "model",
    "model_new": "model",
    "cost_old": "dollars",
    "cost_new": "dollars",
}


@dataclass(frozen=True, repr=False, eq=False)
class Traffic(Result):
    """The recorded calls that a change would move to another pick. It is a diff's `traffic`.

    Attributes:
        rows: The calls that move, as `frame` describes them.
        placed: How many records belong to a seat or a job of the old council.
        recorded: How many records there are.
        assumptions: Sentences that say what the costs rest on.
    """

    rows: pd.DataFrame
    placed: int
    recorded: int
    assumptions: tuple[str, ...]

    def frame(self) -> pd.DataFrame:
        """A row for each kind of call that moves.

        Returns:
            `scenario`, `job`, `seat`, `recorded_model`, `model_old`, `model_new`, `effort_old` and `effort_new`. Then
            the `count` of calls, how many came `with_tokens`, and their `input`, `output`, `cache_read` and
            `cache_write`. Then `cost_old` and `cost_new`, which are missing where a model is unpriced or no tokens were
            recorded, and `effort_unpriced`, which says that the effort changes too.
        """
        return with_formats(self.rows.copy(), FORMATS)

    @property
    def moved(self) -> int:
        """How many recorded calls would move."""
        return int(self.rows["count"].sum())

    @property
    def share(self) -> float:
        """The share of the placed calls that would move. It is NaN if none is placed."""
        return self.moved / self.placed if self.placed else math.nan

    def blocks(self) -> list[Block]:
        heading = Heading("Recorded calls")
        if self.rows.empty:
            return [heading, Text(self._count_text())]
        rows = self.rows.sort_values("count", ascending=False, kind="stable")
        shown = [
            {
                "seat or job": row["seat"] or row["job"],
                "scenario": row["scenario"],
                "before": pick_words(row["model_old"], row["effort_old"]),
                "after": pick_words(row["model_new"], row["effort_new"]),
                "calls": row["count"],
                "cost_old": row["cost_old"],
                "cost_new": row["cost_new"],
                "effort_unpriced": row["effort_unpriced"],
            }
            for row in records(rows)
        ]
        return [
            heading,
            Text(self._count_text() + self._cost_text()),
            Table(pd.DataFrame(shown), formats=FORMATS),
            *assumed(self.assumptions),
        ]

    def details(self) -> dict[str, object]:
        return {"share_moved": self.share, "ledger": self.frame(), "ledger_assumptions": self.assumptions}

    def _count_text(self) -> str:
        share = f" ({percent(self.share)})" if self.placed else ""
        text = f"{self.moved:,} of {counted(self.placed, 'recorded call')} would move{share}."
        unplaced = self.recorded - self.placed
        if unplaced:
            text += f" {counted(unplaced, 'other record')} could not be placed; replay says why."
        return text

    def _cost_text(self) -> str:
        priced = self.rows.dropna(subset=["cost_old", "cost_new"])
        priced_calls = int(priced["with_tokens"].sum())
        text = ""
        if priced_calls:
            before = dollars(priced["cost_old"].sum())
            after = dollars(priced["cost_new"].sum())
            caveat = ", plus changes of effort that are not priced" if priced["effort_unpriced"].any() else ""
            text += f" The tokens of {priced_calls:,} of them cost {before} before and {after} after{caveat}."
        if priced_calls < self.moved:
            text += f" {self.moved - priced_calls:,} are unpriced."
        return text


def traffic(change: CouncilSides, calls: pd.DataFrame, scenario: str | None, pricing: Workload) -> Traffic:
    """The tallied `calls` whose pick the change would move, with the price of their tokens on either side.

    `scenario` is for the calls that name none, and `pricing` is the workload whose prices are used.
    """
    placement = Placement(calls, change.before.layers, scenario)
    rows = _moving_calls(change, placement)
    rows["cost_old"] = _costs(rows, "recorded_model", pricing, change.old.vendor_ids)
    rows["cost_new"] = _costs(rows, "model_new", pricing, change.new.vendor_ids)
    rows["effort_unpriced"] = plain_values(rows["effort_old"]) != plain_values(rows["effort_new"])

    assumptions = [
        *price_assumptions(pricing),
        f"The new model is taken to use the recorded tokens, in requests of at most {REQUEST_TOKENS:,}.",
        "A change of effort is not priced.",
    ]
    of_any_set = int(calls["count"][placement.is_placed & placement.is_of_any_set].sum())
    if of_any_set:
        assumptions.append(
            f"Hosts were not told apart in {counted(of_any_set, 'call')} with no set. "
            "Such a call is taken to move if it would on any host that has its recorded pick."
        )
    return Traffic(
        rows=rows,
        placed=int(calls["count"][placement.is_placed].sum()),
        recorded=int(calls["count"].sum()),
        assumptions=tuple(assumptions),
    )


def _moving_calls(change: CouncilSides, placement: Placement) -> pd.DataFrame:
    """The rows of `Traffic.frame`, less the costs."""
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


def _costs(rows: pd.DataFrame, model_column: str, pricing: Workload, vendor_ids: Mapping[str, str]) -> Dollars:
    """What each row's tokens cost on the model in one of its columns. NaN where that is unknown."""
    costs = np.full(len(rows), np.nan)
    for index, row in enumerate(records(rows)):
        if row[model_column] is not None and row["with_tokens"]:
            total = sum(row[kind] for kind in TOKEN_KINDS)
            requests = max(math.ceil(total / REQUEST_TOKENS), 1)
            costs[index] = call_price(pricing, vendor_ids, row[model_column], Tokens.of(row, requests))
    return costs
