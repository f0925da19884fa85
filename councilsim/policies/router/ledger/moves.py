"""Where a change to a router would send the recorded calls."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from councilsim.core.frames import from_rows, records, with_numbers
from councilsim.core.tokens import TOKEN_KINDS, Tokens
from councilsim.io.ledger.tally import summed
from councilsim.models.known import Known
from councilsim.models.prices import list_prices_in_words
from councilsim.policies.router.ledger.compare import Placer
from councilsim.policies.router.review.run import RouterRun
from councilsim.policies.router.rules.candidates import Candidate, Candidates, Pick, turns_of
from councilsim.policies.router.rules.offers import offer_of
from councilsim.policies.router.rules.respelling import respellings, respelt
from councilsim.policies.router.rules.wildcards import list_for
from councilsim.review.ledger.moved import NO_TOKENS, MovedCalls

TEXT = ("job", "recorded_model", "provider_old", "provider_new", "model_old", "model_new", "effort_old", "effort_new")
AMOUNTS = ("count", "with_tokens", *TOKEN_KINDS)
ASSUMPTIONS = (
    "A call that ran on a fallback is taken to meet the same failures again.",
    "The new model is taken to use the recorded tokens. A change of effort is not priced.",
)


def moved_calls(before: RouterRun, after: RouterRun, calls: pd.DataFrame) -> MovedCalls:
    """The tallied `calls` that the new router would serve with another candidate, or not at all."""
    placer = Placer(before.lists, before.sets)
    sides = (Known(before.stated), Known(after.stated))
    placed_calls = 0
    rows = []
    reasons: dict[str, None] = {}
    for row in records(calls):
        placed = placer.place(row)
        was = placed.served_by
        if was is None:
            continue
        placed_calls += row["count"]
        new_list = list_for(row["job"], after.sets.get(placed.override_set, after.lists.jobs)) or ()
        for now, share in _destinations(was, placed.candidates, new_list):
            costs = [_cost(known, candidate, row, reasons) * share for known, candidate in zip(sides, (was, now))]
            picks = (*pair for pair in zip(was.pick, now.pick if now else (None,) * 3))
            rows.append((row["job"], row["model"], *picks, *(row[name] * share for name in AMOUNTS), *costs))

    assumptions = (list_prices_in_words(sides[1].day), *ASSUMPTIONS, *reasons)
    return MovedCalls(_as_frame(rows), placed_calls, int(calls["count"].sum()), assumptions)


def _destinations(was: Candidate, old: Candidates, new: Candidates) -> Iterator[tuple[Candidate | None, float]]:
    """Where the calls of one candidate go, if they do not stay, each with its share of them. None is nowhere."""
    spellings = respellings(old, new)
    old = respelt(old, spellings)
    (was,) = respelt((was,), spellings)
    old_shares, new_shares = (_shares_once_it_is_reached(was, old, candidates) for candidates in (old, new))
    if not new_shares:
        yield None, 1.0
        return

    # A wildcard's pick was filled in from the record, and stands or falls with its pattern.
    pick = was.pick if was.pick in old_shares else next(each.pick for each in old if each.where == was.where)
    leaving = max(1 - new_shares.get(pick, 0) / old_shares[pick], 0)
    gains = {other: share - old_shares.get(other, 0) for other, share in new_shares.items()}
    total_gain = sum(gain for gain in gains.values() if gain > 0)
    candidate_of = {each.pick: each for each in reversed(new)}
    for other, gain in gains.items():
        if gain > 0 and not math.isclose(1 - leaving, 1):
            yield candidate_of[other], leaving * gain / total_gain


def _shares_once_it_is_reached(was: Candidate, old: Candidates, candidates: Candidates) -> dict[Pick, float]:
    """Who serves a list, once all that came before a candidate in the old list has failed."""
    failed = [each for each in old if (each.rank, not each.weight) < (was.rank, not was.weight)]
    failed_picks = {each.pick for each in failed} - {was.pick}
    # Its own provider was up, so there only a model failed.
    down = {each.provider for each in failed} - {was.provider}
    left = tuple(each for each in candidates if each.provider not in down and each.pick not in failed_picks)
    return turns_of(left)[0].shares()


def _cost(known: Known, candidate: Candidate | None, row: Mapping[str, Any], reasons: dict[str, None]) -> float:
    """What a row's tokens cost on a candidate. If that is not known, why not is added to `reasons`."""
    if row["with_tokens"] < row["count"]:
        reasons[NO_TOKENS] = None
    if candidate is None or not row["with_tokens"]:
        return math.nan
    offer = offer_of(candidate)
    cost = known.price(offer, Tokens.of(row, requests=row["with_tokens"]))
    if math.isnan(cost):
        reasons[f"Unpriced: {known.why_unpriced(offer)}"] = None
    return cost


def _as_frame(rows: list[tuple[Any, ...]]) -> pd.DataFrame:
    """Rows that differ only in what is not shown are added up, and calls are rounded to whole ones."""
    numbers = (*AMOUNTS, "cost_old", "cost_new")
    frame = with_numbers(from_rows(rows, (*TEXT, *numbers)), **dict.fromkeys(numbers, "float64"))
    frame = summed(frame.assign(first=0)).drop(columns="first")
    frame[["count", "with_tokens"]] = frame[["count", "with_tokens"]].round().astype("int64")
    efforts = frame[["effort_old", "effort_new"]].astype(object).fillna("")
    frame["effort_unpriced"] = (efforts["effort_old"] != efforts["effort_new"]) & frame["model_new"].notna()
    return frame[frame["count"] > 0].reset_index(drop=True)
