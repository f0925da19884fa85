"""List prices, from genai-prices. What cannot be priced is unknown, never zero."""

import math
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from functools import cache, lru_cache

lazy from genai_prices import Usage
lazy from genai_prices.data import providers
lazy from genai_prices.types import ModelInfo, Provider

from councilsim.core.tokens import Tokens
from councilsim.models.identity import Identity, identity_of
from councilsim.models.spelling import spelling_of, without_prefix

NOON = time(12, tzinfo=UTC)
# What genai-prices calls each seller, where LiteLLM calls it something else.
PRICE_LISTS = {
    "azure_ai": "azure",
    "bedrock": "aws",
    "fireworks_ai": "fireworks",
    "gemini": "google",
    "moonshot": "moonshotai",
    "together_ai": "together",
    "vertex_ai": "google",
    "voyage": "voyageai",
    "xai": "x-ai",
}


@lru_cache(maxsize=16_384)
def list_price(name: str, seller: str, tokens: Tokens, day: date) -> float:
    """What a seller lists for one call on a day, in dollars, or NaN."""
    provider = _providers().get(PRICE_LISTS.get(seller, seller))
    model = None if provider is None else _entry(name, provider.id)
    if provider is None or model is None:
        return math.nan

    # Some rates rise with the size of one request, so price a request and multiply.
    fresh = tokens.input / tokens.requests
    cache_read = tokens.cache_read / tokens.requests
    cache_write = tokens.cache_write / tokens.requests
    whole_input = fresh + cache_read + cache_write
    if not all(float(count).is_integer() for count in (fresh, cache_read, cache_write)):
        # genai-prices refuses cached tokens that exceed the input, as a rounded sum of fractions can make them.
        whole_input += 4 * math.ulp(whole_input)
    request = Usage(
        input_tokens=whole_input,
        output_tokens=tokens.output / tokens.requests,
        cache_read_tokens=cache_read,
        cache_write_tokens=cache_write,
    )
    price = model.calc_price(request, provider, genai_request_timestamp=datetime.combine(day, NOON))
    return float(price.total_price) * tokens.requests


def list_prices_in_words(day: date) -> str:
    """The sentence that says where list prices come from."""
    return f"Prices are list prices in US dollars from genai-prices, as of {day}."


@cache
def _providers() -> dict[str, Provider]:
    return {provider.id: provider for provider in providers}


@lru_cache(maxsize=4096)
def _entry(name: str, provider_id: str) -> ModelInfo | None:
    """A price list's entry for a model. The library's own matching is loose, and would give a typo a price."""
    identity = identity_of(name)
    providers = _providers()
    for each_id in (provider_id, *(providers[provider_id].fallback_model_providers or ())):
        entries = _entries(each_id)
        same = entries.get(identity) or entries.get(Identity(identity.model))
        if same is None and not identity.snapshot:
            same = next((own for other, own in reversed(entries.items()) if other.model == identity.model), None)
        if same:
            return max(same, key=lambda entry: _closeness(entry, name))
    return None


def _closeness(entry: ModelInfo, name: str) -> tuple[bool, bool]:
    """How well an entry fits a spelling of its model. Bedrock has one for `global.` ids and one for the rest."""
    is_matched = entry.is_match(without_prefix(name).casefold())
    return is_matched, spelling_of(entry.id)[1:] == spelling_of(name)[1:]


@cache
def _entries(provider_id: str) -> dict[Identity, list[ModelInfo]]:
    entries: dict[Identity, list[ModelInfo]] = {}
    for entry in _providers()[provider_id].models:
        for identity in dict.fromkeys(map(identity_of, (entry.id, *_exact_names(entry.match)))):
            entries.setdefault(identity, []).append(entry)
    return entries


def _exact_names(clause: object) -> Iterator[str]:
    """The names that one of genai-prices' matching clauses accepts letter for letter."""
    if hasattr(clause, "equals"):
        yield clause.equals
    for alternative in getattr(clause, "or_", ()):
        yield from _exact_names(alternative)
