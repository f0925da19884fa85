"""Commands about recorded calls."""

from click import argument, get_current_context, option

from councilsim.cli import options as o
from councilsim.cli.review import FAILED_GATE

since_option = option("--since", metavar="DATE", help="Leave out earlier calls of Rennet's benchmarks.jsonl. In UTC.")
min_compared_option = option(
    "--min-compared",
    metavar="SHARE",
    default="90%",
    show_default=True,
    help="The share of model calls that must be compared for a safe outcome, such as 0.5 or 50%.",
)


@o.command(
    argument("ledger"), o.policy, o.overrides, o.ledger_scenario, min_compared_option, since_option, o.rev, *o.printing
)
def replay(
    ledger: str,
    policy: str | None,
    overrides: str | None,
    scenario: str | None,
    min_compared: str,
    since: str | None,
    rev: str | None,
    format: str | None,
    output: str | None,
) -> None:
    """Whether recorded calls followed the council."""
    from councilsim import ledger_verbs
    from councilsim.cli.inputs import council_and_sets
    from councilsim.cli.output import Printer

    printer = Printer(format, output, ledger, policy, overrides)
    council, sets = council_and_sets("replay", policy, overrides, rev)
    result = ledger_verbs.replay(ledger, council, sets, scenario, min_compared=min_compared, since=since)
    printer.print(result, details=result.summary)
    if not result.ok:
        get_current_context().exit(FAILED_GATE)


@o.command(
    argument("ledger"),
    o.policy,
    o.workload,
    since_option,
    option("--save", metavar="FILE", help="Also write the workload with the measured figures."),
    *o.printing,
)
def measure(
    ledger: str,
    policy: str | None,
    workload: str | None,
    since: str | None,
    save: str | None,
    format: str | None,
    output: str | None,
) -> None:
    """A workload's failure rates and tokens, from recorded calls."""
    from councilsim import ledger_verbs
    from councilsim.cli.inputs import council_of, inputs_of, refuse_as_output
    from councilsim.cli.output import Printer
    from councilsim.formats import load

    printer = Printer(format, output, ledger, policy, workload, save)
    workload = inputs_of(policy=policy, workload=workload).workload
    result = ledger_verbs.measure(ledger, workload, council_of("measuring", policy), since=since)
    if save is not None:
        refuse_as_output(save, ledger, policy, workload)
        load.save(result.workload(), save)
    printer.print(result)


COMMANDS = (replay, measure)
