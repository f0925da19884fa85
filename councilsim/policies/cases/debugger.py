"""Type a context or a request, and see what wins."""

from collections.abc import Iterable, Mapping
from typing import Any

import ipywidgets as w

from councilsim.render.panel import Panel, row, text_box

MOST_SUGGESTIONS = 500


class Debugger(Panel):
    def __init__(self, suggestions: Mapping[str, Iterable[str]], given: Mapping[str, str], *switches: Any) -> None:
        super().__init__()
        self.inputs = {
            name: text_box(name, list(suggestions.get(name, ()))[:MOST_SUGGESTIONS], value=given.get(name, ""))
            for name in (*suggestions, *given)
        }
        self.view = w.HTML()
        self.watch([*self.inputs.values(), *switches], self._draw)
        self.children = [row(*self.inputs.values(), *switches), self.message, self.view]
        with self.reporting():
            self._draw()

    @property
    def typed(self) -> dict[str, str]:
        return {name: box.value for name, box in self.inputs.items() if box.value}

    @property
    def result(self) -> Any:
        raise NotImplementedError

    def _draw(self) -> None:
        blocks = []
        try:
            blocks = self.result.blocks()
        finally:
            # An answer for earlier input must not stay beside an error.
            self.draw(self.view, blocks)
