"""Commands about the calls that a council would make."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from click import Choice, option

from councilsim.cli import options as o
from councilsim.errors import InputError

TABLES = ("steps", "distribution", "smallest-ceiling", "model", "harness", "tier")


def _ceilings(texts: Sequence[str]) -> Iterator[int | None]:
    for text in (part.strip() for listed in texts for part in listed.split(",")):
        if span := re.fullmatch(r"(\d{1,15})(?:(?:-|\.\.)(\d{1,15}))?", text, re.ASCII):
            low, high = sorted(map(int, (span[1], span[2] or span[1])))
            yield from range(low, high + 1)
        elif text.lower() == "none":
            yield None
        else:
            raise InputError(
                f"{text!r} cannot be a ceiling. Give a whole number from 0, a range such as 0-30, or none."
            )


@o.command(
    o.policy,
    o.workload,
    o.overrides,
    option("--ceiling", multiple=True, metavar="N|A-B|none", help="Default: the workload's."),
    option("--table", type=Choice(TABLES), help="Print this table instead of the summary."),
    option("--confidence", type=float, metavar="P", help="Print the smallest ceiling that is enough this often."),
    o.rev,
    *o.printing,
)
def budget(
    policy: str | None,
    workload: str | None,
    overrides: str | None,
    ceiling: Sequence[str],
    table: str | None,
    confidence: float | None,
    rev: str | None,
    format: str | None,
    output: str | None,
) -> None:
    """Calls, refusals and cost, computed exactly."""
    from councilsim import verbs
    from councilsim.cli.inputs import council_and_sets, inputs_of
    from councilsim.cli.output import Printer, say

    printer = Printer(format, output, policy, workload, overrides)
    council, sets = council_and_sets("a budget", policy, overrides, rev)
    workload = inputs_of(policy=policy, workload=workload, rev=rev).workload
    result = verbs.budget(council, workload, sets, _ceilings(ceiling) if ceiling else None)
    tables: dict[str | None, Callable[[], Any]] = {
        None: lambda: result,
        "steps": result.steps,
        "distribution": result.distribution,
        "smallest-ceiling": lambda: result.smallest_ceiling(0.99 if confidence is None else confidence),
    }
    if confidence is not None and (table := table or "smallest-ceiling") != "smallest-ceiling":
        raise InputError("--confidence is for the table smallest-ceiling. Leave one of them out.")
    answer = tables[table]() if table in tables else result.calls_by(str(table))
    assumed = "Assumed: " + " ".join(result.assumptions)
    printer.print(answer, details=lambda: {"assumptions": result.assumptions}, note=assumed)
    if printer.is_table:
        say(assumed)


@o.command(
    o.policy,
    o.workload,
    o.overrides,
    o.override_set,
    o.scenario,
    option("--seed", default=0, metavar="N"),
    option("--runs", default=1, metavar="N"),
    option("--ledger", metavar="FILE", help="Also write the calls as a ledger."),
    *o.printing,
)
def simulate(
    policy: str | None,
    workload: str | None,
    overrides: str | None,
    override_set: str | None,
    scenario: str | None,
    seed: int,
    runs: int,
    ledger: str | None,
    format: str | None,
    output: str | None,
) -> None:
    """Seeded runs of a workload, grant by grant."""
    from councilsim import verbs
    from councilsim.cli.inputs import council_and_sets, inputs_of, refuse_as_output
    from councilsim.cli.output import Printer
    from councilsim.formats.ledger import write_ledger

    printer = Printer(format, output, policy, workload, overrides, ledger)
    council, sets = council_and_sets("a simulation", policy, overrides)
    workload = inputs_of(policy=policy, workload=workload).workload
    # The project's hosts are many, so they count only when one is named.
    sets = sets if overrides or override_set else None
    result = verbs.simulate(council, workload, sets, scenario=scenario, override_set=override_set, seed=seed, runs=runs)
    if ledger is not None:
        refuse_as_output(ledger, policy, workload, overrides)
        write_ledger(result.ledger(), ledger)
    printer.print(result)


@o.command(o.policy, o.overrides, o.rev, o.output_file("The ledger: .jsonl, .csv or .parquet."))
def traces(policy: str | None, overrides: str | None, rev: str | None, output: str) -> None:
    """Write a ledger with one call for everything that can run."""
    from councilsim.cli.inputs import council_and_sets, refuse_as_output
    from councilsim.formats.ledger import write_ledger

    refuse_as_output(output, policy, overrides)
    council, sets = council_and_sets("traces", policy, overrides, rev)
    write_ledger(council.traces(sets), output)


COMMANDS = (budget, simulate, traces)
