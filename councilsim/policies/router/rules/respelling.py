"""Telling a model or a provider that is only spelt in another way from one that has changed."""

from dataclasses import replace

from councilsim.models.identity import identity_of
from councilsim.policies.router.rules.candidates import Candidates, Pick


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
