"""The price of a call. What cannot be priced is unknown, never zero."""

import math
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Any

from councilsim.core.words import first_few
from councilsim.policies.council.budget.workload import TOKEN_KINDS, Tokens, Workload

MILLION = 1e6


def call_price(workload: Workload, vendor_ids: Mapping[str, str], model: str, tokens: Tokens | None) -> float:
    """Dollars before any effort multiplier, or NaN."""
    vendor_id = vendor_ids.get(model, model)
    if rates := workload.prices.get(model, workload.prices.get(vendor_id)):
        if tokens is None:
            return math.nan if any(rates) else 0.0
        return sum(rate * count for rate, count in zip(rates, tokens)) / MILLION
    if tokens is None or workload.priced_on is None:
        return math.nan
    return _listed_price(vendor_id, tokens, workload.priced_on)


@lru_cache(maxsize=4096)
def _listed_price(vendor_id: str, tokens: Tokens, day: date) -> float:
    from genai_prices import Usage, calc_price

    # Some rates rise with the size of one request, so price a request and multiply.
    fresh, output, read, written = (count / tokens.requests for count in tokens[: len(TOKEN_KINDS)])
    usage = Usage(
        input_tokens=fresh + read + written + ROUNDING_ROOM,
        output_tokens=output,
        cache_read_tokens=read,
        cache_write_tokens=written,
    )
    try:
        price = calc_price(
            usage, vendor_id, genai_request_timestamp=datetime(day.year, day.month, day.day, 12, tzinfo=UTC)
        )
    except LookupError:
        return math.nan
    # The library also matches by prefix, which would give a misspelt name a price.
    exact = vendor_id in (price.model.id, *_exact_names(price.model.match))
    return float(price.total_price) * tokens.requests if exact else math.nan


# The library refuses cached tokens that exceed the input, as a rounded sum of fractions can make them.
ROUNDING_ROOM = 1e-7


def _exact_names(clause: Any) -> Iterator[str]:
    if hasattr(clause, "equals"):
        yield clause.equals
    for part in getattr(clause, "or_", ()):
        yield from _exact_names(part)


def price_assumptions(workload: Workload) -> list[str]:
    """Where prices come from, in words."""
    said = [
        f"Prices are list prices in US dollars from genai-prices, as of {workload.priced_on}."
        if workload.priced_on
        else "The workload pins no date (priced_on), so list prices are not used."
    ]
    if workload.prices:
        said.append(f"The workload gives its own prices for {first_few(workload.prices, 8)}.")
    return said
