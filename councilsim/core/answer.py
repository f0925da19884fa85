"""What every answer offers, so that it can be shown or written without anyone knowing what it is."""

from abc import ABC, abstractmethod
from typing import ClassVar

import pandas as pd

from councilsim.core.blocks import Block, Table, Tile


class Answer(ABC):
    """An answer that is more than a frame. In JSON, its rows go under `rows_key`."""

    rows_key: ClassVar[str] = "rows"

    @abstractmethod
    def frame(self) -> pd.DataFrame:
        """The answer as a table."""

    def blocks(self) -> list[Block]:
        """What a person is shown."""
        return [Table(self.frame())]

    def tile(self, host: str, scenario: str | None) -> Tile | None:
        """Its one number that matters most for a set, if it has one. With no `scenario`, that is the usual one."""
        return None

    def details(self) -> dict[str, object]:
        """What JSON output holds beside the rows, as plain values and frames."""
        return {}
