"""The answers about one workload, for every set, scenario and ceiling.

In this file's arrays a *host* is one set in one scenario, and the scenario varies fastest.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np
import pandas as pd

from councilsim.core import limits
from councilsim.core.blocks import with_formats
from councilsim.core.errors import InputError, known_name
from councilsim.core.frames import categorical, frame_of, group_ids, key_columns, positions
from councilsim.core.numbers import as_probability
from councilsim.core.precedence import ABSENT, Codes
from councilsim.policies.council.budget.columns import FORMATS, KEYS, OUTCOME_COLUMNS
from councilsim.policies.council.budget.demand import Chances
from councilsim.policies.council.budget.exact import CUT, OPEN, UNGATED_AXIS, Solution, solve
from councilsim.policies.council.budget.needs import OUTCOMES
from councilsim.policies.council.budget.plan import Plan
from councilsim.policies.council.budget.prices import Dollars, cost_assumptions, step_prices
from councilsim.policies.council.budget.workload import Workload, as_ceiling
from councilsim.policies.council.rules.spec import TIERS

Ceilings = Iterable[int | None] | int | None

MOST_CEILINGS = 10_000
# A chance that is over its limit by this factor or less is so only through rounding.
ROUNDING_FACTOR = 1 + 1e-9


@dataclass(frozen=True, repr=False, eq=False)
class BudgetAnswers:
    """The frames of a budget. Each starts with `override_set`, `scenario` and `ceiling`, which is missing for none.

    Hosts on which the same steps can run are solved once. `pattern` is each host's row in the `solution`.
    """

    plan: Plan
    ceilings: tuple[int | None, ...]
    pattern: Codes
    solution: Solution

    @classmethod
    def of(cls, plan: Plan, ceilings: Ceilings = None) -> Self:
        """Solve a plan for some ceilings, by default the workload's own."""
        chosen = _distinct_ceilings([plan.workload.ceiling] if ceilings is None else ceilings)
        # By host and step.
        best_outcome = plan.best_outcome.reshape(-1, len(plan.steps))
        cells = best_outcome.size * len(chosen)
        limits.within(cells, limits.BUDGET_CELLS * 2, "sets, steps and ceilings", "Give fewer.")
        pattern, first_hosts = group_ids(((column, len(OUTCOMES)) for column in best_outcome.T), len(best_outcome))
        return cls(plan, chosen, pattern, solve(plan, best_outcome[first_hosts]))

    @property
    def workload(self) -> Workload:
        """The workload that this is the budget of."""
        return self.plan.workload

    @property
    def assumptions(self) -> list[str]:
        """Sentences that say what every cost here rests on."""
        return cost_assumptions(self.workload, self.plan.layers.tables.spec)

    def frame(self) -> pd.DataFrame:
        """A row for each set, scenario and ceiling.

        Returns:
            `override_set`, `scenario`, `ceiling`, `expected_calls`, `p_refused` (that some call is refused),
            `expected_cost` in dollars, `p_complete` (that every step is done or not needed) and `unpriced_calls`.
            The cost is missing where there are unpriced calls.
        """
        calls = self._for_hosts(self.solution.calls)
        is_unpriced = np.isnan(self._prices)
        # Sums over the steps: h is the host, s the step and c the ceiling.
        unpriced_calls = np.einsum("hsc,hs->hc", calls, is_unpriced)
        cost = np.einsum("hsc,hs->hc", calls, np.where(is_unpriced, 0, self._prices))
        figures = {
            "expected_calls": self._for_hosts(self.solution.calls.sum(axis=1)),
            "p_refused": self._for_hosts(self._refused),
            "expected_cost": np.where(unpriced_calls > 0, np.nan, cost),
            "p_complete": self._for_hosts(self.solution.complete.clip(0, 1)),
            "unpriced_calls": unpriced_calls,
        }
        return with_formats(frame_of(self._keys() | _flat(figures)), FORMATS)

    def steps(self) -> pd.DataFrame:
        """A row for each set, scenario, ceiling and step.

        Returns:
            `override_set`, `scenario`, `ceiling`, `step`, `tier`, `model`, `effort` and `harness`. Then the chance of
            each outcome: `p_not_needed`, `p_blocked`, `p_unavailable`, `p_refused`, `p_failed` and `p_done`. Then
            `p_first_refused` (that the run's first refusal is this step's), `expected_calls` and `expected_cost`.
        """
        plan = self.plan
        names = plan.layers.names
        rows = len(self.pattern) * len(self.ceilings) * len(plan.steps)
        limits.within(rows, limits.TABLE_ROWS, "rows of steps", "Give fewer sets or ceilings.")

        # Both helpers give arrays by host, ceiling and step, which is the order of the rows.
        def for_each_ceiling(by_host_and_step: Codes) -> Codes:
            return by_host_and_step.reshape(-1, 1, len(plan.steps)).repeat(len(self.ceilings), axis=1)

        def in_row_order(by_pattern_step_and_ceiling: Chances) -> Chances:
            return self._for_hosts(by_pattern_step_and_ceiling).swapaxes(1, 2)

        tiers = plan.layers.tables.tier[positions((seat.job for seat in plan.seats), names.jobs)]
        picks = {field: for_each_ceiling(plan.cells[field]) for field in ("model", "effort", "harness")}
        calls = in_row_order(self.solution.calls)
        figures = {
            column: in_row_order(self.solution.outcomes[:, :, outcome])
            for outcome, column in enumerate(OUTCOME_COLUMNS)
        }
        figures["p_first_refused"] = in_row_order(self.solution.first_refused)
        figures["expected_calls"] = calls
        figures["expected_cost"] = np.where(calls > 0, calls * self._prices[:, None, :], 0)

        columns = self._keys(step=plan.step_names)
        columns["tier"] = categorical(np.tile(tiers, rows // len(tiers)), TIERS)
        return with_formats(frame_of({**columns, **names.decode(picks), **_flat(figures)}), FORMATS)

    def calls_by(self, column: str = "model") -> pd.DataFrame:
        """Expected calls and cost, added up over the steps that share a model, a harness or a tier.

        Args:
            column: `model`, `harness` or `tier`.

        Returns:
            `override_set`, `scenario`, `ceiling`, that column, `expected_calls` and `expected_cost`, which is missing
            if any of the calls is unpriced. The frame's `attrs` carry the assumptions, for a figure to show.
        """
        known_name("column", column, ("model", "harness", "tier"))
        steps = self.steps()
        calling = steps[steps["expected_calls"] > 0]
        calling = calling.assign(unpriced_steps=calling["expected_cost"].isna())
        groups = calling.groupby([*KEYS, column], observed=True, dropna=False)
        totals = groups[["expected_calls", "expected_cost", "unpriced_steps"]].sum().reset_index()
        totals["expected_cost"] = totals["expected_cost"].mask(totals.pop("unpriced_steps") > 0)
        totals.attrs["assumptions"] = self.assumptions
        return with_formats(totals, FORMATS)

    def distribution(self) -> pd.DataFrame:
        """The chance of each number of calls that a run can make, gated or not.

        Returns:
            `override_set`, `scenario`, `ceiling`, `calls` and its `probability`, which is above zero.
        """
        spending = self.solution.spending
        patterns, _, gated_size, ungated_size = spending.shape
        rows = len(self.pattern) * len(self.ceilings) * (gated_size + ungated_size)
        limits.within(rows, limits.BUDGET_CELLS, "rows of the distribution", "Give fewer sets or ceilings.")

        # By pattern, ceiling and all calls.
        chances = np.zeros((patterns, len(self.ceilings), gated_size + ungated_size - 1))
        for gated in range(gated_size):
            # A view of the totals that these gated calls make with each number of ungated ones.
            totals = chances[:, :, gated : gated + ungated_size]
            totals[:, self._solved_ceilings >= gated] += spending[:, None, OPEN, gated]
            totals[:, self._solved_ceilings == gated] += spending[:, None, CUT, gated]

        by_host = chances[self.pattern]
        host, ceiling, calls = np.nonzero(by_host)
        keys = frame_of(self._keys()).take(host * len(self.ceilings) + ceiling).reset_index(drop=True)
        return with_formats(keys.assign(calls=calls, probability=by_host[host, ceiling, calls]), FORMATS)

    def smallest_ceiling(self, confidence: float = 0.99) -> pd.DataFrame:
        """For each set and scenario, the lowest ceiling that is enough. Every ceiling is tried.

        Args:
            confidence: The share of runs that must have no call refused, from 0 to 1.

        Returns:
            `override_set`, `scenario`, that `ceiling`, `p_refused` under it, and a `note`. Where no run can
            complete, no ceiling is enough: it is missing, and the note says that the work cannot run.
        """
        allowed = 1 - as_probability(confidence, "confidence")
        is_enough = self._refused <= allowed * ROUNDING_FACTOR
        # Both are by pattern. `argmax` finds the first True.
        lowest = is_enough.argmax(axis=1)
        refused = self._refused[np.arange(len(lowest)), lowest]
        layers = self.plan.layers
        keys = key_columns(override_set=layers.sets, scenario=layers.names.scenarios)
        cannot_run = (self.solution.complete[:, -1] == 0)[self.pattern]
        columns = {
            "ceiling": pd.arrays.IntegerArray(lowest[self.pattern], cannot_run),
            "p_refused": np.where(cannot_run, np.nan, refused[self.pattern]),
            "note": categorical(np.where(cannot_run, 0, ABSENT).astype(np.int8), ("the work cannot run",)),
        }
        return with_formats(frame_of({**keys, **columns}), {"p_refused": "chance"})

    @cached_property
    def _prices(self) -> Dollars:
        """One call's dollars, by host and step. NaN where unknown."""
        return step_prices(self.plan).reshape(-1, len(self.plan.steps))

    @cached_property
    def _solved_ceilings(self) -> Codes:
        """Where each chosen ceiling is in the solution, whose highest is never reached and so serves all above it."""
        highest = self.solution.complete.shape[-1] - 1
        return np.array([highest if ceiling is None else min(ceiling, highest) for ceiling in self.ceilings])

    @cached_property
    def _refused(self) -> Chances:
        """The chance that a run is refused a call, by pattern and every ceiling."""
        chances: Chances = self.solution.spending[:, CUT].sum(UNGATED_AXIS)
        return chances.clip(0, 1)

    def _for_hosts(self, solved: Chances) -> Chances:
        """Turn the first axis from patterns into hosts, and the last from every ceiling into the chosen ones."""
        chosen: Chances = solved[..., self._solved_ceilings]
        return chosen.take(self.pattern, axis=0)

    def _keys(self, **inner_axes: tuple[str, ...]) -> dict[str, object]:
        """The key columns of a frame with a row for each set, scenario, ceiling, and value of any inner axis."""
        layers = self.plan.layers
        keys = key_columns(
            override_set=layers.sets,
            scenario=layers.names.scenarios,
            ceiling=tuple(map(str, self.ceilings)),
            **inner_axes,
        )
        numbers = pd.array(list(self.ceilings), dtype="Int64") if None in self.ceilings else np.array(self.ceilings)
        return {**keys, "ceiling": numbers.take(keys["ceiling"].codes)}


def _distinct_ceilings(given: Iterable[int | None] | int) -> tuple[int | None, ...]:
    # A range may be endless, so no more of it is read than shows that it is too long.
    listed = list(islice(given, MOST_CEILINGS + 1)) if isinstance(given, Iterable) else [given]
    if not 0 < len(listed) <= MOST_CEILINGS:
        raise InputError(f"give from 1 to {MOST_CEILINGS:,} ceilings.")
    return tuple(dict.fromkeys(as_ceiling(ceiling) for ceiling in listed))


def _flat(figures: Mapping[str, Chances]) -> dict[str, object]:
    return {column: values.ravel() for column, values in figures.items()}
