"""Telling a model or a provider that is only spelt in another way from one that has changed."""

from collections.abc import Collection
from dataclasses import replace

from councilsim.models.identity import identity_of
from councilsim.models.providers import provider_key
from councilsim.policies.router.rules.candidates import Candidates, Pick


def provider_respellings(old: Collection[str], new: Collection[str]) -> dict[str, str]:
    """For each old provider that the new side has under another name alone, that name."""
    arrivals = {provider_key(name): name for name in new if name not in old}
    return {name: arrivals[provider_key(name)] for name in old if name not in new and provider_key(name) in arrivals}


def respellings(old: Candidates, new: Candidates) -> dict[Pick, Pick]:
    """For each old pick that the new list has under another spelling alone, that spelling."""
    old_picks = {candidate.pick for candidate in old}
    new_picks = {candidate.pick for candidate in new}
    arrivals = {_meaning(each.pick): each.pick for each in new if each.pick not in old_picks}
    departures = {_meaning(each.pick): each.pick for each in old if each.pick not in new_picks}
    return {pick: arrivals[meaning] for meaning, pick in departures.items() if meaning in arrivals}


def respelt(candidates: Candidates, spellings: dict[Pick, Pick]) -> Candidates:
    """The same list, with some picks spelt in another way."""
    return tuple(
        replace(each, **spellings[each.pick]._asdict()) if each.pick in spellings else each for each in candidates
    )


def _meaning(pick: Pick) -> tuple[object, ...]:
    return pick.provider, identity_of(pick.model), pick.effort
