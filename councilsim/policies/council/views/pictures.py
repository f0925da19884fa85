"""Figures as blocks. matplotlib is slow to import, so it is loaded only when one is drawn."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import pandas as pd

from councilsim.core.answer import Answer
from councilsim.core.blocks import Picture
lazy from councilsim.policies.council.budget.figures import allowance, call_distribution, cost_by_model, refusals
lazy from councilsim.policies.council.views.figures import light_jobs
lazy from councilsim.render.canvas import Figure

FigureName = Literal[
    "allowance",
    "call_distribution",
    "cost_by_model",
    "light_jobs",
    "refusals",
]


def picture(figure: FigureName, frame: pd.DataFrame | Answer, description: str) -> Picture:
    """The block that draws a frame as the council's figure of this name."""
    return Picture(partial(_draw, figure, frame), description)


def _draw(name: FigureName, frame: pd.DataFrame | Answer) -> Figure:
    figures: dict[FigureName, Callable[[Any], object]] = {
        "allowance": allowance,
        "call_distribution": call_distribution,
        "cost_by_model": cost_by_model,
        "light_jobs": light_jobs,
        "refusals": refusals,
    }
    drawn = figures[name](frame)
    # Given no axes, each of them makes a figure of our own class.
    assert isinstance(drawn, Figure)
    return drawn
