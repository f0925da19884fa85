"""What every widget shares."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import ipywidgets as w

from councilsim.core.blocks import BAD, GOOD, Block, Text
from councilsim.core.errors import InputError
from councilsim.render.html import as_html

ALL = "all"
LABEL = {"description_width": "initial"}


def choice(label: str, options: Iterable[Any], **more: Any) -> Any:
    return w.Dropdown(description=label, options=list(options), style=LABEL, layout={"width": "auto"}, **more)


def text_box(label: str, suggestions: Iterable[str] = (), **more: Any) -> Any:
    return w.Combobox(description=label, options=list(suggestions), style=LABEL, layout={"width": "auto"}, **more)


def tick_box(label: str, value: bool = False) -> Any:
    return w.Checkbox(value, description=label, indent=False, layout={"width": "auto"})


def row(*children: Any) -> Any:
    return w.HBox(children, layout={"flex_flow": "row wrap", "grid_gap": "2px 12px", "align_items": "center"})


def scrolling(height: int) -> Any:
    return w.HTML(layout={"max_height": f"{height}px", "overflow": "auto"})


class Panel(w.VBox):
    """An exception in a callback shows nowhere in a notebook, so every callback reports to `message`."""

    def __init__(self) -> None:
        super().__init__()
        self.message = w.HTML()
        self._busy = False
        self.add_class(f"cs-{type(self).__name__}")

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: run this cell in JupyterLab to use it>"

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Also keeps the controls that a callback sets from starting callbacks of their own."""
        self._busy, self.message.value = True, ""
        try:
            yield
        except Exception as error:
            said = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            self.message.value = as_html([Text(line, BAD) for line in said.split("\n")[:20]])
        finally:
            self._busy = False

    def _guarded(self, *actions: Callable[[], object]) -> Callable[[Any], None]:
        def callback(_: Any) -> None:
            if not self._busy:
                with self.reporting():
                    for action in actions:
                        action()

        return callback

    def watch(self, controls: Iterable[Any], *actions: Callable[[], object], trait: str = "value") -> None:
        for control in controls:
            control.observe(self._guarded(*actions), trait)

    def button(self, label: str, *actions: Callable[[], object], **more: Any) -> Any:
        button = w.Button(description=label, layout={"width": "auto"}, **more)
        button.on_click(self._guarded(*actions))
        return button

    def say(self, text: str) -> None:
        self.message.value = as_html([Text(text, GOOD)])

    @staticmethod
    def draw(view: Any, blocks: Iterable[Block]) -> None:
        view.value = as_html(blocks)
