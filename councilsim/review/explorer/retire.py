"""The explorer's page for moving all of one model's work to another."""

from collections.abc import Callable
from typing import Any

from councilsim.core.blocks import Text
from councilsim.core.errors import InputError
from councilsim.render.controls import Button, Choice, Item, Row, TextBox, named
from councilsim.review.draft import Draft

MOST_SUGGESTIONS = 200
ABOUT = (
    "Every job that has the model gets the successor, at the same effort: in the policy, in the override sets and on "
    "the hosts. The successor may be new. No file changes until you keep the draft."
)


class RetirePage:
    """`move_on` hands the explorer the draft that a retirement has made."""

    def __init__(self, move_on: Callable[[Draft[Any]], None]) -> None:
        self._move_on = move_on
        self._model = ""
        self._successor = ""

    def items(self, draft: Draft[Any]) -> list[Item]:
        """What the page shows."""
        models = draft.models
        if not models:
            return [Text("No model is named here, so there is none to retire.")]
        if self._model not in models:
            self._model = models[0]
        others = [model for model in models if model != self._model][:MOST_SUGGESTIONS]
        controls = Row(
            [
                Choice("Retire", self._choose, self._model, named(models)),
                TextBox("Successor", self._type, self._successor, others, "a model"),
                Button("Move its work", lambda: self._retire(draft), is_main=True),
            ]
        )
        return [Text(ABOUT), controls]

    def _choose(self, model: str) -> None:
        self._model = model

    def _type(self, text: str) -> None:
        self._successor = text

    def _retire(self, draft: Draft[Any]) -> None:
        if not self._successor.strip():
            raise InputError("type the successor's name, or choose one from the list.")
        self._move_on(draft.retire(self._model, self._successor))
        self._successor = ""
