"""One run of a command: from its arguments and the project file to loaded inputs, and on to its output."""

import sys
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import click
import pandas as pd

from councilsim.cli.output import Printer
from councilsim.core.answer import Answer
from councilsim.core.command import Call, Command
from councilsim.core.errors import InputError
from councilsim.core.kind import options_by_name
from councilsim.core.options import Options
from councilsim.core.policy import Policy
from councilsim.core.words import for_a_log, printable
from councilsim.io.writing import refuse_overwrite
from councilsim.policies import KINDS
from councilsim.project.file import ProjectFile, find_project, stated_project
from councilsim.project.inputs import CASE_KEYS, Inputs

FAILED_GATE = 1
NOT_INPUTS = ("rev", "format", "output")


class CommandCall(Call):
    """`shared` holds the values of the shared parameters and the kinds' options, and `own` those of the command's."""

    def __init__(self, command: Command, shared: Mapping[str, Any], own: Mapping[str, Any]) -> None:
        self._command = command
        self._shared = shared
        self._own = own
        self._printer = Printer(shared.get("format"), shared.get("output"), bool(own.get("details")))

    def about(self, policy: str | None) -> CommandCall:
        """The same call, for a command that finds its policy among its own arguments."""
        return self if policy is None else CommandCall(self._command, {**self._shared, "policy": policy}, self._own)

    @cached_property
    def inputs(self) -> Inputs:
        """The inputs. Before any is read, an output that would replace one of these is refused."""
        # click gives a switch that is off as False, and an option that may repeat as an empty tuple.
        given = {
            name: value for name, value in self._shared.items() if value not in (False, ()) and name not in NOT_INPUTS
        }
        inputs = Inputs.of(_project_file(), given, self._shared.get("rev"))
        taken = inputs.paths
        for output in filter(None, [*(self._own[name] for name in self._command.writes), self._printer.path]):
            refuse_overwrite(output, taken)
            taken.append(output)
        return inputs

    @property
    def prints_for_people(self) -> bool:
        """Whether a person at the terminal sees the verdict: it does not go to a file or into a table."""
        return self._printer.path is None and not self._printer.is_table

    def policy(self) -> Policy:
        return self.inputs.policy

    def cases(self) -> Any:
        return self.inputs.cases

    def named_cases(self) -> Any:
        picking = [name for name, option in options_by_name(KINDS).items() if option.picks_cases]
        is_named = any(name in self.inputs.given for name in (*CASE_KEYS, *picking))
        return self.cases() if is_named else None

    def projects_ledger(self) -> str:
        """The ledger that the project file names, for a command that was given none."""
        if "ledger" not in self.inputs.project.side_paths:
            raise InputError('name a LEDGER of recorded calls, or put it in councilsim.toml as ledger = "PATH".')
        return self.inputs.project.side_paths["ledger"]

    def options(self) -> Options:
        return self.inputs.options

    def print(
        self,
        answer: Answer | pd.DataFrame | Iterator[pd.DataFrame],
        details: Mapping[str, object] | None = None,
        note: str = "",
    ) -> None:
        self._printer.print(answer, details or {}, note)
        if note and self._printer.is_table:
            self.say(note)

    def say(self, message: str) -> None:
        print(for_a_log(printable(message)), file=sys.stderr)

    def say_if_built_in(self, verb: str) -> None:
        """Say so if no policy was given, since the answer is then not about the user's own."""
        if self.inputs.value("policy") is None:
            self.say(f"No policy was given, so this {verb} the built-in {self.policy().kind}.")

    def say_if_the_project_lacks_a_policy(self) -> None:
        """An error about the names of the built-in policy would puzzle a team that forgot to name its own."""
        inputs = vars(self).get("inputs")
        if inputs and "policy" in vars(inputs) and inputs.project.file and inputs.value("policy") is None:
            self.say(f"{inputs.project.name} names no policy, so the built-in {inputs.policy.kind} was used.")

    def fail(self) -> None:
        click.get_current_context().exit(FAILED_GATE)


def _project_file() -> ProjectFile:
    if click.get_current_context().find_root().params["no_project"]:
        return ProjectFile(was_sought=False)
    return stated_project(find_project())
