"""What a report says of a matrix."""

import pandas as pd

from councilsim.core.blocks import Block, Picture, Table, Text
from councilsim.core.policy import ReportPart
from councilsim.core.words import counted
from councilsim.policies.cases.report import MOST_CATALOGUE_ROWS, table_report
from councilsim.policies.matrix.rules import Rules
from councilsim.policies.matrix.run import MatrixRun
lazy from councilsim.policies.matrix.figures import winners


def matrix_report(run: MatrixRun, catalogue: pd.DataFrame) -> ReportPart:
    """The rules, a figure of who wins where, and how many contexts each rule gets."""
    matrix = run.matrix
    rules: list[Block] = [
        Text(f"There are {counted(len(matrix.rules), 'rule')}, listed from the strongest down."),
        Table(catalogue, MOST_CATALOGUE_ROWS),
    ]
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
    """Who wins over the two dimensions that have the most values."""
    return Picture(lambda: winners(matrix), "The winning rule over two dimensions")
