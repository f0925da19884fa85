"""Why one case gets what it does."""

from abc import abstractmethod
from typing import ClassVar

from councilsim.render.result import Result


class CaseExplanation(Result):
    """An explanation whose attributes are the outcomes of one case.

    Attributes:
        rows_attribute: The attribute that `frame()` shows, and that JSON output therefore need not repeat.
    """

    rows_attribute: ClassVar[str]

    @property
    @abstractmethod
    def summary(self) -> str:
        """What the case gets, and from where, in one sentence."""

    def details(self) -> dict[str, object]:
        facts = {name: value for name, value in vars(self).items() if name != self.rows_attribute}
        return {"summary": self.summary, **facts}
