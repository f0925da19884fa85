"""What a change does to a workload's calls, refusals and cost."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from councilsim.core.blocks import Block, Heading, Table, Text
from councilsim.core.findings import ERROR, Finding
from councilsim.core.frames import records
from councilsim.core.thresholds import Thresholds
from councilsim.core.words import dollars, percent
from councilsim.policies.council.budget.answers import KEYS
from councilsim.policies.council.budget.budget import Budget
from councilsim.policies.council.budget.plan import DONE, Plan
from councilsim.policies.council.budget.workload import Workload, assumed
from councilsim.policies.council.review.change import CouncilSides
from councilsim.policies.council.views.grouping import across_sets, table_of
from councilsim.render.result import Result

MEASURES = ("expected_calls", "p_refused", "expected_cost", "p_complete")
TOLERANCE = 1e-9


@dataclass(frozen=True, repr=False, eq=False)
class BudgetChange(Result):
    """A workload's figures before and after a change."""

    after: Budget
    rows: pd.DataFrame

    @classmethod
    def of(cls, change: CouncilSides, old_workload: Workload, workload: Workload) -> "BudgetChange":
        before = Budget.of(Plan(old_workload, change.before.layers, [change.new]))
        after = Budget.of(Plan(workload, change.after.layers, [change.old]))
        old = before.frame()
        new = after.frame()
        rows = new[KEYS].copy()
        for measure in MEASURES:
            rows[f"{measure}_old"] = old[measure]
            rows[f"{measure}_new"] = new[measure]
        model_moves, effort_moves, work_stops = _step_changes(before.plan, after.plan)
        work_stops |= ((new["p_complete"] < TOLERANCE) & (old["p_complete"] >= TOLERANCE)).to_numpy()
        rows["effort_unpriced"] = effort_moves & (not workload.efforts)
        rows["work_stops"] = work_stops
        # Work that no longer runs is no saving: what it would cost to get it done is not known.
        seems_no_dearer = rows["expected_cost_new"] <= rows["expected_cost_old"]
        rows.loc[work_stops & seems_no_dearer, "expected_cost_new"] = np.nan

        is_same = np.isclose(old[list(MEASURES)], new[list(MEASURES)], rtol=0, atol=TOLERANCE, equal_nan=True)
        is_affected = ~is_same.all(axis=1) | model_moves | effort_moves | work_stops
        counts = change.after.judged() & change.before.layers.tables.has_scenario
        counts &= change.after.present(np.ones(1, bool))[:, :, 0]
        return cls(after, rows[is_affected & counts.ravel()].reset_index(drop=True))

    def frame(self) -> pd.DataFrame:
        """The sets and scenarios in which a step's pick or a figure changes.

        Where `work_stops`, a step that made calls no longer can, or no run completes any more. The new cost is then
        missing, unless it still rises.
        """
        return self.rows.copy(deep=False)

    def breaches(self, thresholds: Thresholds) -> Iterator[Finding]:
        """A finding for each figure that rises past its checked threshold, or that cannot be shown not to."""
        limits = {measure: float(limit) for measure, limit in zip(MEASURES, thresholds) if limit is not None}
        for row in records(self.rows) if limits else ():
            for measure, limit in limits.items():
                breach = _cost_breach(row, limit) if measure == "expected_cost" else _breach(row, measure, limit)
                if breach is not None:
                    yield Finding(
                        "budget-threshold",
                        ERROR,
                        f"In {row['scenario']}, {measure} {breach.problem}.",
                        self.after.workload.name,
                        measure,
                        breach.example,
                        breach.remedy,
                        row["override_set"],
                        scenario=row["scenario"],
                        certain=breach.certain,
                    )

    def blocks(self) -> list[Block]:
        heading, total = Heading(f"Budget of {self.after.workload.name}"), self.after.plan.layers.set_count
        if not len(frame := self.frame()):
            return [heading, Text("No step of the workload is affected.")]

        figures = [f"{measure}_{side}" for measure in MEASURES for side in ("old", "new")]
        distinct = across_sets(frame, ["scenario", "effort_unpriced", "work_stops", *figures], total)
        rows = [row | _figures_before_and_after(row) for row in distinct]
        table = table_of(rows, "scenario", "calls", "refused", "complete", "cost", "sets", one_set=total == 1)
        return [heading, Table(table), *assumed(self.after.assumptions)]

    def details(self) -> dict[str, object]:
        return {"budget": self.frame(), "budget_assumptions": self.after.assumptions}


def _step_changes(before: Plan, after: Plan) -> tuple[Any, Any, Any]:
    """By set and scenario, among the steps of both sides: whether a model moves, an effort moves, or one stops."""
    old_places = {step.name: place for place, step in enumerate(before.steps)}
    new_steps = [place for place, step in enumerate(after.steps) if step.name in old_places]
    old_steps = [old_places[after.steps[place].name] for place in new_steps]
    called = before.fate[..., old_steps] == DONE
    calls = after.fate[..., new_steps] == DONE

    def moves(field: str) -> Any:
        differs = before.cells[field][..., old_steps] != after.cells[field][..., new_steps]
        return (differs & called & calls).any(axis=-1).ravel()

    return moves("model"), moves("effort"), (called & ~calls).any(axis=-1).ravel()


class _Breach(NamedTuple):
    problem: str
    example: str
    remedy: str = "Revise the change, or raise the threshold."
    certain: bool = True


def _breach(row: dict[str, Any], measure: str, limit: float) -> _Breach | None:
    old = row[f"{measure}_old"]
    new = row[f"{measure}_new"]
    if new <= old + limit + TOLERANCE:
        return None
    style = ".1%" if measure == "p_refused" else ",.2f"
    return _Breach(f"rises by more than {limit:{style}}", f"It goes from {old:{style}} to {new:{style}}.")


def _cost_breach(row: dict[str, Any], limit: float) -> _Breach | None:
    old = row["expected_cost_old"]
    new = row["expected_cost_new"]
    is_priced = old is not None and new is not None and not row["effort_unpriced"]
    if is_priced and new > old * (1 + limit) + TOLERANCE:
        style = ",.2f" if old >= 1 else ".3g"
        return _Breach(f"rises by more than {limit:.1%}", f"It goes from ${old:{style}} to ${new:{style}}.")
    if row["work_stops"]:
        example = "Some of the workload no longer runs, so the two costs are for different work."
        remedy = "Keep that work running, or bring the workload's steps in line with the change."
    elif not is_priced:
        example = "A model or an effort in the change is unpriced."
        remedy = "Give the workload tokens, prices and effort multipliers."
    else:
        return None
    return _Breach("changes by an unknown amount", example, remedy, certain=False)


def workload_edits(old: Workload, new: Workload) -> Iterator[str]:
    """A sentence for each way in which two workloads differ."""
    if old.ceiling != new.ceiling:
        before, after = ("none" if side.ceiling is None else f"{side.ceiling:,}" for side in (old, new))
        yield f"The workload's ceiling goes from {before} to {after}."
    old_steps = {step.name: step for step in old.steps}
    new_steps = {step.name: step for step in new.steps}
    for name in old_steps | new_steps:
        if old_steps.get(name) != new_steps.get(name):
            verb = "added" if name not in old_steps else "removed" if name not in new_steps else "edited"
            yield f"The workload's step {name} is {verb}."
    if old_steps.keys() == new_steps.keys() and list(old_steps) != list(new_steps):
        yield "The workload's steps are in another order."
    for key in ("priced_on", "prices", "efforts", "assumptions"):
        if getattr(old, key) != getattr(new, key):
            yield f"The workload's key {key} is edited."


def _figures_before_and_after(row: dict[str, Any]) -> dict[str, str]:
    """Fewer calls, refusals or dollars are no gain where they come of work that is not done."""

    def pair(measure: str, in_words: Callable[[Any], str]) -> str:
        old = in_words(row[f"{measure}_old"])
        new = in_words(row[f"{measure}_new"])
        return old if old == new else f"{old} → {new}"

    figures = {
        "calls": pair("expected_calls", "{:.2f}".format),
        "refused": pair("p_refused", percent),
        "complete": pair("p_complete", percent),
        "cost": pair("expected_cost", dollars),
    }
    if row["work_stops"]:
        cause = "no run completes" if row["p_complete_new"] < TOLERANCE else "some work no longer runs"
        return figures | {"calls": "", "refused": "", "complete": cause, "cost": "not comparable"}
    if row["p_complete_new"] < row["p_complete_old"] - TOLERANCE:
        figures["cost"] += ", with fewer runs complete"
    if row["effort_unpriced"]:
        figures["cost"] += ", plus a change of effort that is not priced"
    return figures
