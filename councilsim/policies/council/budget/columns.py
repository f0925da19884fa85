"""The columns that a budget's frames share, and how they are shown."""

from councilsim.core.blocks import Format
from councilsim.policies.council.budget.needs import OUTCOMES

KEYS = ["override_set", "scenario", "ceiling"]
# The chance of each of the `OUTCOMES`, in that order.
OUTCOME_COLUMNS = tuple(f"p_{outcome.replace('-', '_')}" for outcome in OUTCOMES)

FORMATS: dict[str, Format] = {
    "ceiling": "ceiling",
    "model": "model",
    "expected_cost": "dollars",
    "probability": "chance",
    "p_complete": "chance",
    "p_first_refused": "chance",
    **dict.fromkeys(OUTCOME_COLUMNS, "chance"),
}
