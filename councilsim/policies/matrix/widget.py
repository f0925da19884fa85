"""Type a context, and see which rule wins."""

from councilsim.core.cases import LIST_SEPARATOR
from councilsim.policies.cases.debugger import Debugger, unnamed
from councilsim.policies.matrix.explain import MatrixExplanation
from councilsim.policies.matrix.matrix import Matrix
from councilsim.policies.matrix.rules import OVERRIDE, SKILL


class MatrixDebugger(Debugger):
    """A widget with a box for each dimension of a matrix, which explains the context as it is typed.

    Args:
        matrix: The matrix.
        **context: What the boxes hold at first. They are taken as `explain` takes them.
    """

    def __init__(self, matrix: Matrix, **context: object) -> None:
        self._matrix = matrix
        models = sorted({rule.target for rule in matrix.rules})
        super().__init__({**matrix.values, OVERRIDE: models}, context)

    @property
    def result(self) -> MatrixExplanation:
        """The explanation of the typed context."""
        return self._matrix.explain(self.typed)

    def remark_on(self, name: str, text: str) -> str:
        """A value that no rule names is marked, since it may be a slip that lets another rule win."""
        known = self._matrix.values.get(name, ())
        if name == OVERRIDE or text in known:
            return ""
        values = [value.strip() for value in text.split(LIST_SEPARATOR)] if name == SKILL else [text]
        return unnamed(filter(None, values), known, "rule")
