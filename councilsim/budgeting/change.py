"""What a change does to a workload's calls, refusals and cost."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from councilsim.budgeting.budget import KEYS, Budget
from councilsim.budgeting.plan import DONE, Plan
from councilsim.budgeting.workload import Workload
from councilsim.council.change import CouncilChange
from councilsim.errors import InputError
from councilsim.findings import ERROR, Finding
from councilsim.frames import records
from councilsim.result import Result

MEASURES = ("expected_calls", "p_refused", "expected_cost")
TOLERANCE = 1e-9


class Thresholds(NamedTuple):
    """How far a change may raise expected calls, the chance of a refusal, and cost (0.1 is 10% more)."""

    calls: float | None = None
    refusal: float | None = None
    cost: float | None = None


@dataclass(frozen=True, repr=False, eq=False)
class BudgetChange(Result):
    after: Budget
    rows: pd.DataFrame

    @classmethod
    def of(cls, change: CouncilChange, workload: Workload) -> "BudgetChange":
        before = Budget.of(Plan(workload, change.before.layers, [change.new]))
        after = Budget.of(Plan(workload, change.after.layers, [change.old]))
        old, new = before.frame(), after.frame()
        rows = new[KEYS].assign(**{f"{m}_{side}": f[m] for m in MEASURES for side, f in (("old", old), ("new", new))})
        calling = (before.plan.fate == DONE) & (after.plan.fate == DONE)
        moved = {
            f: ((before.plan.cells[f] != after.plan.cells[f]) & calling).any(-1).ravel() for f in ("model", "effort")
        }
        rows["effort_unpriced"] = moved["effort"] & (not workload.efforts)
        apart = ~np.isclose(old[list(MEASURES)], new[list(MEASURES)], rtol=0, atol=TOLERANCE, equal_nan=True)
        anywhere = np.ones(1, bool)
        present = (change.before.present(anywhere)[0] & change.after.present(anywhere)).ravel()
        return cls(after, rows[(apart.any(axis=1) | moved["model"] | moved["effort"]) & present].reset_index(drop=True))

    def frame(self) -> pd.DataFrame:
        """The sets and scenarios in which a step's pick or a figure changes."""
        return self.rows.copy(deep=False)

    def breaches(self, thresholds: Thresholds) -> Iterator[Finding]:
        """A cost that cannot be known breaches a cost threshold: it cannot be shown to hold."""
        for limit in thresholds:
            if limit is not None and not 0 <= limit < np.inf:
                raise InputError(f"{limit!r} cannot be a threshold. Give a finite number from 0.")
        for row in records(self.rows) if any(limit is not None for limit in thresholds) else ():
            for measure, limit in zip(MEASURES, thresholds):
                old, new = row[f"{measure}_old"], row[f"{measure}_new"]
                if limit is None:
                    continue
                is_cost = measure == "expected_cost"
                if is_cost and (old is None or new is None or row["effort_unpriced"]):
                    problem, example = (
                        "changes by an unknown amount",
                        "A model or an effort in the change is unpriced.",
                    )
                    remedy = "Give the workload tokens, prices and effort multipliers."
                elif new > old + (old * limit if is_cost else limit) + TOLERANCE:
                    problem = f"rises by more than {limit:.1%}" if is_cost else f"rises by more than {limit:g}"
                    example, remedy = (
                        f"It goes from {old:.4g} to {new:.4g}.",
                        "Revise the change, or raise the threshold.",
                    )
                else:
                    continue
                message = f"In {row['scenario']}, {measure} {problem}."
                where = self.after.workload.name
                yield Finding("budget-threshold", ERROR, message, where, measure, example, remedy, row["override_set"])
