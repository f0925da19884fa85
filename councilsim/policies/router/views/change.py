"""A router's diff, as a person is shown it."""

import pandas as pd

from councilsim.core.blocks import Block, Table, section
from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import from_rows, records
from councilsim.core.words import first_few
from councilsim.policies.router.rules.candidates import Pick
from councilsim.policies.router.rules.outages import outage_in_words

MOST_ROWS = 100
TITLES = {
    "lost": "Outages that now stop a job",
    "at once": "With every provider up",
    "changed": "In an outage",
    "gained": "Outages that no longer stop a job",
    "removed": "Jobs removed",
    "added": "Jobs added",
}


def change_blocks(changes: pd.DataFrame) -> list[Block]:
    """A table for each kind of change, the worst first. A row that several sets have is shown once."""
    sets_of: dict[str, dict[tuple[str, ...], list[str]]] = {kind: {} for kind in TITLES}
    for row in records(changes):
        kind = "at once" if row["change"] in ("changed", "gained") and not row["down"] else row["change"]
        before, after = (_pick_in(row, side) for side in ("old", "new"))
        key = (row["job"], outage_in_words(row["down"]), before, after)
        sets_of[kind].setdefault(key, []).append(row["override_set"])

    unsaid = {"at once": ["with"], "added": ["before"], "removed": ["after"]}
    has_sets = bool((changes["override_set"] != DEFAULTS).any())
    blocks = []
    for kind, title in TITLES.items():
        rows = [(*key, first_few(sets)) for key, sets in sets_of[kind].items()]
        frame = from_rows(rows, ("job", "with", "before", "after", "sets")).drop(columns=unsaid.get(kind, []))
        blocks += section(title, Table(frame if has_sets else frame.drop(columns="sets"), MOST_ROWS))
    return blocks


def _pick_in(row: dict[str, str], side: str) -> str:
    if row[f"model_{side}"] is None:
        return "not served"
    return str(Pick(row[f"provider_{side}"], row[f"model_{side}"], row[f"effort_{side}"]))
