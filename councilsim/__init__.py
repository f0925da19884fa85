"""councilsim: see what a change to model-routing tables will do before it ships.

Start with `load` or `load_project`, and ask with `check`, `diff` and `report`. `figures` and `widgets` draw.

Names are imported on first use, so that `councilsim --help` loads neither pandas nor matplotlib.
"""

from importlib import import_module
from typing import TYPE_CHECKING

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
_SUBMODULES = ("figures", "widgets")

if TYPE_CHECKING:
    from councilsim import figures as figures
    from councilsim import widgets as widgets
    from councilsim.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return import_module(f"councilsim.{name}")
        if name in __all__:
            return getattr(import_module("councilsim.api"), name)
        raise AttributeError(f"module 'councilsim' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SUBMODULES, "__version__"]
