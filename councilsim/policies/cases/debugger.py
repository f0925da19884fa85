"""A widget in which one types a case, and sees what it gets."""

from collections.abc import Iterable, Mapping

import ipywidgets as w

from councilsim.core.answer import Answer
from councilsim.core.blocks import Block
from councilsim.render.panel import Panel, row, text_box

MOST_SUGGESTIONS = 500


class Debugger(Panel):
    """A text box for each input of a case, above the explanation of what is typed.

    Args:
        suggestions: For each input, the values that its box offers.
        given: What the boxes hold at first. An input that has no suggestions gets a box too.
        switches: Further controls, on which the explanation also depends.
    """

    def __init__(self, suggestions: Mapping[str, Iterable[str]], given: Mapping[str, str], *switches: w.Widget) -> None:
        super().__init__()
        self.inputs = {}
        for name in {**suggestions, **given}:
            offered = list(suggestions.get(name, ()))[:MOST_SUGGESTIONS]
            self.inputs[name] = text_box(name, offered, value=given.get(name, ""))
        controls = [*self.inputs.values(), *switches]
        self.view = w.HTML()
        self.watch(controls, self._draw)
        self.children = [row(*controls), self.message, self.view]
        with self.reporting():
            self._draw()

    @property
    def typed(self) -> dict[str, str]:
        """The text of each box that is not empty."""
        return {name: box.value for name, box in self.inputs.items() if box.value}

    @property
    def result(self) -> Answer:
        """The explanation of the typed case."""
        raise NotImplementedError

    def _draw(self) -> None:
        blocks: list[Block] = []
        try:
            blocks = self.result.blocks()
        finally:
            # An answer for earlier input must not stay beside an error.
            self.draw(self.view, blocks)
