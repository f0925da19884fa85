"""The gates on a policy, and the report."""

from collections.abc import Sequence

from click import Choice, argument, get_current_context, option

from councilsim.cli import options as o
from councilsim.errors import InputError

FAILED_GATE = 1


@o.command(
    argument("policies", nargs=-1, metavar="OLD NEW | --base REV [POLICY]"),
    o.base,
    o.overrides,
    option("--old-overrides", metavar="PATH", help="The overrides before the change."),
    o.cases,
    o.expect,
    o.workload,
    option("--max-calls-rise", type=float, metavar="N", help="Fail if expected calls rise by more."),
    option("--max-refusal-rise", metavar="SHARE", help="Fail if the chance of a refusal does, such as 5%."),
    option("--max-cost-rise", metavar="SHARE", help="Fail if cost does, such as 10%."),
    option("--ledger", metavar="FILE", help="Recorded calls, to weigh the change by."),
    o.ledger_scenario,
    option(
        "--fail-on",
        type=Choice(["error", "change", "never"]),
        default="error",
        help="An unsafe or unknown outcome (the default), any change at all, or nothing.",
    ),
    *o.chain,
    *o.printing,
)
def diff(
    policies: Sequence[str],
    base: str | None,
    overrides: str | None,
    old_overrides: str | None,
    cases: str | None,
    expect: str | None,
    workload: str | None,
    max_calls_rise: float | None,
    max_refusal_rise: str | None,
    max_cost_rise: str | None,
    ledger: str | None,
    scenario: str | None,
    fail_on: str,
    project: str | None,
    strict: bool,
    capabilities: str | None,
    format: str | None,
    output: str | None,
) -> None:
    """What a change does, and whether it is safe."""
    from councilsim.branch import diff_with_base
    from councilsim.budgeting.change import Thresholds
    from councilsim.cli.inputs import inputs_of
    from councilsim.cli.output import Printer, say
    from councilsim.comparison import compare
    from councilsim.sides import sides_of_two

    if base is not None and (len(policies) > 1 or old_overrides):
        raise InputError("--base reads the old side from git. Give one policy at most, and no --old-overrides.")
    if base is None and not (len(policies) == 2 or (len(policies) < 2 and old_overrides)):
        raise InputError("give OLD and NEW, or --base REV, or --old-overrides.")
    inputs = inputs_of(
        policy=policies[-1] if policies else None,
        overrides=overrides,
        cases=cases,
        expect=expect,
        workload=workload,
        project=project,
        strict=strict,
        capabilities=capabilities,
    )
    printer = Printer(format, output, *policies, *inputs.paths, old_overrides, ledger)
    thresholds = inputs.thresholds(Thresholds(max_calls_rise, max_refusal_rise, max_cost_rise))
    if base is not None:
        result, _ = diff_with_base(inputs, base, thresholds, ledger, scenario)
    else:
        old, new = sides_of_two(inputs, policies[0] if policies else inputs.policy, inputs.policy, old_overrides)
        result = compare(old, new, inputs.stated.accept, thresholds, ledger, scenario)
    if printer.is_table or printer.path:
        for line in (result.verdict, result.reason, *result.notes):
            say(line)
    printer.print(result, "changes", result.details)
    get_current_context().exit(FAILED_GATE * result.fails(fail_on))


@o.command(o.policy, o.overrides, o.cases, o.expect, o.rev, *o.chain, *o.printing)
def check(
    policy: str | None,
    overrides: str | None,
    cases: str | None,
    expect: str | None,
    rev: str | None,
    project: str | None,
    strict: bool,
    capabilities: str | None,
    format: str | None,
    output: str | None,
) -> None:
    """What is wrong with a policy and its overrides or cases."""
    from councilsim import verbs
    from councilsim.cli.inputs import inputs_of
    from councilsim.cli.output import Printer, say

    inputs = inputs_of(
        policy=policy,
        overrides=overrides,
        cases=cases,
        expect=expect,
        rev=rev,
        project=project,
        strict=strict,
        capabilities=capabilities,
    )
    printer = Printer(format, output, *inputs.paths)
    loaded = inputs.load_policy()
    findings = verbs.check(loaded, inputs.cases_for(loaded), expect=inputs.expect, accept=inputs.stated.accept)
    if inputs.policy is None:
        say("No policy was given, so this checks the built-in council.")
    printer.print(
        findings, "findings", lambda: {"ok": findings.ok, "accepted": findings.accepted_frame()} | findings.tables
    )
    get_current_context().exit(FAILED_GATE * (not findings.ok))


@o.command(
    o.policy, o.overrides, o.cases, o.base, o.workload, o.expect, *o.chain, o.output_file("The report: .html or .md.")
)
def report(
    policy: str | None,
    overrides: str | None,
    cases: str | None,
    base: str | None,
    workload: str | None,
    expect: str | None,
    project: str | None,
    strict: bool,
    capabilities: str | None,
    output: str,
) -> None:
    """One file for the team, that needs no network and no Python."""
    from councilsim.cli.inputs import inputs_of, refuse_as_output
    from councilsim.cli.output import say
    from councilsim.project import report_on
    from councilsim.reporting.report import check_suffix

    check_suffix(output)
    inputs = inputs_of(
        policy=policy,
        overrides=overrides,
        cases=cases,
        expect=expect,
        workload=workload,
        project=project,
        strict=strict,
        capabilities=capabilities,
    )
    refuse_as_output(output, *inputs.paths)
    report_on(inputs, base).save(output)
    say(f"Wrote {output}.")


COMMANDS = (diff, check, report)
