"""What saving an edit to a host's settings would change."""

from dataclasses import dataclass

import pandas as pd

from councilsim.core.blocks import Block, Code, Heading, Text
from councilsim.policies.council.settings.faults import Fault, fault_blocks
from councilsim.policies.council.views.change import seat_blocks
from councilsim.render.result import Result


@dataclass(frozen=True, repr=False)
class SettingsPreview(Result):
    """What saving an edit to a host's settings would change.

    Attributes:
        path: The settings file.
        seats: The seats that change, as in a diff.
        text: The lines of the file that change, or "" if it does not change. Values outside the overrides are masked.
        faults: The faults that are left to mend.
    """

    path: str
    seats: pd.DataFrame
    text: str
    faults: tuple[Fault, ...] = ()

    rows_key = "changes"

    def frame(self) -> pd.DataFrame:
        """The seats that change: their keys, the kind of `change`, and `X_old` and `X_new` for each outcome."""
        return self.seats.copy()

    def blocks(self) -> list[Block]:
        if not self.text:
            return [Text(f"No change to {self.path}."), *fault_blocks(self.faults)]
        seats = seat_blocks(self.seats, 1) or [Text("No seat changes.")]
        return [*seats, Heading("The file, with other settings masked"), Code(self.text), *fault_blocks(self.faults)]

    def details(self) -> dict[str, object]:
        return {"text": self.text}
