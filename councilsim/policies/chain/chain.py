"""The chain that users hold, and the questions that it answers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import pandas as pd

from councilsim.core.blocks import Table, Text
from councilsim.core.frames import from_rows
from councilsim.core.options import Options
from councilsim.core.policy import ReportPart, Run
from councilsim.core.words import counted, first_few
from councilsim.io.sources import loaded_cases
from councilsim.policies.cases.policy import CasesLike, TablePolicy
from councilsim.policies.cases.table import one_case
from councilsim.policies.cases.views import assignments, model_shares
from councilsim.policies.chain.change import ChainChange
from councilsim.policies.chain.config import Config
from councilsim.policies.chain.explain import ChainExplanation, explain
from councilsim.policies.chain.run import ChainRun
from councilsim.policies.chain.sweep import REQUIRES, read_requests, sweep


@dataclass(frozen=True, repr=False)
class Chain(Config, TablePolicy):
    """Lemon's layers for a request's model and engine. `cs.load` reads one from a config, and `Chain()` has none."""

    kind = "chain"
    set_column = REQUIRES
    manual = ("sweep", "explain", "with_strict", "with_capabilities", "catalogue")

    def __repr__(self) -> str:
        source = first_few(origin.name for origin in self.origins) or "no config"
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

    def sweep(self, requests: CasesLike = None) -> pd.DataFrame:
        """Each request's model and engine. With no requests, every profile meets every combination of layers."""
        return sweep(self, read_requests(loaded_cases(requests, self), self))

    def explain(self, request: Mapping[str, Any] | None = None, /, **inputs: Any) -> ChainExplanation:
        """What every layer offered one request, and what won."""
        return explain(self, one_case(request, inputs))

    def run(self, requests: CasesLike = None) -> ChainRun:
        return ChainRun(self, read_requests(loaded_cases(requests, self), self), made_up=requests is None)

    def change_on(self, old: Self, cases: pd.DataFrame | None) -> ChainChange:
        return ChainChange(old, self, cases)

    def blank(self) -> Self:
        return type(self)(engines=self.engines, strict=self.strict, capabilities=self.capabilities)

    def report_part(self, run: Run, options: Options) -> ReportPart:
        assert isinstance(run, ChainRun)
        swept = run.swept[run.present]
        made_up = "No requests were given, so made-up ones try every layer. Their shares say nothing of real traffic."
        outcomes = ["model", "model_source", "engine", "engine_source", "mismatch"]
        return ReportPart(
            summary=[
                "A request gets the first model named by itself, its meta data, session, profile, history "
                "or the default.",
                made_up if run.made_up else model_shares(swept, "request"),
            ],
            sections={
                "Profiles": [
                    Text(f"The default model is {self.default_model or 'not set'}."),
                    Table(self.catalogue(), 100),
                ],
                "Assignments": [assignments(swept, outcomes, "request")],
            },
            assumptions=["Lemon's environment variables and thinking level are not modelled."],
        )
