"""The report's sections for a matrix or a chain."""

from typing import Any

import pandas as pd

from councilsim.cases import origins_of
from councilsim.errors import counted, some
from councilsim.matrix.matrix import Matrix
from councilsim.reporting.part import PREDICTION, Part
from councilsim.views.blocks import Block, Picture, Table, Text, percent

FIGURE_VALUES = 5


def cases_part(policy: Any, cases: pd.DataFrame | None) -> Part:
    swept, is_matrix = policy.sweep(cases), isinstance(policy, Matrix)
    noun = "context" if is_matrix else "request"
    shares = swept["model"].value_counts(normalize=True).loc[lambda share: share > 0]
    leaders = some((f"{model} ({percent(share)})" for model, share in shares.items()), 5)
    if is_matrix:
        outcomes = ["rule", "model", *policy.tuning, "source"]
    else:
        outcomes = ["model", "model_source", "engine", "engine_source", "mismatch"]
    counts = swept.groupby(outcomes, observed=True, dropna=False).size().sort_values(ascending=False, kind="stable")
    table = counts.reset_index(name=f"{noun}s").assign(share=(counts / len(swept)).to_numpy())

    if is_matrix:
        how = f"{counted(len(policy.rules), 'rule')} choose the model. Of those that match, the most specific one wins."
        made_up = "No contexts were given, so there is one for each rule. Their shares say nothing of real traffic."
        first: list[Block] = [
            Text("Rules are listed from the strongest down."),
            Table(policy.catalogue(), 100),
            *_winners(policy),
        ]
        limit = "A context that lacks a dimension matches no rule that names it. Strategies are not modelled."
    else:
        how = "A request gets the first model named by itself, its meta data, session, profile, history or the default."
        made_up = "No requests were given, so made-up ones try every layer. Their shares say nothing of real traffic."
        first = [Text(f"The default model is {policy.default_model or 'not set'}."), Table(policy.catalogue(), 100)]
        limit = "Lemon's environment variables and thinking level are not modelled."
    summary = [
        how,
        made_up if cases is None else f"Of {counted(len(swept), noun)}, the models get: {leaders or 'none'}.",
    ]
    sections: dict[str, list[Block]] = {"Rules" if is_matrix else "Profiles": first, "Assignments": [Table(table)]}
    return Part(summary, sections, {}, [PREDICTION, limit], list(origins_of(cases)))


def _winners(matrix: Matrix) -> list[Block]:
    dimensions = sorted(matrix.values, key=lambda name: -sum(name in rule.selector for rule in matrix.rules))[:2]
    if len(dimensions) < 2:
        return []
    from councilsim.views import figures

    grid = matrix.sweep(
        matrix.contexts({name: [*list(matrix.values[name])[:FIGURE_VALUES], None] for name in dimensions})
    )
    return [Picture(lambda: figures.winners(grid), "The winning rule over the two most used dimensions")]
