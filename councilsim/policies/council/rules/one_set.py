"""One set's cells as plain values, for views that show a cell at a time however many sets there are."""

from typing import NamedTuple

import numpy as np

from councilsim.core.precedence import ABSENT, Codes
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.spec import SOURCES
from councilsim.policies.council.rules.tables import EFFORT, MODEL, TABLE


class Offered(NamedTuple):
    """What one layer offers a cell. A field that is None is left to the layers below."""

    model: str | None
    effort: str | None


class Resolved(NamedTuple):
    """One job in one scenario.

    Attributes:
        exists: False where this side of a diff lacks the job or the scenario.
        model_layer: The code of the layer that gave the model, among `SOURCES`. `effort_layer` is the effort's.
        task: What overrides of the job offer. `tier` is the same for its tier.
        base: What it would get with no override.
    """

    job: str
    scenario: str
    exists: bool
    model: str | None
    effort: str | None
    runnable: bool
    crosses: bool
    model_layer: int
    effort_layer: int
    task: Offered
    tier: Offered
    base: Offered

    @property
    def is_overridden(self) -> bool:
        """Whether an override gives its model or its effort."""
        return self.model is not None and min(self.model_layer, self.effort_layer) < TABLE

    @property
    def source(self) -> str:
        """The stronger of its two layers."""
        return SOURCES[min(self.model_layer, self.effort_layer)]


class OneSet:
    """The set that has some code among the sets of `layers`, resolved."""

    def __init__(self, layers: Layers, code: int) -> None:
        self.layers = layers
        self.code = code
        self.name = str(layers.sets.categories[code])
        names = layers.names
        self._job_codes = {job: place for place, job in enumerate(names.jobs)}

        own_pairs = np.flatnonzero(layers.pair_set == code)
        pair_of_target = np.full(layers.target_count, ABSENT)
        pair_of_target[layers.pair_target[own_pairs]] = own_pairs
        # Both are by job.
        self._task_pair = pair_of_target[: len(names.jobs)]
        self._tier_pair = pair_of_target[layers.tier_targets[layers.tables.tier]]

        # From here on, arrays are by scenario and job, and offers by field before that.
        self._task = layers.offer[:, :, self._task_pair]
        self._tier = layers.offer[:, :, self._tier_pair]
        scenarios = np.arange(len(names.scenarios))[:, None]
        self._cells = layers.tables.resolve(scenarios, np.arange(len(names.jobs)), self._tier, self._task)

    def cell(self, job: str, scenario: str) -> Resolved:
        """One cell."""
        tables = self.layers.tables
        row, column = place = self._place(job, scenario)
        model, effort = self._named(self._cells["model"][place], self._cells["effort"][place])
        return Resolved(
            job,
            scenario,
            exists=bool(tables.tier[column] != ABSENT and tables.has_scenario[row]),
            model=model,
            effort=effort,
            runnable=bool(self._cells["runnable"][place]),
            crosses=bool(self._cells["cross_harness"][place]),
            model_layer=int(self._cells["model_source"][place]),
            effort_layer=int(self._cells["effort_source"][place]),
            task=self._offered(self._task, place),
            tier=self._offered(self._tier, place),
            base=self._offered(tables.base, place),
        )

    def places_of_overrides(self, job: str, scenario: str) -> tuple[str, str]:
        """Where the override of a cell's job is written, and where that of its tier is. "" where there is none."""
        row, column = self._place(job, scenario)

        def where(pair: int) -> str:
            entries = [entry for entry in self.layers.winner[:, row, pair].tolist() if entry != ABSENT]
            return " and ".join(dict.fromkeys(self.layers.overrides.where(entries))) if entries else ""

        return where(self._task_pair[column]), where(self._tier_pair[column])

    def has_ignored_override(self, job: str) -> bool:
        """Whether its settings have an override of a job that the host passes over."""
        return (self.code, self._job_codes[job]) in self.layers.undispatched_pairs

    @property
    def is_dropped(self) -> bool:
        """Whether its host drops the whole file, because that names a model or an effort which the council lacks."""
        return self.code in self.layers.voided_sets

    def _place(self, job: str, scenario: str) -> tuple[int, int]:
        return self.layers.names.scenarios.index(scenario), self._job_codes[job]

    def _offered(self, by_field: Codes, place: tuple[int, int]) -> Offered:
        return self._named(by_field[MODEL][place], by_field[EFFORT][place])

    def _named(self, model: int, effort: int) -> Offered:
        names = self.layers.names
        return Offered(
            None if model == ABSENT else names.models[model], None if effort == ABSENT else names.efforts[effort]
        )
