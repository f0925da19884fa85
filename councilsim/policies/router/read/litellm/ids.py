"""LiteLLM sends a model's id as it is written, so a spelling that any person would understand can still fail."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from councilsim.core.errors import nearest
from councilsim.core.findings import ERROR, Finding
from councilsim.models.facts import listed
from councilsim.models.providers import litellm_table
from councilsim.models.sellers import seller_named
from councilsim.models.spelling import spelling_of, without_prefix
from councilsim.policies.router.rules.candidates import Candidate

# The sellers whose ids LiteLLM's table has, each with the prefix that it lists them under.
LISTED_UNDER = {
    "anthropic": "anthropic",
    "bedrock": "bedrock",
    "gemini": "vertex_ai",
    "openai": "openai",
    "vertex_ai": "vertex_ai",
}
# The table does not have every id with each of these: Bedrock's region, and marks for the newest release.
OPTIONAL_PARTS = re.compile(r"^[a-z-]+\.(?=[a-z0-9]+\.[a-z])|[-@](latest|default)$")


def misspelt_ids(candidates: Iterable[Candidate]) -> Iterator[Finding]:
    """A finding for each candidate that is a known model, under an id that its seller is not known to take."""
    for candidate in candidates:
        seller = seller_named(candidate.provider)
        if seller in LISTED_UNDER and (meant := _id_meant(without_prefix(candidate.model), LISTED_UNDER[seller])):
            yield Finding(
                "misspelt-model",
                ERROR,
                message=f"LiteLLM sends {candidate.model} as it is written, and {seller} calls that model {meant}.",
                where=candidate.where,
                subject=candidate.model,
                example=f"If {seller} does not take this spelling too, every call to it fails.",
                remedy=f"Write it as {meant}.",
                certain=False,
            )


@lru_cache(maxsize=4096)
def _id_meant(written: str, prefix: str) -> str | None:
    _, model, snapshot = spelling_of(written)
    if litellm_table().prefix_of_model.get(written) == prefix or not listed(model):
        return None
    ids = _ids_under(prefix).get((model, snapshot), [])
    if OPTIONAL_PARTS.sub("", written) in (OPTIONAL_PARTS.sub("", each) for each in ids):
        return None
    return nearest(written, ids, 0)


@cache
def _ids_under(prefix: str) -> dict[tuple[str, str], list[str]]:
    """A seller's ids, by model and snapshot."""
    ids: dict[tuple[str, str], list[str]] = {}
    for name, own_prefix in litellm_table().prefix_of_model.items():
        if own_prefix == prefix:
            _, model, snapshot = spelling_of(name)
            ids.setdefault((model, snapshot), []).append(name)
    return ids
