"""Each widget opens with one call, gives its current answer as `.result`, and shows its own errors."""

from importlib.util import find_spec

if find_spec("ipywidgets") is None:
    raise ImportError("councilsim's widgets need the lab extra. Install councilsim[lab].")

from councilsim.policies.chain.widget import ChainDebugger
from councilsim.policies.council.widgets.budget import BudgetSliders
from councilsim.policies.council.widgets.explorer import Explorer
from councilsim.policies.council.widgets.hosts import Crossings, ModelMappings
from councilsim.policies.matrix.widget import MatrixDebugger

__all__ = ["BudgetSliders", "ChainDebugger", "Crossings", "Explorer", "MatrixDebugger", "ModelMappings"]
