"""Commands about recorded calls."""

from click import argument, get_current_context, option

from councilsim.cli import options as o
from councilsim.cli.review import FAILED_GATE


@o.command(argument("ledger"), o.policy, o.overrides, o.ledger_scenario, o.rev, *o.printing)
def replay(
    ledger: str,
    policy: str | None,
    overrides: str | None,
    scenario: str | None,
    rev: str | None,
    format: str | None,
    output: str | None,
) -> None:
    """Whether recorded calls followed the council."""
    from councilsim import ledger_verbs
    from councilsim.cli.inputs import council_and_sets
    from councilsim.cli.output import Printer
    from councilsim.review.replay import VERDICTS

    printer = Printer(format, output, ledger, policy, overrides)
    result = ledger_verbs.replay(ledger, *council_and_sets("replay", policy, overrides, rev), scenario)
    printer.print(result, details=lambda: {"ok": result.ok, "counts": {v: result.count(v) for v in VERDICTS}})
    get_current_context().exit(FAILED_GATE * (not result.ok))


@o.command(
    argument("ledger"),
    o.policy,
    o.workload,
    option("--save", metavar="FILE", help="Also write the workload with the measured figures."),
    *o.printing,
)
def measure(
    ledger: str, policy: str | None, workload: str | None, save: str | None, format: str | None, output: str | None
) -> None:
    """A workload's failure rates and tokens, from recorded calls."""
    from councilsim import ledger_verbs
    from councilsim.cli.output import Printer
    from councilsim.formats import load
    from councilsim.formats.files import refuse_overwrite

    printer = Printer(format, output, ledger, policy, workload, save)
    result = ledger_verbs.measure(ledger, workload, load.load(policy))
    if save is not None:
        refuse_overwrite(save, [ledger, policy, workload])
        load.save(result.workload(), save)
    printer.print(result)


COMMANDS = (replay, measure)
