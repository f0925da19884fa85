"""The gates on a policy, and the report."""

from collections.abc import Sequence

import click

from councilsim.core.command import Takes, command, output_file, switch
from councilsim.core.errors import InputError
from councilsim.core.thresholds import Thresholds
lazy from councilsim.cli.call import CommandCall
lazy from councilsim.project.branch import diff_with_base
lazy from councilsim.project.project import report_on
lazy from councilsim.project.sides import diff_of_two
lazy from councilsim.review.check import checked
lazy from councilsim.review.report.report import check_suffix

WHAT_IS_JUDGED = Takes.OVERRIDES | Takes.CASES | Takes.EXPECT | Takes.AS_OF
BASE = click.Option(
    ["--base"], metavar="REV", help="Review the checked-out work since it branched off this git revision."
)


@command(
    WHAT_IS_JUDGED | Takes.GATE_PRINTING,
    click.Argument(["policies"], nargs=-1, metavar="OLD NEW | --base REV [POLICY]"),
    BASE,
    click.Option(["--old-overrides"], metavar="PATH", help="The overrides before the change."),
    click.Option(["--max-calls-rise", "calls"], type=float, metavar="N", help="Fail if expected calls rise by more."),
    click.Option(["--max-refusal-rise", "refusal"], metavar="SHARE", help="Fail if the chance of a refusal does."),
    click.Option(["--max-cost-rise", "cost"], metavar="SHARE", help="Fail if cost does, such as 10%."),
    click.Option(
        ["--fail-on"],
        type=click.Choice(["error", "change", "never"]),
        default="error",
        help="An unsafe or unknown outcome (the default), any change at all, or nothing.",
    ),
    switch("--details", "Show every changed row, however many."),
)
def diff(
    call: CommandCall,
    policies: Sequence[str],
    base: str | None,
    old_overrides: str | None,
    calls: float | None,
    refusal: str | None,
    cost: str | None,
    fail_on: str,
    details: bool,
) -> None:
    """What a change does, and whether it is safe."""
    if base is not None and (len(policies) > 1 or old_overrides):
        raise InputError("--base reads the old side from git. Give one policy at most, and no --old-overrides.")
    if base is None and not policies and not old_overrides and "proposed" in call.inputs.project.side_paths:
        policies = (call.inputs.required_policy(), call.inputs.project.side_paths["proposed"])
    if base is None and not (len(policies) == 2 or (len(policies) < 2 and old_overrides)):
        raise InputError("give OLD and NEW, or --base REV, or --old-overrides.")
    call = call.about(policies[-1] if policies else None)
    thresholds = call.inputs.thresholds(Thresholds(calls, refusal, cost))
    if base is None:
        new = call.inputs.value("policy")
        result = diff_of_two(call.inputs, policies[0] if policies else new, new, thresholds, old_overrides)
    else:
        result, _ = diff_with_base(call.inputs, base, thresholds)
    if not call.prints_for_people:
        for line in (result.verdict, result.reason, *result.notes):
            call.say(line)
    call.print(result)
    if result.fails(fail_on):
        call.fail()


@command(Takes.POLICY | WHAT_IS_JUDGED | Takes.REV | Takes.GATE_PRINTING)
def check(call: CommandCall) -> None:
    """What is wrong with a policy and its overrides or cases."""
    inputs = call.inputs
    findings = checked(inputs.policy.run(inputs.cases), inputs.expectations, inputs.project.accept, inputs.options)
    call.say_if_built_in("checks")
    call.print(findings)
    if not findings.ok:
        call.fail()


@command(
    Takes.POLICY | WHAT_IS_JUDGED,
    BASE,
    click.Option(["--new", "proposed"], metavar="POLICY", help="Review this edited copy against the policy."),
    output_file("The report: .html or .md."),
    writes=("output",),
)
def report(call: CommandCall, base: str | None, proposed: str | None, output: str) -> None:
    """One file for the team, that needs no network and no Python."""
    check_suffix(output)
    made = report_on(call.inputs, base, proposed)
    made.save(output)
    call.say_if_built_in("reports on")
    call.say(f"{made.headline}. Wrote {output}.")
    if made.reason:
        call.say(made.reason)


COMMANDS = (diff, check, report)
