"""Each figure is a function of a frame and an optional `ax`, and returns the matplotlib figure."""

from councilsim.views.figures.budget import allowance, call_distribution, cost_by_model, refusals
from councilsim.views.figures.routing import changes, ladder, light_jobs, precedence_grid, winners

__all__ = [
    "allowance",
    "call_distribution",
    "changes",
    "cost_by_model",
    "ladder",
    "light_jobs",
    "precedence_grid",
    "refusals",
    "winners",
]
