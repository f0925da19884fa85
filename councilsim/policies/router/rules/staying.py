"""Which of a list's candidates stay when it is given anew, so that they keep all that they had."""

from collections.abc import Sequence
from dataclasses import replace

from councilsim.models.spelling import without_prefix
from councilsim.policies.router.rules.candidates import Candidate, Candidates


def with_names_looked_up(items: Sequence[object], old: Candidates) -> list[object]:
    """The items of a new list, with an old candidate for each name of one.

    Neighbours that shared a rank go on sharing it, unless they have no weights and are now the other way round.
    """
    unused = dict(enumerate(old))
    looked_up: list[object] = []
    last = -1
    for item in items:
        named = _named(item.strip(), unused) if isinstance(item, str) else []
        if not named or len({old[each].provider for each in named}) > items.count(item):
            looked_up.append(item)
            continue
        place, candidate = named[0], unused.pop(named[0])
        is_turned = place < last and old[last].rank == candidate.rank and candidate.weight is None
        looked_up.append(replace(candidate, rank=-len(looked_up)) if is_turned else candidate)
        last = place
    return looked_up


def _named(name: str, candidates: dict[int, Candidate]) -> list[int]:
    exactly = [place for place, each in candidates.items() if name in (each.model, str(each.pick))]
    return exactly or [
        place
        for place, each in candidates.items()
        if name in (without_prefix(each.model), f"{each.provider}/{each.model}")
    ]


def with_old_places(new: Candidates, old: Candidates, items: Sequence[object]) -> Candidates:
    """A new list, in which those that stay have their `where`. Of two alike, one among the `items` is meant."""
    given = [item for item in items if isinstance(item, Candidate)]
    unused = [old[place] for place in counterparts(old, given) if place is not None]
    unused += (each for each in old if not any(each is other for other in unused))
    placed = []
    for candidate in new:
        place = next((place for place, each in enumerate(unused) if each.pick == candidate.pick), None)
        placed.append(candidate if place is None else replace(candidate, where=unused.pop(place).where))
    return tuple(placed)


def counterparts(old: Candidates, new: Sequence[Candidate]) -> list[int | None]:
    """For each new candidate, the position of the old one that it still is, or None."""
    unused = dict(enumerate(old))
    places = []
    for candidate in new:
        alike = (
            place for place, each in unused.items() if (each.where, each.pick) == (candidate.where, candidate.pick)
        )
        places.append(next(alike, None))
        unused = {place: each for place, each in unused.items() if place != places[-1]}
    return places


def successors(old: Candidates, new: Candidates) -> dict[int, Candidate] | None:
    """By position, each candidate that has another model in its own place. None after any other edit."""
    is_in_place = [(each.where, each.rank) for each in old] == [(each.where, each.rank) for each in new]
    changed = {place: now for place, (was, now) in enumerate(zip(old, new)) if was != now}
    is_a_retirement = is_in_place and all(
        now.model not in (old[place].model for place in changed) for now in changed.values()
    )
    return changed if is_a_retirement else None
