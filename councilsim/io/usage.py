"""Token counts under the names that vendors give them.

OpenAI's `prompt_tokens` and `input_tokens` include the cached tokens, and Anthropic's `input_tokens` leaves them out.
The name of the cached count tells which is meant. councilsim's own `input` leaves them out.
"""

import re
from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from councilsim.core.errors import InputError
from councilsim.core.tokens import TOKEN_KINDS

Counts = NDArray[np.float64]
SEPARATORS = re.compile(r"[\s_.-]")

# Each count that a record may have, and its other names.
OTHER_NAMES = {
    "input": ("uncached_input_tokens",),
    "output": ("output_tokens", "completion_tokens"),
    "cache_read": ("cache_read_tokens", "cache_read_input_tokens"),
    "cache_write": (
        *("cache_write_tokens", "cache_write_input_tokens", "cache_creation_input_tokens", "cache_creation_tokens"),
        *("input_tokens_details.cache_write_tokens", "prompt_tokens_details.cache_write_tokens"),
    ),
    "input_tokens": (),
    "prompt_tokens": (),
    "cached_tokens": (
        *("cached_input_tokens", "input_cached_tokens"),
        *("input_tokens_details.cached_tokens", "prompt_tokens_details.cached_tokens"),
    ),
}
COUNTS = tuple(OTHER_NAMES)
# The keys under which a record may nest its counts.
HOLDERS = ("", "tokens.", "usage.")


def folded(header: object) -> str:
    """A header without what its spellings differ in: letter case and separators."""
    return SEPARATORS.sub("", str(header)).lower()


COUNT_OF_HEADER = {
    folded(holder + name): count
    for count, names in OTHER_NAMES.items()
    for name in (count, *names)
    for holder in HOLDERS
}
# The folded keys, at any depth, that hold an object with counts in it.
USAGE_OBJECTS = frozenset(
    folded(holder + inner) for holder in HOLDERS for inner in ("", "input_tokens_details", "prompt_tokens_details")
) - {""}


def own_tokens(counts: Mapping[str, Counts], place_of: Callable[[int], str]) -> dict[str, Counts]:
    """The `TOKEN_KINDS` of some records, from all their `COUNTS`. A missing count is NaN.

    `place_of` says where the record at a position is, for an error.
    """
    cached = counts["cached_tokens"]
    cache_read = np.fmax(counts["cache_read"], cached)
    # A sheet that mixes vendors may have a zero where a count does not apply.
    is_openai = (cached > 0) | ((cached == 0) & np.isnan(counts["cache_read"])) | (counts["prompt_tokens"] > 0)
    stated = np.fmax(counts["prompt_tokens"], counts["input_tokens"])
    in_the_cache = np.nan_to_num(cache_read) + np.nan_to_num(counts["cache_write"])
    fresh = np.where(np.isnan(counts["input"]), stated - np.where(is_openai, in_the_cache, 0), counts["input"])

    impossible = np.flatnonzero(fresh < 0)
    if len(impossible):
        raise InputError(
            f"{place_of(int(impossible[0]))}: more tokens are cached than there are in the input, which includes them "
            "under these names. If the input leaves them out, name the counts input and cache_read."
        )
    return dict(zip(TOKEN_KINDS, (fresh, counts["output"], cache_read, counts["cache_write"])))
