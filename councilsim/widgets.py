"""Each widget opens with one call, gives its current answer as `.result`, and shows its own errors.

`use(label, value)` and `choose(row, column)` do from Python what a person does with the mouse.
"""

from importlib.util import find_spec

if find_spec("anywidget") is None:
    raise ImportError("councilsim's widgets need the lab extra. Install councilsim[lab].")

from typing import Any

from councilsim.core.errors import InputError
from councilsim.core.file import PathLike
from councilsim.core.policy import Policy
from councilsim.io.sources import BUILT_IN_NAME
from councilsim.policies.chain.widget import ChainDebugger
from councilsim.policies.council.draft import CouncilDraft
from councilsim.policies.council.widgets.budget import BudgetSliders
from councilsim.policies.council.widgets.crossings import Crossings
from councilsim.policies.council.widgets.editor import CouncilEditor
from councilsim.policies.council.widgets.mappings import ModelMappings
from councilsim.policies.matrix.widget import MatrixDebugger
from councilsim.policies.router.editor import RouterEditor
from councilsim.policies.types import AnyDraft, CasesLike, WorkloadLike
from councilsim.project.drafts import draft
from councilsim.project.project import Project
from councilsim.review.draft import Draft
from councilsim.review.explorer.explorer import DraftExplorer

__all__ = ["BudgetSliders", "ChainDebugger", "Crossings", "Explorer", "MatrixDebugger", "ModelMappings"]


class Explorer(DraftExplorer):
    """A widget that shows who runs what, explains the cell that you click, and reviews your edits as you make them.

    `.result` is the filtered sweep. `.draft` has the edits, and `.policy`, `.overrides` and `.diff` follow it.

    Args:
        council: A project, whose rules and traffic then count too. Or a draft to go on with. Or a council or a router,
            or its path. By default, the built-in council.
        overrides: With a council or a router, its override sets or hosts.
        workload: With a council, a workload. The review then includes its budget.

    Example:
        >>> explorer = cs.widgets.Explorer(cs.load_project("data"))
        >>> explorer.choose("lens-draft", "both")
        >>> explorer.use("Model", "sonnet-5")
        >>> explorer.diff.verdict
        'Safe to merge. 1 job changed (1 live).'
    """

    def __init__(
        self,
        council: Project | AnyDraft | Policy | PathLike | None = None,
        overrides: CasesLike | None = None,
        workload: WorkloadLike | None = None,
    ) -> None:
        if not isinstance(council, Project | Draft):
            opened = draft(BUILT_IN_NAME if council is None else council, overrides, workload=workload)
        elif overrides is not None or workload is not None:
            raise InputError("a project or a draft brings its own overrides and workload. Leave them out.")
        else:
            opened = council.draft() if isinstance(council, Project) else council
        super().__init__(opened, CouncilEditor if isinstance(opened, CouncilDraft) else RouterEditor)

    @property
    def council(self) -> Any:
        """Another name for `policy`."""
        return self.policy
