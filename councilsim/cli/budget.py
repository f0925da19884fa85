"""Commands about calls and ledgers."""

import re
from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import Annotated, Any

from typer import Option, Typer

from councilsim.cli import options as o
from councilsim.errors import InputError

app = Typer()

LedgerOutput = Annotated[str, Option("-o", "--output", metavar="FILE", help="The ledger: .jsonl, .csv or .parquet.")]


class Table(StrEnum):
    steps = "steps"
    distribution = "distribution"
    model = "model"
    harness = "harness"
    tier = "tier"
    smallest_ceiling = "smallest-ceiling"


def _ceilings(texts: list[str]) -> Iterator[int | None]:
    for text in (part.strip() for listed in texts for part in listed.split(",")):
        if span := re.fullmatch(r"(\d{1,15})(?:(?:-|\.\.)(\d{1,15}))?", text, re.ASCII):
            yield from range(int(span[1]), int(span[2] or span[1]) + 1)
        elif text.lower() == "none":
            yield None
        else:
            raise InputError(
                f"{text!r} cannot be a ceiling. Give a whole number from 0, a range such as 0-30, or none."
            )


@app.command()
def budget(
    policy: o.Policy = None,
    workload: o.Workload = None,
    overrides: o.Overrides = None,
    ceiling: Annotated[list[str] | None, Option(metavar="N|A-B|none", help="Default: the workload's.")] = None,
    table: Annotated[Table | None, Option(help="Print this table instead of the summary.")] = None,
    confidence: Annotated[float, Option(metavar="P", help="For the smallest ceiling.")] = 0.99,
    rev: o.Rev = None,
    format: o.As = None,
    output: o.Output = None,
) -> None:
    """Calls, refusals and cost, computed exactly."""
    from councilsim import verbs
    from councilsim.cli.inputs import council_and_sets
    from councilsim.cli.output import Printer, say

    printer = Printer(format, output, policy, workload, overrides)
    council, sets = council_and_sets("a budget", policy, overrides, rev)
    result = verbs.budget(council, workload, sets, _ceilings(ceiling) if ceiling else None)
    tables: dict[Table | None, Callable[[], Any]] = {
        None: lambda: result,
        Table.steps: result.steps,
        Table.distribution: result.distribution,
        Table.smallest_ceiling: lambda: result.smallest_ceiling(confidence),
    }
    answer = tables[table]() if table in tables else result.calls_by(str(table))
    printer.print(answer, details=lambda: {"assumptions": result.assumptions})
    if printer.is_table or (table and printer.format != "json"):
        say("Assumed: " + " ".join(result.assumptions))


@app.command()
def simulate(
    policy: o.Policy = None,
    workload: o.Workload = None,
    overrides: o.Overrides = None,
    override_set: o.Set = None,
    scenario: o.Scenario = None,
    seed: Annotated[int, Option(metavar="N")] = 0,
    runs: Annotated[int, Option(metavar="N")] = 1,
    ledger: Annotated[str | None, Option(metavar="FILE", help="Also write the calls as a ledger.")] = None,
    format: o.As = None,
    output: o.Output = None,
) -> None:
    """Seeded runs of a workload, grant by grant."""
    from councilsim import verbs
    from councilsim.cli.inputs import council_and_sets
    from councilsim.cli.output import Printer
    from councilsim.formats.files import refuse_overwrite
    from councilsim.formats.ledger import write_ledger

    printer = Printer(format, output, policy, workload, overrides, ledger)
    council, sets = council_and_sets("a simulation", policy, overrides)
    result = verbs.simulate(council, workload, sets, scenario=scenario, override_set=override_set, seed=seed, runs=runs)
    if ledger is not None:
        refuse_overwrite(ledger, [policy, workload, overrides])
        write_ledger(result.ledger(), ledger)
    printer.print(result)


@app.command()
def traces(policy: o.Policy = None, overrides: o.Overrides = None, rev: o.Rev = None, *, output: LedgerOutput) -> None:
    """Write a ledger with one call for everything that can run."""
    from councilsim.cli.inputs import council_and_sets
    from councilsim.formats.files import refuse_overwrite
    from councilsim.formats.ledger import write_ledger

    refuse_overwrite(output, [policy, overrides])
    council, sets = council_and_sets("traces", policy, overrides, rev)
    write_ledger(council.traces(sets), output)


@app.command()
def measure(
    ledger: o.Ledger,
    policy: o.Policy = None,
    workload: o.Workload = None,
    save: Annotated[
        str | None, Option(metavar="FILE", help="Also write the workload with the measured figures.")
    ] = None,
    format: o.As = None,
    output: o.Output = None,
) -> None:
    """A workload's failure rates and tokens, from recorded calls."""
    from councilsim import verbs
    from councilsim.cli.output import Printer
    from councilsim.formats import load
    from councilsim.formats.files import refuse_overwrite

    printer = Printer(format, output, ledger, policy, workload, save)
    result = verbs.measure(ledger, workload, load.load(policy))
    if save is not None:
        refuse_overwrite(save, [ledger, policy, workload])
        load.save(result.workload(), save)
    printer.print(result)
