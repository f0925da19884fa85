"""How one job's list serves differently from an earlier one, in the few outages that show it."""

from collections.abc import Iterator

from councilsim.core.policy import Reassignment
from councilsim.policies.router.rules.candidates import ALL_UP, Candidates, Pick, turns_of
from councilsim.policies.router.rules.outages import scenario_name
from councilsim.policies.router.rules.serving import Serving, who_serves

# A model and an effort. Where several share the calls, each is their names joined.
_Served = tuple[str | None, str | None]


def reassignments(job: str, old: Candidates | None, new: Candidates | None) -> Iterator[Reassignment]:
    """With all providers up, and then in each least outage that gives a fallback its turn and shows something new."""
    change = "added" if old is None else "removed" if new is None else "changed"
    sides = (old or (), new or ())
    telling = {turn.after for side in sides for turn in turns_of(side) if turn.candidates} | {ALL_UP}
    outages = sorted(telling, key=lambda down: (len(down), sorted(down)))
    was, now = (map(_picks_of, who_serves(side, outages)) for side in sides)
    seen = set()
    for down, before, after in zip(outages, was, now):
        if before != after and (before, after) not in seen:
            seen.add((before, after))
            names_provider = {pick.model for pick in before} == {pick.model for pick in after} and (
                {pick.provider for pick in before} != {pick.provider for pick in after}
            )
            words = (_in_words(picks, names_provider) for picks in (before, after))
            yield Reassignment(job, scenario_name(down), change, *next(words), *next(words))


def _picks_of(serving: list[Serving]) -> frozenset[Pick]:
    return frozenset(each.candidate.pick for each in serving if each.candidate is not None)


def _in_words(picks: frozenset[Pick], names_provider: bool) -> _Served:
    models = sorted({f"{pick.model} on {pick.provider}" if names_provider else pick.model for pick in picks})
    efforts = sorted({pick.effort for pick in picks if pick.effort})
    return " or ".join(models) or None, " or ".join(efforts) or None
