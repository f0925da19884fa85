"""Which of a list's candidates stay when it is given anew, so that they keep all that they had."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

from councilsim.core.findings import WHAT_IF
from councilsim.models.spelling import without_prefix
from councilsim.policies.router.rules.candidates import Candidate, Candidates


def with_names_looked_up(items: Sequence[object], old: Candidates) -> list[object]:
    """The items of a new list, with the old candidates for each name of some.

    A name that is given once stands for all of that model in one group, or in one rank. Neighbours that shared a rank
    go on sharing it, unless they have no weights and are now the other way round.
    """
    unused = dict(enumerate(old))
    places: list[list[int]] = []
    for item in items:
        named = _named(item.strip(), unused) if isinstance(item, str) else []
        meant = [each for each in named if _are_together(old[each], old[named[0]])]
        if named and items.count(item) > 1:
            meant = meant[:1]
        elif len(meant) < len(named) and len({old[each].provider for each in named}) > 1:
            # The reader will ask which provider is meant.
            meant = []
        places.append(meant)
        unused = {place: each for place, each in unused.items() if place not in meant}

    # Names that are in their old order move nothing, even if one's deployments lie on both sides of another.
    firsts = [meant[0] for meant in places if meant]
    order = [*meant for meant in places]
    in_turn = iter(sorted(order) if firsts == sorted(firsts) else order)
    looked_up: list[object] = []
    last = -1
    for item, meant in zip(items, places):
        if not meant:
            looked_up.append(item)
        for place in islice(in_turn, len(meant)):
            is_turned = place < last and old[last].rank == old[place].rank and old[place].weight is None
            looked_up.append(replace(old[place], rank=-len(looked_up)) if is_turned else old[place])
            last = place
    return looked_up


def _named(name: str, candidates: dict[int, Candidate]) -> list[int]:
    exactly = [place for place, each in candidates.items() if name in (each.model, str(each.pick))]
    return exactly or [
        place
        for place, each in candidates.items()
        if name in (without_prefix(each.model), f"{each.provider}/{each.model}")
    ]


def _are_together(one: Candidate, other: Candidate) -> bool:
    return one.via == other.via if one.via else one.rank == other.rank


def with_what_stays(new: Candidates, old: Candidates, given: Sequence[object]) -> Candidates:
    """A new list, in which each candidate that stays knows where it was. `given` has the item that each was made from.

    Of several old ones that are alike, an item means the very one that it is, or the one with its number among them.
    """
    places: dict[int, int] = {}

    def match(is_meant: Callable[[object, int], bool]) -> None:
        for position, (candidate, item) in enumerate(zip(new, given)):
            alike = (place for place, each in enumerate(old) if each.pick == candidate.pick)
            meant = (place for place in alike if place not in places.values() and is_meant(item, place))
            if position not in places and (place := next(meant, None)) is not None:
                places[position] = place

    match(lambda item, place: item is old[place] or item == _number_among_its_like(old, place))
    match(lambda item, place: isinstance(item, Candidate) and item.where == old[place].where)
    match(lambda item, place: True)
    placed = list(new)
    for position, place in places.items():
        was = old[place]
        is_as_read = was.stays_from is None and was.where != WHAT_IF
        placed[position] = replace(new[position], where=was.where, stays_from=place if is_as_read else was.stays_from)

    # A name that only takes another's place in a shared rank takes its share of the calls too.
    others = [position for position in range(len(new)) if position not in places]
    is_in_place = len(new) == len(old) and all(position == place for position, place in places.items())
    if is_in_place and others and all(isinstance(given[each], str) and _has_a_share(old, each) for each in others):
        placed = [replace(now, rank=was.rank, weight=was.weight) for now, was in zip(placed, old)]
    return tuple(placed)


def _has_a_share(candidates: Candidates, place: int) -> bool:
    return sum(each.rank == candidates[place].rank for each in candidates) > 1


def _number_among_its_like(candidates: Candidates, place: int) -> int:
    """Which of a list's candidates with its provider, model and effort one is, from 1."""
    return sum(each.pick == candidates[place].pick for each in candidates[: place + 1])


def counterparts(old: Candidates, new: Candidates) -> list[int | None]:
    """For each new candidate, the position of the one that it still is in the list that was read, or None."""

    # An override set's list may have started as the router's.
    written = {(place, each.where, each.pick) for place, each in enumerate(old)}
    return [each.stays_from if (each.stays_from, each.where, each.pick) in written else None for each in new]


def successors(old: Candidates, new: Candidates) -> dict[int, Candidate] | None:
    """By position, each candidate that a retirement has given another model. None after any other edit."""
    if [each.where for each in old] != [each.where for each in new] or any(each.stays_from is not None for each in new):
        return None
    return {place: now for place, (was, now) in enumerate(zip(old, new)) if was != now}
