"""What a change does to a workload's calls, refusals and cost."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from councilsim.core.blocks import BAD, Block, Format, Heading, Table, Text, Tile, assumed, with_formats
from councilsim.core.findings import DEFAULTS, Finding
from councilsim.core.frames import records
from councilsim.core.grouping import across_sets, table_of
from councilsim.core.precedence import Flags
from councilsim.core.thresholds import Thresholds
from councilsim.core.words import dollars, percent
from councilsim.policies.council.budget.breaches import TOLERANCE, threshold_findings
from councilsim.policies.council.budget.budget import Budget, rows_of_host
from councilsim.policies.council.budget.columns import KEYS
from councilsim.policies.council.budget.needs import DONE
from councilsim.policies.council.budget.plan import Plan
from councilsim.policies.council.budget.workload import Workload
from councilsim.policies.council.review.change import CouncilSides
from councilsim.policies.council.rules.spec import DEGRADED
from councilsim.policies.council.rules.words import scenario_words
from councilsim.render.result import Result
from councilsim.review.cost.change import telling_place
from councilsim.review.cost.words import difference_in_words

MEASURES = ["expected_calls", "p_refused", "expected_cost", "p_complete"]
FORMATS: dict[str, Format] = {
    "ceiling": "ceiling",
    "p_refused_old": "chance",
    "p_refused_new": "chance",
    "expected_cost_old": "dollars",
    "expected_cost_new": "dollars",
    "p_complete_old": "chance",
    "p_complete_new": "chance",
}


@dataclass(frozen=True, repr=False, eq=False)
class BudgetChange(Result):
    """A workload's figures before and after a change. It is a diff's `budget`."""

    change: CouncilSides
    old_plan: Plan
    new_plan: Plan

    @classmethod
    def of(cls, change: CouncilSides, old_workload: Workload, workload: Workload) -> BudgetChange:
        """Each side of a change with its own workload. They are solved when a figure is first asked for."""
        old_plan = Plan(old_workload, change.before.layers, others=[change.new])
        return cls(change, old_plan, Plan(workload, change.after.layers, others=[change.old]))

    @cached_property
    def after(self) -> Budget:
        """The new side's budget."""
        return Budget.of(self.new_plan)

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The rows that `frame` gives a copy of."""
        before = Budget.of(self.old_plan)
        after = self.after
        old = before.frame()
        new = after.frame()
        steps = _step_changes(before.plan, after.plan)
        stops_completing = (old["p_complete"] >= TOLERANCE) & (new["p_complete"] < TOLERANCE)
        work_stops = steps.one_stops | stops_completing.to_numpy()

        rows = new[KEYS].copy()
        for measure in MEASURES:
            rows[f"{measure}_old"] = old[measure]
            rows[f"{measure}_new"] = new[measure]
        rows["effort_unpriced"] = False if after.workload.efforts else steps.effort_moves
        rows["work_stops"] = work_stops
        # Work that no longer runs is no saving: what it would cost to get it done is not known.
        seems_no_dearer = rows["expected_cost_new"] <= rows["expected_cost_old"]
        rows.loc[work_stops & seems_no_dearer, "expected_cost_new"] = np.nan

        is_same = np.isclose(old[MEASURES], new[MEASURES], rtol=0, atol=TOLERANCE, equal_nan=True)
        figure_moves = ~is_same.all(axis=1)
        pick_moves = steps.model_moves | steps.effort_moves
        is_affected = figure_moves | pick_moves | work_stops
        return rows[is_affected & _comparable_hosts(self.change)].reset_index(drop=True)

    def frame(self) -> pd.DataFrame:
        """The sets and scenarios in which a step's pick or a figure changes.

        Returns:
            `override_set`, `scenario`, `ceiling`, then `X_old` and `X_new` for `expected_calls`, `p_refused`,
            `expected_cost` and `p_complete`. `effort_unpriced` says that an effort changes and the workload has no
            multipliers. `work_stops` says that a step that made calls no longer can, or that no run completes any
            more. The new cost is then missing, unless it still rises.
        """
        return with_formats(self.rows.copy(), FORMATS)

    def breaches(self, thresholds: Thresholds) -> Iterator[Finding]:
        """A finding for each figure that rises past its checked threshold, or that cannot be shown not to."""
        if thresholds == Thresholds():
            return iter(())
        return threshold_findings(self.rows, thresholds, self.after.workload.name)

    def tile(self, host: str, scenario: str | None) -> Tile | None:
        council = self.after.plan.layers.tables.spec
        scenario = scenario or council.fullest_scenario
        label = f"Cost of a run, with {scenario_words(council, scenario)}" + (
            "" if host == DEFAULTS else f", on {host}"
        )

        def own_row(frame: pd.DataFrame) -> dict[str, Any] | None:
            return next(iter(records(rows_of_host(frame, host, scenario))), None)

        if (row := own_row(self.rows)) is not None:
            value = f"{dollars(row['expected_cost_old'])} → {dollars(row['expected_cost_new'])}"
            return (
                Tile(label, value, "some work stops", BAD)
                if row["work_stops"]
                else Tile(label, value, f"{_difference(row)}on assumed tokens")
            )
        row = own_row(self.after.frame())
        return None if row is None else Tile(label, dollars(row["expected_cost"]), "as before")

    def largest_tile(self) -> Tile | None:
        """The tile of the usual scenario, unless cost rises by more elsewhere, or changes only elsewhere."""
        rows = self.rows[self.rows["scenario"] != DEGRADED]
        usual = self.new_plan.layers.tables.spec.fullest_scenario
        rises = (rows["expected_cost_new"] - rows["expected_cost_old"]).fillna(0).to_numpy()
        is_usual = ((rows["override_set"] == DEFAULTS) & (rows["scenario"] == usual)).to_numpy()
        place = telling_place(rises, is_usual, (rows["override_set"] == DEFAULTS).to_numpy())
        if place is None:
            return self.tile(DEFAULTS, usual)
        return self.tile(str(rows["override_set"].iloc[place]), str(rows["scenario"].iloc[place]))

    def blocks(self) -> list[Block]:
        heading = Heading(f"Budget of {self.after.workload.name}")
        if self.rows.empty:
            return [heading, Text("No step of the workload is affected.")]

        set_count = self.after.plan.layers.set_count
        figures = [f"{measure}_{side}" for measure in MEASURES for side in ("old", "new")]
        distinct = across_sets(self.rows, ["scenario", "effort_unpriced", "work_stops", *figures], set_count)
        rows = [row | _figures_before_and_after(row) for row in distinct]
        table = table_of(rows, "scenario", "calls", "refused", "complete", "cost", "sets", one_set=set_count == 1)
        return [heading, Table(table), *assumed(self.after.assumptions)]

    def details(self) -> dict[str, object]:
        return {"budget": self.frame(), "budget_assumptions": self.after.assumptions}


def _comparable_hosts(change: CouncilSides) -> Flags:
    """For each set and scenario, flattened: whether the diff judges it, and both sides have the scenario."""
    was_there = change.before.layers.tables.has_scenario
    # `present` answers by set, scenario and item. Here there is one item, which every side has.
    is_there = change.after.present(np.ones(1, bool))[:, :, 0]
    is_comparable: Flags = change.after.judged() & was_there & is_there
    return is_comparable.ravel()


class _StepChanges(NamedTuple):
    """What happens to the steps that both sides have. Each flag is for a set and a scenario, flattened."""

    model_moves: Flags
    effort_moves: Flags
    one_stops: Flags


def _step_changes(before: Plan, after: Plan) -> _StepChanges:
    shared = [name for name in after.step_names if name in before.step_names]
    old_steps = [before.step_names.index(name) for name in shared]
    new_steps = [after.step_names.index(name) for name in shared]
    # By set, scenario and shared step.
    could_call = before.best_outcome[..., old_steps] == DONE
    can_call = after.best_outcome[..., new_steps] == DONE

    def in_any_step(flags: Flags) -> Flags:
        return np.ravel(flags.any(axis=-1))

    def moves(field: str) -> Flags:
        differs = before.cells[field][..., old_steps] != after.cells[field][..., new_steps]
        return in_any_step(differs & could_call & can_call)

    return _StepChanges(moves("model"), moves("effort"), one_stops=in_any_step(could_call & ~can_call))


def workload_edits(old: Workload, new: Workload) -> Iterator[str]:
    """A sentence for each way in which two workloads differ."""
    if old.ceiling != new.ceiling:
        yield f"The workload's ceiling goes from {_ceiling_text(old)} to {_ceiling_text(new)}."
    old_steps = {step.name: step for step in old.steps}
    new_steps = {step.name: step for step in new.steps}
    for name in old_steps | new_steps:
        if name not in old_steps:
            yield f"The workload's step {name} is added."
        elif name not in new_steps:
            yield f"The workload's step {name} is removed."
        elif old_steps[name] != new_steps[name]:
            yield f"The workload's step {name} is edited."
    if old_steps.keys() == new_steps.keys() and list(old_steps) != list(new_steps):
        yield "The workload's steps are in another order."
    for key in ("priced_on", "prices", "efforts", "assumptions"):
        if getattr(old, key) != getattr(new, key):
            yield f"The workload's key {key} is edited."


def _ceiling_text(workload: Workload) -> str:
    return "none" if workload.ceiling is None else f"{workload.ceiling:,}"


def _figures_before_and_after(row: Mapping[str, Any]) -> dict[str, str]:
    """A row's figures as text. Fewer calls, refusals or dollars are no gain where they come of work left undone."""
    if row["work_stops"]:
        cause = "no run completes" if row["p_complete_new"] < TOLERANCE else "some work no longer runs"
        return {"calls": "", "refused": "", "complete": cause, "cost": "not comparable"}

    def before_and_after(measure: str, in_words: Callable[[float], str]) -> str:
        old = in_words(row[f"{measure}_old"])
        new = in_words(row[f"{measure}_new"])
        return old if old == new else f"{old} → {new}"

    figures = {
        "calls": before_and_after("expected_calls", "{:.2f}".format),
        "refused": before_and_after("p_refused", percent),
        "complete": before_and_after("p_complete", percent),
        "cost": before_and_after("expected_cost", dollars),
    }
    if row["p_complete_new"] < row["p_complete_old"] - TOLERANCE:
        figures["cost"] += ", with fewer runs complete"
    if row["effort_unpriced"]:
        figures["cost"] += ", plus a change of effort that is not priced"
    return figures


def _difference(row: Mapping[str, Any]) -> str:
    old = row["expected_cost_old"]
    new = row["expected_cost_new"]
    return "" if old is None or new is None else f"{difference_in_words(old, new)}, "
