"""councilsim: see what a change to model-routing tables will do before it ships.

Names are imported on first use, so that `councilsim --help` loads neither pandas nor matplotlib.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from councilsim.api import *

__all__ = [
    "Budget",
    "Chain",
    "Council",
    "Diff",
    "ExpectationError",
    "Findings",
    "InputError",
    "InputWarning",
    "Matrix",
    "Overrides",
    "Project",
    "Replay",
    "Report",
    "Settings",
    "Thresholds",
    "Workload",
    "budget",
    "check",
    "diff",
    "expect",
    "init",
    "load",
    "load_cases",
    "load_expectations",
    "load_overrides",
    "load_project",
    "load_settings",
    "load_workload",
    "measure",
    "patch",
    "replay",
    "report",
    "save",
    "show",
    "show_grid",
    "simulate",
    "write_ledger",
]
_MODULES = {"figures": "councilsim.views.figures", "widgets": "councilsim.widgets"}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(_MODULES[name])
    if name in __all__:
        return getattr(import_module("councilsim.api"), name)
    raise AttributeError(f"module 'councilsim' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_MODULES]
