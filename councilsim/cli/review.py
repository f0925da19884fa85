"""The gates on a policy, and the report."""

from collections.abc import Sequence
from dataclasses import replace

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
    option("--max-refusal-rise", type=float, metavar="P", help="Fail if the chance of a refusal does."),
    option("--max-cost-rise", type=float, metavar="SHARE", help="Fail if cost does. 0.1 is 10%."),
    option("--ledger", metavar="FILE", help="Recorded calls, to weigh the change by."),
    o.ledger_scenario,
    option(
        "--fail-on",
        type=Choice(["error", "change", "never"]),
        default="error",
        help="An introduced error (the default), any changed row, or nothing.",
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
    max_refusal_rise: float | None,
    max_cost_rise: float | None,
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
    from councilsim import verbs
    from councilsim.budgeting.change import Thresholds
    from councilsim.cli.inputs import ChainOptions
    from councilsim.cli.output import Printer, say
    from councilsim.cli.sides import sides

    paths: list[str | None] = list(policies)
    if not (len(paths) <= 1 if base is not None else len(paths) == 2 or (len(paths) < 2 and old_overrides)):
        raise InputError("give OLD and NEW, or --base REV and one policy, or --old-overrides.")
    inputs = (overrides, old_overrides, cases, expect, workload, ledger, project, capabilities)
    printer = Printer(format, output, *paths, *inputs)
    given = sides(paths or [None], base, ChainOptions(project, strict, capabilities), overrides, old_overrides, cases)
    result = verbs.diff(
        given.old,
        given.new,
        given.cases,
        old_overrides=given.old_cases,
        expect=expect,
        workload=workload,
        thresholds=Thresholds(max_calls_rise, max_refusal_rise, max_cost_rise),
        ledger=ledger,
        scenario=scenario,
    )
    result = replace(result, notes=given.notes)
    if printer.is_table or printer.path or result.is_quiet:
        for note in given.notes:
            say(note)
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
    from councilsim.cli.inputs import ChainOptions, cases_for
    from councilsim.cli.output import Printer

    printer = Printer(format, output, policy, overrides, cases, expect, project, capabilities)
    loaded = ChainOptions(project, strict, capabilities).load(policy, rev)
    findings = verbs.check(loaded, cases_for(loaded, overrides, cases), expect=expect)
    printer.print(findings, "findings", lambda: {"ok": findings.ok} | findings.tables)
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
    from councilsim import verbs
    from councilsim.cli.inputs import ChainOptions, cases_for
    from councilsim.cli.output import say
    from councilsim.cli.sides import sides
    from councilsim.formats.files import refuse_overwrite
    from councilsim.reporting import report as reporting

    reporting.check_suffix(output)
    refuse_overwrite(output, [policy, overrides, cases, workload, expect, project, capabilities])
    options, change = ChainOptions(project, strict, capabilities), None
    if base is None:
        loaded = options.load(policy)
        given = cases_for(loaded, overrides, cases)
    else:
        old, loaded, given, old_given, notes = sides([policy], base, options, overrides, None, cases)
        change = replace(
            verbs.diff(old, loaded, given, old_overrides=old_given, expect=expect, workload=workload), notes=notes
        )
    reporting.report(loaded, given, change=change, workload=workload, expect=expect).save(output)
    say(f"Wrote {output}.")


COMMANDS = (diff, check, report)
