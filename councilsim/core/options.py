"""Inputs that only some kinds of policy take, such as a workload or a strict mode."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from councilsim.core.file import FileSource, Origin


@dataclass(frozen=True)
class Option:
    """An input that a kind takes, on the command line and perhaps in the project file.

    Attributes:
        name: What Python and the project file call it.
        flag: What the command line calls it.
        help: One sentence for `--help`.
        commands: The commands that take it.
        metavar: What `--help` calls its values, a word for each. An option with none is a switch.
        repeats: Whether it may be given more than once.
        is_path: Whether its value is a file, which no output may then replace.
        built_in_names: Values that are not paths after all.
        load: Turns the value into what the kind works with. It is handed the files of its side of a diff.
        in_project: Whether the project file may give it.
        picks_cases: Whether it chooses among the cases, so that a question about one of them needs them.
    """

    name: str
    flag: str
    help: str
    commands: tuple[str, ...]
    metavar: str | None = None
    repeats: bool = False
    is_path: bool = False
    built_in_names: tuple[str, ...] = ()
    load: Callable[[Any, FileSource], object] | None = None
    in_project: bool = False
    picks_cases: bool = False


PICKS_ALONE = "picks_alone"

# Options that several kinds take.
ONE_SET = Option(
    "override_set",
    "--set",
    "One override set.",
    commands=("sweep", "explain", "seats", "simulate", "edit"),
    metavar="NAME",
    picks_cases=True,
)
RETIRE = Option("retire", "--retire", "Move all of a model's work to another.", ("edit",), "OLD NEW", repeats=True)
REMOVE_JOB = Option("remove_job", "--remove-job", "Remove a job.", commands=("edit",), metavar="JOB", repeats=True)


class Options:
    """The options that were given. Each is loaded when it is first asked for, from one side's `files`."""

    def __init__(self, given: Mapping[str, object], declared: Mapping[str, Option], files: FileSource) -> None:
        self.given = given
        self.files = files
        self._declared = declared
        self._loaded: dict[str, Any] = {}

    def get(self, name: str) -> Any:
        """An option's loaded value, or None if it was not given."""
        if name in self.given and name not in self._loaded:
            load = self._declared[name].load
            self._loaded[name] = self.given[name] if load is None else load(self.given[name], self.files)
        return self._loaded.get(name)

    @property
    def are_for_picks_alone(self) -> bool:
        """Whether a reader may leave out what is slow to learn and decides no pick, as it may for a history."""
        return bool(self.get(PICKS_ALONE))

    def use(self, name: str, value: object) -> None:
        """Let a loaded value stand in for an option's own."""
        self._loaded[name] = value

    def plus(self, **values: object) -> Options:
        """The same options with some more, which are loaded already."""
        more = Options(self.given, self._declared, self.files)
        more._loaded = self._loaded | values
        return more

    def origins(self, name: str) -> tuple[Origin, ...]:
        """The files that an option's value was loaded from, if it has been."""
        return getattr(self._loaded.get(name), "origins", ())
