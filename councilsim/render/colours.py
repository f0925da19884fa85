"""A provider has a hue, and its models are shades of it. A colour always comes with a name.

`colours.json` holds the `hues`, each with its shades from light to dark and the words that call for it; the words that
make a model `light` or `dark`; and the colour of each of the `layers`. Red is no hue, so that it can mean a failure.
"""

import json
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import cycle
from pathlib import Path
from typing import Any
from zlib import crc32

GREY = "#BBBBBB"
INK = "#222222"
FAINT_INK = "#666666"
BLUE = "#0072B2"
RED = "#C62F26"


@cache
def _chosen() -> dict[str, Any]:
    colours: dict[str, Any] = json.loads(Path(__file__).with_name("colours.json").read_bytes())
    return colours


def _words_of(name: str) -> set[str]:
    return set(re.findall("[a-z]+", name.casefold()))


def _number_of(name: str) -> int:
    return crc32(name.encode(errors="replace"))


def _usual_hue(name: str) -> str | None:
    """The hue that goes with a well-known provider, or with the maker of a well-known model."""
    words = _words_of(name)
    return next((hue for hue, entry in _chosen()["hues"].items() if not words.isdisjoint(entry["words"])), None)


def hues_of(providers: Iterable[str]) -> dict[str, str]:
    """A hue for each provider of one policy. They differ, for as long as there are hues left."""
    names = list(dict.fromkeys(providers))
    hues: dict[str, str] = {}
    for provider in names:
        usual = _usual_hue(provider)
        if usual is not None and usual not in hues.values():
            hues[provider] = usual
    every_hue = list(_chosen()["hues"])
    free = [hue for hue in every_hue if hue not in hues.values()]
    return hues | dict(zip((provider for provider in names if provider not in hues), cycle(free or every_hue)))


@lru_cache(maxsize=4096)
def model_colour(model: str, hue: str | None = None) -> str:
    """A model's shade of a hue: the larger the model, the darker. With no hue, its name decides that too."""
    hues = _chosen()["hues"]
    hue = hue or _usual_hue(model) or list(hues)[_number_of(model) % len(hues)]
    shades: list[str] = hues[hue]["shades"]
    words = _words_of(model)
    for size, shade in (("light", 0), ("dark", -1), ("middling", 1)):
        if not words.isdisjoint(_chosen()[size]):
            return shades[shade]
    return shades[1 + _number_of(model) % 2]


def layer_colour(layer: str) -> str:
    """A layer's colour, or grey if none was chosen for it."""
    colour: str = _chosen()["layers"].get(layer, GREY)
    return colour


def tint(colour: str) -> str:
    """The colour made translucent, for a figure, so that text stays readable on it."""
    return f"{colour}40"


def translucent(colour: str, opacity: float) -> str:
    """The same for a page, light or dark. JupyterLab drops a colour of eight digits from an untrusted notebook."""
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"
