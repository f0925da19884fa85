"""Commands about the calls that a council would make."""

import re
from collections.abc import Iterator, Sequence

import click
lazy import pandas as pd

from councilsim.core.command import Call, Takes, command, output_file
from councilsim.core.errors import InputError
from councilsim.policies.council.commands.inputs import COUNCIL_AND_SETS, council_of
lazy from councilsim.io.ledger.batches import write_ledger
lazy from councilsim.policies.council import verbs
lazy from councilsim.policies.council.budget.budget import Budget

SMALLEST_CEILING = "smallest-ceiling"
TABLES = ("steps", "distribution", SMALLEST_CEILING, "model", "harness", "tier")
# Such as 12, 0-30 or 0..30.
NUMBER_OR_RANGE = re.compile(r"(\d{1,15})(?:(?:-|\.\.)(\d{1,15}))?", re.ASCII)


@command(
    COUNCIL_AND_SETS | Takes.PRINTING,
    click.Option(["--ceiling"], multiple=True, metavar="N|A-B|none", help="Default: the workload's."),
    click.Option(["--table"], type=click.Choice(TABLES), help="Print this table instead of the summary."),
    click.Option(
        ["--confidence"],
        type=float,
        metavar="P",
        help="Print the smallest ceiling that is enough this often.",
    ),
)
def budget(call: Call, ceiling: Sequence[str], table: str | None, confidence: float | None) -> None:
    """Calls, refusals and cost, computed exactly."""
    if confidence is not None and table not in (None, SMALLEST_CEILING):
        raise InputError(f"--confidence is for the table {SMALLEST_CEILING}. Leave one of them out.")
    ceilings = _ceilings(ceiling) if ceiling else None
    result = verbs.budget(
        council_of(call, "a budget"),
        workload=call.options().get("workload"),
        overrides=call.cases(),
        ceilings=ceilings,
    )
    note = "Assumed: " + " ".join(result.assumptions)
    if confidence is not None:
        call.print(result.smallest_ceiling(confidence), result.details(), note)
    elif table is not None:
        call.print(_table_of(result, table), result.details(), note)
    else:
        call.print(result, note=note)


def _table_of(result: Budget, table: str) -> pd.DataFrame:
    """The frame that one of the `TABLES` names."""
    if table == "steps":
        return result.steps()
    if table == "distribution":
        return result.distribution()
    if table == SMALLEST_CEILING:
        return result.smallest_ceiling()
    return result.calls_by(table)


def _ceilings(arguments: Sequence[str]) -> Iterator[int | None]:
    """The ceilings that arguments such as `6,12`, `0-30` and `none` name."""
    for written in ",".join(arguments).split(","):
        text = written.strip()
        numbers = NUMBER_OR_RANGE.fullmatch(text)
        if numbers:
            ends = [int(end) for end in numbers.groups() if end]
            yield from range(min(ends), max(ends) + 1)
        elif text.lower() == "none":
            yield None
        else:
            raise InputError(
                f"{text!r} cannot be a ceiling. Give a whole number from 0, a range such as 0-30, or none."
            )


@command(
    Takes.POLICY | Takes.OVERRIDES | Takes.PRINTING,
    click.Option(["--seed"], default=0, metavar="N"),
    click.Option(["--runs"], default=1, metavar="N"),
    click.Option(["--ledger"], metavar="FILE", help="Also write the calls as a ledger."),
    writes=("ledger",),
)
def simulate(call: Call, seed: int, runs: int, ledger: str | None) -> None:
    """Seeded runs of a workload, grant by grant."""
    options = call.options()
    result = verbs.simulate(
        council_of(call, "a simulation"),
        workload=options.get("workload"),
        overrides=call.named_cases(),
        scenario=options.get("scenario"),
        override_set=options.get("override_set"),
        seed=seed,
        runs=runs,
    )
    if ledger is not None:
        write_ledger(result.ledger(), ledger)
    call.print(result)


@command(COUNCIL_AND_SETS, output_file("The ledger: .jsonl, .csv or .parquet."), writes=("output",))
def traces(call: Call, output: str) -> None:
    """Write a ledger with one call for everything that can run."""
    write_ledger(council_of(call, "traces").traces(call.cases()), output)


COMMANDS = (budget, simulate, traces)
