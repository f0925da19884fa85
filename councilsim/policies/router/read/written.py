"""Candidates as people write them, in a table, a document or Python, and the lists that they make."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from councilsim.core.errors import Problems
from councilsim.core.tokens import Rates
from councilsim.core.words import clipped
from councilsim.models.providers import one_name_each, provider_key, vendor_of
from councilsim.models.spelling import cloud_in
from councilsim.policies.router.rules.candidates import Candidate, Candidates


class Written(NamedTuple):
    """A candidate that may not name its provider. Ranks only order a list, so they may start anywhere and skip."""

    rank: float
    model: str
    where: str
    provider: str | None = None
    effort: str | None = None
    weight: float | None = None
    rates: Rates | None = None
    same_as: str | None = None


class Providers:
    """Gives each candidate its provider: the one that it names, else its model's prefix, else its model's vendor.

    `Anthropic` and `anthropic` are one provider.

    Args:
        written: Every candidate of the file.
        existing: The candidates of the router that these will join. A model that it has on one provider stays there.
    """

    def __init__(self, written: Sequence[Written], existing: Sequence[Candidate] = ()) -> None:
        own = [candidate.provider for candidate in existing]
        stated = [*own, *filter(None, map(_stated, written))]
        in_use = list(dict.fromkeys(name.casefold() for name in stated))
        # A long file names a few models many times.
        self._vendor_of = cache(partial(vendor_of, preferred=in_use))
        self._names = one_name_each([*stated, *filter(None, (self._vendor(each) for each in written))])
        # The router's own names stand, whichever spelling is shorter.
        kept = {self._names[name]: name for name in own}
        self._names = {name: kept.get(chosen, chosen) for name, chosen in self._names.items()}
        self._homes: dict[str, set[str]] = {}
        for candidate in existing:
            self._homes.setdefault(candidate.model, set()).add(candidate.provider)

    def of(self, written: Written, problems: Problems) -> str:
        """One candidate's provider. If nothing tells, that is added to the problems."""
        homes = sorted(self._homes.get(written.model, ())) if written.provider is None else []
        if len(homes) > 1:
            problems.append(f"{written.where}: {written.model} is on {' and '.join(homes)}. Say which provider.")
        name = homes[0] if homes else _stated(written) or self._vendor(written)
        if name is None:
            model = clipped(written.model)
            problems.append(
                f"{written.where}: councilsim cannot tell who serves {model!r}. "
                f"Give its provider, or write it as PROVIDER/{model}."
            )
            return ""
        return self._names[name]

    def _vendor(self, written: Written) -> str | None:
        return None if _stated(written) else self._vendor_of(written.model)


def needs_its_provider(candidate: Candidate, existing: Sequence[Candidate] = ()) -> bool:
    """Whether a reader that was given only a candidate's model would put it on another provider, or on none."""
    written = Written(1, candidate.model, candidate.where)
    implied = Providers([written], existing).of(written, Problems())
    return provider_key(implied) not in map(provider_key, {candidate.provider, candidate.written_provider or "?"})


def _stated(written: Written) -> str | None:
    if written.provider:
        return written.provider
    prefix, slash, _ = written.model.partition("/")
    return (prefix.strip() or None) if slash else cloud_in(written.model)


def as_lists(
    jobs: Mapping[str, Sequence[Written]],
    problems: Problems,
    providers: Providers | None = None,
) -> dict[str, Candidates]:
    """Each job's candidates, best first, with their providers and with ranks from 1."""
    providers = providers or Providers([*written for written in jobs.values()])
    lists = {}
    for job, written in jobs.items():
        ranks = {rank: number for number, rank in enumerate(sorted({each.rank for each in written}), 1)}
        lists[job] = tuple(
            Candidate(
                ranks[each.rank],
                providers.of(each, problems),
                each.model,
                each.effort,
                each.weight,
                each.where,
                rates=each.rates,
                same_as=each.same_as,
            )
            for each in sorted(written, key=lambda each: each.rank)
        )
    return lists
