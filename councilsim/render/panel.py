"""What every widget shares."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import ipywidgets as widgets

from councilsim.core.blocks import BAD, GOOD, Block, Text
from councilsim.core.errors import InputError
from councilsim.render.html import as_html

ALL = "all"
# The style that keeps a control's label from being cut short.
LABEL = {"description_width": "initial"}
MOST_ERROR_LINES = 20

Action = Callable[[], object]


def choice(label: str, options: Iterable[object], **more: Any) -> widgets.Dropdown:
    """A drop-down list."""
    return widgets.Dropdown(description=label, options=list(options), style=LABEL, layout={"width": "auto"}, **more)


def text_box(label: str, suggestions: Iterable[str] = (), **more: Any) -> widgets.Combobox:
    """A box that takes any text, and suggests some."""
    return widgets.Combobox(description=label, options=list(suggestions), style=LABEL, layout={"width": "auto"}, **more)


def tick_box(label: str, value: bool = False) -> widgets.Checkbox:
    """A box that is ticked or not."""
    return widgets.Checkbox(value, description=label, indent=False, layout={"width": "auto"})


def row(*children: widgets.Widget) -> widgets.HBox:
    """Controls side by side, wrapping where the page is narrow."""
    return widgets.HBox(children, layout={"flex_flow": "row wrap", "grid_gap": "2px 12px", "align_items": "center"})


def scrolling(height: int) -> widgets.HTML:
    """A view to `draw` in, which scrolls once it is `height` pixels tall."""
    return widgets.HTML(layout={"max_height": f"{height}px", "overflow": "auto"})


class Panel(widgets.VBox):  # type: ignore[misc]  # ipywidgets has no types.
    """The base of every widget: a column of controls and views.

    An exception in a callback shows nowhere in a notebook, so every callback reports to the view `message`.
    """

    def __init__(self) -> None:
        super().__init__()
        self.message = widgets.HTML()
        self._busy = False
        self.add_class(f"cs-{type(self).__name__}")

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: run this cell in JupyterLab to use it>"

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show in `message` whatever the block raises. Controls that the block sets start no callbacks."""
        self._busy = True
        self.message.value = ""
        try:
            yield
        except InputError as error:
            self._show_error(str(error))
        except Exception as error:
            self._show_error(f"{type(error).__name__}: {error}")
        finally:
            self._busy = False

    def _show_error(self, text: str) -> None:
        lines = text.split("\n")[:MOST_ERROR_LINES]
        self.draw(self.message, [Text(line, BAD) for line in lines])

    def _guarded(self, *actions: Action) -> Callable[[object], None]:
        def callback(_event: object) -> None:
            if self._busy:
                return
            with self.reporting():
                for action in actions:
                    action()

        return callback

    def watch(self, controls: Iterable[widgets.Widget], *actions: Action, trait: str = "value") -> None:
        """Run the actions, in order, whenever one of the controls changes."""
        for control in controls:
            control.observe(self._guarded(*actions), trait)

    def button(self, label: str, *actions: Action, **more: Any) -> widgets.Button:
        """A button that runs the actions, in order."""
        button = widgets.Button(description=label, layout={"width": "auto"}, **more)
        button.on_click(self._guarded(*actions))
        return button

    def say(self, text: str) -> None:
        """Show good news in `message`."""
        self.draw(self.message, [Text(text, GOOD)])

    @staticmethod
    def draw(view: widgets.HTML, blocks: Iterable[Block]) -> None:
        """Replace what a view shows."""
        view.value = as_html(blocks)
