"""What it takes to stop each job, and how likely it is to be served."""

import math
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

import pandas as pd

from councilsim.core.blocks import with_formats
from councilsim.core.errors import InputError, known_name
from councilsim.core.frames import from_rows, with_numbers
from councilsim.core.numbers import as_probability, as_share
from councilsim.core.words import clipped
from councilsim.models.known import Known
from councilsim.policies.router.rules.candidates import providers_of
from councilsim.policies.router.rules.lists import Lists
from councilsim.policies.router.rules.offers import failing_among

Chance = float | str
Availability = Mapping[str, Chance] | Chance | None


def resilience(lists: Lists, given: Availability) -> pd.DataFrame:
    """A row for each job. The chances are there only if some availability is known."""
    availability = {**lists.availability, **_checked(given, lists.providers)}
    known = Known(lists.stated)
    rows = []
    for job, candidates in lists.jobs.items():
        providers = providers_of(candidates)
        first_choices = providers_of(candidate for candidate in candidates if candidate.rank == 1)
        p_served = _chance_that_any_is_up(providers, availability)
        p_first_choice = _chance_that_any_is_up(first_choices, availability)
        rows.append((job, providers, len(providers), p_served, p_first_choice, failing_among(candidates, known)))
    frame = from_rows(rows, ("job", "providers", "outages_to_break", "p_served", "p_first_choice", "failing"))
    frame = with_numbers(frame, outages_to_break="int64", p_served="float64", p_first_choice="float64")
    if not availability:
        frame = frame.drop(columns=["p_served", "p_first_choice"])
    if not any(frame["failing"]):
        frame = frame.drop(columns="failing")
    return with_formats(frame, {"p_served": "uptime", "p_first_choice": "uptime"})


def _chance_that_any_is_up(providers: Iterable[str], availability: Mapping[str, float]) -> float:
    """Providers are taken to fail independently. The chance is missing if one of them has no figure."""
    return 1.0 - math.prod(1 - availability.get(provider, math.nan) for provider in providers)


def _checked(given: Availability, providers: Collection[str]) -> dict[str, float]:
    if given is None:
        return {}
    if not isinstance(given, Mapping | pd.Series):
        return dict.fromkeys(providers, _chance(given, "the availability"))
    figures = dict(given.items())
    if any(provider not in figures for provider in providers):
        # One table may serve several routers, so a stranger's name is an error only where it may be a misspelling.
        for name in figures:
            known_name("provider", name, providers)
    return {name: _chance(value, f"the availability of {name}") for name, value in figures.items()}


def _chance(value: Chance, name: str) -> float:
    if not isinstance(value, str):
        return as_probability(value, name)
    with suppress(InputError):
        return as_probability(as_share(value, name), name)
    raise InputError(f"{name} is {clipped(value)!r}, which is not a chance. Write it like 0.995 or 99.5%.")


def availability_in(words: Iterable[str], providers: Collection[str]) -> dict[str, Chance]:
    """The figures in words such as `99.5%`, which is for every provider, and `openai=0.999`."""
    for_all: dict[str, Chance] = {}
    for_one: dict[str, Chance] = {}
    for word in (part.strip() for joined in words for part in joined.split(",")):
        provider, equals, figure = word.rpartition("=")
        if not equals:
            for_all = dict.fromkeys(providers, figure)
        elif known_name("provider", provider, providers) in for_one:
            raise InputError(f"the availability of {provider} is given twice. Keep one.")
        else:
            for_one[provider] = figure
    return for_all | for_one
