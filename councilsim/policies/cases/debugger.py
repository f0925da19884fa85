"""A widget in which one types a case, and sees what it gets."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial

from councilsim.core.cases import LIST_SEPARATOR
from councilsim.core.errors import likely_meant
from councilsim.policies.cases.explanation import CaseExplanation
from councilsim.render.controls import Control, Item, Row, TextBox
from councilsim.render.panel import Panel

MOST_SUGGESTIONS = 500


class Debugger(Panel):
    """A text box for each input of a case, above the explanation of what is typed.

    Args:
        suggestions: For each input, the values that its box offers.
        given: What the boxes hold at first, as `explain` takes it. An input that has no suggestions gets a box too.
    """

    def __init__(self, suggestions: Mapping[str, Iterable[str]], given: Mapping[str, object]) -> None:
        self._suggestions = {name: list(values) for name, values in suggestions.items()}
        self._texts = dict.fromkeys(suggestions, "") | _as_texts(given)
        super().__init__()

    @property
    def typed(self) -> dict[str, str]:
        """The text of each box that is not empty."""
        return {name: text.strip() for name, text in self._texts.items() if text.strip()}

    @property
    def result(self) -> CaseExplanation:
        """The explanation of the typed case."""
        raise NotImplementedError

    def switches(self) -> list[Control]:
        """Further controls, on which the explanation also depends."""
        return []

    def remark_on(self, name: str, text: str) -> str:
        """What is odd about the text in one box, or nothing."""
        return ""

    def draw_controls(self) -> Sequence[Item]:
        boxes = [
            TextBox(
                name,
                partial(self._texts.__setitem__, name),
                text,
                self._suggestions.get(name, [])[:MOST_SUGGESTIONS],
                remark=self.remark_on(name, text.strip()) if text.strip() else "",
            )
            for name, text in self._texts.items()
        ]
        return [Row([*boxes, *self.switches()])]

    def draw_main(self) -> Sequence[Item]:
        return self.result.blocks()


def unnamed(values: Iterable[str], known: Collection[str], noun: str) -> str:
    """A remark on the first of some values that no rule, or whatever `noun` is, names."""
    stray = next((value for value in values if value not in known), None)
    if stray is None:
        return ""
    guess = likely_meant(stray, known)
    return f"No {noun} names {stray}." + (f" Did you mean {guess}?" if guess else "")


def _as_texts(case: Mapping[str, object]) -> dict[str, str]:
    """A list is joined, and the members of a mapping such as `extra` each get a box."""
    texts: dict[str, str] = {}
    for name, value in case.items():
        if isinstance(value, Mapping):
            texts |= _as_texts(value)
        elif isinstance(value, list | tuple | set | frozenset):
            texts[name] = f" {LIST_SEPARATOR} ".join(sorted(map(str, value)))
        else:
            texts[name] = "" if value is None else str(value)
    return texts
