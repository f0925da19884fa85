"""What one kind of policy contributes to a report."""

from typing import NamedTuple

from councilsim.policy import Origin
from councilsim.views.blocks import Block

PREDICTION = "This is a prediction from the files listed below. No model was called, and no real run was observed."


class Part(NamedTuple):
    summary: list[str]
    sections: dict[str, list[Block]]
    # The sections that follow the findings.
    last: dict[str, list[Block]]
    assumptions: list[str]
    inputs: list[Origin]
