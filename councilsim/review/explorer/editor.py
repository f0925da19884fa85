"""What a kind of policy adds to the explorer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import pandas as pd

from councilsim.core.blocks import Why
from councilsim.core.options import Options
from councilsim.render.controls import Control, Item
from councilsim.render.panel import Cell


class Editor[EditedDraft](ABC):
    """The controls that edit one kind's drafts. `move_on` hands the explorer the draft that an edit has made."""

    def __init__(self, move_on: Callable[[EditedDraft], None]) -> None:
        self.move_on = move_on

    def switches(self, providers: Sequence[str]) -> list[Control]:
        """Further controls above the grid."""
        return []

    def state(self) -> object:
        """What those controls are set to. The grid is drawn again when this changes."""
        return None

    def options(self, given: Options, providers: Sequence[str]) -> Options:
        """The options that the board and its costs are worked out with."""
        return given

    @abstractmethod
    def beside(self, draft: EditedDraft, host: str, cell: Cell, why: Why) -> list[Item]:
        """A cell's explanation, with the controls that edit it."""

    @abstractmethod
    def sweep(self, draft: EditedDraft, host: str, columns: Sequence[str]) -> pd.DataFrame:
        """The rows of the draft's sweep for one host, with the scenarios of these columns at least."""
