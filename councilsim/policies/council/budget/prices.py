"""The price of a call. What cannot be priced is unknown, never zero."""

import math
from datetime import date

import numpy as np
from numpy.typing import NDArray

from councilsim.core.precedence import Codes
from councilsim.core.tokens import Tokens, cost_at
from councilsim.core.words import first_few
from councilsim.models.identity import best_match
from councilsim.models.known import Known
from councilsim.models.prices import list_prices_in_words
from councilsim.policies.council.budget.plan import Plan
from councilsim.policies.council.budget.workload import Workload
from councilsim.policies.council.rules.offers import offer_of
from councilsim.policies.council.rules.spec import Spec

Dollars = NDArray[np.float64]

MOST_NAMED = 8


def step_prices(plan: Plan) -> Dollars:
    """The dollars of one call, by set, scenario and step, with its effort's multiplier. NaN where unknown."""
    workload = plan.workload
    names = plan.layers.names
    council = plan.layers.tables.spec
    models = plan.cells["model"]

    # By step and model. `ABSENT` is -1, so a spare NaN at the end serves the cells that have no model.
    table = np.full((len(plan.steps), len(names.models) + 1), np.nan)
    for index, step in enumerate(plan.steps):
        for model in _codes_in_use(models[..., index]):
            table[index, model] = call_price(workload, council, names.models[model], step.tokens)
    prices: Dollars = table[np.arange(len(plan.steps)), models]
    if not workload.efforts:
        return prices

    # By effort, with the same spare NaN.
    multipliers = np.array([*(workload.efforts.get(effort, np.nan) for effort in names.efforts), np.nan])
    # A free model is free even at an effort that has no multiplier.
    return np.where(prices == 0, 0, prices * multipliers.take(plan.cells["effort"]))


def _codes_in_use(codes: Codes) -> list[int]:
    """The distinct codes, less `ABSENT`."""
    # Shifted up by one, since `bincount` takes no negative number.
    uses = np.bincount(codes.ravel("K") + 1)[1:]
    return [code for code, count in enumerate(uses) if count]


def call_price(workload: Workload, council: Spec, model: str, tokens: Tokens | None) -> float:
    """One call's dollars before any effort multiplier, or NaN.

    The workload's own prices beat the project file's, which beat list prices.
    """
    known = Known(council.stated)
    offer = offer_of(council, model)
    own_name = best_match(offer.vendor_id or model, workload.prices)
    rates = workload.prices.get(model) or workload.prices.get(own_name or "") or known.own_rates(offer)
    if rates is not None:
        return cost_at(rates, tokens)
    day = price_day(workload, council)
    return math.nan if day is None else known.price(offer, tokens, day)


def price_day(workload: Workload, council: Spec) -> date | None:
    """The day of the list prices: the workload's, or else the project's. With neither, they are not used."""
    return workload.priced_on or council.stated.as_of


def price_assumptions(workload: Workload, council: Spec) -> list[str]:
    """Sentences that say where prices come from."""
    day = price_day(workload, council)
    sentences = [
        list_prices_in_words(day) if day else "The workload pins no date (priced_on), so list prices are not used."
    ]
    if workload.prices:
        sentences.append(f"The workload gives its own prices for {first_few(workload.prices, MOST_NAMED)}.")
    return [*sentences, *Known(council.stated).own_prices_in_words(offer_of(council, each) for each in council.models)]


def cost_assumptions(workload: Workload, council: Spec) -> list[str]:
    """Sentences that say all that a workload's cost rests on: its own assumptions, prices, efforts and tokens."""
    sentences = [*workload.assumptions, *price_assumptions(workload, council)]
    if workload.efforts:
        multipliers = ", ".join(f"{effort} ×{multiplier:g}" for effort, multiplier in workload.efforts.items())
        sentences.append(f"Effort multiplies a call's cost: {multipliers}. Any other effort is unpriced.")
    else:
        sentences.append(
            "Effort is not priced: the workload gives no multipliers, so a change of effort has no known cost."
        )
    without_tokens = [step.name for step in workload.steps if step.tokens is None]
    if without_tokens:
        names = first_few(without_tokens, MOST_NAMED)
        sentences.append(f"No tokens are given for {names}, so their calls are unpriced.")
    return sentences
