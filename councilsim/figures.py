"""The figures. Each takes a frame, or the result that holds it, and an optional `ax`, and returns the figure."""

from councilsim.policies.council.budget.figures import allowance, call_distribution, cost_by_model, refusals
from councilsim.policies.council.views.figures import changes, light_jobs, precedence_grid
from councilsim.policies.matrix.figures import winners
from councilsim.policies.router.views.figures import outages
from councilsim.render.ladder import ladder
from councilsim.review.cost.figure import monthly_cost
from councilsim.review.moves_figure import moves
from councilsim.review.timeline import timeline

__all__ = [
    "allowance",
    "call_distribution",
    "changes",
    "cost_by_model",
    "ladder",
    "light_jobs",
    "monthly_cost",
    "moves",
    "outages",
    "precedence_grid",
    "refusals",
    "timeline",
    "winners",
]
