"""Which of a job's candidates a recorded call ran on."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple

from councilsim.models.identity import identity_of, same_model
from councilsim.models.known import Known
from councilsim.models.providers import VENDOR_OF_HOST
from councilsim.models.sellers import seller_named
from councilsim.models.spelling import spelling_of, without_prefix
from councilsim.policies.router.read.litellm.providers import provider_at, server_of
from councilsim.policies.router.rules.candidates import Candidate, Candidates
from councilsim.policies.router.rules.offers import offer_of

# What a config calls a server whose address is not in it: a variable's name, a digest, or any provider at all.
HIDDEN_SERVER = re.compile(r".*[A-Z]{2}.*|\w+_\w+|server-[0-9a-f]{6}|any provider")


class Fit(IntEnum):
    """How well the place that a record names fits a candidate's provider."""

    NO = 0
    POSSIBLY = 1
    SURELY = 2


class Call(NamedTuple):
    """What a record says was run.

    Attributes:
        vendor: Its `provider`, which in a spend log is the prefix that says which API was spoken.
        server: The host and port of its `api_base`, or the vendor and region that those stand for.
    """

    model: str
    effort: str | None
    vendor: str | None
    server: str | None

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> Call:
        """The call in one row of a tally. Nothing else of its URL is kept, since that may hold a secret."""
        server = row["api_base"] and provider_at(server_of(row["api_base"]))
        vendor = row["provider"] or seller_named(spelling_of(row["model"]).prefix)
        return cls(row["model"], row["effort"], vendor, server)

    @property
    def place(self) -> str | None:
        """Where it ran, as nearly as the record says."""
        return self.server or self.vendor


class Matcher:
    """Finds candidates for calls. `providers` are all of the router's, as its file has them."""

    def __init__(self, known: Known, providers: Collection[str]) -> None:
        self._providers = providers
        self._spellings = cache(lambda candidate: known.spellings(offer_of(candidate)))

    def served_by(self, call: Call, candidates: Candidates) -> Candidate | None:
        """The candidate that fits a call best, and of those the earliest. A wildcard's model is filled in."""
        fitting = [
            (
                self._fit(call, each),
                identity_of(each.model) == identity_of(call.model),
                -each.rank,
                bool(each.weight),
                -number,
            )
            for number, each in enumerate(candidates)
            if self.has_model(each, call.model) and _has_effort(each, call.effort)
        ]
        if not fitting or max(fitting)[0] == Fit.NO:
            return None
        best = candidates[-max(fitting)[-1]]
        return replace(best, model=call.model) if "*" in best.model else best

    def has_model(self, candidate: Candidate, model: str) -> bool:
        """Whether a candidate runs a model, under any of its spellings."""
        if "*" in candidate.model:
            opening = without_prefix(candidate.model.partition("*")[0])
            return without_prefix(model).startswith(opening)
        return any(same_model(spelling, model) for spelling in self._spellings(candidate))

    def _fit(self, call: Call, candidate: Candidate) -> Fit:
        provider = candidate.written_provider or candidate.provider
        if call.place is None:
            return Fit.POSSIBLY
        if call.place.casefold() in (provider.casefold(), candidate.provider.casefold()):
            return Fit.SURELY

        seller = seller_named(provider)
        api = seller or seller_named(spelling_of(candidate.model).prefix)
        recorded_api = seller_named(call.vendor or call.place)
        if call.server is None and recorded_api is None:
            return Fit.NO
        if api and recorded_api and api != recorded_api:
            return Fit.NO
        if call.server is None:
            return Fit.SURELY if seller else Fit.POSSIBLY
        return Fit.POSSIBLY if self._may_be_at(provider, seller, call.server) else Fit.NO

    def _may_be_at(self, provider: str, seller: str | None, server: str) -> bool:
        """Whether a provider may be at a server that it is not named after."""
        if server in self._providers:
            return False
        if seller is None or "." in provider:
            # A variable may hold any address, but a host is only itself.
            return HIDDEN_SERVER.fullmatch(provider) is not None
        if seller_named(server) == seller:
            region = provider.partition("/")[2]
            return not region or "/" not in server or HIDDEN_SERVER.fullmatch(region) is not None
        has_known_host = seller in VENDOR_OF_HOST.values() and seller != "ollama"
        return seller_named(server) is None and not has_known_host


def _has_effort(candidate: Candidate, effort: str | None) -> bool:
    """A candidate with no effort of its own leaves that to the caller."""
    return effort is None or candidate.effort is None or effort.casefold() == candidate.effort.casefold()
