"""Type a request, and see what it gets."""

from collections.abc import Iterable
from functools import partial

from councilsim.policies.cases.debugger import Debugger
from councilsim.policies.chain.chain import Chain
from councilsim.policies.chain.explain import ChainExplanation
from councilsim.policies.chain.requests import ENGINE_OFFERS, MODEL_OFFERS, PROFILE, REQUIRES
from councilsim.render.controls import Control, TickBox


class ChainDebugger(Debugger):
    """A widget with a box for each layer's offer and a switch for strict mode, which explains the typed request.

    Args:
        chain: The chain.
        **request: What the boxes hold at first, such as `profile="coder"`.
    """

    def __init__(self, chain: Chain, **request: object) -> None:
        self._chain = chain
        self._is_strict = chain.strict
        models = sorted({profile.model for profile in chain.profiles.values() if profile.model})
        suggestions: dict[str, Iterable[str]] = {PROFILE: chain.profiles}
        suggestions |= dict.fromkeys(MODEL_OFFERS, models)
        suggestions |= dict.fromkeys(ENGINE_OFFERS, chain.engines)
        if chain.capabilities:
            suggestions[REQUIRES] = sorted({*names for names in chain.capabilities.values()})
        super().__init__(suggestions, request)

    @property
    def result(self) -> ChainExplanation:
        """The explanation of the typed request."""
        return self._chain.with_strict(self._is_strict).explain(self.typed)

    def switches(self) -> list[Control]:
        """The switch for strict mode."""
        return [TickBox("Strict", partial(setattr, self, "_is_strict"), self._is_strict)]
