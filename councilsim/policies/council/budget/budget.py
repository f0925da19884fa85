"""A budget, and how it is shown. No cost is shown without its assumptions."""

from typing import Any

import pandas as pd

from councilsim.core.blocks import BAD, GOOD, ROWS, WARN, Block, Heading, Table, Text, Verdict, assumed
from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import records
from councilsim.core.grouping import across_sets, table_of
from councilsim.core.words import ROUNDING_ERROR, first_few, percent
from councilsim.policies.council.budget.answers import BudgetAnswers
from councilsim.policies.council.budget.columns import FORMATS, OUTCOME_COLUMNS
from councilsim.policies.council.rules.spec import DEGRADED
from councilsim.policies.council.rules.words import scenario_words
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
            totals_table(self),
            Heading(f"Steps with {scenario_words(self.plan.layers.tables.spec, scenario)}, and no overrides"),
            steps_table(of_defaults(alone.steps(), scenario)),
            *assumed(self.assumptions),
        ]


def totals_table(budget: Budget) -> Table:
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


def steps_table(steps: pd.DataFrame) -> Table:
    """The steps, less the outcomes that none of them can have."""
    chances = [column for column in (*OUTCOME_COLUMNS, "p_first_refused") if steps[column].any()]
    return Table(steps[["step", "model", *chances, "expected_calls", "expected_cost"]], formats=FORMATS)


def headline(budget: Budget) -> Text:
    """A budget in a few sentences, about the scenario with the most harnesses and no overrides."""
    council = budget.plan.layers.tables.spec
    scenario = council.fullest_scenario
    ceiling = _main_ceiling(budget)
    calls = _totals_of(budget, DEFAULTS, scenario)["expected_calls"]
    limit = "no ceiling" if ceiling is None else f"a ceiling of {ceiling:,} calls"
    text, tone, lines = outlook(budget, DEFAULTS, scenario)
    opening = f"With {scenario_words(council, scenario)} and {limit}, a run makes {calls:.1f} calls on average."
    return Text(" ".join([opening, f"{text}.", *lines]), tone)


def outlook(budget: Budget, host: str, scenario: str) -> Verdict:
    """How often one host's runs are refused a call, who is refused, and what ceiling would be enough."""
    steps = rows_of_host(budget.steps(), host, scenario)
    (enough,) = records(rows_of_host(budget.smallest_ceiling(CONFIDENCE), host, scenario))
    if enough["ceiling"] is None:
        missing = steps["step"][steps["p_unavailable"] > 0].unique().tolist()
        cause = f"The host lacks the harness for {first_few(missing)}." if missing else "A step always fails."
        return Verdict("The work cannot run", BAD, [f"No run completes, whatever the ceiling. {cause}"])

    refused = _totals_of(budget, host, scenario)["p_refused"]
    advice = f"A ceiling of {enough['ceiling']:,} is enough for {CONFIDENCE:.0%} of runs."
    if refused <= ROUNDING_ERROR:
        return Verdict("No run is refused a call", GOOD, [advice])
    is_refused = (steps["ceiling"] == _main_ceiling(budget)) & (steps["p_refused"] > ROUNDING_ERROR)
    worst_first = records(steps[is_refused].sort_values("p_refused", ascending=False, kind="stable"))
    who = first_few(f"{step['step']} ({percent(step['p_refused'])})" for step in worst_first)
    return Verdict(f"{percent(refused)} of runs are refused a call", _tone(refused), [f"Refused: {who}. {advice}"])


def _totals_of(budget: Budget, host: str, scenario: str) -> dict[str, Any]:
    return records(rows_of_host(budget.frame(), host, scenario))[budget.ceilings.index(_main_ceiling(budget))]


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


def rows_of_host(frame: pd.DataFrame, host: str, scenario: str) -> pd.DataFrame:
    """A frame's rows for one set in one scenario."""
    return frame[(frame["override_set"] == host) & (frame["scenario"] == scenario)]


def of_defaults(frame: pd.DataFrame, scenario: str) -> pd.DataFrame:
    """A frame's rows for one scenario with no overrides."""
    return rows_of_host(frame, DEFAULTS, scenario)


def without_sets(budget: Budget) -> Budget:
    """The budget of the council with no overrides, at one ceiling. Details are shown for that alone."""
    return Budget.of(budget.plan.alone(), [_main_ceiling(budget)])
