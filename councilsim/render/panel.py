"""What every widget shares: five regions that Python draws, and the events that come back from the browser."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar

import traitlets
from anywidget import AnyWidget

from councilsim.core.blocks import BAD, GOOD, Block, Grid, Text
from councilsim.core.errors import InputError, known_name
from councilsim.render.controls import (
    Button,
    Choice,
    Control,
    CopyButton,
    Item,
    News,
    Row,
    StepWithButtons,
    Tab,
    named,
)
from councilsim.render.html import as_html, asset, macros

MOST_ERROR_LINES = 8
# A row's name and a column's.
Cell = tuple[str, str]


class Panel(AnyWidget):
    """The base of every widget. A subclass keeps its own state, and says what each region shows for it.

    An exception in a callback shows nowhere in a notebook, so each is caught, and shown beside its control.

    Attributes:
        cell: The chosen cell of the grid, if the widget has one.
        message: What the last action had to say, good or bad.
    """

    _esm = asset("grid.js") + asset("panel.js")
    _css = asset("blocks.css") + asset("clickable.css") + asset("panel.css")
    _name = traitlets.Unicode().tag(sync=True)
    _chosen = traitlets.List(traitlets.Unicode()).tag(sync=True)
    _top = traitlets.Unicode().tag(sync=True)
    _controls = traitlets.Unicode().tag(sync=True)
    _main = traitlets.Unicode().tag(sync=True)
    _side = traitlets.Unicode().tag(sync=True)
    _bottom = traitlets.Unicode().tag(sync=True)
    # The main region comes first, since what it shows may decide which cell is chosen.
    _REGIONS: ClassVar = ("main", "top", "controls", "side", "bottom")

    def __init__(self) -> None:
        """A subclass sets its state first, since this draws it."""
        super().__init__(_name=type(self).__name__)
        self.cell: Cell | None = None
        self.message = ""
        self._shown: dict[str, list[Item]] = {}
        self.on_msg(self._on_event)
        self._draw()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: run this cell in JupyterLab to use it>"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """Where no kernel runs, as on GitHub, the widget is shown as it stood."""
        bundle: Any = super()._repr_mimebundle_(**options)
        data, metadata = bundle
        items = [*self._shown["top"], *self._shown["main"]]
        still = [item for item in items if not isinstance(item, Row | StepWithButtons)]
        note = Text("This is a still of the widget. Run the cell in JupyterLab to use it.")
        return {**data, "text/html": as_html([*still, note])}, metadata

    def draw_top(self) -> Sequence[Item]:
        """The strip that stays in view, with the answer."""
        return []

    def draw_controls(self) -> Sequence[Item]:
        """The controls under it."""
        return []

    def draw_main(self) -> Sequence[Item]:
        """The grid, or whatever else is large. It scrolls."""
        return []

    def draw_side(self) -> Sequence[Item]:
        """What stands beside that."""
        return []

    def draw_bottom(self) -> Sequence[Item]:
        """What stays in view under both."""
        return []

    @property
    def html(self) -> str:
        """All that is on show."""
        return "".join(getattr(self, f"_{region}") for region in self._REGIONS)

    def use(self, label: str, value: object = None) -> None:
        """Do from Python what a person would: press the button with this `label`, or give that control a `value`."""
        controls = {control.label: control for items in self._shown.values() for control in _controls_in(items)}
        control = controls[known_name("control", label, controls)]
        if isinstance(control, Choice):
            by_words = {words: name for name, words in control.options.items()} | named(control.options)
            value = by_words[known_name(label.lower(), str(value), by_words)]
        self._act(lambda: _operate(control, value), label)

    def choose(self, row: str, column: str) -> None:
        """Choose a cell of the grid, as a click does."""
        self.cell = (row, column)
        self._act(lambda: None, "")

    def keep_cell_within(self, grid: Grid) -> None:
        """If the chosen cell is not in a grid, choose the nearest that is: in its row, in its column, or the first."""
        row, column = self.cell or ("", "")
        rows = {each.name: each for each in grid.rows}
        own = rows.get(row) or next(iter(grid.rows), None)
        columns = [name for name in grid.columns if own is not None and name in own.cells]
        self.cell = (own.name, column if column in columns else columns[0]) if own and columns else None

    def _on_event(self, _widget: object, event: dict[str, Any], _buffers: object) -> None:
        if "cell" in event:
            self.choose(*event["cell"])
            return
        try:
            self.use(event["label"], event.get("value"))
        except InputError:
            # It was pressed twice, and the first press took it away.
            return

    def _act(self, action: Callable[[], News], label: str) -> None:
        """Run an action, and draw what comes of it, with any message beside the control that has this label."""
        try:
            self.message = action() or ""
            self._draw(label, [Text(self.message, GOOD)] if self.message else [])
        except Exception as error:
            self.message = _words_for(error)
            self._draw(label, _error_blocks(error))
            self.send({"refused": label})

    def _draw(self, label: str = "", news: Sequence[Block] = ()) -> None:
        regions = {region: self._items_of(region) for region in self._REGIONS}
        if news:
            _put_beside(label, news, regions)
        with self.hold_sync():
            for region, items in regions.items():
                if not _are_the_same(items, self._shown.get(region)):
                    setattr(self, f"_{region}", str(macros("controls.html").region(items)).strip())
            self._chosen = list(self.cell or ())
        self._shown = regions

    def _items_of(self, region: str) -> list[Item]:
        """A region that cannot be drawn says why, so that no earlier answer stays on show."""
        try:
            return list(getattr(self, f"draw_{region}")())
        except Exception as error:
            self.message = _words_for(error)
            return [*_error_blocks(error)]


def _controls_in(items: Sequence[Item]) -> Iterator[Control]:
    for item in items:
        if isinstance(item, Row | StepWithButtons):
            yield from (part for part in item.parts if not isinstance(part, str))


def _operate(control: Control, value: Any) -> News:
    if isinstance(control, CopyButton):
        return None
    if isinstance(control, Button):
        return control.action() if control.is_enabled else None
    if isinstance(control, Tab):
        return control.action()
    return control.action(value)


def _put_beside(label: str, news: Sequence[Block], regions: dict[str, list[Item]]) -> None:
    """Put news under the row of its control, or with the other controls if that one has gone."""
    for items in regions.values():
        for place, item in enumerate(items):
            if any(control.label == label for control in _controls_in([item])):
                items[place + 1 : place + 1] = news
                return
    regions["controls"] += news


def _are_the_same(items: list[Item], earlier: list[Item] | None) -> bool:
    """Whether a region has the very blocks that it had, as it has a grid that a widget keeps."""
    return (
        earlier is not None and len(items) == len(earlier) and all(one is other for one, other in zip(items, earlier))
    )


def _words_for(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def _error_blocks(error: Exception) -> list[Block]:
    return [Text(line, BAD) for line in _words_for(error).split("\n")[:MOST_ERROR_LINES]]
