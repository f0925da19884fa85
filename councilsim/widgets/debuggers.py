"""Type a context or a request, and see what wins."""

from collections.abc import Iterable, Mapping
from typing import Any

import ipywidgets as w

from councilsim.chain.chain import Chain
from councilsim.chain.sweep import OFFERS, PROFILE, REQUIRES
from councilsim.matrix.matrix import Matrix
from councilsim.matrix.rules import OVERRIDE
from councilsim.views.render import blocks_of
from councilsim.widgets.panel import Panel, row, text_box, tick_box

MOST_SUGGESTIONS = 500


class _Debugger(Panel):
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
            blocks = blocks_of(self.result)
        finally:
            # An answer for earlier input must not stay beside an error.
            self.draw(self.view, blocks)


class MatrixDebugger(_Debugger):
    """`.result` is the explanation of the typed context. Join skills with `|`."""

    def __init__(self, matrix: Matrix, **context: str) -> None:
        self._matrix = matrix
        super().__init__({**matrix.values, OVERRIDE: sorted({rule.target for rule in matrix.rules})}, context)

    @property
    def result(self) -> Any:
        return self._matrix.explain(self.typed)


class ChainDebugger(_Debugger):
    """`.result` is the explanation of the typed request."""

    def __init__(self, chain: Chain, **request: str) -> None:
        self._chain, self.strict = chain, tick_box("Strict", chain.strict)
        models = sorted({profile.model for profile in chain.profiles.values() if profile.model})
        inputs = {name: chain.engines if name.endswith("engine") else models for name in OFFERS}
        needs = {REQUIRES: sorted(set().union(*chain.capabilities.values()))} if chain.capabilities else {}
        super().__init__({PROFILE: chain.profiles, **inputs, **needs}, request, self.strict)

    @property
    def result(self) -> Any:
        return self._chain.with_strict(self.strict.value).explain(self.typed)
