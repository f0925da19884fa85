"""How one job's list serves differently from an earlier one, in the few outages that show it."""

from collections.abc import Iterator

from councilsim.core.policy import Reassignment
from councilsim.policies.router.rules.candidates import ALL_UP, Candidates, Outage, Pick, Turn, providers_of, turns_of
from councilsim.policies.router.rules.outages import scenario_name

# A model and an effort. Where several share the calls, each is their names joined.
_Served = tuple[str | None, str | None]


def reassignments(job: str, old: Candidates | None, new: Candidates | None) -> Iterator[Reassignment]:
    """With all providers up, and then in each least outage that gives a fallback its turn and shows something new."""
    change = "added" if old is None else "removed" if new is None else "changed"
    sides = [turns_of(old or ()), turns_of(new or ())]
    outages = {turn.after for turns in sides for turn in turns if turn.candidates} | {ALL_UP}
    seen = set()
    for down in sorted(outages, key=lambda down: (len(down), sorted(down))):
        before, after = (_serving(turns, down) for turns in sides)
        if before != after and (before, after) not in seen:
            seen.add((before, after))
            names_provider = {pick.model for pick in before} == {pick.model for pick in after} and (
                {pick.provider for pick in before} != {pick.provider for pick in after}
            )
            words = (_in_words(picks, names_provider) for picks in (before, after))
            yield Reassignment(job, scenario_name(down), change, *next(words), *next(words))


def _serving(turns: list[Turn], down: Outage) -> frozenset[Pick]:
    serving = (turn.candidates for turn in turns if not down.issuperset(providers_of(turn.candidates)))
    return frozenset(each.pick for each in next(serving, ()) if each.provider not in down)


def _in_words(picks: frozenset[Pick], names_provider: bool) -> _Served:
    models = sorted({f"{pick.model} on {pick.provider}" if names_provider else pick.model for pick in picks})
    efforts = sorted({pick.effort for pick in picks if pick.effort})
    return " or ".join(models) or None, " or ".join(efforts) or None
