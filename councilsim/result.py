"""The base of every answer that is more than a frame."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


class Result(ABC):
    """Displays itself in a terminal and a notebook. Importing the views here is the one upward step."""

    @abstractmethod
    def frame(self) -> "pd.DataFrame": ...

    def render(self, format: str = "text") -> str:
        """This answer as `text`, `markdown` or `html`."""
        from councilsim.views.render import render

        return render(self, format)

    def __repr__(self) -> str:
        return self.render().rstrip("\n")

    def _repr_html_(self) -> str:
        return self.render("html")


class Gate(Result):
    """A result that passes or fails."""

    @property
    @abstractmethod
    def ok(self) -> bool:
        """True when it passes."""

    def __bool__(self) -> bool:
        # Python would take any result for true, so `assert cs.check(broken)` would pass.
        name = type(self).__name__
        raise TypeError(f"{name} is neither true nor false. Use .ok to learn whether it passed.")
