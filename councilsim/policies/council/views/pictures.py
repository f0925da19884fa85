"""Figures as blocks. matplotlib is slow to import, so it is loaded only when one is drawn."""

from typing import Any

import pandas as pd

from councilsim.core.blocks import Picture


def picture(figure: str, frame: pd.DataFrame, description: str) -> Picture:
    """The block that draws the council's figure of this name."""

    def draw() -> Any:
        from councilsim.policies.council.budget import figures as budget_figures
        from councilsim.policies.council.views import figures

        return getattr(figures if hasattr(figures, figure) else budget_figures, figure)(frame)

    return Picture(draw, description)
