"""One block of each kind, for the tests of every format."""

import pandas as pd

from councilsim.core.blocks import BAD, Code, Grid, GridCell, Heading, Items, Table, Text, Verdict

FRAME = pd.DataFrame({"model": ["haiku", "other"], "source": ["rule", None], "p_done": [0.5, 1.0]})
TABLE = Table(FRAME, most=1, formats={"model": "model", "source": "layer", "p_done": "chance"})
CELLS = {"both": GridCell("haiku", "low", "rule", ("cannot run",), is_broken=True), "none": GridCell(None, None, None)}
GRID = Grid(FRAME, by=("job",), columns=("both", "none", "absent"), rows={("draft",): CELLS})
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
    cell = GridCell(text, text, text, (text,))
    return [
        Heading(text),
        Text(text),
        Text(text, BAD),
        Verdict(text, BAD, [text, text]),
        Items([[text, text]]),
        Table(frame, formats={"model": "model", "layer": "layer"}),
        Grid(frame, by=("job",), columns=(text,), rows={(text,): {text: cell}}),
    ]
