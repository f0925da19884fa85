"""The price of a call. What cannot be priced is unknown, never zero."""

import math
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime, time
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from councilsim.core.precedence import Codes
from councilsim.core.words import first_few
from councilsim.policies.council.budget.plan import Plan
from councilsim.policies.council.budget.workload import Tokens, Workload

Dollars = NDArray[np.float64]

MILLION = 1e6
NOON = time(12, tzinfo=UTC)
# genai-prices refuses cached tokens that exceed the input, as a rounded sum of fractions can make them.
ROUNDING_ROOM = 1e-7
MOST_NAMED = 8


def step_prices(plan: Plan) -> Dollars:
    """The dollars of one call, by set, scenario and step, with its effort's multiplier. NaN where unknown."""
    workload = plan.workload
    names = plan.layers.names
    vendor_ids = plan.layers.tables.spec.vendor_ids
    models = plan.cells["model"]

    # By step and model. `ABSENT` is -1, so a spare NaN at the end serves the cells that have no model.
    table = np.full((len(plan.steps), len(names.models) + 1), np.nan)
    for index, step in enumerate(plan.steps):
        for model in _codes_in_use(models[..., index]):
            table[index, model] = call_price(workload, vendor_ids, names.models[model], step.tokens)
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


def call_price(workload: Workload, vendor_ids: Mapping[str, str], model: str, tokens: Tokens | None) -> float:
    """One call's dollars before any effort multiplier, or NaN. The workload's own prices beat list prices."""
    vendor_id = vendor_ids.get(model, model)
    own_rates = workload.prices.get(model, workload.prices.get(vendor_id))
    if tokens is None:
        is_free = own_rates is not None and not any(own_rates)
        return 0.0 if is_free else math.nan
    if own_rates is not None:
        return sum(rate * count for rate, count in zip(own_rates, tokens.counts)) / MILLION
    if workload.priced_on is None:
        return math.nan
    return _list_price(vendor_id, tokens, workload.priced_on)


@lru_cache(maxsize=4096)
def _list_price(vendor_id: str, tokens: Tokens, day: date) -> float:
    # It is slow to import, and most commands price nothing.
    from genai_prices import Usage, calc_price

    # Some rates rise with the size of one request, so price a request and multiply.
    fresh = tokens.input / tokens.requests
    cache_read = tokens.cache_read / tokens.requests
    cache_write = tokens.cache_write / tokens.requests
    request = Usage(
        input_tokens=fresh + cache_read + cache_write + ROUNDING_ROOM,
        output_tokens=tokens.output / tokens.requests,
        cache_read_tokens=cache_read,
        cache_write_tokens=cache_write,
    )
    try:
        price = calc_price(request, vendor_id, genai_request_timestamp=datetime.combine(day, NOON))
    except LookupError:
        return math.nan
    # The library also matches by prefix, which would give a misspelt name a price.
    if vendor_id not in (price.model.id, *_exact_names(price.model.match)):
        return math.nan
    return float(price.total_price) * tokens.requests


def _exact_names(clause: object) -> Iterator[str]:
    """The names that one of genai-prices' matching clauses accepts letter for letter."""
    if hasattr(clause, "equals"):
        yield clause.equals
    for alternative in getattr(clause, "or_", ()):
        yield from _exact_names(alternative)


def price_assumptions(workload: Workload) -> list[str]:
    """Sentences that say where prices come from."""
    if workload.priced_on:
        sentences = [f"Prices are list prices in US dollars from genai-prices, as of {workload.priced_on}."]
    else:
        sentences = ["The workload pins no date (priced_on), so list prices are not used."]
    if workload.prices:
        sentences.append(f"The workload gives its own prices for {first_few(workload.prices, MOST_NAMED)}.")
    return sentences


def cost_assumptions(workload: Workload) -> list[str]:
    """Sentences that say all that a workload's cost rests on: its own assumptions, prices, efforts and tokens."""
    sentences = [*workload.assumptions, *price_assumptions(workload)]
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
