"""Commands that ask one policy a question."""

from collections.abc import Sequence

import click

from councilsim.core.command import Call, Takes, command
from councilsim.core.errors import InputError
lazy from councilsim.cli.call import CommandCall
lazy from councilsim.io.sources import BUILT_IN_NAME
lazy from councilsim.loading import policy_suffixes
lazy from councilsim.project.history import history as history_of


@command(Takes.POLICY | Takes.OVERRIDES | Takes.CASES | Takes.REV | Takes.PRINTING)
def sweep(call: Call) -> None:
    """Every job in every scenario under every set, or every case's model."""
    call.print(call.policy().sweep_frames(call.cases(), call.options()))


@command(
    Takes.POLICY_OPTION | Takes.OVERRIDES | Takes.REV | Takes.PRINTING,
    click.Argument(["words"], nargs=-1, required=True, metavar="[POLICY] JOB [SCENARIO] | POLICY KEY=VALUE..."),
)
def explain(call: CommandCall, words: Sequence[str]) -> None:
    """What every layer offered one job, context or request, and what won."""
    if words[0] == BUILT_IN_NAME or words[0].lower().endswith(policy_suffixes()):
        call = call.about(words[0])
        words = words[1:]
    call.print(call.policy().explain_words(words, call.named_cases(), call.options()))


@command(Takes.POLICY | Takes.REV | Takes.PRINTING)
def catalogue(call: Call) -> None:
    """What a policy is made of: its jobs, rules or profiles."""
    call.print(call.policy().catalogue())


@command(
    Takes.POLICY | Takes.PRINTING,
    click.Option(["--job"], metavar="JOB", help="Follow this job alone."),
    click.Option(["--rev", "start"], metavar="REV", help="Go back from this git revision."),
)
def history(call: CommandCall, job: str | None, start: str | None) -> None:
    """Each commit that changed what a job resolves to."""
    path = call.inputs.value("policy")
    if path is None:
        raise InputError('name a POLICY, or put it in councilsim.toml as policy = "PATH".')
    call.print(history_of(path, job, rev=start))


COMMANDS = (sweep, explain, catalogue, history)
