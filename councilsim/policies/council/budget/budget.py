"""A budget, and how it is shown. No cost is shown without its assumptions."""

import pandas as pd

from councilsim.core.blocks import BAD, GOOD, WARN, Block, Heading, Table, Text
from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import records
from councilsim.core.words import percent
from councilsim.policies.council.budget.answers import BudgetAnswers
from councilsim.policies.council.budget.workload import assumed
from councilsim.policies.council.rules.spec import DEGRADED, Spec
from councilsim.policies.council.views.grouping import across_sets, table_of
from councilsim.render.result import Result

CONFIDENCE = 0.99


class Budget(BudgetAnswers, Result):
    """A workload's calls, refusals and cost, for every set, scenario and ceiling."""

    def details(self) -> dict[str, object]:
        return {"assumptions": self.assumptions}

    def blocks(self) -> list[Block]:
        frame, total = self.frame(), self.plan.layers.set_count
        columns = ["scenario", "ceiling", "expected_calls", "p_refused", "p_complete", "expected_cost"]
        columns += ["unpriced_calls"] * bool(frame["unpriced_calls"].any())
        rows = across_sets(frame[frame["scenario"] != DEGRADED], columns, total)
        alone, scenario = without_sets(self), self.plan.layers.tables.spec.fullest_scenario
        steps = of_defaults(alone.steps(), scenario)
        outcomes = [column for column in steps if str(column).startswith("p_") and steps[column].any()]
        return [
            headline(alone),
            Table(table_of(rows, *columns, "sets", one_set=total == 1), max(40, 3 * len(self.ceilings))),
            Heading(f"Steps in {scenario}, with no overrides"),
            Table(steps[["step", "model", *outcomes, "expected_calls", "expected_cost"]]),
            *assumed(self.assumptions),
        ]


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
