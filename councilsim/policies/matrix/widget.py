"""Type a context, and see which rule wins."""

from typing import Any

from councilsim.policies.cases.debugger import Debugger
from councilsim.policies.matrix.matrix import Matrix
from councilsim.policies.matrix.rules import OVERRIDE


class MatrixDebugger(Debugger):
    """`.result` is the explanation of the typed context. Join skills with `|`."""

    def __init__(self, matrix: Matrix, **context: str) -> None:
        self._matrix = matrix
        super().__init__({**matrix.values, OVERRIDE: sorted({rule.target for rule in matrix.rules})}, context)

    @property
    def result(self) -> Any:
        return self._matrix.explain(self.typed)
