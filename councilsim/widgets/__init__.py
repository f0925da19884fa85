"""Each widget opens with one call, gives its current answer as `.result`, and shows its own errors."""

from importlib.util import find_spec

if find_spec("ipywidgets") is None:
    raise ImportError("councilsim's widgets need the lab extra. Install councilsim[lab].")

from councilsim.widgets.budget import BudgetSliders
from councilsim.widgets.debuggers import ChainDebugger, MatrixDebugger
from councilsim.widgets.explorer import Explorer
from councilsim.widgets.hosts import Crossings, ModelMappings

__all__ = ["BudgetSliders", "ChainDebugger", "Crossings", "Explorer", "MatrixDebugger", "ModelMappings"]
