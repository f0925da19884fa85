"""What a report says of a matrix."""

from collections import Counter

import pandas as pd

from councilsim.core.blocks import Block, Picture, Table, Text
from councilsim.core.policy import ReportPart
from councilsim.core.words import counted
from councilsim.policies.cases.report import MOST_CATALOGUE_ROWS, table_report
from councilsim.policies.matrix.contexts import every_combination, read_contexts
from councilsim.policies.matrix.rules import Rules
from councilsim.policies.matrix.run import MatrixRun
from councilsim.policies.matrix.sweep import sweep

# How many values of each dimension the figure shows.
FIGURE_VALUES = 5


def matrix_report(run: MatrixRun, catalogue: pd.DataFrame) -> ReportPart:
    """The rules, a figure of who wins where, and how many contexts each rule gets."""
    matrix = run.matrix
    rules: list[Block] = [Text("Rules are listed from the strongest down."), Table(catalogue, MOST_CATALOGUE_ROWS)]
    if len(matrix.values) >= 2:
        rules.append(_picture_of_winners(matrix))
    return table_report(
        run,
        how_it_chooses=(
            f"{counted(len(matrix.rules), 'rule')} choose the model. Of those that match, the most specific one wins."
        ),
        how_cases_are_made_up="there is one for each rule",
        sections={"Rules": rules},
        outcomes=["rule", "model", *matrix.tuning, "source"],
        assumption="A context that lacks a dimension matches no rule that names it. Strategies are not modelled.",
    )


def _picture_of_winners(matrix: Rules) -> Picture:
    """Who wins over the two dimensions that most rules name."""
    # Only a report needs matplotlib, which is slow to import.
    from councilsim.policies.matrix.figures import winners

    uses = Counter(dimension for rule in matrix.rules for dimension in rule.selector)
    most_used = sorted(matrix.values, key=lambda dimension: -uses[dimension])[:2]
    values = {dimension: [*list(matrix.values[dimension])[:FIGURE_VALUES], None] for dimension in most_used}
    swept = sweep(matrix, read_contexts(every_combination(values), matrix), matrix.tuning)
    return Picture(lambda: winners(swept), "The winning rule over the two most used dimensions")
