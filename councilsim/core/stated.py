"""What a project file states about a policy, apart from which files it has."""

from collections.abc import Mapping
from datetime import date
from typing import Any, NamedTuple


class Stated(NamedTuple):
    """The statements of the project file called `source`.

    Attributes:
        tables: A value by table, name and key, as in `[jobs.adjudication] live = true`.
        as_of: The day for retirements and prices. None means today.
    """

    source: str = ""
    tables: Mapping[str, Mapping[str, Mapping[str, Any]]] = {}
    as_of: date | None = None

    def values(self, table: str, key: str) -> dict[str, Any]:
        """What one key says, for each name that has it."""
        return {name: entry[key] for name, entry in self.tables.get(table, {}).items() if key in entry}


NOTHING_STATED = Stated()
