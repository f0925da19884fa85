"""How LiteLLM takes a value of its config."""

import math

from councilsim.core.nodes import NUMBER, Node
from councilsim.core.tree import typed


def is_in_use(setting: Node) -> bool:
    """False for what is left out, null, empty or switched off."""
    return setting.given and bool(setting.value) and typed(setting.value) is not False


def number_in(setting: Node) -> float | None:
    """The number that a setting is or spells, or None."""
    text = (setting.string or "").replace("_", "")
    return float(text) if NUMBER.fullmatch(text) and math.isfinite(float(text)) else None
