"""A command, described apart from the command line that runs it, so that a kind can bring its own."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Flag, auto
from typing import Any, NamedTuple

import click
lazy import pandas as pd

from councilsim.core.options import Options
lazy from councilsim.core.answer import Answer
lazy from councilsim.core.policy import Policy


class Takes(Flag):
    """The groups of arguments that commands share. A command reads them through its `Call`."""

    NOTHING = 0
    POLICY = auto()
    POLICY_OPTION = auto()
    REV = auto()
    OVERRIDES = auto()
    CASES = auto()
    EXPECT = auto()
    AS_OF = auto()
    PRINTING = auto()
    # The same for a gate, which can also speak to GitHub Actions.
    GATE_PRINTING = auto()


class Call(ABC):
    """One run of a command: its shared inputs, from the arguments or else the project file, and its output."""

    @abstractmethod
    def policy(self) -> Policy:
        """The policy."""

    @abstractmethod
    def cases(self) -> Any:
        """The policy's overrides or cases, or None."""

    @abstractmethod
    def named_cases(self) -> Any:
        """The same, for a question about one of them. The project's are many, so they count only if one is picked."""

    @abstractmethod
    def options(self) -> Options:
        """The options of the policy's kind."""

    @abstractmethod
    def print(
        self,
        answer: Answer | pd.DataFrame | Iterator[pd.DataFrame],
        details: Mapping[str, object] | None = None,
        note: str = "",
    ) -> None:
        """Write an answer in the format that was asked for.

        A bare table may come with `details`, for JSON, and with the same in a `note`, for people.
        """

    @abstractmethod
    def say(self, message: str) -> None:
        """Tell the user something, apart from the answer."""

    @abstractmethod
    def fail(self) -> None:
        """End the command as a gate that failed."""


class Command(NamedTuple):
    """`run` is given the `Call`, and each of its own `parameters` by name. Its docstring is the help.

    `writes` names those parameters that are outputs, so that one which clashes is refused before any work is done.
    """

    name: str
    run: Callable[..., None]
    takes: Takes
    parameters: Sequence[click.Parameter] = ()
    writes: tuple[str, ...] = ()


class Group(NamedTuple):
    """Commands under one word, as in `councilsim roles set`."""

    name: str
    help: str
    commands: Sequence[Command]


def command(
    takes: Takes,
    *parameters: click.Parameter,
    name: str | None = None,
    writes: tuple[str, ...] = (),
) -> Callable[[Callable[..., None]], Command]:
    """Make a `Command` of a function, by default under the function's own name."""

    def described(run: Callable[..., None]) -> Command:
        return Command(name or run.__name__, run, takes, parameters, writes)

    return described


def switch(flag: str, help: str) -> click.Option:
    """An option that is on or off."""
    return click.Option([flag], is_flag=True, help=help)


def output_file(help: str) -> click.Option:
    """The `-o` of a command that writes a file and prints nothing. Name `output` among its `writes`."""
    return click.Option(["-o", "--output"], metavar="FILE", required=True, help=help)
