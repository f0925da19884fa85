"""How a kind of policy makes itself known: the files that it reads, and what it adds to the command line.

`councilsim --help` loads this file and each kind's `kind.py`, so whatever needs pandas is a lazy import.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

lazy import pandas as pd

from councilsim.core.command import Command, Group
from councilsim.core.file import File
from councilsim.core.nodes import Node
from councilsim.core.options import Option, Options
lazy from councilsim.core.blocks import Grid
lazy from councilsim.core.policy import Policy

# A field's annotation would set off the lazy imports in it. An alias is not evaluated.
type ReadPolicy = Callable[[Source, Options], Policy]
type BuiltInPolicy = Callable[[], Policy]
type GridOf = Callable[[pd.DataFrame], Grid | None]


class Source(NamedTuple):
    """A file that may hold a policy. For YAML or JSON, `document` parses it, once."""

    file: File
    document: Callable[[], Node]

    @property
    def top_keys(self) -> set[str]:
        """The keys at the top of its document, in lower case."""
        top = self.document().value
        return {key.strip().lower() for key in top} if isinstance(top, dict) else set()


class Reader(NamedTuple):
    """One format of policy file.

    Of the files with one of its `suffixes`, it is given those that it `recognises`, and whose looks it describes.
    `sign` is a pattern that such a file has near its start. `councilsim init` looks through a repository for it.
    """

    suffixes: tuple[str, ...]
    looks_like: str
    read: ReadPolicy
    recognises: Callable[[Source], bool] = lambda source: True
    sign: bytes = b""


class ProjectTable(NamedTuple):
    """A table of the project file that states things about some names, as `[jobs.NAME] live = true` does.

    `keys` says how to read each key. If `was_always_so`, a name's first entry holds for
    the old side of a diff too.
    """

    name: str
    keys: Mapping[str, Callable[[Node], object]]
    was_always_so: bool = False


@dataclass(frozen=True)
class Kind:
    """A kind of policy. Its `name` is the `kind` of the policies that its readers give.

    `built_in` gives the policy that stands in where a user names none. `draft_type` gives its subclass of `Draft`, and
    `edit` makes the edits that the options of `councilsim edit` ask for in such a draft. `grid_of` gives the grid of a
    frame that is one of its own. `fleet_of` is given a file of a repository. If that is a host's settings, it gives
    the folder in which the other hosts' would be.
    """

    name: str
    readers: Sequence[Reader]
    options: Sequence[Option] = ()
    commands: Sequence[Command | Group] = ()
    project_tables: Sequence[ProjectTable] = ()
    built_in: BuiltInPolicy | None = None
    draft_type: Callable[[], type] | None = None
    grid_of: GridOf | None = None
    edit: Callable[[Any, Options], Any] | None = None
    fleet_of: Callable[[Path], Path | None] | None = None


def options_by_name(kinds: Iterable[Kind]) -> Mapping[str, Option]:
    """Every option of these kinds. Kinds that use one name must mean one thing by it."""
    return {option.name: option for kind in kinds for option in kind.options}
