"""The controls of a widget, as plain values. Each has a `label`, which also tells it from the others on show."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from councilsim.core.blocks import Block, Step

# An action may give back good news, which is shown beside its control.
News = str | None


class Button(NamedTuple):
    """A button. With a `face`, it shows that, and its label is for screen readers and the mouse's tooltip."""

    label: str
    action: Callable[[], News]
    face: str = ""
    is_main: bool = False
    is_enabled: bool = True


class Tab(NamedTuple):
    """One of several buttons, of which one `is_open`."""

    label: str
    action: Callable[[], News]
    is_open: bool
    face: str = ""


class Choice(NamedTuple):
    """A drop-down list. `options` has the words for each value."""

    label: str
    action: Callable[[str], News]
    value: str
    options: Mapping[str, str]


class TextBox(NamedTuple):
    """A box that takes any text, and suggests some. A `remark` stands under it."""

    label: str
    action: Callable[[str], News]
    value: str
    suggestions: Sequence[str] = ()
    placeholder: str = ""
    remark: str = ""


class TickBox(NamedTuple):
    """A box that is ticked or not."""

    label: str
    action: Callable[[bool], News]
    value: bool


class Slider(NamedTuple):
    """A whole number from 0 to `most`, with words for its value."""

    label: str
    action: Callable[[int], News]
    value: int
    most: int
    readout: str


class CopyButton(NamedTuple):
    """A button that puts some text on the clipboard."""

    label: str
    text: str


Control = Button | Tab | Choice | TextBox | TickBox | Slider | CopyButton


class Row(NamedTuple):
    """Controls and words side by side, wrapping where the page is narrow."""

    parts: Sequence[Control | str]


class StepWithButtons(NamedTuple):
    """A step of an explanation that can be edited where it stands."""

    step: Step
    parts: Sequence[Button]


# Anything that a widget shows.
Item = Block | Row | StepWithButtons


def named(values: Sequence[str] | Mapping[str, object]) -> dict[str, str]:
    """Options that are shown as they are."""
    return {value: value for value in values}
