"""What a report says of a policy and its table of cases."""

from collections.abc import Mapping, Sequence

import pandas as pd

from councilsim.core.blocks import Block, Table, Text, Tile
from councilsim.core.policy import ReportPart
from councilsim.core.words import counted, first_few, percent
from councilsim.policies.cases.run import TableRun

MOST_CATALOGUE_ROWS = 100
MOST_MODELS = 5


def table_report(
    run: TableRun,
    *,
    how_it_chooses: str,
    how_cases_are_made_up: str,
    sections: Mapping[str, list[Block]],
    outcomes: Sequence[str],
    assumption: str,
) -> ReportPart:
    """A policy's own sections, then how many of its cases get each outcome.

    Args:
        run: The policy with its cases.
        how_it_chooses: The summary's first line.
        how_cases_are_made_up: What stands in where the user gave no cases, to follow the word "so".
        sections: What the policy is made of, by title.
        outcomes: The columns of the sweep by which the cases are counted.
        assumption: What the simulation leaves out.
    """
    swept = run.answered()
    if run.made_up:
        cases = f"No {run.noun}s were given, so {how_cases_are_made_up}. Their shares say nothing of real traffic."
    else:
        cases = _model_shares(swept, run.noun)
    assignments = Table(_counts(swept, outcomes, run.noun), formats={**run.formats, "share": "chance"})
    return ReportPart(
        summary=[how_it_chooses, cases],
        sections={**sections, "Assignments": [Text(cases), assignments]},
        tiles=[
            Tile("Models in use", f"{swept['model'].nunique():,}"),
            Tile(f"{run.noun.capitalize()}s", f"{len(swept):,}", "made up" if run.made_up else "given"),
        ],
        assumptions=[assumption],
    )


def _counts(swept: pd.DataFrame, outcomes: Sequence[str], noun: str) -> pd.DataFrame:
    """How many cases get each combination of the outcomes, commonest first."""
    counts = swept.groupby(list(outcomes), observed=True, dropna=False).size()
    counts = counts.sort_values(ascending=False, kind="stable")
    shares = (counts / len(swept)).to_numpy()
    return counts.reset_index(name=f"{noun}s").assign(share=shares)


def _model_shares(swept: pd.DataFrame, noun: str) -> str:
    shares = swept["model"].value_counts(normalize=True)
    models = [f"{model} ({percent(share)})" for model, share in shares.items() if share > 0]
    return f"Of {counted(len(swept), noun)}, the models get: {first_few(models, MOST_MODELS) or 'none'}."
