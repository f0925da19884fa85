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
