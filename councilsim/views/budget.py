"""Budgets, runs and measurements. No cost is shown without its assumptions."""

from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd

from councilsim.budgeting.budget import Budget
from councilsim.budgeting.change import MEASURES, TOLERANCE, BudgetChange
from councilsim.budgeting.measure import Measurement
from councilsim.budgeting.simulate import Simulation
from councilsim.budgeting.workload import Workload
from councilsim.council.spec import DEFAULTS, DEGRADED, Spec
from councilsim.errors import counted
from councilsim.frames import records
from councilsim.views.blocks import (
    BAD,
    GOOD,
    WARN,
    Block,
    Heading,
    Items,
    Table,
    Text,
    blocks_of,
    dollars,
    percent,
    section,
)
from councilsim.views.grouping import across_sets, table_of

CONFIDENCE = 0.99


def assumed(assumptions: Iterable[str]) -> list[Block]:
    return section("Assumptions", Items([[line] for line in assumptions]))


def headline(budget: Budget) -> Text:
    """The fullest scenario with no overrides, at the workload's own ceiling if that was asked for."""
    scenario = budget.plan.layers.tables.spec.fullest_scenario
    rows = records(of_defaults(budget.frame(), scenario))
    row = next((row for row in rows if row["ceiling"] == budget.workload.ceiling), rows[0])
    enough = of_defaults(budget.smallest_ceiling(CONFIDENCE), scenario)["ceiling"].iloc[0]
    under = "no ceiling" if row["ceiling"] is None else f"a ceiling of {row['ceiling']:,} calls"
    text = (
        f"With {installed(budget.plan.layers.tables.spec, scenario)} and {under}, "
        f"a run makes {row['expected_calls']:.1f} calls on average, "
        f"and {percent(row['p_refused'])} of runs are refused a call. "
        f"A ceiling of {enough} is enough for {CONFIDENCE:.0%} of runs."
    )
    return Text(text, BAD if row["p_refused"] > 0.5 else WARN if row["p_refused"] > 1 - CONFIDENCE else GOOD)


def installed(spec: Spec, scenario: str) -> str:
    return f"{' + '.join(sorted(spec.scenarios[scenario].harnesses))} installed"


def of_defaults(frame: pd.DataFrame, scenario: str) -> pd.DataFrame:
    return frame[(frame["override_set"] == DEFAULTS) & (frame["scenario"] == scenario)]


def without_sets(budget: Budget) -> Budget:
    """Details are shown for the council alone, at one ceiling."""
    plan = budget.plan.alone()
    return Budget.of(plan, [plan.workload.ceiling if plan.workload.ceiling in budget.ceilings else budget.ceilings[0]])


@blocks_of.register
def _(budget: Budget) -> list[Block]:
    frame, total = budget.frame(), budget.plan.layers.set_count
    columns = ["scenario", "ceiling", "expected_calls", "p_refused", "p_complete", "expected_cost"]
    columns += ["unpriced_calls"] * bool(frame["unpriced_calls"].any())
    rows = across_sets(frame[frame["scenario"] != DEGRADED], columns, total)
    alone, scenario = without_sets(budget), budget.plan.layers.tables.spec.fullest_scenario
    steps = of_defaults(alone.steps(), scenario)
    outcomes = [column for column in steps if str(column).startswith("p_") and steps[column].any()]
    return [
        headline(alone),
        Table(table_of(rows, *columns, "sets", one_set=total == 1), max(40, 3 * len(budget.ceilings))),
        Heading(f"Steps in {scenario}, with no overrides"),
        Table(steps[["step", "model", *outcomes, "expected_calls", "expected_cost"]]),
        *assumed(budget.assumptions),
    ]


@blocks_of.register
def _(change: BudgetChange) -> list[Block]:
    heading, total = Heading(f"Budget of {change.after.workload.name}"), change.after.plan.layers.set_count
    if not len(frame := change.frame()):
        return [heading, Text("No step of the workload is affected.")]

    figures = [f"{measure}_{side}" for measure in MEASURES for side in ("old", "new")]
    distinct = across_sets(frame, ["scenario", "effort_unpriced", "work_stops", *figures], total)
    rows = [row | _figures_before_and_after(row) for row in distinct]
    table = table_of(rows, "scenario", "calls", "refused", "complete", "cost", "sets", one_set=total == 1)
    return [heading, Table(table), *assumed(change.after.assumptions)]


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


@blocks_of.register
def _(workload: Workload) -> list[Block]:
    ceiling = "no ceiling" if workload.ceiling is None else f"a ceiling of {workload.ceiling:,}"
    title = Text(f"{workload.name}: {counted(len(workload.steps), 'step')} under {ceiling}.")
    return [title, Table(workload.frame().dropna(axis=1, how="all")), *assumed(workload.assumptions)]


@blocks_of.register
def _(simulation: Simulation) -> list[Block]:
    frame = simulation.frame()
    calls = int(frame["result"].isin(["succeeded", "failed"]).sum())
    refused = int((frame["result"] == "refused").sum())
    text = f"{counted(simulation.runs, 'simulated run')} in {simulation.scenario}, seed {simulation.seed}: "
    text += f"{counted(calls, 'call')} made, {refused:,} refused."
    return [Text(text, WARN if refused else GOOD), Table(frame.drop(columns=["run"] * (simulation.runs == 1)), 60)]


@blocks_of.register
def _(measurement: Measurement) -> list[Block]:
    frame = measurement.frame()
    title = f"Measured from {counted(int(frame['calls'].sum()), 'call')} in {measurement.source}."
    title += f" {counted(measurement.unplaced, 'other call')} could not be given to one step." * bool(
        measurement.unplaced
    )
    return [Text(title), Table(frame.round(dict.fromkeys(("input", "output", "cache_read", "cache_write"), 0)))]
