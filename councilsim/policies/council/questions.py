"""The questions that a council answers about what runs where, under some overrides."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from councilsim.core.blocks import with_formats
from councilsim.core.errors import InputError
from councilsim.core.file import PathLike
from councilsim.core.findings import DEFAULTS
from councilsim.core.policy import Policy
from councilsim.core.words import first_few
from councilsim.io.sources import loaded_cases
from councilsim.policies.council.rules.crossings import crossings
from councilsim.policies.council.rules.edits import Editable
from councilsim.policies.council.rules.explain import Explanation, explain
from councilsim.policies.council.rules.formats import FORMATS
from councilsim.policies.council.rules.generate import Chosen, listed
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.overrides import Overrides
from councilsim.policies.council.rules.roles import RoleView, role_frame
from councilsim.policies.council.rules.seats import provider_loss, seats_frame
from councilsim.policies.council.rules.sweep import BATCH_ROWS, sweep_batches, sweep_with_live
from councilsim.policies.council.rules.tables import Tables
from councilsim.policies.council.rules.traces import traces

OverridesLike = Overrides | pd.DataFrame | PathLike | None


@dataclass(frozen=True, repr=False)
class Questions(Editable, Policy):
    """The methods of a `Council` that resolve it."""

    @cached_property
    def tables(self) -> Tables:
        """The council as arrays."""
        return Tables(self)

    def layers(self, overrides: OverridesLike = None) -> Layers:
        """The council with some overrides above it."""
        if overrides is None:
            return self._layers_without_overrides
        return Layers(self.tables, loaded_cases(overrides, self))

    @cached_property
    def _layers_without_overrides(self) -> Layers:
        return Layers(self.tables, None)

    def one_set(self, overrides: OverridesLike, name: str | None) -> Layers:
        """Layers whose `chosen_set` is the named one, or else the only one."""
        layers = self.layers(overrides)
        given = layers.overrides
        if name is not None:
            return self.layers(given.only(name))
        if len(given) > 1:
            choices = first_few([DEFAULTS, *given.sets], 8)
            raise InputError(f"there are {len(given):,} override sets. Name one of: {choices}.")
        return layers

    def sweep(self, overrides: OverridesLike = None, scenarios: Chosen = None) -> pd.DataFrame:
        """What every job gets in every scenario, under every override set.

        Args:
            overrides: The sets: `Overrides`, a DataFrame of override rows, or the path of a file or folder.
            scenarios: One scenario or several, each by its name or its settings column. By default, all of them.

        Returns:
            A row for each `override_set`, `scenario` and `job`, in the council's order. The first set is `defaults`,
            the council with no overrides. Then come the job's `tier`, and its `model`, `effort` and `harness`, which
            a deterministic job lacks. Efforts are ordered. `model_source` and `effort_source` are the layers that
            they came from, and `source` is the stronger of the two. `cross_harness` marks a light job on another
            harness than the table gives the anchor. `runnable` is false where the host lacks the harness. `live`
            marks the `live_jobs`.

        Example:
            >>> sweep = cs.load().sweep("data/overrides", scenarios="both")
            >>> hardest = sweep[sweep.live & (sweep.effort > "high")]
            >>> hardest[["override_set", "job"]].to_numpy().tolist()
            [['review-on-codex', 'lens-draft']]
        """
        return sweep_with_live(self.layers(overrides), self._scenarios_among(scenarios))

    def sweep_batches(
        self,
        overrides: OverridesLike = None,
        rows: int = BATCH_ROWS,
        scenarios: Chosen = None,
    ) -> Iterator[pd.DataFrame]:
        """The same rows as `sweep`, a part at a time, for a sweep that would not fit in memory.

        Args:
            overrides: The sets, as for `sweep`.
            rows: About how many rows a part has. A set is never split.
            scenarios: One scenario or several, as for `sweep`.

        Returns:
            Frames with the columns of `sweep`.

        Example:
            >>> [len(part) for part in cs.load().sweep_batches("data/overrides", rows=600)]
            [756, 252]
        """
        return sweep_batches(self.tables, loaded_cases(overrides, self), self._scenarios_among(scenarios), rows)

    def _scenarios_among(self, given: Chosen) -> list[str]:
        """The scenarios that were asked for, each once and in the council's order."""
        every = self.tables.names.scenarios
        wanted = {self.scenario_named(name) for name in listed(given, every)}
        return [name for name in every if name in wanted]

    def explain(
        self,
        job: str,
        scenario: str,
        overrides: OverridesLike = None,
        override_set: str | None = None,
    ) -> Explanation:
        """Why one job gets its model and effort: what every layer offered it, and what won.

        Args:
            job: The job's id, or its role's.
            scenario: The scenario's name, or its settings column.
            overrides: The sets, as for `sweep`.
            override_set: The set to explain. It need not be named if there is only one.

        Returns:
            An explanation with the sweep's columns up to `runnable` as attributes, a `summary` and a `trace`. Its
            frame is the ladder of offers: `field`, `layer`, `offered`, `outcome` and `where`.

        Example:
            >>> cs.load().explain("lens-draft", "both", "data/overrides", "sol-drafts").summary
            'lens-draft in both: gpt-5.6-sol at high effort on codex, from task-override.'
        """
        job = self.job_named(job)
        scenario = self.scenario_named(scenario)
        return explain(self.one_set(overrides, override_set), job, scenario)

    def seats(self, overrides: OverridesLike = None, omp: bool = False) -> pd.DataFrame:
        """What really runs. A *seat* is a place where a job runs, and a job may have several.

        Args:
            overrides: The sets, as for `sweep`.
            omp: Whether the hosts have OMP, a harness that some seats fall back to when there is no other.

        Returns:
            A row for each `override_set`, `scenario` and `seat`, with its `job`, `model`, `effort`, `harness` and
            `source`. `second_opinion` marks a seat that is pinned to another harness than its job resolves to.
            `status` is `runs`, `absent`, `fails`, `falls-back` or `skipped`, and `fallback` is `omp` or `sidecar`.

        Example:
            >>> seats = cs.load().seats().query("scenario == 'claude-only'")
            >>> seats.loc[seats.status != "runs", ["seat", "status"]].to_numpy().tolist()
            [['flagged-codex', 'absent']]
        """
        return with_formats(seats_frame(self.layers(overrides), omp), FORMATS)

    def provider_loss(
        self,
        overrides: OverridesLike = None,
        scenario: str | None = None,
        omp: bool = False,
    ) -> pd.DataFrame:
        """The seats that change when a host loses one of its harnesses.

        Args:
            overrides: The sets, as for `sweep`.
            scenario: The scenario that the host starts in. By default, the one with the most harnesses.
            omp: Whether the hosts have OMP, as for `seats`.

        Returns:
            A row for each `override_set`, harness `lost` and `seat` that changes, with `scenario_after`, `effect`
            (`moves`, or the seat's new status), `model_before`, `effort_before`, `model_after`, `effort_after`,
            `harness_after` and `fallback`.

        Example:
            >>> loss = cs.load().provider_loss()
            >>> loss.query("lost == 'codex' and seat == 'flagged-codex'").effect.tolist()
            ['absent']
        """
        return with_formats(provider_loss(self.layers(overrides), scenario, omp), FORMATS)

    def crossings(self, overrides: OverridesLike = None, beside: str | None = None) -> pd.DataFrame:
        """Which light jobs run on another harness than a heavy job, by the trace's flag and in fact.

        Args:
            overrides: The sets, as for `sweep`.
            beside: The heavy job to compare with. By default, the council's anchor.

        Returns:
            A row for each `override_set`, `scenario` but degraded, and light `job`, with `live`, `model`, `harness`,
            the flag `cross_harness`, `heavy_job`, `heavy_harness` and `really_crosses`. `disagrees` marks the rows
            where the flag is wrong, as it is once an override moves the anchor.

        Example:
            >>> crossings = cs.load().crossings("data/overrides")
            >>> sorted(set(crossings[crossings.disagrees].override_set))
            ['review-on-codex']
        """
        return with_formats(crossings(self.layers(overrides), beside), FORMATS)

    def roles(
        self,
        overrides: OverridesLike = None,
        override_set: str | None = None,
        provider: str | None = None,
    ) -> RoleView:
        """What one host's Model Mappings page shows. A *role* is a job that the page can override.

        Args:
            overrides: The sets, as for `sweep`.
            override_set: The host to show. It need not be named if there is only one.
            provider: The host's enabled provider. With one, the view has two columns, Dual and Single.

        Returns:
            The view. Its frame has `override_set`, `scenario`, `role`, `job`, `model`, `effort` and `source`.

        Example:
            >>> cs.load().roles("data/overrides", "sol-drafts").pick("lens-draft", "both")
            Pick(model='gpt-5.6-sol', effort='high')
        """
        if provider is not None:
            # An unknown provider is refused now, and not when the view is shown.
            self.scenario_alone(provider)
        layers = self.one_set(overrides, override_set)
        cells = role_frame(layers)
        is_chosen = cells["override_set"].cat.codes == layers.chosen_set
        return RoleView(self, cells[is_chosen].reset_index(drop=True), provider)

    def traces(self, overrides: OverridesLike = None) -> pd.DataFrame:
        """The ledger that hosts would write if every seat and job that can run made one call.

        Args:
            overrides: The sets, as for `sweep`.

        Returns:
            Records for `cs.write_ledger` or `cs.replay`: `override_set`, `scenario`, `seat`, `job`, `model`, `effort`,
            `harness`, `source`, `tier`, `trace_scenario`, `cross_harness`, `row` and `summary`.

        Example:
            >>> cs.load().traces().query("scenario == 'both' and seat == 'design'").summary.tolist()
            ['lens-draft in both: opus-4.8 at high effort on claude-code, from council-table.']
        """
        return with_formats(traces(self.layers(overrides)), FORMATS)
