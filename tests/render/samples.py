"""One block of each kind, for the tests of every format."""

import pandas as pd

from councilsim.core.blocks import (
    BAD,
    Code,
    Grid,
    GridCell,
    GridRow,
    Heading,
    Items,
    Step,
    Table,
    Text,
    Tile,
    Tiles,
    Verdict,
    Why,
)

FRAME = pd.DataFrame({"model": ["haiku", "other"], "source": ["rule", None], "p_done": [0.5, 1.0]})
TABLE = Table(FRAME, most=1, formats={"model": "model", "source": "layer", "p_done": "chance"})
CELLS = {"both": GridCell("haiku", "low", "claude", ("cannot run",), "broken", was="opus"), "none": GridCell(None)}
GRID = Grid("job", {name: name for name in ("both", "none", "absent")}, [GridRow("draft", CELLS)])
BLOCKS = [
    Verdict("Unsafe", BAD, ["Why", "Compared"]),
    Heading("Title", 2),
    Items([["one", "detail"], ["two"]], most=1),
    Code("a\n b"),
    TABLE,
    GRID,
]


def everywhere(text):
    """Blocks with this text in every place that can hold text."""
    frame = pd.DataFrame({text: [text], "model": [text], "layer": [text]})
    cell = GridCell(text, text, text, (text,), was=text)
    return [
        Heading(text),
        Text(text),
        Text(text, BAD),
        Verdict(text, BAD, [text, text]),
        Items([[text, text]]),
        Table(frame, formats={"model": "model", "layer": "layer"}),
        Grid("job", {text: text}, [GridRow(text, {text: cell}, text, text)], [text], {text: {text: text}}),
        Why(text, text, [text], [Step(text, text, text, text)]),
        Tiles([Tile(text, text, text)]),
    ]
