"""What is known of a model as one seller offers it. `facts.csv` holds this for those in LiteLLM's model table."""

import csv
from bisect import bisect_left
from datetime import date
from functools import cache, lru_cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

COLUMNS = ("model", "snapshot", "seller", "retires", "successor", "context", "tools", "images", "efforts", "rejects")
FLAGS = {"yes": True, "no": False, "": None}


class Facts(NamedTuple):
    """Facts about one model. Each is None, or empty, where it is not known.

    Attributes:
        retires: The first day on which it no longer answers.
        successor: The model that its seller suggests in its place.
        context: The most input tokens that it takes.
        tools: Whether it can call tools.
        images: Whether it can read images.
        efforts: Every effort that it takes.
        rejects: Some efforts that it does not take, where the whole list is not known.
    """

    retires: date | None = None
    successor: str | None = None
    context: int | None = None
    tools: bool | None = None
    images: bool | None = None
    efforts: tuple[str, ...] | None = None
    rejects: tuple[str, ...] = ()


@cache
def _lines() -> list[str]:
    """The file's rows, which are sorted. Parsing only those that are asked for keeps every command quick."""
    text = Path(__file__).with_name("facts.csv").read_text(encoding="utf-8")
    _, _, rows = text.partition(",".join(COLUMNS) + "\n")
    return rows.splitlines()


@lru_cache(maxsize=16_384)
def listed(model: str) -> dict[tuple[str, str], Facts]:
    """The facts of a model, in the form that `spelling_of` gives it, by snapshot and seller."""
    lines = _lines()
    opening = f"{model},"
    following = (lines[number] for number in range(bisect_left(lines, opening), len(lines)))
    rows = csv.DictReader(takewhile(lambda line: line.startswith(opening), following), COLUMNS)
    return {(row["snapshot"], row["seller"]): _facts_in(row) for row in rows}


@cache
def listed_models() -> list[str]:
    """Every model that has facts, in the same form."""
    return list(dict.fromkeys(line.partition(",")[0] for line in _lines()))


def _facts_in(row: dict[str, str]) -> Facts:
    return Facts(
        retires=date.fromisoformat(row["retires"]) if row["retires"] else None,
        successor=row["successor"] or None,
        context=int(row["context"]) if row["context"] else None,
        tools=FLAGS[row["tools"]],
        images=FLAGS[row["images"]],
        efforts=tuple(row["efforts"].split()) or None,
        rejects=tuple(row["rejects"].split()),
    )
