"""Type a request, and see what it gets."""

from typing import Any

from councilsim.policies.cases.debugger import Debugger
from councilsim.policies.chain.chain import Chain
from councilsim.policies.chain.sweep import OFFERS, PROFILE, REQUIRES
from councilsim.render.panel import tick_box


class ChainDebugger(Debugger):
    """`.result` is the explanation of the typed request."""

    def __init__(self, chain: Chain, **request: str) -> None:
        self._chain, self.strict = chain, tick_box("Strict", chain.strict)
        models = sorted({profile.model for profile in chain.profiles.values() if profile.model})
        inputs = {name: chain.engines if name.endswith("engine") else models for name in OFFERS}
        needs = {REQUIRES: sorted(set().union(*chain.capabilities.values()))} if chain.capabilities else {}
        super().__init__({PROFILE: chain.profiles, **inputs, **needs}, request, self.strict)

    @property
    def result(self) -> Any:
        return self._chain.with_strict(self.strict.value).explain(self.typed)
