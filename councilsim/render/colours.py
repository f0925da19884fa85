"""One colour for each model and each layer, everywhere. A colour always comes with a name."""

import json
from functools import cache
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
GREY, INK, BLUE, RED = "#BBBBBB", "#222222", "#0072B2", "#D55E00"
LAYERS = {
    "task-override": "#AA3377",
    "tier-override": "#4477AA",
    "council-table": GREY,
    "harness-default": "#CCBB44",
    "degraded": "#664422",
    "override": "#AA3377",
    "rule": "#4477AA",
    "resume": "#332288",
    "request": "#AA3377",
    "meta": "#EE6677",
    "session": "#4477AA",
    "model": "#66CCEE",
    "profile": "#228833",
    "history": "#CCBB44",
    "default": GREY,
}


@cache
def _built_in() -> dict[str, str]:
    return json.loads(Path(__file__).with_name("colours.json").read_bytes())


def model_colour(model: str) -> str:
    """By name alone, so that it is the same in every view and every run."""
    return _built_in().get(model) or OTHER_MODELS[crc32(model.encode(errors="replace")) % len(OTHER_MODELS)]


def layer_colour(layer: str) -> str:
    return LAYERS.get(layer, GREY)


def tint(colour: str) -> str:
    """Translucent, so that text stays readable on it in a light theme and a dark one."""
    return f"{colour}40"
