"""The rows of a diff, folded into moves such as "sonnet-5 → sonnet-5.5 in 14 jobs"."""

from typing import Any, NamedTuple

import pandas as pd

from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import grouped, records
from councilsim.core.words import pick_text
from councilsim.models.spelling import without_prefix

# The column that names what a row is about, in the diffs that have one, and a column that only those diffs have.
SUBJECTS = {"job": "override_set", "rule_old": "example"}
NOUNS = {"job": "job", "rule_old": "rule", None: "case"}
READ = (
    "change",
    "down",
    *(f"{name}_{side}" for name in ("model", "effort", "provider", "runnable") for side in ("old", "new")),
)


class Move(NamedTuple):
    """Work that goes from one pick to another.

    Attributes:
        old: The old pick in words, with only as much as tells it from the `new`.
        stops: Whether the work ran, and no longer does.
        in_outage: Whether it moves only while some provider is down.
        noun: What its `names` are of, such as `job`.
    """

    old: str
    new: str
    old_model: str | None
    new_model: str | None
    stops: bool
    in_outage: bool
    noun: str
    names: tuple[str, ...] = ()


def moves_in(changes: pd.DataFrame) -> list[Move]:
    """The distinct moves: those that stop work first, then the largest, and then the same for outages."""
    # Where the rows are a team's own cases, one of them may well have a column called job.
    subject = next((column for column, beside in SUBJECTS.items() if {column, beside}.issubset(changes.columns)), None)
    if subject == "job":
        changes = without_one_sided_sets(changes)
    rows = changes[[column for column in READ if column in changes]]
    rows = rows.assign(name=changes.index if subject is None else changes[subject])
    if "down" in rows:
        rows["down"] = [bool(down) for down in rows["down"]]

    names: dict[Move, dict[str, None]] = {}
    for row in records(rows.take(grouped(rows, rows.columns).first_row)):
        if (move := _move_of(row, NOUNS[subject])) is not None:
            names.setdefault(move, {})[str(row["name"])] = None
    found = [move._replace(names=tuple(own)) for move, own in names.items()]
    return sorted(found, key=lambda move: (move.in_outage, not move.stops, -len(move.names)))


def without_one_sided_sets(changes: pd.DataFrame) -> pd.DataFrame:
    """A host that comes or goes moves no work. A job or a scenario that does has rows under `defaults` too."""
    comes_or_goes = changes["change"].isin(["added", "removed"])
    for_everyone = changes["override_set"] == DEFAULTS
    key = "seat" if "seat" in changes else "job"
    return changes[~comes_or_goes | changes[key].isin(changes[key][comes_or_goes & for_everyone])]


def _move_of(row: dict[str, Any], noun: str) -> Move | None:
    def differs(field: str) -> bool:
        return bool(row.get(f"{field}_old") != row.get(f"{field}_new"))

    def in_words(side: str) -> str:
        model = row[f"model_{side}"]
        if model is None:
            return {"added": "new", "removed": "removed"}.get(row.get("change", ""), "not served")
        words = pick_text(
            without_prefix(model).strip("*") or model, None if differs("model") else row.get(f"effort_{side}")
        )
        if differs("provider") and not differs("model"):
            words += f" on {row[f'provider_{side}']}"
        return f"{words} (cannot run)" if row.get(f"runnable_{side}") is False else words

    runs_on_neither_side = all(
        row[f"model_{side}"] is None or row.get(f"runnable_{side}") is False for side in ("old", "new")
    )
    if runs_on_neither_side or not any(map(differs, ("model", "effort", "provider", "runnable"))):
        return None
    stops = row["model_new"] is None or row.get("runnable_new") is False
    return Move(
        in_words("old"), in_words("new"), row["model_old"], row["model_new"], stops, bool(row.get("down")), noun
    )
