"""The names by which a team's rule may mean one of a router's providers or models."""

from collections.abc import Iterable

from councilsim.models.known import Known
from councilsim.models.spelling import spelling_of
from councilsim.policies.router.rules.lists import Jobs
from councilsim.policies.router.rules.offers import offer_of


class RuleNames:
    """A server also goes by the vendor that runs it, and a deployment by the model that it really is.

    Attributes:
        providers: Every name of any provider.
        models: Every name of any model.
    """

    def __init__(self, sets: Iterable[Jobs], known: Known) -> None:
        self._providers: dict[tuple[str, str], set[str]] = {}
        self._models: dict[tuple[str, str], set[str]] = {}
        lists = {id(candidates): candidates for jobs in sets for candidates in jobs.values()}
        for offer in {offer_of(candidate) for candidates in lists.values() for candidate in candidates}:
            assert offer.provider is not None
            key = (offer.provider, offer.model)
            self._providers.setdefault(key, {offer.provider}).update(filter(None, [offer.seller]))
            spellings = (_with_seller(name, offer.seller) for name in known.spellings(offer))
            self._models.setdefault(key, set()).update(spellings)
        self.providers: set[str] = set().union(*self._providers.values())
        self.models: set[str] = set().union(*self._models.values())

    def of_provider(self, provider: str, model: str) -> list[str]:
        """The names of the provider that serves a model."""
        return list(self._providers[provider, model])

    def of_model(self, provider: str, model: str) -> list[str]:
        """The names of a model on a provider."""
        return list(self._models[provider, model])


def _with_seller(name: str, seller: str | None) -> str:
    """A rule about `azure/gpt-5` is not about a bare `gpt-5` that OpenAI serves."""
    return name if seller is None or spelling_of(name).prefix else f"{seller}/{name}"
