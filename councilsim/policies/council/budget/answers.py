"""The answers about one workload, for every set, scenario and ceiling."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, Self

import numpy as np
import pandas as pd

from councilsim.core import limits
from councilsim.core.errors import InputError, known_name
from councilsim.core.frames import categorical, frame_of, group_ids, key_columns, positions
from councilsim.core.precedence import Codes
from councilsim.core.words import first_few
from councilsim.policies.council.budget.exact import CUT, OPEN, Chances, Solution, solve
from councilsim.policies.council.budget.plan import OUTCOMES, Plan
from councilsim.policies.council.budget.prices import call_price, price_assumptions
from councilsim.policies.council.budget.workload import Workload, checked_ceiling, checked_probability
from councilsim.policies.council.rules.spec import TIERS

KEYS = ["override_set", "scenario", "ceiling"]
MOST_CEILINGS = 10_000


@dataclass(frozen=True, repr=False, eq=False)
class BudgetAnswers:
    """`pattern` is the row of `solution` for each set and scenario. A missing ceiling in a frame means none."""

    plan: Plan
    ceilings: tuple[int | None, ...]
    pattern: Codes
    solution: Solution

    @classmethod
    def of(cls, plan: Plan, ceilings: Any = None) -> Self:
        given = [plan.workload.ceiling] if ceilings is None else ceilings
        given = list(islice(given, MOST_CEILINGS + 1)) if isinstance(given, Iterable) else [given]
        if not 0 < len(given) <= MOST_CEILINGS:
            raise InputError(f"give from 1 to {MOST_CEILINGS:,} ceilings.")
        checked = tuple(dict.fromkeys(map(checked_ceiling, given)))
        fate = plan.fate.reshape(-1, len(plan.steps))
        limits.within(fate.size * len(checked), limits.BUDGET_CELLS * 2, "sets, steps and ceilings", "Give fewer.")
        pattern, first = group_ids(((column, len(OUTCOMES)) for column in fate.T), len(fate))
        return cls(plan, checked, pattern, solve(plan, fate[first]))

    @property
    def workload(self) -> Workload:
        return self.plan.workload

    def frame(self) -> pd.DataFrame:
        """`expected_cost` is in dollars, and missing if any of the calls is among the `unpriced_calls`."""
        calls, unpriced = self._at(self.solution.calls), np.isnan(self.prices)
        unpriced_calls = np.einsum("gsc,gs->gc", calls, unpriced)
        cost = np.einsum("gsc,gs->gc", calls, np.where(unpriced, 0, self.prices))
        return self._frame(
            {},
            expected_calls=self._at(self.solution.calls.sum(1)),
            p_refused=self._at(self._refused),
            expected_cost=np.where(unpriced_calls > 0, np.nan, cost),
            p_complete=self._at(self.solution.complete.clip(0, 1)),
            unpriced_calls=unpriced_calls,
        )

    def steps(self) -> pd.DataFrame:
        """Each step's pick, the chance of each outcome, the chance that it is refused first, its calls and cost."""
        plan, names = self.plan, self.plan.layers.names
        shape = (len(self.pattern), len(self.ceilings), len(plan.steps))
        limits.within(int(np.prod(shape)), limits.TABLE_ROWS, "rows of steps", "Give fewer sets or ceilings.")

        def spread(values: Any) -> Any:
            return np.broadcast_to(values.reshape(-1, 1, len(plan.steps)), shape)

        def by_step(values: Chances) -> Chances:
            return self._at(values).swapaxes(1, 2)

        tier = plan.layers.tables.tier[positions((seat.job for seat in plan.seats), names.jobs)]
        picks = names.decode({column: spread(plan.cells[column]) for column in ("model", "effort", "harness")})
        outcomes = {
            f"p_{o.replace('-', '_')}": by_step(self.solution.outcomes[:, :, n]) for n, o in enumerate(OUTCOMES)
        }
        calls = by_step(self.solution.calls)
        return self._frame(
            {"step": tuple(step.name for step in plan.steps)},
            tier=categorical(spread(tier), TIERS),
            **picks,
            **outcomes,
            p_first_refused=by_step(self.solution.first_refused),
            expected_calls=calls,
            expected_cost=np.where(calls > 0, calls * spread(self.prices), 0),
        )

    def calls_by(self, column: str = "model") -> pd.DataFrame:
        """Expected calls and cost by `model`, `harness` or `tier`. `attrs` carries the assumptions to a figure."""
        steps = self.steps()
        groups = steps[steps["expected_calls"] > 0].groupby(
            [*KEYS, known_name("column", column, ("model", "harness", "tier"))], observed=True, dropna=False
        )
        frame = groups[["expected_calls", "expected_cost"]].sum(skipna=False).reset_index()
        frame.attrs["assumptions"] = self.assumptions
        return frame

    def distribution(self) -> pd.DataFrame:
        """The `probability` of each number of `calls`, gated or not, where it is above zero."""
        patterns, _, gated, ungated = self.solution.end.shape
        rows = len(self.pattern) * len(self.ceilings) * (gated + ungated)
        limits.within(rows, limits.BUDGET_CELLS, "rows of the distribution", "Give fewer sets or ceilings.")
        chances = np.zeros((patterns, len(self.ceilings), gated + ungated - 1))
        for spent in range(gated):
            window = chances[:, :, spent : spent + ungated]
            window[:, self._columns >= spent] += self.solution.end[:, None, OPEN, spent]
            window[:, self._columns == spent] += self.solution.end[:, None, CUT, spent]
        chances = chances[self.pattern]
        group, ceiling, calls = np.nonzero(chances)
        keys = self._frame({}).take(group * len(self.ceilings) + ceiling).reset_index(drop=True)
        return keys.assign(calls=calls, probability=chances[group, ceiling, calls])

    def smallest_ceiling(self, confidence: float = 0.99) -> pd.DataFrame:
        """For each set and scenario, the lowest ceiling under which nothing is refused with this probability."""
        allowed = 1 - checked_probability("confidence", confidence)
        lowest = (self._refused <= allowed * (1 + 1e-9)).argmax(axis=1)
        layers = self.plan.layers
        keys = key_columns(override_set=layers.sets, scenario=layers.names.scenarios)
        refused = self._refused[np.arange(len(lowest)), lowest]
        return frame_of(keys | {"ceiling": lowest[self.pattern], "p_refused": refused[self.pattern]})

    @property
    def assumptions(self) -> list[str]:
        """What every cost here rests on."""
        workload = self.workload
        said = [*workload.assumptions, *price_assumptions(workload)]
        if workload.efforts:
            factors = ", ".join(f"{effort} ×{factor:g}" for effort, factor in workload.efforts.items())
            said.append(f"Effort multiplies a call's cost: {factors}. Any other effort is unpriced.")
        else:
            said.append(
                "Effort is not priced: the workload gives no multipliers, so a change of effort has no known cost."
            )
        if untold := [step.name for step in workload.steps if step.tokens is None]:
            said.append(f"No tokens are given for {first_few(untold, 8)}, so their calls are unpriced.")
        return said

    @cached_property
    def prices(self) -> Chances:
        """One call's dollars, by set and scenario together, then step. NaN where unknown."""
        workload, layers, cells = self.workload, self.plan.layers, self.plan.cells
        models, efforts, vendor_ids = layers.names.models, layers.names.efforts, layers.tables.spec.vendor_ids
        table = np.full((len(workload.steps), len(models) + 1), np.nan)
        for index, step in enumerate(workload.steps):
            for model in np.flatnonzero(np.bincount(cells["model"][..., index].ravel("K") + 1)[1:]):
                table[index, model] = call_price(workload, vendor_ids, models[model], step.tokens)
        prices = table[np.arange(len(table)), cells["model"].reshape(-1, len(table))]
        if not workload.efforts:
            return prices
        factors = np.array([*(workload.efforts.get(effort, np.nan) for effort in efforts), np.nan])
        return np.where(prices == 0, 0, prices * factors.take(cells["effort"].reshape(prices.shape)))

    @cached_property
    def _columns(self) -> Codes:
        last = self.solution.complete.shape[-1] - 1
        return np.array([last if ceiling is None else min(ceiling, last) for ceiling in self.ceilings])

    @cached_property
    def _refused(self) -> Chances:
        return self.solution.end[:, CUT].sum(-1).clip(0, 1)

    def _at(self, values: Chances) -> Chances:
        """Values by pattern and every ceiling, as values by set and scenario and the chosen ceilings."""
        return values[..., self._columns].take(self.pattern, axis=0)

    def _frame(self, inner: dict[str, tuple[str, ...]], **columns: Any) -> pd.DataFrame:
        layers, slots = self.plan.layers, tuple(map(str, self.ceilings))
        keys: dict[str, Any] = key_columns(
            override_set=layers.sets, scenario=layers.names.scenarios, ceiling=slots, **inner
        )
        ceilings = pd.array(list(self.ceilings), dtype="Int64") if None in self.ceilings else np.array(self.ceilings)
        keys["ceiling"] = ceilings.take(keys["ceiling"].codes)
        return frame_of(keys | {n: v.ravel() if isinstance(v, np.ndarray) else v for n, v in columns.items()})
