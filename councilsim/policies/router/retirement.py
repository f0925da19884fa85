"""Putting a successor in the place of a model, in whichever spelling and on whichever provider a list has it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from councilsim.core.errors import InputError, Problems, unknown_name
from councilsim.core.findings import WHAT_IF
from councilsim.core.words import first_few
from councilsim.models.identity import refuse_a_slip
from councilsim.models.known import is_about
from councilsim.models.sellers import maker_of, seller_named
from councilsim.models.spelling import checked_name, is_a_clouds_id, on_the_cloud_of, spelling_of, without_prefix
from councilsim.policies.router.read.written import Providers, Written
from councilsim.policies.router.rules.candidates import Candidate, Candidates
from councilsim.policies.router.rules.lists import Jobs, Lists
from councilsim.policies.router.rules.offers import offer_of


class Retirement:
    """A `model` that goes, and its `successor`.

    With no prefix, the model is meant on every provider, and the successor stays on each that can be expected to have
    it. With a prefix, each is meant on that provider alone.
    """

    def __init__(self, model: str, successor: str, router: Lists) -> None:
        self.model = checked_name(model)
        self.successor = checked_name(successor)
        self._router = router
        # Finding it goes through the whole router, and every candidate that moves asks.
        self._provider_of = cache(self._find_provider)

    def refuse_if_idle(self, sets: Iterable[Jobs]) -> None:
        """Refuse a retirement that would change none of these lists."""
        candidates = [*own for jobs in sets for own in jobs.values()]
        named = [candidate for candidate in candidates if self._is_named(candidate)]
        models = dict.fromkeys(each.model for each in candidates)
        refuse_a_slip(self.successor, models)
        if not named:
            deployment = next((each for each in candidates if is_about(self.model, offer_of(each))), None)
            if deployment is None:
                raise InputError(unknown_name("model", self.model, models))
            raise InputError(
                f"{deployment.where}: {deployment.model} is a deployment of {self.model}, under a name of its own. "
                "Retire it by that name, and give the new deployment's name as its successor. "
                "If that is no model's name either, edit its model and base_model by hand."
            )
        if any(self.heir(candidate) != candidate for candidate in named):
            return
        if is_a_clouds_id(named[0].model) != is_a_clouds_id(self.successor):
            raise InputError(
                f"{named[0].where}: {named[0].provider} would not know the name {self.successor}. "
                "Give the successor as it is called there, or with another provider's prefix."
            )
        raise InputError(f"{self.model} cannot be its own successor. Name another model.")

    def in_words(self, sets: Iterable[Jobs]) -> str:
        """What it does to these lists. It names what is the same model, and is left."""
        bare = without_prefix(self.model)
        candidates = (*own for jobs in sets for own in jobs.values())
        left = {each.model: None for each in candidates if self.heir(each) == each and is_about(bare, offer_of(each))}
        left.pop(self.successor, None)
        return f"{self.model} → {self.successor}, " + (f"but not as {first_few(left)}" if left else "everywhere")

    def applied_to(self, jobs: Jobs) -> dict[str, Candidates]:
        """The same lists with the successor. Each candidate keeps its rank, effort, weight and place in its file."""
        return {job: tuple(map(self.heir, candidates)) for job, candidates in jobs.items()}

    def heir(self, candidate: Candidate) -> Candidate:
        """What takes a candidate's place, which for most is the candidate itself."""
        if not self._is_named(candidate):
            return candidate
        prefix = spelling_of(self.successor).prefix
        if not prefix and is_a_clouds_id(candidate.model) != is_a_clouds_id(self.successor):
            return candidate
        path, slash, _ = candidate.model.rpartition("/")
        if self._stays(candidate):
            # Whatever in its name says where it runs is kept.
            model = self.successor if prefix else path + slash + on_the_cloud_of(candidate.model, self.successor)
        else:
            model = self.successor if prefix or not path else f"{maker_of(self.successor)}/{self.successor}"
            provider = self._provider_of(model)
            merged = self._router.merged.get(provider)
            candidate = replace(candidate, provider=merged or provider, written_provider=provider if merged else None)
        provider = candidate.written_provider or candidate.provider
        if prefix and not path and prefix != provider.casefold() and seller_named(provider) == maker_of(model):
            # `gemini/` is a second name for `google`, and a file that had both would rename the provider.
            model = without_prefix(model)
        # What a deployment really is must follow, or its facts and its price would be the old model's.
        return replace(candidate, model=model, same_as=candidate.same_as and model)

    def _is_named(self, candidate: Candidate) -> bool:
        offer = offer_of(candidate)._replace(vendor_id=None)
        return "*" not in candidate.model and is_about(self.model, offer)

    def _stays(self, candidate: Candidate) -> bool:
        """Whether the successor runs where the candidate did."""
        seller = offer_of(candidate).seller
        if prefix := spelling_of(self.successor).prefix:
            own = (spelling_of(candidate.model).prefix, candidate.provider.casefold(), seller)
            return prefix in own or (seller is not None and seller_named(prefix) == seller)
        is_own_server = seller is None
        makers = {maker_of(self.successor), maker_of(candidate.same_as or candidate.model)}
        return is_own_server or None in makers or len(makers) == 1

    def _find_provider(self, model: str) -> str:
        written = Written(1, model, WHAT_IF)
        # The router's providers lend their spelling. A model that it has elsewhere must not pull this one there.
        existing = [replace(each, model="") for own in self._router.jobs.values() for each in own]
        problems = Problems()
        provider = Providers([written], existing).of(written, problems)
        problems.raise_any()
        return provider
