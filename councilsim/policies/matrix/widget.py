"""Type a context, and see which rule wins."""

from councilsim.policies.cases.debugger import Debugger
from councilsim.policies.matrix.explain import MatrixExplanation
from councilsim.policies.matrix.matrix import Matrix
from councilsim.policies.matrix.rules import OVERRIDE


class MatrixDebugger(Debugger):
    """A widget with a box for each dimension of a matrix, which explains the context as it is typed.

    Args:
        matrix: The matrix.
        **context: What the boxes hold at first. Join several skills with `|`.
    """

    def __init__(self, matrix: Matrix, **context: str) -> None:
        self._matrix = matrix
        models = sorted({rule.target for rule in matrix.rules})
        super().__init__({**matrix.values, OVERRIDE: models}, context)

    @property
    def result(self) -> MatrixExplanation:
        """The explanation of the typed context."""
        return self._matrix.explain(self.typed)
