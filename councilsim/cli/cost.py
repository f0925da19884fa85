"""The command about money."""

import click

from councilsim.core.command import Takes, command
from councilsim.core.errors import InputError
lazy from councilsim.cli.call import CommandCall
lazy from councilsim.review.cost.gate import cost_of, over_the_limit
lazy from councilsim.review.findings import Findings


@command(
    Takes.POLICY | Takes.OVERRIDES | Takes.REV | Takes.AS_OF | Takes.PRINTING,
    click.Option(
        ["--by"],
        type=click.Choice(["job", "model", "provider", "scenario"]),
        help="Print one table, with a row for each of these in every set and scenario.",
    ),
)
def cost(call: CommandCall, by: str | None) -> None:
    """What a month of traffic costs, by job, model, host and outage."""
    inputs = call.inputs
    priced = cost_of(inputs.policy.run(inputs.cases), inputs.options)
    if priced is None:
        raise InputError("a cost needs traffic. Give --traffic FILE, a table with job, calls, input and output.")
    call.say_if_built_in("prices")
    if by is None:
        call.print(priced)
    else:
        table = priced.totals() if by == "scenario" else priced.by(by)
        call.print(table, {"assumptions": priced.assumptions}, " ".join(priced.assumptions))

    breaches = Findings.of(over_the_limit(priced, inputs.options.get("max_cost")), inputs.project.accept)
    for finding in breaches.distinct():
        call.say(f"error {finding.code}: {finding.message} {finding.example}")
    if not breaches.ok:
        call.fail()


COMMANDS = (cost,)
