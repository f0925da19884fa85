"""The chain that users hold, and the questions that it answers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from councilsim.core.blocks import with_formats
from councilsim.core.frames import from_rows
from councilsim.core.options import Options
from councilsim.core.policy import ReportPart, Run
from councilsim.core.stated import Stated
from councilsim.core.words import counted, first_few
from councilsim.policies.cases.policy import CasesLike, TablePolicy
from councilsim.policies.cases.table import Case, one_case
from councilsim.policies.chain.change import ChainChange
from councilsim.policies.chain.config import Config
from councilsim.policies.chain.explain import ChainExplanation, explain
from councilsim.policies.chain.report import chain_report
from councilsim.policies.chain.requests import REQUIRES, read_requests
from councilsim.policies.chain.run import ChainRun
from councilsim.policies.chain.sweep import FORMATS, sweep


@dataclass(frozen=True, repr=False)
class Chain(Config, TablePolicy):
    """Lemon's way to choose a request's model, and the *engine* that runs it. `cs.load` reads one from a config.

    A *layer* is one place that may offer a model or an engine, and the highest layer with an offer wins. For the model
    they are request, meta, session, profile, history and default. For the engine they are resume, request, model and
    profile. `cs.Chain()` has no config, so each request gets only what its own columns offer.
    """

    kind = "chain"
    set_column = REQUIRES
    manual = ("sweep", "explain", "with_strict", "with_capabilities", "catalogue")

    def __repr__(self) -> str:
        source = first_few(origin.name for origin in self.origins) or "no config"
        mode = ", strict" if self.strict else ""
        return f"<Chain from {source}: {counted(len(self.profiles), 'profile')}{mode}>"

    def with_strict(self, strict: bool = True) -> Self:
        """Turn strict mode on or off. It rejects a request that asks for one engine while its model implies another.

        Args:
            strict: Whether it is on. Where it is off, such a request runs with a warning.

        Returns:
            A new chain.

        Example:
            >>> cs.Chain().with_strict().explain(request_model="codex:gpt-5.5", request_engine="claude").rejected
            True
        """
        return replace(self, strict=strict)

    def with_capabilities(self, table: Mapping[str, Iterable[str]]) -> Self:
        """Say what each model can do, so that `check` can hold it against what each request `requires`.

        Args:
            table: For each model, one capability or a list of them.

        Returns:
            A new chain.

        Example:
            >>> chain = cs.Chain().with_capabilities({"small-local": ["tools"]})
            >>> chain.explain(request_model="small-local", requires="vision").notes
            ('A request needs vision, but its model small-local lacks it.',)
        """
        capabilities = {}
        for model, names in table.items():
            capabilities[model] = frozenset([names] if isinstance(names, str) else names)
        return replace(self, capabilities=capabilities)

    def catalogue(self) -> pd.DataFrame:
        """List the profiles.

        Returns:
            A row for each `profile`, with the `model` and the `engine` that it offers.

        Example:
            >>> cs.load("data/chain/config.toml").catalogue()["profile"].tolist()
            ['default', 'coder', 'helper']
        """
        rows = [(name, profile.model, profile.engine) for name, profile in self.profiles.items()]
        return with_formats(from_rows(rows, ("profile", "model", "engine")), FORMATS)

    def sweep(self, requests: CasesLike = None) -> pd.DataFrame:
        """Find the model and the engine that each request gets.

        Args:
            requests: A DataFrame or the path of a table. It may have the columns `profile` and `requires`, and one for
                each layer's offer, such as `session_model` or `request_engine`. By default, every profile meets every
                combination of layers.

        Returns:
            The requests' columns, then `model` and `engine`, each with its layer as `model_source` and
            `engine_source`. `mismatch` is true where the request's engine and its model disagree, `warning` says how,
            and `rejected` is true where strict mode turns it away. A rejected request has no model or engine.

        Example:
            >>> swept = cs.load("data/chain/config.toml").sweep("data/chain/requests.csv")
            >>> swept["model_source"].tolist()
            ['profile', 'profile', 'session', 'profile', 'request', 'profile']
        """
        table = read_requests(self.table_of(requests), self)
        return with_formats(sweep(self, table), FORMATS)

    def explain(self, request: Case | None = None, /, **inputs: object) -> ChainExplanation:
        """Show what every layer offers one request, and what wins.

        Args:
            request: The columns that `sweep` takes, as a dict or as a row of a frame.
            **inputs: The same, as keywords.

        Returns:
            An explanation, with the columns that `sweep` adds as its attributes, and a `summary`. Its `.frame()` lists
            the layers.

        Example:
            >>> cs.load("data/chain/config.toml").explain(profile="helper").summary
            'The request gets model small-local, from profile, and engine pi, from profile.'
        """
        return explain(self, one_case(request, inputs))

    def run(self, requests: CasesLike = None) -> ChainRun:
        return ChainRun(self, read_requests(self.table_of(requests), self), made_up=requests is None)

    def change_on(self, old: Self, cases: pd.DataFrame | None) -> ChainChange:
        return ChainChange(old, self, cases)

    def with_stated(self, stated: Stated) -> Self:
        return replace(self, stated=stated)

    def blank(self) -> Self:
        return type(self)(engines=self.engines, strict=self.strict, capabilities=self.capabilities)

    def report_part(self, run: Run, options: Options) -> ReportPart:
        assert isinstance(run, ChainRun)
        return chain_report(run, self.catalogue())
