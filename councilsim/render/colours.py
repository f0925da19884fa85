"""One colour for each model and each layer, everywhere. A colour always comes with a name.

`colours.json` holds the colours that are chosen by name, under `models` and `layers`.
"""

import json
from collections.abc import Sequence
from functools import cache
from itertools import cycle
from pathlib import Path
from zlib import crc32

# The built-in models have Okabe and Ito's colours, and these are Paul Tol's. Both suit colour-blind readers.
OTHER_MODELS = (
    "#332288",
    "#88CCEE",
    "#44AA99",
    "#117733",
    "#999933",
    "#DDCC77",
    "#CC6677",
    "#882255",
    "#AA4499",
    "#EE8866",
    "#BBCC33",
)
DISTINCT = ("#0072B2", "#009E73", "#E69F00", "#AA4499", "#56B4E9", "#999933", "#332288", "#777777")
GREY = "#BBBBBB"
INK = "#222222"
FAINT_INK = "#666666"
BLUE = "#0072B2"
RED = "#D55E00"


@cache
def _chosen() -> dict[str, dict[str, str]]:
    colours: dict[str, dict[str, str]] = json.loads(Path(__file__).with_name("colours.json").read_bytes())
    return colours


def model_colour(model: str) -> str:
    """A model's colour. It follows from the name alone, so that it is the same in every view and every run."""
    chosen = _chosen()["models"]
    if model in chosen:
        return chosen[model]
    return OTHER_MODELS[crc32(model.encode(errors="replace")) % len(OTHER_MODELS)]


def distinct_colours(names: Sequence[str]) -> dict[str, str]:
    """A colour for each name in one figure. Red is left out, so that it can mean a failure there."""
    return dict(zip(names, cycle(DISTINCT)))


def layer_colour(layer: str) -> str:
    """A layer's colour, or grey if none was chosen for it."""
    return _chosen()["layers"].get(layer, GREY)


def tint(colour: str) -> str:
    """The colour made translucent, so that text stays readable on it in a light theme and a dark one."""
    return f"{colour}40"
