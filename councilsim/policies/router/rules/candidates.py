"""A job's candidates, and the turns in which they serve as providers go down.

A *provider* is whatever goes down as one, and an *outage* is a set of providers that are down. No question about
every outage has to try them all: a turn serves exactly when one of its providers is up and all earlier ones are down.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from councilsim.core.tokens import Rates
from councilsim.core.words import pick_text
from councilsim.models.purposes import purpose_of
from councilsim.models.sellers import seller_on

Outage = frozenset[str]
ALL_UP: Outage = frozenset()


class Pick(NamedTuple):
    """What serves a call."""

    provider: str
    model: str
    effort: str | None

    def __str__(self) -> str:
        text = pick_text(self.model, self.effort)
        return text if self.model.startswith(f"{self.provider}/") else f"{text} on {self.provider}"


@dataclass(frozen=True, slots=True)
class Candidate:
    """One entry in a job's list.

    Attributes:
        rank: Its place, from 1. Candidates of one rank share the calls.
        weight: Its part of those calls. One with none gets no calls while one with a weight is up.
        where: The file and line that it is written on.
        why: How it comes to be in this list, where the file does not simply list it.
        rates: Its price, where the file gives one.
        same_as: The model that it really is, where its own name is a deployment's.
        written_provider: Its provider as the file has it, if the project file merges that into another.
        stated_purpose: What the file says that it is for.
        via: In a LiteLLM config, the name that it is reached by: its job's, or that of a fallback.
        stays_from: In a list that was given anew, its position in the list that was read, if it was there.
    """

    rank: int
    provider: str
    model: str
    effort: str | None = None
    weight: float | None = None
    where: str = field(default="", compare=False)
    why: str = field(default="", compare=False)
    rates: Rates | None = None
    same_as: str | None = None
    written_provider: str | None = field(default=None, compare=False)
    stated_purpose: str | None = field(default=None, compare=False)
    via: str | None = field(default=None, compare=False)
    stays_from: int | None = field(default=None, compare=False)

    @property
    def pick(self) -> Pick:
        return Pick(self.provider, self.model, self.effort)

    @property
    def purpose(self) -> str | None:
        """What it is for, if that is known. Its name comes first, since a `mode` is easily left as it was."""
        return purpose_of(self.same_as or self.model) or self.stated_purpose

    def can_stand_in_for(self, other: Candidate) -> bool:
        """Whether it is for the same purpose as another, as far as is known."""
        return self.purpose in (None, other.purpose)

    @property
    def seller(self) -> str | None:
        """Who sells it. A server that the project file merges into a vendor is taken to resell that vendor."""
        return seller_on(self.written_provider or self.provider, self.model) or seller_on(self.provider, self.model)


# A job's list, best first.
Candidates = tuple[Candidate, ...]


class Turn(NamedTuple):
    """Candidates that share a job's calls once the providers in `after` are down."""

    candidates: Candidates
    after: Outage

    def shares(self) -> dict[Pick, float]:
        """Each pick's part of the calls, while all of the turn's providers are up."""
        total = sum(candidate.weight or 1 for candidate in self.candidates)
        shares: dict[Pick, float] = {}
        for candidate in self.candidates:
            shares[candidate.pick] = shares.get(candidate.pick, 0) + (candidate.weight or 1) / total
        return shares


def turns_of(candidates: Candidates) -> list[Turn]:
    """A list's turns, in order. The last has no candidates: there, the job is not served.

    A candidate whose provider had an earlier turn is left out, since that provider is down by then.
    """
    turns = []
    earlier = ALL_UP
    for _, group in groupby(sorted(candidates, key=_place), key=_place):
        can_serve = tuple(candidate for candidate in group if candidate.provider not in earlier)
        if can_serve:
            turns.append(Turn(can_serve, earlier))
            earlier = earlier.union(providers_of(can_serve))
    turns.append(Turn((), earlier))
    return turns


def waiting_picks(candidates: Candidates) -> list[Pick]:
    """The picks that wait behind another on their own provider, and so serve in no outage."""
    serving = {candidate.pick for turn in turns_of(candidates) for candidate in turn.candidates}
    return list(dict.fromkeys(candidate.pick for candidate in candidates if candidate.pick not in serving))


def _place(candidate: Candidate) -> tuple[int, bool]:
    is_on_standby = not candidate.weight
    return candidate.rank, is_on_standby


def providers_of(candidates: Iterable[Candidate]) -> tuple[str, ...]:
    """The distinct providers, in the order in which they first come."""
    return tuple(dict.fromkeys(candidate.provider for candidate in candidates))


def leader_of(candidates: Candidates) -> Candidate | None:
    """The first of a list's first choices whose purpose is known."""
    return next((each for each in candidates if each.rank == 1 and each.purpose), None)


def fit_for_purpose(candidates: Candidates) -> Candidates:
    """A list without the candidates that are known to be for another purpose than its leader."""
    leader = leader_of(candidates)
    return tuple(each for each in candidates if leader is None or each.can_stand_in_for(leader))


def has_fallbacks(candidates: Candidates) -> bool:
    """Whether a list has more than one rank."""
    return bool(candidates) and candidates[-1].rank > 1


def list_in_words(candidates: Sequence[Candidate]) -> str:
    """A list such as `a or b, else c`."""
    ranks = []
    for _, group in groupby(candidates, key=lambda candidate: candidate.rank):
        ranks.append(" or ".join(dict.fromkeys(str(candidate.pick) for candidate in group)))
    return ", else ".join(ranks) or "nothing"
