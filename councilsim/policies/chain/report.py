"""What a report says of a chain."""

import pandas as pd

from councilsim.core.blocks import Table, Text
from councilsim.core.policy import ReportPart
from councilsim.policies.cases.report import MOST_CATALOGUE_ROWS, table_report
from councilsim.policies.chain.run import ChainRun


def chain_report(run: ChainRun, catalogue: pd.DataFrame) -> ReportPart:
    """The default model, the profiles, and how many requests get each model and engine."""
    default_model = Text(f"The default model is {run.config.default_model or 'not set'}.")
    return table_report(
        run,
        how_it_chooses=(
            "A request gets the first model named by itself, its meta data, session, profile, history or the default."
        ),
        how_cases_are_made_up="made-up ones try every layer",
        sections={"Profiles": [default_model, Table(catalogue, MOST_CATALOGUE_ROWS)]},
        outcomes=["model", "model_source", "engine", "engine_source", "mismatch"],
        assumption="Lemon's environment variables and thinking level are not modelled.",
    )
