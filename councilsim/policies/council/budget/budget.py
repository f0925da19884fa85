"""A budget, and how it is shown. No cost is shown without its assumptions."""

import pandas as pd

from councilsim.core.blocks import BAD, GOOD, ROWS, WARN, Block, Heading, Table, Text, assumed
from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import records
from councilsim.core.grouping import across_sets, table_of
from councilsim.core.words import percent
from councilsim.policies.council.budget.answers import BudgetAnswers
from councilsim.policies.council.budget.columns import FORMATS, OUTCOME_COLUMNS
from councilsim.policies.council.rules.spec import DEGRADED, Spec
from councilsim.render.result import Result

# The share of runs for which the headline's ceiling is enough.
CONFIDENCE = 0.99
# Enough for the built-in council's three scenarios.
ROWS_FOR_A_CEILING = 3


class Budget(BudgetAnswers, Result):
    """A workload's calls, refusals and cost, for every set, scenario and ceiling. `cs.budget` makes one.

    `frame()` has the totals. `steps()`, `calls_by(column)`, `distribution()` and `smallest_ceiling(confidence)` have
    the detail, and `assumptions` says what the costs rest on.
    """

    def details(self) -> dict[str, object]:
        return {"assumptions": self.assumptions}

    def blocks(self) -> list[Block]:
        alone = without_sets(self)
        scenario = self.plan.layers.tables.spec.fullest_scenario
        return [
            headline(alone),
            _totals_table(self),
            Heading(f"Steps in {scenario}, with no overrides"),
            _steps_table(of_defaults(alone.steps(), scenario)),
            *assumed(self.assumptions),
        ]


def _totals_table(budget: Budget) -> Table:
    """The distinct rows of the totals, each with the sets that have it."""
    frame = budget.frame()
    set_count = budget.plan.layers.set_count
    columns = ["scenario", "ceiling", "expected_calls", "p_refused", "p_complete", "expected_cost"]
    if frame["unpriced_calls"].any():
        columns.append("unpriced_calls")
    rows = across_sets(frame[frame["scenario"] != DEGRADED], columns, set_count)
    return Table(
        table_of(rows, *columns, "sets", one_set=set_count == 1),
        most=max(ROWS, ROWS_FOR_A_CEILING * len(budget.ceilings)),
        formats=FORMATS,
    )


def _steps_table(steps: pd.DataFrame) -> Table:
    """The steps, less the outcomes that none of them can have."""
    chances = [column for column in (*OUTCOME_COLUMNS, "p_first_refused") if steps[column].any()]
    return Table(steps[["step", "model", *chances, "expected_calls", "expected_cost"]], formats=FORMATS)


def headline(budget: Budget) -> Text:
    """A budget in two sentences, about the scenario with the most harnesses and no overrides."""
    council = budget.plan.layers.tables.spec
    scenario = council.fullest_scenario
    ceiling = _main_ceiling(budget)
    row = records(of_defaults(budget.frame(), scenario))[budget.ceilings.index(ceiling)]
    enough = of_defaults(budget.smallest_ceiling(CONFIDENCE), scenario)["ceiling"].iloc[0]
    limit = "no ceiling" if ceiling is None else f"a ceiling of {ceiling:,} calls"
    text = (
        f"With {installed(council, scenario)} and {limit}, "
        f"a run makes {row['expected_calls']:.1f} calls on average, "
        f"and {percent(row['p_refused'])} of runs are refused a call. "
        f"A ceiling of {enough} is enough for {CONFIDENCE:.0%} of runs."
    )
    return Text(text, _tone(row["p_refused"]))


def _tone(chance_of_refusal: float) -> str:
    if chance_of_refusal > 0.5:
        return BAD
    if chance_of_refusal > 1 - CONFIDENCE:
        return WARN
    return GOOD


def _main_ceiling(budget: Budget) -> int | None:
    """The workload's own ceiling if that was asked for, and otherwise the first that was."""
    if budget.workload.ceiling in budget.ceilings:
        return budget.workload.ceiling
    return budget.ceilings[0]


def installed(spec: Spec, scenario: str) -> str:
    """A scenario in words, such as "claude-code + codex installed"."""
    return f"{' + '.join(sorted(spec.scenarios[scenario].harnesses))} installed"


def of_defaults(frame: pd.DataFrame, scenario: str) -> pd.DataFrame:
    """A frame's rows for one scenario with no overrides."""
    return frame[(frame["override_set"] == DEFAULTS) & (frame["scenario"] == scenario)]


def without_sets(budget: Budget) -> Budget:
    """The budget of the council with no overrides, at one ceiling. Details are shown for that alone."""
    return Budget.of(budget.plan.alone(), [_main_ceiling(budget)])
