"""How the columns of a council's frames are shown."""

from collections.abc import Mapping

from councilsim.core.blocks import Format

FORMATS: Mapping[str, Format] = {
    "model": "model",
    "model_before": "model",
    "model_after": "model",
    "layer": "layer",
    "source": "layer",
    "model_source": "layer",
    "effort_source": "layer",
}
