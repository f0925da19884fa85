"""What the columns of a spreadsheet of fallbacks mean."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from councilsim.core.errors import InputError, Problems, nearest

# Columns about the whole row, by each name that they go by.
ROW_COLUMNS = {
    "job": "job",
    "job name": "job",
    "task": "job",
    "task name": "job",
    "use case": "job",
    "override set": "override_set",
    "rank": "rank",
}
# These name the job only in a table that has no other column for it.
LOOSE_JOB_NAMES = ("feature", "workflow")
FIELDS = {
    "model": "model",
    "models": "model",
    "provider": "provider",
    "vendor": "provider",
    "effort": "effort",
    "weight": "weight",
}
FALLBACK_WORDS = ("fallback", "fallbacks", "backup", "backups")
FIRST_CHOICE_WORDS = ("primary", "main", "default", "preferred")
FILLER_WORDS = ("name", "id", "no", "reasoning", "st", "nd", "rd", "th")
ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5}
# A column with one of these words is a remark, even if it is about a fallback.
REMARK_WORDS = ("note", "notes", "comment", "comments", "reason", "why", "cost", "price", "owner")
# A column that is not understood and has one of these words may hold a part of the list.
TELLING_WORDS = (*FALLBACK_WORDS, *FIRST_CHOICE_WORDS, *FIELDS, "secondary", "tertiary", "alternative", "failover")
MISSPELT = 0.8


class Headers(NamedTuple):
    """The columns' positions.

    Attributes:
        of_row: Those of `job`, `override_set` and `rank` that are there.
        slots: For the first choice and then each fallback, those of `model`, `provider`, `effort` and `weight`.
        ignored: The other columns, by header.
        numbers: What orders the slots: 0 for the first choice, 1 for `fallback`, 2 for `fallback 1`, and so on.
    """

    of_row: dict[str, int]
    slots: list[dict[str, int]]
    ignored: dict[str, int]
    numbers: list[int]


def read_headers(given: Iterable[str], source: str) -> Headers:
    """Sort out a table's columns. One that may be part of a list, and is not understood, is an error."""
    headers = list(given)
    of_row: dict[str, int] = {}
    slots: dict[int, dict[str, int]] = {}
    ignored = {}
    problems = Problems()
    row_columns = _row_columns(headers)
    for position, header in enumerate(headers):
        words = _words_of(header)
        if " ".join(words) in row_columns:
            columns, name = of_row, row_columns[" ".join(words)]
        elif slot := _slot_and_field(words):
            number, name = slot
            # In `Model, Provider, Fallback, Provider`, the second provider is that of the column before it.
            if name != "model" and number == 0 and name in slots.get(0, ()):
                number = list(slots)[-1]
            columns = slots.setdefault(number, {})
        else:
            ignored[header] = position
            if not is_a_remark(header) and _may_matter(words):
                problems.append(
                    f"{source}: the column {header!r} is not understood. If it is part of the lists, name it like "
                    "model, provider, effort, fallback, fallback 2 or fallback 2 provider. If not, add the word note."
                )
            continue
        if name in columns:
            problems.append(
                f"{source}: the column {header!r} says the same as an earlier one. Number it, or remove it."
            )
        columns[name] = position

    if "job" not in of_row or "model" not in slots.get(0, {}):
        raise InputError(
            f"{source}: a table of fallbacks needs the columns job (or task) and model, in its first line. "
            "Rename the columns, or remove any title above them. If this is a file of cases, give it with --cases."
        )
    if any("model" not in slot for slot in slots.values()):
        problems.append(
            f"{source}: a fallback has a column for its provider or effort, and none for its model. Add it."
        )
    problems.raise_any()
    return Headers(of_row, [slots[number] for number in sorted(slots)], ignored, sorted(slots))


def _row_columns(headers: list[str]) -> dict[str, str]:
    names = [" ".join(_words_of(header)) for header in headers]
    if any(ROW_COLUMNS.get(name) == "job" for name in names):
        return ROW_COLUMNS
    return ROW_COLUMNS | dict.fromkeys(LOOSE_JOB_NAMES, "job")


def is_a_remark(header: str) -> bool:
    """Whether a column says that it is no part of the lists."""
    return any(word in REMARK_WORDS for word in _words_of(header))


def remarks_by_slot(headers: Headers) -> list[dict[str, int]]:
    """For each slot, the columns such as `Fallback notes` that are about its model alone, by their word."""
    remarks: list[dict[str, int]] = [{} for _ in headers.slots]
    for header, position in headers.ignored.items():
        words = _words_of(header)
        slot = _slot_and_field([word for word in words if word not in REMARK_WORDS])
        if slot is not None and slot[0] in headers.numbers:
            remarks[headers.numbers.index(slot[0])][" ".join(filter(REMARK_WORDS.__contains__, words))] = position
    return remarks


def _words_of(header: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|[0-9]{1,6}", header.casefold().replace("fall back", "fallback"))


def _slot_and_field(words: list[str]) -> tuple[int, str] | None:
    """For `Fallback 2 provider`, 3 and `provider`. The first choice is 0, and a fallback with no number is 1."""
    numbers = [int(word) if word.isdigit() else ORDINALS[word] for word in words if word.isdigit() or word in ORDINALS]
    fields = [FIELDS[word] for word in words if word in FIELDS]
    known = (*FALLBACK_WORDS, *FIRST_CHOICE_WORDS, *FILLER_WORDS, *FIELDS, *ORDINALS, "choice")
    if len(numbers) > 1 or not all(word.isdigit() or word in known for word in words):
        return None
    field = next((name for name in fields if name != "model"), "model")
    if any(word in FALLBACK_WORDS for word in words):
        return numbers[0] + 1 if numbers else 1, field
    if "choice" in words and numbers:
        return max(numbers[0] - 1, 0), field
    is_first_choice = bool(fields) or any(word in FIRST_CHOICE_WORDS for word in words)
    return (0, field) if is_first_choice and not numbers else None


def _may_matter(words: list[str]) -> bool:
    return any(nearest(word, (*TELLING_WORDS, "rank"), MISSPELT) for word in words)
