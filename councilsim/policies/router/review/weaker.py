"""Fallbacks that can do less than the first choice, so that some calls fail there."""

from collections.abc import Callable, Iterator

from councilsim.core.findings import NOTE, Finding
from councilsim.models.facts import Facts
from councilsim.policies.router.rules.candidates import Candidate, Candidates, fit_for_purpose

# Vendors count a window in different ways, so one that is nearly as large is as large.
NEARLY_AS_LARGE = 0.9


def weaker_fallbacks(job: str, candidates: Candidates, facts_of: Callable[[Candidate], Facts]) -> Iterator[Finding]:
    """A finding for each fallback that is known to lack something which every first choice is known to have."""
    first_choices = [each for each in candidates if each.rank == 1]
    fallbacks = {each.pick: each for each in reversed(fit_for_purpose(candidates)) if each.rank > 1}
    for fallback in reversed(fallbacks.values()):
        lacks_by_choice = [_lacks(facts_of(fallback), facts_of(each)) for each in first_choices]
        lacks = [text for what, text in lacks_by_choice[0].items() if all(what in each for each in lacks_by_choice)]
        if lacks:
            first = first_choices[0].model
            yield Finding(
                "weaker-fallback",
                NOTE,
                message=f"{job} falls back from {first} to {fallback.model}, which {' and '.join(lacks)}.",
                where=fallback.where,
                subject=job,
                example="A call that needs more fails there.",
                remedy="If calls need that, choose another fallback.",
            )


def _lacks(fallback: Facts, first: Facts) -> dict[str, str]:
    lacks = {}
    if fallback.context and first.context and fallback.context < NEARLY_AS_LARGE * first.context:
        lacks["context"] = f"has a context window of {fallback.context:,} tokens, not {first.context:,}"
    if first.tools and fallback.tools is False:
        lacks["tools"] = "cannot call tools"
    if first.images and fallback.images is False:
        lacks["images"] = "cannot read images"
    return lacks
