"""councilsim: see what a change to model-routing tables will do before it ships.

Start with `load` or `load_project`, and ask with `check`, `diff` and `report`. `figures` and `widgets` draw.

Names are imported on first use, so that `councilsim --help` loads neither pandas nor matplotlib.
"""

lazy from importlib.util import find_spec

lazy from councilsim import figures as figures
lazy from councilsim import widgets as widgets
lazy from councilsim.core.errors import InputError, InputWarning
lazy from councilsim.core.thresholds import Thresholds
lazy from councilsim.io.ledger.batches import write_ledger
lazy from councilsim.loading import load
lazy from councilsim.policies.cases.policy import load_cases
lazy from councilsim.policies.chain.chain import Chain
lazy from councilsim.policies.council.budget.budget import Budget
lazy from councilsim.policies.council.budget.workload import Workload
lazy from councilsim.policies.council.council import Council
lazy from councilsim.policies.council.rules.overrides import Overrides
lazy from councilsim.policies.council.settings.settings import Settings
lazy from councilsim.policies.council.verbs import budget, load_overrides, load_settings, load_workload, patch, simulate
lazy from councilsim.policies.matrix.matrix import Matrix
lazy from councilsim.policies.router.router import Router
lazy from councilsim.project.drafts import draft
lazy from councilsim.project.history import history
lazy from councilsim.project.init import init
lazy from councilsim.project.project import Project, load_project
lazy from councilsim.render.result import show
lazy from councilsim.review.cost.cost import Cost
lazy from councilsim.review.cost.traffic import Traffic, load_traffic
lazy from councilsim.review.diff import Diff
lazy from councilsim.review.draft import Draft
lazy from councilsim.review.expectations import ExpectationError, load_expectations
lazy from councilsim.review.findings import Findings
lazy from councilsim.review.history import History
lazy from councilsim.review.ledger.replay import Replay
lazy from councilsim.review.report.report import Report
lazy from councilsim.verbs.cost import cost
lazy from councilsim.verbs.ledgers import measure, measure_traffic, replay
lazy from councilsim.verbs.review import check, diff, expect, report, save
lazy from councilsim.verbs.views import show_grid

__version__ = "0.1.0"
__all__ = [
    "Budget",
    "Chain",
    "Cost",
    "Council",
    "Diff",
    "Draft",
    "ExpectationError",
    "Findings",
    "History",
    "InputError",
    "InputWarning",
    "Matrix",
    "Overrides",
    "Project",
    "Replay",
    "Report",
    "Router",
    "Settings",
    "Thresholds",
    "Traffic",
    "Workload",
    "budget",
    "check",
    "cost",
    "diff",
    "draft",
    "expect",
    "history",
    "init",
    "load",
    "load_cases",
    "load_expectations",
    "load_overrides",
    "load_project",
    "load_settings",
    "load_traffic",
    "load_workload",
    "measure",
    "measure_traffic",
    "patch",
    "replay",
    "report",
    "save",
    "show",
    "show_grid",
    "simulate",
    "write_ledger",
]


def __dir__() -> list[str]:
    # `help` gets every name that is listed, and without the lab extra, the widgets cannot be imported.
    return [*__all__, "__version__", "figures", *(["widgets"] if find_spec("anywidget") else [])]
