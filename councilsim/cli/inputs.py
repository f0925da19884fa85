"""From a command's arguments, and the project file, to policies and cases."""

from typing import Any

import pandas as pd
from click import get_current_context

from councilsim.council.council import Council
from councilsim.council.overrides import as_overrides
from councilsim.council.spec import DEFAULTS
from councilsim.errors import InputError, known
from councilsim.formats.files import PathLike, refuse_overwrite
from councilsim.formats.project import ProjectFile, find_project, stated_project
from councilsim.inputs import OTHER_HARNESSES, Inputs
from councilsim.verbs import as_council


def stated() -> ProjectFile:
    """What the project file says, read once for each command."""
    context = get_current_context().find_root()
    if context.obj is None:
        no_project = context.params.get("no_project")
        context.obj = ProjectFile(was_sought=False) if no_project else stated_project(find_project())
    return context.obj


def inputs_of(**arguments: Any) -> Inputs:
    """A command's inputs: its arguments, and the project's for those that it leaves out."""
    return Inputs.of(stated(), **arguments)


def refuse_as_output(output: PathLike, *inputs: str | None) -> None:
    """Refuse an output that would replace one of these inputs, or one of the project's."""
    refuse_overwrite(output, [*inputs, *inputs_of().paths])


def chosen_scenario(council: Council, scenario: str | None, installed: str | None) -> str | None:
    if installed is None:
        return scenario and council.scenario_named(scenario)
    if scenario is not None:
        raise InputError("give --scenario or --installed, not both.")
    harnesses = {*council.providers.values(), *OTHER_HARNESSES}
    return council.scenario_for(
        known("harness", name.strip(), harnesses) for name in installed.split(",") if name.strip()
    )


def narrowed(frame: pd.DataFrame, **values: str | None) -> pd.DataFrame:
    for column, value in values.items():
        frame = frame if value is None else frame[frame[column] == value]
    return frame


def only_set(overrides: Any, name: str | None) -> Any:
    if name is None:
        return overrides
    overrides = as_overrides(overrides)
    return overrides.only(known("override set", name, [DEFAULTS, *overrides.sets]))


def council_of(command: str, policy: str | None) -> Council:
    """The council for a command that takes no overrides."""
    return as_council(inputs_of(policy=policy).load_policy(), command)


def council_and_sets(
    command: str,
    policy: str | None,
    overrides: str | None = None,
    rev: str | None = None,
    override_set: str | None = None,
) -> tuple[Council, Any]:
    inputs = inputs_of(policy=policy, overrides=overrides, rev=rev)
    council = as_council(inputs.load_policy(), command)
    return council, only_set(inputs.cases_for(council), override_set)
