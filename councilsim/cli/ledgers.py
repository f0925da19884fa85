"""Commands about recorded calls."""

import click

from councilsim.core.command import Takes, command, switch
from councilsim.core.file import suffix_of
lazy from councilsim.cli.call import CommandCall
lazy from councilsim.policies.types import MeasuredWorkload
lazy from councilsim.review.cost.traffic import Traffic
lazy from councilsim.verbs import ledgers

LEDGER = click.Argument(["ledger"], required=False)
SINCE = click.Option(["--since"], metavar="DATE", help="Leave out earlier calls. In UTC.")


@command(
    Takes.POLICY | Takes.OVERRIDES | Takes.REV | Takes.PRINTING,
    LEDGER,
    click.Option(
        ["--min-compared"],
        metavar="SHARE",
        default="90%",
        show_default=True,
        help="The share of model calls that must be compared for a safe outcome, such as 0.5 or 50%.",
    ),
    SINCE,
)
def replay(call: CommandCall, ledger: str | None, min_compared: str, since: str | None) -> None:
    """Whether recorded calls followed the policy."""
    ledger = ledger or call.projects_ledger()
    scenario = call.options().get("scenario")
    result = ledgers.replay(ledger, call.policy(), call.cases(), scenario, min_compared=min_compared, since=since)
    call.print(result)
    if not result.ok:
        call.fail()


@command(
    Takes.POLICY | Takes.PRINTING,
    LEDGER,
    SINCE,
    switch(
        "--monthly", "Measure a month's traffic by job, and not a workload. For fallback lists, that is the default."
    ),
    click.Option(["--days"], type=float, metavar="N", help="How long the ledger covers, if its times do not tell."),
    click.Option(["--save"], metavar="FILE", help="Also write the traffic (.csv), or the measured workload (.yaml)."),
    writes=("save",),
)
def measure(
    call: CommandCall, ledger: str | None, since: str | None, monthly: bool, days: float | None, save: str | None
) -> None:
    """A month's traffic, or a workload's failure rates and tokens, from recorded calls."""
    ledger = ledger or call.projects_ledger()
    result: Traffic | MeasuredWorkload
    if monthly or days is not None or suffix_of(save or "") == ".csv":
        result = ledgers.measure_traffic(ledger, call.policy(), since=since, days=days)
    else:
        result = ledgers.measure(ledger, call.options().get("workload"), call.policy(), since=since)
    if save is not None:
        result.save(save)
    call.print(result)


COMMANDS = (replay, measure)
