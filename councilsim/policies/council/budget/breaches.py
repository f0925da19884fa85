"""Holding a change in a workload's figures against its thresholds."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from councilsim.core.findings import ERROR, Finding
from councilsim.core.frames import records
from councilsim.core.thresholds import Thresholds

# Figures that differ by less than this differ only through rounding.
TOLERANCE = 1e-9


class _Breach(NamedTuple):
    """A figure that rises too far. It is not `certain` if it only cannot be shown not to."""

    problem: str
    example: str
    remedy: str = "Revise the change, or raise the threshold."
    certain: bool = True


def threshold_findings(rows: pd.DataFrame, thresholds: Thresholds, workload_name: str) -> Iterator[Finding]:
    """A finding for each breach, in the `rows` of a `BudgetChange`, of thresholds that have been checked."""
    given = {"expected_calls": thresholds.calls, "p_refused": thresholds.refusal, "expected_cost": thresholds.cost}
    limit_of = {measure: float(limit) for measure, limit in given.items() if limit is not None}
    if not limit_of:
        return
    for row in records(rows):
        for measure, limit in limit_of.items():
            old = row[f"{measure}_old"]
            new = row[f"{measure}_new"]
            if measure == "expected_cost":
                breach = _cost_breach(old, new, limit, row["effort_unpriced"], row["work_stops"])
            else:
                breach = _rise_breach(old, new, limit, style=".1%" if measure == "p_refused" else ",.2f")
            if breach is not None:
                yield Finding(
                    code="budget-threshold",
                    severity=ERROR,
                    message=f"In {row['scenario']}, {measure} {breach.problem}.",
                    where=workload_name,
                    subject=measure,
                    example=breach.example,
                    remedy=breach.remedy,
                    override_set=row["override_set"],
                    scenario=row["scenario"],
                    certain=breach.certain,
                )


def _rise_breach(old: float, new: float, limit: float, style: str) -> _Breach | None:
    """For a `limit` in the figure's own unit. `style` is the format of its numbers."""
    if new <= old + limit + TOLERANCE:
        return None
    return _Breach(f"rises by more than {limit:{style}}", f"It goes from {old:{style}} to {new:{style}}.")


def _cost_breach(
    old: float | None,
    new: float | None,
    limit: float,
    effort_unpriced: bool,
    work_stops: bool,
) -> _Breach | None:
    """For a `limit` that is a share of the old cost. A cost is None where it is unknown."""
    if old is None or new is None or effort_unpriced:
        return _unknown_cost(work_stops)
    if new > old * (1 + limit) + TOLERANCE:
        style = ",.2f" if old >= 1 else ".3g"
        return _Breach(f"rises by more than {limit:.1%}", f"It goes from ${old:{style}} to ${new:{style}}.")
    return _unknown_cost(work_stops) if work_stops else None


def _unknown_cost(work_stops: bool) -> _Breach:
    if work_stops:
        example = "Some of the workload no longer runs, so the two costs are for different work."
        remedy = "Keep that work running, or bring the workload's steps in line with the change."
    else:
        example = "A model or an effort in the change is unpriced."
        remedy = "Give the workload tokens, prices and effort multipliers."
    return _Breach("changes by an unknown amount", example, remedy, certain=False)
