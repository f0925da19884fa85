"""The three gates, and the report."""

from dataclasses import replace
from enum import StrEnum
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from councilsim.cli import options as o
from councilsim.errors import InputError

app = Typer()
FAILED_GATE = 1


class Gate(StrEnum):
    error = "error"
    change = "change"
    never = "never"


@app.command()
def diff(
    policies: Annotated[list[str] | None, Argument(metavar="OLD NEW | --base REV [POLICY]")] = None,
    base: o.Base = None,
    overrides: o.Overrides = None,
    old_overrides: Annotated[str | None, Option(metavar="PATH", help="The overrides before the change.")] = None,
    cases: o.Cases = None,
    expect: o.Expect = None,
    workload: o.Workload = None,
    max_calls_rise: Annotated[float | None, Option(metavar="N", help="Fail if expected calls rise by more.")] = None,
    max_refusal_rise: Annotated[float | None, Option(metavar="P", help="Fail if the chance of a refusal does.")] = None,
    max_cost_rise: Annotated[float | None, Option(metavar="SHARE", help="Fail if cost does. 0.1 is 10%.")] = None,
    ledger: Annotated[str | None, Option(metavar="FILE", help="Recorded calls, to weigh the change by.")] = None,
    scenario: Annotated[str | None, Option(metavar="NAME", help="For records that name no scenario.")] = None,
    fail_on: Annotated[Gate, Option(help="An introduced error, any changed row, or nothing.")] = Gate.error,
    project: o.Project = None,
    strict: o.Strict = False,
    capabilities: o.Capabilities = None,
    format: o.As = None,
    output: o.Output = None,
) -> None:
    """What a change does, and whether it is safe."""
    from councilsim import verbs
    from councilsim.budgeting.change import Thresholds
    from councilsim.cli.inputs import ChainOptions, sides
    from councilsim.cli.output import Printer, say

    paths: list[str | None] = list(policies or ())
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
    raise Exit(FAILED_GATE * result.fails(fail_on.value))


@app.command()
def check(
    policy: o.Policy = None,
    overrides: o.Overrides = None,
    cases: o.Cases = None,
    expect: o.Expect = None,
    rev: o.Rev = None,
    project: o.Project = None,
    strict: o.Strict = False,
    capabilities: o.Capabilities = None,
    format: o.As = None,
    output: o.Output = None,
) -> None:
    """What is wrong with a policy and its overrides or cases."""
    from councilsim import verbs
    from councilsim.cli.inputs import ChainOptions, cases_for
    from councilsim.cli.output import Printer

    printer = Printer(format, output, policy, overrides, cases, expect, project, capabilities)
    loaded = ChainOptions(project, strict, capabilities).load(policy, rev)
    findings = verbs.check(loaded, cases_for(loaded, overrides, cases), expect=expect)
    printer.print(findings, "findings", lambda: {"ok": findings.ok} | findings.tables)
    raise Exit(FAILED_GATE * (not findings.ok))


@app.command()
def replay(
    ledger: o.Ledger,
    policy: o.Policy = None,
    overrides: o.Overrides = None,
    scenario: Annotated[str | None, Option(metavar="NAME", help="For records that name no scenario.")] = None,
    rev: o.Rev = None,
    format: o.As = None,
    output: o.Output = None,
) -> None:
    """Whether recorded calls followed the council."""
    from councilsim import verbs
    from councilsim.cli.inputs import council_and_sets
    from councilsim.cli.output import Printer
    from councilsim.review.replay import VERDICTS

    printer = Printer(format, output, ledger, policy, overrides)
    result = verbs.replay(ledger, *council_and_sets("replay", policy, overrides, rev), scenario)
    printer.print(result, details=lambda: {"ok": result.ok, "counts": {v: result.count(v) for v in VERDICTS}})
    raise Exit(FAILED_GATE * (not result.ok))


@app.command()
def report(
    policy: o.Policy = None,
    overrides: o.Overrides = None,
    cases: o.Cases = None,
    base: o.Base = None,
    workload: o.Workload = None,
    expect: o.Expect = None,
    project: o.Project = None,
    strict: o.Strict = False,
    capabilities: o.Capabilities = None,
    *,
    output: Annotated[str, Option("-o", "--output", metavar="FILE", help="The report: .html or .md.")],
) -> None:
    """One file for the team, that needs no network and no Python."""
    from councilsim import verbs
    from councilsim.cli.inputs import ChainOptions, cases_for, sides
    from councilsim.cli.output import say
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
            verbs.diff(old, loaded, given, old_overrides=old_given, expect=expect, workload=workload),
            notes=notes,
        )
    reporting.report(loaded, given, change=change, workload=workload, expect=expect).save(output)
    say(f"Wrote {output}.")
