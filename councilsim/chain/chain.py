"""The chain that users hold, and the questions that it answers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import pandas as pd

from councilsim.cases import one_case
from councilsim.chain.change import ChainChange
from councilsim.chain.config import Config
from councilsim.chain.explain import ChainExplanation, explain
from councilsim.chain.run import ChainRun
from councilsim.chain.sweep import read_requests, sweep
from councilsim.errors import InputError, counted, some
from councilsim.frames import from_rows
from councilsim.policy import Policy


@dataclass(frozen=True, repr=False)
class Chain(Config, Policy):
    """Lemon's layers for a request's model and engine. `cs.load` reads one from a config, and `Chain()` has none."""

    def __repr__(self) -> str:
        source = some(origin.name for origin in self.origins) or "no config"
        mode = ", strict" if self.strict else ""
        return f"<Chain from {source}: {counted(len(self.profiles), 'profile')}{mode}>"

    def with_strict(self, strict: bool = True) -> Self:
        """In strict mode, a request whose engine and model disagree is rejected."""
        return replace(self, strict=strict)

    def with_capabilities(self, table: Mapping[str, Iterable[str]]) -> Self:
        """Say what each model can do, so that `check` can hold it against each request's `requires`."""
        capabilities = {model: frozenset([can] if isinstance(can, str) else can) for model, can in table.items()}
        return replace(self, capabilities=capabilities)

    def catalogue(self) -> pd.DataFrame:
        """The profiles."""
        return from_rows(((name, *profile) for name, profile in self.profiles.items()), ("profile", "model", "engine"))

    def sweep(self, requests: pd.DataFrame | None = None) -> pd.DataFrame:
        """Each request's model and engine. With no requests, every profile meets every combination of layers."""
        return sweep(self, read_requests(requests, self))

    def explain(self, request: Mapping[str, Any] | None = None, /, **inputs: Any) -> ChainExplanation:
        """What every layer offered one request, and what won."""
        return explain(self, one_case(request, inputs))

    def run(self, requests: pd.DataFrame | None = None) -> ChainRun:
        return ChainRun(self, read_requests(requests, self), made_up=requests is None)

    def change_from(self, old: Self, cases: Any, old_cases: Any) -> ChainChange:
        if old_cases is not cases:
            raise InputError("two chains are compared on the same requests. Leave out the old overrides.")
        return ChainChange(old, self, cases)

    def blank(self) -> Self:
        return type(self)(engines=self.engines, strict=self.strict, capabilities=self.capabilities)
